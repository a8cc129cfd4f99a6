"""A libgit2 repository that exists only in memory, for merging and for finding renames.

Decrypted content passes through it, so it must never reach a disk.
"""

from collections.abc import Mapping

import pygit2
from pygit2.enums import DeltaStatus, DiffFind, FileMode, MergeFlag


class _Memory(pygit2.OdbBackend):
    def __init__(self) -> None:
        super().__init__()
        self._objects: dict[pygit2.Oid, tuple[int, bytes]] = {}

    def write_cb(self, oid: pygit2.Oid, data: bytes, kind: int) -> None:
        self._objects[oid] = kind, data

    def read_cb(self, oid: pygit2.Oid) -> tuple[int, bytes]:
        return self._objects[oid]

    def read_prefix_cb(self, prefix: str) -> tuple[int, bytes, pygit2.Oid]:
        """pygit2 looks up even a whole id this way, and we never shorten one."""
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
    """Its trees are flat and number their files, so that libgit2 refuses no path."""

    def __init__(self) -> None:
        objects = pygit2.Odb()
        objects.add_backend(_Memory(), 1)
        self._repo = pygit2.Repository()
        self._repo.set_odb(objects)

    def merge_texts(self, base: str, ours: str, theirs: str) -> tuple[str, bool]:
        """The merged text, and whether it is free of conflicts. Markers say `ours` and `theirs`."""
        old, mine, other = (
            pygit2.IndexEntry(label, self._repo.create_blob(text.encode()), FileMode.BLOB)
            for label, text in (("base", base), ("ours", ours), ("theirs", theirs))
        )
        merged = self._repo.merge_file_from_index(old, mine, other, use_deprecated=False)
        return merged.contents, merged.automergeable

    def merge_trees(self, *sides: Mapping[str, str]) -> tuple[dict[str, str], set[str]]:
        """Merge the base, ours and theirs, each of which gives an id for each path.

        Returns the id that each settled path has, and the paths that both sides changed.
        """
        paths = sorted({path for side in sides for path in side})
        # A NUL makes a blob binary, so libgit2 leaves merging the content to the caller.
        blobs = [{path: f"\0{id}".encode() for path, id in side.items()} for side in sides]
        base, ours, theirs = (self._tree(paths, side) for side in blobs)
        index = self._repo.merge_trees(base, ours, theirs, flags=MergeFlag(0))
        named = {str(number): path for number, path in enumerate(paths)}
        conflicts = (entry for stages in index.conflicts or () for entry in stages if entry)
        contested = {named[str(entry.path)] for entry in conflicts}
        ids = {named[str(e.path)]: self._repo.odb.read(e.id)[1][1:].decode() for e in index}
        return {path: id for path, id in ids.items() if path not in contested}, contested

    def renames(self, gone: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
        """The new path of each file that is gone, if an added file has much the same content."""
        paths = sorted({*gone, *added})
        diff = self._tree(paths, gone).diff_to_tree(self._tree(paths, added))
        diff.find_similar(DiffFind.FIND_RENAMES)
        return {
            paths[int(delta.old_file.path)]: paths[int(delta.new_file.path)]
            for delta in diff.deltas
            if delta.status == DeltaStatus.RENAMED
        }

    def _tree(self, paths: list[str], files: Mapping[str, bytes]) -> pygit2.Tree:
        builder = self._repo.TreeBuilder()
        for number, path in enumerate(paths):
            if path in files:
                builder.insert(str(number), self._repo.create_blob(files[path]), FileMode.BLOB)
        return self._repo[builder.write()].peel(pygit2.Tree)
