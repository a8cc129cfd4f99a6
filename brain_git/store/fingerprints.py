"""A cache of symbols' digests, so that each version of a source file is parsed once."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing

from brain_git.git.repository import Repository
from brain_git.store.database import IN_LIST, Database, as_list

FILE_NAME = "symbols-2.sqlite"
"""Raise the number when a name can come to mean other code."""

Key = tuple[str, str, str]
"""A file's path, its blob id, and a name."""

_SCHEMA = (
    """CREATE TABLE symbols (
        path TEXT NOT NULL, blob TEXT NOT NULL, name TEXT NOT NULL, digest TEXT NOT NULL,
        PRIMARY KEY (blob, path, name)
    ) WITHOUT ROWID""",
)


def load(repo: Repository, blobs: Collection[str]) -> dict[Key, str]:
    """All that is known of these blobs. A name that the file does not define has ""."""

    def query(connection: sqlite3.Connection) -> dict[Key, str]:
        rows = connection.execute(f"SELECT * FROM symbols WHERE blob {IN_LIST}", [as_list(blobs)])
        return {(path, blob, name): digest for path, blob, name, digest in rows}

    with closing(Database(repo, FILE_NAME, _SCHEMA)) as database:
        return database.run(query)


def save(repo: Repository, digests: Mapping[Key, str]) -> None:
    rows = [(*key, digest) for key, digest in digests.items() if "".join(key).isprintable()]
    with closing(Database(repo, FILE_NAME, _SCHEMA)) as database:
        database.run(lambda db: db.executemany("REPLACE INTO symbols VALUES (?, ?, ?, ?)", rows))
