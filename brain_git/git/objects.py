"""Reading and writing git's objects, through pygit2."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import pygit2
from pygit2.enums import ObjectType

from brain_git.errors import BrainError
from brain_git.git import process
from brain_git.git.entries import TREE, Entry
from brain_git.git.repository import EMPTY_TREE


class Objects:
    """The object store alone: pygit2 cannot open a reftable repository, but can its objects."""

    def __init__(self, git_dir: Path) -> None:
        self._git_dir = git_dir
        self._odb = pygit2.Odb(str(git_dir / "objects"))
        self.store = pygit2.Repository()
        self.store.set_odb(self._odb)
        # libgit2 does not cache large trees, and a folder of pages is one.
        self._tree = lru_cache(maxsize=32)(self._load_tree)

    def read(self, oid: str) -> bytes:
        try:
            return self._odb.read(oid)[1]
        except KeyError:
            # A partial clone fetches what it lacks when the git program asks.
            return process.run(["--git-dir=.", "cat-file", "blob", oid], self._git_dir)

    def __contains__(self, oid: str) -> bool:
        return oid in self._odb

    def write(self, data: bytes, kind: str = "blob") -> str:
        try:
            return str(self._odb.write(ObjectType[kind.upper()], data))
        except (pygit2.GitError, OSError) as error:
            raise _unwritable(error) from None

    def entry(self, tree: str, path: str) -> Entry | None:
        """The file or folder at a path."""
        found = Entry(TREE, tree)
        for name in path.split("/"):
            if found.mode != TREE or found.oid == EMPTY_TREE:
                return None
            try:
                child = self._tree(found.oid)[name]
            except KeyError:
                return None
            found = Entry(int(child.filemode), str(child.id))
        return found

    def edit_tree(self, tree: str, edits: Mapping[str, Entry | None]) -> str:
        """Write the tree that has these paths set or removed. Emptied folders go too."""
        try:
            return self._edit_tree(tree, edits)
        except (pygit2.GitError, OSError) as error:
            raise _unwritable(error) from None

    def _edit_tree(self, tree: str, edits: Mapping[str, Entry | None]) -> str:
        here: dict[str, Entry | None] = {}
        below: dict[str, dict[str, Entry | None]] = defaultdict(dict)
        for path, entry in edits.items():
            name, slash, rest = path.partition("/")
            if slash:
                below[name][rest] = entry
            else:
                here[name] = entry
        for name, inner in below.items():
            old = self.entry(tree, name)
            new = self._edit_tree(old.oid if old and old.mode == TREE else EMPTY_TREE, inner)
            if new != EMPTY_TREE:
                here[name] = Entry(TREE, new)
            elif old and old.mode == TREE:
                here.setdefault(name, None)
        store = self.store
        builder = store.TreeBuilder() if tree == EMPTY_TREE else store.TreeBuilder(self._tree(tree))
        for name, entry in here.items():
            if entry:
                builder.insert(name, entry.oid, entry.mode)
            elif builder.get(name) is not None:
                builder.remove(name)
        return str(builder.write())

    def _load_tree(self, oid: str) -> pygit2.Tree:
        if oid not in self._odb:
            process.run(["--git-dir=.", "cat-file", "-e", oid], self._git_dir)
        return self.store[oid].peel(pygit2.Tree)


def patch(path: str, old: bytes | None, new: bytes | None) -> str:
    """One file's change as a unified diff."""
    made = pygit2.Patch.create_from(old, new, old_as_path=path, new_as_path=path)
    return made.data.decode(errors="replace")


def _unwritable(error: Exception) -> BrainError:
    return BrainError(
        f"cannot write to the repository: {error}", "check its free space and permissions"
    )
