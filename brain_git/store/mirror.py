"""Keeping the catalog's `files` table current.

The table mirrors one snapshot at a time. Before each question it is moved to the asker's, by
reading only the files whose blob id differs.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from functools import cached_property

from brain_git import progress
from brain_git.errors import FormatError, GitError
from brain_git.formats.text import digest
from brain_git.git import entries
from brain_git.git.entries import Difference, Entry
from brain_git.git.snapshot import Snapshot
from brain_git.store.database import IN_LIST, Database, as_list, clear, read_meta, write_meta
from brain_git.store.layout import READABLE, Layout
from brain_git.store.rows import INSERT, Row


class TableMirror:
    """Brings the table to one snapshot."""

    def __init__(self, database: Database, layout: Layout, snapshot: Snapshot) -> None:
        self._database = database
        self._layout = layout
        self._snapshot = snapshot
        self._changes_since: dict[str, Difference] = {}
        """By an earlier tree, how the snapshot's differs from it, if a write has told us."""

    def is_filled(self) -> bool:
        """Whether the table was filled for this layout, so that only changed files need reading."""
        return self._database.run(read_meta).get("scope") == self._scope

    def is_at(self, tree: str) -> bool:
        """Whether the table was last brought to this tree, with or without edits on top."""
        meta = self._database.run(read_meta)
        return meta.get("tree") == tree and meta.get("scope") == self._scope

    def overlook_hand_edits(self, above: int) -> None:
        """Skip the search for hand edits if the brain has more than `above` files.

        Commits, writes and the files that were uncommitted last time still count.
        """
        count = "SELECT count(*) FROM files"
        meta = self._database.run(read_meta)
        (row_count,) = self._database.run(lambda connection: connection.execute(count).fetchone())
        if row_count > above and meta.get("scope") == self._scope:
            paths = json.loads(meta["overlay"])
            self._overlay = {path: self._snapshot.entry(path) for path in paths}

    def assume_commit(self, old_tree: str, changes: Difference) -> None:
        """Record how the snapshot differs from an older tree, so that git need not be asked."""
        self._changes_since[old_tree] = {
            path: entry for path, entry in changes.items() if entries.within(path, self._folders)
        }

    @cached_property
    def _overlay(self) -> Difference:
        """The uncommitted changes, without the ignored files in committed folders of documents.

        Such files are build output. A folder of documents that is in no commit is read whole.
        """
        snapshot = self._snapshot
        documents = self._layout.documents
        changes = snapshot.outline(self._layout.folders)
        if documents:
            changes = changes | snapshot.outline(documents, ignored=False)
        uncommitted = [folder for folder in documents if not self._is_committed(folder)]
        if uncommitted:
            changes = changes | snapshot.outline(uncommitted)
        return self._listed(changes)

    def _is_committed(self, folder: str) -> bool:
        """Whether the snapshot's tree has this folder."""
        snapshot = self._snapshot
        return folder == "." or bool(snapshot.repo.objects.entry(snapshot.tree, folder))

    @cached_property
    def _folders(self) -> tuple[str, ...]:
        """The folders and files that may get rows."""
        return (*self._layout.folders, *self._layout.documents)

    def _listed(self, files: Mapping[str, Entry | None]) -> Difference:
        """Of the files in `_folders`, those that get a row."""
        layout = self._layout
        if not layout.reads_in_place:
            return dict(files)
        return {
            path: entry for path, entry in files.items() if _is_utf8(path) and layout.lists(path)
        }

    @cached_property
    def _scope(self) -> str:
        """What every row depends on: the layout, and the filters that git applies.

        Unlocking git-crypt changes what files say, but no blob.
        """
        repo = self._snapshot.repo
        filters = repo.filters.fingerprint([f"{top}/_" for top in self._folders], repo.common_dir)
        return json.dumps([self._layout.key, filters])

    @cached_property
    def state(self) -> str:
        """A text that differs whenever two snapshots would fill the table differently."""
        state = f"{self._scope} {self._snapshot.tree}"
        if not self._overlay:  # The usual case, which then need not load OpenSSL.
            return state
        overlay = json.dumps(self._overlay, sort_keys=True).encode()
        return f"{state} {digest(overlay)}"

    def sync(self, connection: sqlite3.Connection) -> None:
        """Bring the table to this snapshot, by reading the files that differ from its rows."""
        meta = read_meta(connection)
        changes = None
        if meta.get("scope") == self._scope:
            changes = self._changes(connection, meta)
        if changes is None or self._snapshot.repo.filters.depend_on(changes):
            clear(connection)
            changes = self._changes(connection, meta={})
        self._write_rows(connection, changes)
        meta = {
            "state": self.state,
            "scope": self._scope,
            "tree": self._snapshot.tree,
            "overlay": as_list(self._overlay),
        }
        write_meta(connection, meta)

    def _write_rows(self, connection: sqlite3.Connection, changes: Difference) -> None:
        """Delete the rows of the files that are gone, and write those of the others anew."""
        gone = [(path,) for path, entry in changes.items() if not entry]
        fresh = [(path, entry) for path, entry in changes.items() if entry]
        for path, _ in fresh:
            if not _is_utf8(path):
                raise FormatError("the file's name is not UTF-8", "rename it", path=path)
        connection.executemany("DELETE FROM files WHERE path = ?", gone)
        if fresh:
            rows = progress.track(self._describe(fresh), "Reading pages", len(fresh))
            connection.executemany(INSERT, rows)

    def _changes(self, connection: sqlite3.Connection, meta: dict[str, str]) -> Difference:
        """The snapshot's entry for each path whose row is out of date.

        `meta` says to which snapshot the table was last brought. Without it, all rows are compared.
        """
        suspects = self._suspects(meta)
        if suspects is None:
            stored_blobs = dict(connection.execute("SELECT path, blob FROM files"))
            suspects = {**dict.fromkeys(stored_blobs), **self.everything()}
        else:
            sql = f"SELECT path, blob FROM files WHERE path {IN_LIST}"
            stored_blobs = dict(connection.execute(sql, [as_list(suspects)]))
        changes: dict[str, Entry | None] = {}
        for path, entry in suspects.items():
            blob = entry.oid if entry else None
            if stored_blobs.get(path) != blob:
                changes[path] = entry
        return changes

    def everything(self) -> Difference:
        """Every file that gets a row, and the committed ones that are gone."""
        stored = entries.list_tree(self._snapshot.repo, self._snapshot.tree, self._folders)
        return self._listed(stored) | self._overlay

    def _describe(self, files: list[tuple[str, Entry]]) -> Iterator[Row]:
        """The row of each file. Only Markdown that someone wrote is read."""
        # Imported late, since a table that is current needs no parser.
        from brain_git.store.describe import describe, role_of

        roles = {path: role_of(self._layout, path, entry) for path, entry in files}
        readable = [(path, entry.oid) for path, entry in files if roles[path] in READABLE]
        contents = self._snapshot.contents(readable)
        for path, entry in files:
            data = next(contents) if roles[path] in READABLE else b""
            yield describe(self._layout, path, entry, roles[path], data)

    def _suspects(self, meta: dict[str, str]) -> Difference | None:
        """The snapshot's entry for each path that may have changed. None if any may have."""
        if not meta:
            return None
        snapshot = self._snapshot
        old_tree = meta["tree"]
        moved = self._changes_since.get(old_tree)
        if moved is None:
            try:
                moved = entries.diff_trees(snapshot.repo, old_tree, snapshot.tree, self._folders)
            except GitError:
                return None  # The old tree has been pruned.
        suspects = self._listed(moved) | self._overlay
        for path in json.loads(meta["overlay"]):
            if path not in suspects:  # It was uncommitted, and is now as the tree has it.
                suspects[path] = Snapshot.entry(snapshot, path)
        return suspects


def _is_utf8(path: str) -> bool:
    """Whether a name is valid UTF-8. Python holds any other byte as a surrogate."""
    return path.isascii() or not any("\ud800" <= char <= "\udfff" for char in path)
