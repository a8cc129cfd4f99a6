"""The catalog's SQLite file. It holds nothing that cannot be read again from git."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from brain_git.errors import BrainError

T = TypeVar("T")

FILE_NAME = "catalog-7.sqlite"
"""Raise the number when the tables or what goes into them change."""

_WAIT_SECONDS = 300
_SCHEMA = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID",
    """CREATE TABLE files (
        path TEXT UNIQUE, blob, role, id, name, alias, collection, shard,
        title, category, status, tags, summary, links, header, broken, reverses
    )""",
    "CREATE INDEX by_name ON files (name)",
    "CREATE INDEX by_alias ON files (alias) WHERE alias IS NOT NULL",
    "CREATE INDEX by_shard ON files (collection, shard)",
    # It holds all that a list of pages shows, in order, so that listing reads no wide rows.
    """CREATE INDEX page_list ON files (path, id, title, category, status, tags, role)
        WHERE role = 'page'""",
    "CREATE INDEX by_broken ON files (path) WHERE broken",
    "CREATE INDEX by_reverses ON files (path) WHERE reverses != ''",
)


class Database:
    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE_NAME
        self._connection: sqlite3.Connection | None = None

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` in a transaction of its own, alone among all processes.

        A damaged file is started afresh. Where none can be written, memory does for this process.
        """
        for remedy in (self._start_afresh, self._move_to_memory):
            try:
                return self._run(work)
            except (sqlite3.DatabaseError, OSError) as error:
                if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                    raise BrainError(
                        "another process has kept the catalog locked", "stop it and try again"
                    ) from None
                remedy()
        return self._run(work)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    __del__ = close

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        if not self._connection:
            self._file.parent.mkdir(exist_ok=True)
            self._connection = _connect(str(self._file))
        with self._connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            if not connection.execute("PRAGMA user_version").fetchone()[0]:
                for statement in (*_SCHEMA, "PRAGMA user_version = 1"):
                    connection.execute(statement)
            return work(connection)

    def _start_afresh(self) -> None:
        self.close()
        with suppress(OSError):
            self._file.unlink()

    def _move_to_memory(self) -> None:
        self.close()
        self._connection = _connect(":memory:")


def _connect(target: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        target, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("PRAGMA page_size = 16384")
    connection.execute("PRAGMA cache_size = -32000")
    return connection
