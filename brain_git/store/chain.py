"""Views for a long chain of operations, each of which sees the changes before it.

The shared catalog compares a view's every edit at each step, so a chain would cost its length
squared. A chain instead keeps a copy of the catalog in memory, and adds each step's rows once.
"""

import sqlite3
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from brain_git.git.snapshot import Snapshot
from brain_git.store.catalog import Catalog
from brain_git.store.change import Change
from brain_git.store.describe import describe, role_of
from brain_git.store.layout import READABLE
from brain_git.store.rows import INSERT
from brain_git.store.view import View

T = TypeVar("T")


class Chain:
    def __init__(self, start: View) -> None:
        self.start = start
        self.view: View = _ChainView(self, start.snapshot, frozenset())
        """The brain as the changes so far leave it."""
        self._pending: set[str] = set()
        """The changed paths that the copy does not show yet."""
        self._shown: _ChainView | None = None

    def add(self, change: Change) -> None:
        """Take in one more change, so that `view` shows it."""
        self.view = _ChainView(self, self.view.snapshot.with_edits(change.edits), frozenset())
        self._pending.update(change.edits)

    def show(self, view: "_ChainView") -> sqlite3.Connection:
        """Bring the copy to a view's state, after rolling back what was only the last view's."""
        if view is not self._shown:
            self._copy.rollback()
            self._put(self.view.snapshot, self._pending)
            self._pending.clear()
            self._copy.commit()
            self._put(view.snapshot, view.ahead)
            view.catalog.settle(self._copy)
            self._shown = view
        return self._copy

    @cached_property
    def _copy(self) -> sqlite3.Connection:
        """A copy in memory of the catalog as it was at the start."""
        copy = sqlite3.connect(":memory:")
        copy.deserialize(self.start.catalog.run(sqlite3.Connection.serialize))
        return copy

    def close(self) -> None:
        """Free the copy, if one was made."""
        if self._shown:
            self._copy.close()

    def _put(self, snapshot: Snapshot, paths: Iterable[str]) -> None:
        """Replace the copy's rows for these paths with what a snapshot has there."""
        layout = self.start.layout
        for path in paths:
            self._copy.execute("DELETE FROM files WHERE path = ?", [path])
            entry = snapshot.entry(path) if layout.lists(path) else None
            if not entry:
                continue
            role = role_of(layout, path, entry)
            data = snapshot.read(path) if role in READABLE else None
            self._copy.execute(INSERT, describe(layout, path, entry, role, data or b""))


class _ChainView(View):
    def __init__(self, chain: Chain, snapshot: Snapshot, ahead: frozenset[str]) -> None:
        start = chain.start
        super().__init__(start.layout, snapshot, start._database, start.home)
        self.now = start.now
        self.chain = chain
        self.ahead = ahead
        """The paths that the running operation has changed, and the chain has not taken in."""

    @property
    def catalog(self) -> Catalog:
        return _ChainCatalog(self)

    def after(self, change: Change) -> View:
        snapshot = self.snapshot.with_edits(change.edits)
        return _ChainView(self.chain, snapshot, self.ahead.union(change.edits))


class _ChainCatalog(Catalog):
    def __init__(self, view: _ChainView) -> None:
        super().__init__(view._database(), view.layout, view.snapshot)
        self._view = view

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return work(self._view.chain.show(self._view))
