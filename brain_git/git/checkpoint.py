"""A snapshot with many edits, made cheap to compare.

Comparing costs what differs from the tree, so a long chain of operations would cost its length
squared. A checkpoint stores the edits so far in a tree of its own.
"""

from collections.abc import Mapping, Sequence

from brain_git.git.entries import Difference, Entry
from brain_git.git.snapshot import Snapshot
from brain_git.store.change import Edit


class Checkpoint(Snapshot):
    """The same files as `base.with_edits(edits)`."""

    def __init__(self, base: Snapshot, edits: Mapping[str, Edit]) -> None:
        objects = base.repo.objects
        for edit in edits.values():
            if edit.data is not None:
                objects.write(edit.data)
        stored = {path: edit.entry for path, edit in edits.items()}
        super().__init__(base.repo, objects.edit_tree(base.tree, stored))
        # Other files are still read from the work tree, which must know what has been seen.
        self._work: Snapshot = base._work if isinstance(base, Checkpoint) else base
        self._own: Difference = (base._own if isinstance(base, Checkpoint) else {}) | stored

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        differing = self._work.overlay(folders, ignored=ignored)
        return {path: entry for path, entry in differing.items() if path not in self._own}

    def entry(self, path: str) -> Entry | None:
        return self._own[path] if path in self._own else self._work.entry(path)

    def blob(self, oid: str) -> bytes:
        return self._work.blob(oid)

    def read(self, path: str) -> bytes | None:
        return super().read(path) if path in self._own else self._work.read(path)
