"""Small texts that this clone keeps by key. Any of them may be lost at any time."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing

from brain_git.git.repository import Repository
from brain_git.store.database import IN_LIST, Database, as_list

FILE_NAME = "memos-1.sqlite"

_SCHEMA = ("CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",)


def load(repo: Repository, keys: Collection[str]) -> dict[str, str]:
    """Those of the memos with these keys that are still kept."""

    def query(connection: sqlite3.Connection) -> dict[str, str]:
        return dict(connection.execute(f"SELECT * FROM memos WHERE key {IN_LIST}", [as_list(keys)]))

    with closing(Database(repo, FILE_NAME, _SCHEMA)) as database:
        return database.run(query)


def save(repo: Repository, memos: Mapping[str, str]) -> None:
    """Keep these memos, in the place of any with the same keys."""
    with closing(Database(repo, FILE_NAME, _SCHEMA)) as database:
        database.run(lambda db: db.executemany("REPLACE INTO memos VALUES (?, ?)", memos.items()))
