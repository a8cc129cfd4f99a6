"""The SHA-1 id that a tree would have. Libgit2 works it out in memory, and nothing is stored."""

import threading
from collections.abc import Mapping

import pygit2

from brain_git.git.entries import Entry

_NO_TREE = "0" * 40
_PYGIT2_SETTINGS = threading.Lock()


class _InMemory(pygit2.OdbBackend):
    """An object database in a dictionary. Libgit2 calls these methods."""

    def __init__(self) -> None:
        super().__init__()
        self._objects: dict[pygit2.Oid, tuple[int, bytes]] = {}

    def exists_cb(self, oid: pygit2.Oid) -> bool:
        return oid in self._objects

    def read_cb(self, oid: pygit2.Oid) -> tuple[int, bytes]:
        return self._objects[oid]

    def write_cb(self, oid: pygit2.Oid, data: bytes, kind: int) -> None:
        self._objects[oid] = (kind, data)

    def refresh_cb(self) -> None:
        """Do nothing, since no one else writes here."""


def of(entries: Mapping[str, Entry]) -> str:
    """The id of the tree that has these entries. All zeros if git refuses one of the paths."""
    objects = pygit2.Odb()
    objects.add_backend(_InMemory(), 1)
    scratch = pygit2.Repository()
    scratch.set_odb(objects)
    index = pygit2.Index()
    with _PYGIT2_SETTINGS:
        # The scratch database has none of the blobs, which libgit2 would otherwise look for.
        pygit2.settings.enable_strict_object_creation(False)
        try:
            for path, entry in sorted(entries.items()):
                mode = pygit2.enums.FileMode(entry.mode)
                index.add(pygit2.IndexEntry(path, pygit2.Oid(hex=entry.oid), mode))
            return str(index.write_tree(scratch))
        except pygit2.GitError:
            return _NO_TREE
        finally:
            pygit2.settings.enable_strict_object_creation(True)
