"""The catalog's SQLite file. It holds nothing that cannot be read again from git."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from brain_git.errors import BrainError, GitError
from brain_git.git.repository import Repository

T = TypeVar("T")

FILE_NAME = "catalog-14.sqlite"
"""Raise the number when the tables or what goes into them change."""

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""SQL that takes any number of values as one parameter, made by `as_list`."""

MAY_COVER = """role = 'page' AND NOT retired AND instr(header, '"covers"')"""
COVERS = "'' || ifnull(json_extract(header, '$.covers'), '')"
META_TABLE = "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID"

_WAIT_SECONDS = 300
_WRONG_ROWS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, GitError)
"""What a query may raise when it reads rows that SQLite accepts, but that we did not write."""

_SCHEMA = (
    META_TABLE,
    """CREATE TABLE files (
        path TEXT NOT NULL UNIQUE, blob TEXT NOT NULL, role TEXT NOT NULL, id TEXT NOT NULL,
        name TEXT NOT NULL, alias TEXT, collection TEXT, shard INTEGER,
        title TEXT NOT NULL, category TEXT NOT NULL, status TEXT NOT NULL, tags TEXT NOT NULL,
        summary TEXT NOT NULL, links TEXT NOT NULL, header TEXT NOT NULL,
        broken INTEGER NOT NULL, reverses TEXT NOT NULL, heading TEXT NOT NULL,
        aliases TEXT NOT NULL, retired INTEGER NOT NULL, successor TEXT NOT NULL,
        supersedes TEXT NOT NULL, own_status TEXT NOT NULL,
        has_list_fields INTEGER NOT NULL, has_queries INTEGER NOT NULL
    )""",
    "CREATE INDEX by_name ON files (name)",
    "CREATE INDEX by_alias ON files (alias) WHERE alias IS NOT NULL",
    "CREATE INDEX by_shard ON files (collection, shard)",
    # It holds all that a list of pages shows, in order, so that listing reads no wide rows.
    """CREATE INDEX page_list ON files (path, id, title, category, status, tags, role)
        WHERE role = 'page'""",
    f"CREATE INDEX by_covers ON files (path, {COVERS}) WHERE {MAY_COVER}",
    "CREATE INDEX by_broken ON files (path) WHERE broken",
    "CREATE INDEX by_reverses ON files (path) WHERE reverses != ''",
    "CREATE INDEX by_supersedes ON files (path) WHERE supersedes != ''",
    "CREATE INDEX by_own_status ON files (path) WHERE own_status != ''",
    "CREATE INDEX by_retired ON files (path) WHERE retired",
    "CREATE TABLE timelines (path TEXT PRIMARY KEY, blob TEXT NOT NULL, entries TEXT NOT NULL)",
)


class Database:
    def __init__(
        self, repo: Repository, name: str = FILE_NAME, schema: Sequence[str] = _SCHEMA
    ) -> None:
        """The catalog's file, or with a name and a schema another cache beside it."""
        self._repo = repo
        self._file = repo.common_dir / "brain" / name
        self._schema = schema
        self._connection: sqlite3.Connection | None = None

    @property
    def is_open(self) -> bool:
        """Whether anything has been asked of it yet."""
        return self._connection is not None

    def keep_in_memory(self) -> None:
        """Leave the file alone from now on."""
        self.close()
        self._connection = _connect(":memory:")

    def run(self, work: Callable[[sqlite3.Connection], T], *, locked: bool = True) -> T:
        """Run `work` in a transaction, while other processes wait.

        If it fails, the file may be damaged, so it runs again on a new one. If no file can be
        written, this process keeps the catalog in memory. Unless `locked`, no transaction is begun,
        and `work` makes its own.
        """
        try:
            return self._run(work, locked)
        except (sqlite3.DatabaseError, OSError, *_WRONG_ROWS):
            self._delete_file()
        try:
            return self._run(work, locked)
        except (sqlite3.DatabaseError, OSError):
            self.keep_in_memory()
        return self._run(work, locked)

    def forget_overlay(self) -> None:
        """Erase the rows that came from no commit, since a refused write may have held a secret.

        The next query reads those files again.
        """

        def erase(connection: sqlite3.Connection) -> None:
            paths = read_meta(connection).get("overlay", "[]")
            for table in ("files", "timelines"):
                connection.execute(f"DELETE FROM {table} WHERE path {IN_LIST}", [paths])
            write_meta(connection, {"state": ""})

        if self.is_open:
            self.run(erase)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    __del__ = close

    def _run(self, work: Callable[[sqlite3.Connection], T], locked: bool) -> T:
        """Run `work` once, after making the tables if the file is new."""
        try:
            with self._open() as connection:
                if locked or not _has_tables(connection):
                    connection.execute("BEGIN IMMEDIATE")
                    if not _has_tables(connection):
                        clear(connection, self._schema)
                if not locked:
                    connection.commit()
                return work(connection)
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY":
                raise
            raise BrainError(
                "another process has kept the catalog locked", "stop it and try again"
            ) from None

    def _open(self) -> sqlite3.Connection:
        if not self._connection:
            self._repo.make_folder(self._file.parent)
            self._connection = _connect(str(self._file))
            self._repo.share(self._file)  # SQLite gives its journal the same permissions.
        return self._connection

    def _delete_file(self) -> None:
        """Remove the file and its journal, or whatever stands in their place."""
        import shutil

        self.close()
        for path in (self._file, Path(f"{self._file}-journal")):
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                path.unlink()


def clear(connection: sqlite3.Connection, schema: Sequence[str] = _SCHEMA) -> None:
    """Drop every table, the search's too, and make those of the schema anew."""
    # A full-text table goes first, and takes the tables behind it along.
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY sql NOT LIKE '%VIRTUAL%'"
    for (name,) in connection.execute(sql).fetchall():
        connection.execute(f'DROP TABLE IF EXISTS "{name}"')
    for statement in (*schema, "PRAGMA user_version = 1"):
        connection.execute(statement)


def as_list(values: Iterable[str | int]) -> str:
    """Values as the one parameter that `IN_LIST` takes."""
    return json.dumps(list(values))


def read_meta(connection: sqlite3.Connection) -> dict[str, str]:
    """The notes on what the tables mirror."""
    return dict(connection.execute("SELECT key, value FROM meta"))


def write_meta(connection: sqlite3.Connection, notes: Mapping[str, str]) -> None:
    connection.executemany("REPLACE INTO meta VALUES (?, ?)", notes.items())


def _has_tables(connection: sqlite3.Connection) -> bool:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    return bool(version)


def _connect(target: str) -> sqlite3.Connection:
    """Open an SQLite file with the settings of a cache, which need not survive a power cut."""
    connection = sqlite3.connect(
        target, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA page_size = 16384")
    connection.execute("PRAGMA cache_size = -32000")
    return connection
