"""A cache of symbols' digests, so that each version of a source file is parsed once."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing
from typing import NamedTuple

from brain_git.git.repository import Repository
from brain_git.store.database import IN_LIST, Database, as_list

FILE_NAME = "symbols-3.sqlite"
"""Raise the number when a name can come to mean other code."""

Key = tuple[str, str, str]
"""A file's path, its blob id, and a name."""


class Digests(NamedTuple):
    """Both are empty for a name that the file does not define."""

    whole: str
    definitions: str


_SCHEMA = (
    """CREATE TABLE symbols (
        path TEXT NOT NULL, blob TEXT NOT NULL, name TEXT NOT NULL, whole TEXT NOT NULL,
        definitions TEXT NOT NULL, PRIMARY KEY (blob, path, name)
    ) WITHOUT ROWID""",
)


def load(repo: Repository, blobs: Collection[str]) -> dict[Key, Digests]:
    """All that is known of these blobs."""

    def query(connection: sqlite3.Connection) -> dict[Key, Digests]:
        rows = connection.execute(f"SELECT * FROM symbols WHERE blob {IN_LIST}", [as_list(blobs)])
        return {(path, blob, name): Digests(*digests) for path, blob, name, *digests in rows}

    with closing(Database(repo, FILE_NAME, _SCHEMA)) as database:
        return database.run(query)


def save(repo: Repository, digests: Mapping[Key, Digests]) -> None:
    rows = [(*key, *both) for key, both in digests.items() if "".join(key).isprintable()]
    with closing(Database(repo, FILE_NAME, _SCHEMA)) as database:
        database.run(lambda db: db.executemany("REPLACE INTO symbols VALUES (?, ?, ?, ?, ?)", rows))
