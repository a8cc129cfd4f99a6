"""A libgit2 repository that exists only in memory, for merging and for finding renames.

Decrypted content passes through it, so it must never reach a disk.
"""

from collections.abc import Mapping

import pygit2
from pygit2.enums import DeltaStatus, DiffFind, FileMode


class _Memory(pygit2.OdbBackend):
    """An object database in a dictionary."""

    def __init__(self) -> None:
        super().__init__()
        self._objects: dict[pygit2.Oid, tuple[int, bytes]] = {}

    def write_cb(self, oid: pygit2.Oid, data: bytes, kind: int) -> None:
        self._objects[oid] = kind, data

    def read_cb(self, oid: pygit2.Oid) -> tuple[int, bytes]:
        return self._objects[oid]

    def read_prefix_cb(self, prefix: str) -> tuple[int, bytes, pygit2.Oid]:
        """Read an object by its whole id, which pygit2 looks up as if it were a prefix."""
        oid = pygit2.Oid(hex=prefix)
        return *self._objects[oid], oid

    def read_header_cb(self, oid: pygit2.Oid) -> tuple[int, int]:
        kind, data = self._objects[oid]
        return kind, len(data)

    def exists_cb(self, oid: pygit2.Oid) -> bool:
        return oid in self._objects

    def refresh_cb(self) -> None:
        """libgit2 calls this when an object is missing. There is nowhere else to look."""


class Scratch:
    """A repository in memory. Its trees number their files, so that libgit2 refuses no path."""

    def __init__(self) -> None:
        objects = pygit2.Odb()
        objects.add_backend(_Memory(), 1)
        self._repo = pygit2.Repository()
        self._repo.set_odb(objects)

    def merge_texts(self, base: str, ours: str, theirs: str) -> tuple[str, bool]:
        """The merged text, and whether it is free of conflicts. Markers say `ours` and `theirs`."""
        merged = self._repo.merge_file_from_index(
            self._file("base", base),
            self._file("ours", ours),
            self._file("theirs", theirs),
            use_deprecated=False,
        )
        return merged.contents, merged.automergeable

    def _file(self, name: str, text: str) -> pygit2.IndexEntry:
        return pygit2.IndexEntry(name, self._repo.create_blob(text.encode()), FileMode.BLOB)

    def renames(self, gone: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
        """The new path of each file that is gone, if an added file has much the same content."""
        paths = sorted({*gone, *added})
        diff = self._tree(paths, gone).diff_to_tree(self._tree(paths, added))
        diff.find_similar(DiffFind.FIND_RENAMES)
        renames = {}
        for delta in diff.deltas:
            if delta.status == DeltaStatus.RENAMED:
                old_path = paths[int(delta.old_file.path)]
                renames[old_path] = paths[int(delta.new_file.path)]
        return renames

    def _tree(self, paths: list[str], files: Mapping[str, bytes]) -> pygit2.Tree:
        """A flat tree of these files, each named for the place of its path in `paths`."""
        builder = self._repo.TreeBuilder()
        for number, path in enumerate(paths):
            if path in files:
                builder.insert(str(number), self._repo.create_blob(files[path]), FileMode.BLOB)
        return self._repo[builder.write()].peel(pygit2.Tree)
