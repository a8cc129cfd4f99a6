"""Questions about all of a snapshot's files.

The `files` table mirrors one snapshot at a time. Before each question it is moved to the asker's,
by reading only the files whose blob id differs.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from threading import Thread
from typing import Any, TypeVar

from brain_git import progress
from brain_git.errors import BrainError, FormatError, GitError
from brain_git.git import entries
from brain_git.git.entries import Difference, Entry
from brain_git.git.snapshot import Snapshot
from brain_git.store.database import Database
from brain_git.store.layout import DOCUMENTS, Layout
from brain_git.store.rows import Row, describe, role_of

T = TypeVar("T")

_INSERT = f"INSERT OR REPLACE INTO files VALUES ({', '.join('?' * len(Row._fields))})"
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""SQL that takes any number of values as one parameter, made by `as_list`."""


def as_list(values: Iterable[str]) -> str:
    return json.dumps(list(values))


class Catalog:
    def __init__(self, database: Database, layout: Layout, snapshot: Snapshot) -> None:
        self._database = database
        self._layout = layout
        self._snapshot = snapshot

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` while the table mirrors this snapshot. It must not ask another catalog."""
        state = self._state

        def synced(connection: sqlite3.Connection) -> T:
            if not connection.execute(
                "SELECT 1 FROM meta WHERE key = 'state' AND value = ?", [state]
            ).fetchone():
                self._sync(connection)
            return work(connection)

        return self._database.run(synced)

    def query(self, sql: str, *parameters: object) -> list[Any]:
        return self.run(lambda connection: connection.execute(sql, parameters).fetchall())

    def scan(self, sql: str) -> list[Any]:
        """A query over every file. It starts while git is still looking at the work tree.

        The table usually mirrors this snapshot already. If it did not, the query is redone.
        """

        def look() -> None:
            with suppress(BrainError, OSError):  # It is raised again below.
                _ = self._state

        def guess(connection: sqlite3.Connection) -> tuple[Any, list[Any]]:
            state = connection.execute("SELECT value FROM meta WHERE key = 'state'").fetchone()
            return state, connection.execute(sql).fetchall()

        looking = Thread(target=look)
        looking.start()
        try:
            state, found = self._database.run(guess)
        finally:
            looking.join()
        return found if state == (self._state,) else self.query(sql)

    def rows(self, where: str = "1", *parameters: object) -> list[Row]:
        found = self.query(f"SELECT * FROM files WHERE {where} ORDER BY +path", *parameters)
        return list(map(Row._make, found))

    def at(self, paths: Iterable[str]) -> list[Row]:
        return self.rows(f"path {IN_LIST}", as_list(paths))

    def named(self, names: Iterable[str]) -> list[Row]:
        """The files that go by any of these folded names."""
        wanted = as_list(names)
        return self.rows(f"name {IN_LIST} OR alias {IN_LIST}", wanted, wanted)

    def with_role(self, roles: Sequence[str]) -> list[Row]:
        return self.rows(f"role {IN_LIST}", as_list(roles))

    def has_files_in(self, folder: str) -> bool:
        sql = "SELECT 1 FROM files WHERE path > ? AND path < ? LIMIT 1"
        return bool(self.query(sql, f"{folder}/", f"{folder}0"))  # "0" follows "/"

    @cached_property
    def _overlay(self) -> Difference:
        return self._snapshot.overlay(self._layout.folders)

    @cached_property
    def _scope(self) -> str:
        return as_list([self._layout.root, *self._layout.folders])

    @cached_property
    def _state(self) -> str:
        overlay = json.dumps(self._overlay, sort_keys=True).encode()
        digest = entries.blob_id(overlay) if self._overlay else ""
        return f"{self._scope} {self._snapshot.tree} {digest}"

    def _sync(self, connection: sqlite3.Connection) -> None:
        meta = dict(connection.execute("SELECT key, value FROM meta"))
        if meta.get("scope") != self._scope:
            connection.execute("DELETE FROM files")
            meta = {}
        wanted = self._suspects(meta)
        if wanted is None:
            known = dict(connection.execute("SELECT path, blob FROM files"))
            wanted = {**dict.fromkeys(known), **self._snapshot.files(*self._layout.folders)}
        else:
            sql = f"SELECT path, blob FROM files WHERE path {IN_LIST}"
            known = dict(connection.execute(sql, [as_list(wanted)]))
        gone = [(path,) for path in known if not wanted[path]]
        fresh = [(path, e) for path, e in wanted.items() if e and known.get(path) != e.oid]
        for path, _ in fresh:
            _require_utf8(path)
        connection.executemany("DELETE FROM files WHERE path = ?", gone)
        rows = progress.track(self._describe(fresh), "Reading pages", len(fresh))
        connection.executemany(_INSERT, rows)
        meta = {
            "state": self._state,
            "scope": self._scope,
            "tree": self._snapshot.tree,
            "overlay": as_list(self._overlay),
        }
        connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", meta.items())

    def _describe(self, files: list[tuple[str, Entry]]) -> Iterator[Row]:
        layout, stored = self._layout, []
        for path, entry in files:
            role = role_of(layout, path, entry)
            if role not in DOCUMENTS:
                yield describe(layout, path, entry, role, b"")
            elif path in self._overlay:
                yield describe(layout, path, entry, role, self._snapshot.blob(entry.oid))
            else:
                stored.append((path, entry, role))
        if stored:
            from brain_git.git.streaming import blobs

            contents = blobs(self._snapshot.repo, [entry.oid for _, entry, _ in stored])
            for (path, entry, role), data in zip(stored, contents, strict=True):
                yield describe(layout, path, entry, role, data)

    def _suspects(self, meta: dict[str, str]) -> Difference | None:
        """The paths where the table may be wrong, with what is right. None if any may be."""
        if not meta:
            return None
        snapshot = self._snapshot
        try:
            moved = entries.diff_trees(
                snapshot.repo.top, meta["tree"], snapshot.tree, self._layout.folders
            )
        except GitError:
            return None  # The old tree has been pruned.
        suspects = moved | self._overlay
        for path in json.loads(meta["overlay"]):
            if path not in suspects:
                suspects[path] = Snapshot.entry(snapshot, path)
        return suspects


def _require_utf8(path: str) -> None:
    try:
        path.encode()
    except UnicodeEncodeError:
        raise FormatError("the file's name is not UTF-8", "rename it", path=path) from None
