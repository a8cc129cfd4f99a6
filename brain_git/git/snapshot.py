"""Read-only views of a repository: a commit, the staged index, or the work tree.

Each is a tree plus the few paths that differ from it, so comparing two costs what differs.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from brain_git.git import entries, process
from brain_git.git.entries import EXECUTABLE, FILE, SUBMODULE, SYMLINK, TREE, Difference, Entry
from brain_git.git.repository import Repository

if TYPE_CHECKING:
    from brain_git.store.change import Edit


class Snapshot:
    """A stored tree."""

    def __init__(self, repo: Repository, tree: str) -> None:
        self.repo = repo
        self._tree = tree

    @property
    def tree(self) -> str:
        return self._tree

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        """How the snapshot differs from its tree, with or without the files that git ignores."""
        return {}

    def entry(self, path: str) -> Entry | None:
        """The file at a path. A folder is no file."""
        found = self.repo.objects.entry(self.tree, path)
        return found if found and found.mode != TREE else None

    def exists(self, path: str) -> bool:
        return self.entry(path) is not None

    def blob(self, oid: str) -> bytes:
        """The bytes behind one of this snapshot's entries."""
        return self.repo.objects.read(oid)

    def read(self, path: str) -> bytes | None:
        entry = self.entry(path)
        return self.blob(entry.oid) if entry and entry.mode != SUBMODULE else None

    def files(self, *folders: str, ignored: bool = True) -> dict[str, Entry]:
        """Every file in these folders, or everywhere."""
        stored = entries.list_tree(self.repo.top, self.tree, folders)
        listed = stored | self.overlay(folders, ignored=ignored)
        return {path: entry for path, entry in listed.items() if entry}

    def changes_since(self, other: "Snapshot", *folders: str) -> Difference:
        """The paths where this differs from another snapshot, with what is here."""
        mine, theirs = self.overlay(folders), other.overlay(folders)
        changes = entries.diff_trees(self.repo.top, other.tree, self.tree, folders)
        for path in mine.keys() | theirs.keys():
            changes.pop(path, None)
            new = mine[path] if path in mine else Snapshot.entry(self, path)
            if new != (theirs[path] if path in theirs else Snapshot.entry(other, path)):
                changes[path] = new
        return changes

    def with_edits(self, edits: Mapping[str, "Edit"]) -> "Snapshot":
        """The snapshot as it would be after a change."""
        return _Edited(self, dict(edits))


class _Edited(Snapshot):
    def __init__(self, base: Snapshot, edits: dict[str, "Edit"]) -> None:
        self.repo = base.repo
        self._base = base
        self._edits = edits

    @property
    def tree(self) -> str:
        return self._base.tree

    @cached_property
    def _unstored(self) -> dict[str, bytes]:
        edits = self._edits.values()
        return {edit.entry.oid: edit.data for edit in edits if edit.entry and edit.data is not None}

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        own = {path: e.entry for path, e in self._edits.items() if entries.within(path, folders)}
        return self._base.overlay(folders, ignored=ignored) | own

    def entry(self, path: str) -> Entry | None:
        return self._edits[path].entry if path in self._edits else self._base.entry(path)

    def blob(self, oid: str) -> bytes:
        return self._unstored[oid] if oid in self._unstored else self._base.blob(oid)

    def read(self, path: str) -> bytes | None:
        if path not in self._edits:
            return self._base.read(path)
        data = self._edits[path].data
        return super().read(path) if data is None else data

    def with_edits(self, edits: Mapping[str, "Edit"]) -> Snapshot:
        return _Edited(self._base, {**self._edits, **edits})


class Staged(Snapshot):
    """What the next commit would hold. A commit hook is told which index that is."""

    def __init__(self, repo: Repository, tree: str, index: Path | None = None) -> None:
        super().__init__(repo, tree)
        args = ["diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index", tree]
        output = repo.git(*args, "--", env={"GIT_INDEX_FILE": str(index)} if index else None)
        self._staged = dict(entries.parse_raw_diff(output))

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        return {path: e for path, e in self._staged.items() if entries.within(path, folders)}

    def entry(self, path: str) -> Entry | None:
        return self._staged[path] if path in self._staged else super().entry(path)


class WorkTree(Snapshot):
    """What the user sees: untracked and ignored files too, and what a sparse checkout hides."""

    def __init__(self, repo: Repository, tree: str | None = None) -> None:
        self.repo = repo
        self._known_tree = tree
        self._overlays: dict[tuple[tuple[str, ...], bool], Difference] = {}
        self._on_disk: dict[str, str] = {}
        self.seen: dict[str, bytes | None] = {}
        """What `read` found on disk. The transaction overwrites no edit that it has not seen."""
        self.ignored: set[str] = set()
        """The ignored files that listings have come across."""

    @property
    def tree(self) -> str:
        self._known_tree = self._known_tree or self.repo.head().tree
        return self._known_tree

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        key = tuple(folders), ignored
        if key not in self._overlays:
            tree = self.tree
            commit, paths = self._status(folders, ignored)
            if commit and (newer := self.repo.resolve(commit, "tree")) and newer != tree:
                # Someone committed meanwhile, and the status is against their commit.
                paths += entries.diff_trees(self.repo.top, tree, newer, folders)
            self._overlays[key] = {path: self._disk_entry(path) for path in paths}
        return self._overlays[key]

    def entry(self, path: str) -> Entry | None:
        return self._disk_entry(path) or self._hidden_entry(path)

    def exists(self, path: str) -> bool:
        file = self.repo.top / path
        return file.is_file() or file.is_symlink() or self._hidden_entry(path) is not None

    def blob(self, oid: str) -> bytes:
        if oid in self._on_disk:
            return self._load(self._on_disk[oid]) or b""
        return super().blob(oid)

    def read(self, path: str) -> bytes | None:
        if path not in self.seen:
            self.seen[path] = self._load(path)
        if self.seen[path] is None and (hidden := self._hidden_entry(path)):
            return super().blob(hidden.oid)
        return self.seen[path]

    def _load(self, path: str) -> bytes | None:
        file = self.repo.top / path
        if path.endswith(".md") and (size := entries.size_if_huge(file)):
            from brain_git.formats.page import check_size

            check_size(size, path)
        return entries.read_disk(file)

    def _status(self, folders: Sequence[str], ignored: bool) -> tuple[str | None, list[str]]:
        """The commit that git compared with, and the paths that differ from it."""
        options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall"]
        options += ["--ignore-submodules=all", *(["--ignored"] if ignored else [])]
        output = self.repo.git("status", *options, "--", *folders)
        items = process.fields(output)
        commit = items[0].removeprefix("# branch.oid ")
        self.ignored.update(item[2:] for item in items if item[0] == "!")
        return None if commit == "(initial)" else commit, list(_status_paths(items))

    def _disk_entry(self, path: str) -> Entry | None:
        file = self.repo.top / path
        if size := entries.size_if_huge(file):
            entry = Entry(self._mode(path), entries.streamed_id(file, size))
        elif (data := entries.read_disk(file)) is None:
            return None
        elif file.is_symlink():
            entry = Entry(SYMLINK, entries.blob_id(data))
        else:
            entry = Entry(self._mode(path), stored_id(self.repo, self.tree, path, data))
        self._on_disk[entry.oid] = path
        return entry

    def _mode(self, path: str) -> int:
        stored = None
        if not (self.repo.flag("core.fileMode", True) and self.repo.flag("core.symlinks", True)):
            stored = Snapshot.entry(self, path)
        if stored and stored.mode == SYMLINK and not self.repo.flag("core.symlinks", True):
            return SYMLINK
        if not self.repo.flag("core.fileMode", True):
            return EXECUTABLE if stored and stored.mode == EXECUTABLE else FILE
        with suppress(FileNotFoundError):
            return EXECUTABLE if (self.repo.top / path).stat().st_mode & 0o100 else FILE
        return FILE

    def _hidden_entry(self, path: str) -> Entry | None:
        """A file that is absent only because of a sparse checkout."""
        if os.path.lexists(self.repo.top / path) or not self.repo.is_sparse():
            return None
        stored = Snapshot.entry(self, path)
        return stored if stored and path not in self.overlay([path]) else None


def stored_id(repo: Repository, tree: str, path: str, data: bytes, *, write: bool = False) -> str:
    """The blob that `git add` would make of these bytes, line-end conversion included."""
    if b"\r\n" in data and b"\0" not in data:
        old = Snapshot(repo, tree).read(path)
        # Git leaves alone a file that was committed with CRLF.
        if not (old and b"\r\n" in old):
            args = ["-c", "core.safecrlf=false", "hash-object", *(["-w"] if write else [])]
            return repo.git(*args, "--stdin", f"--path={path}", stdin=data).decode().strip()
    return repo.objects.write(data) if write else entries.blob_id(data)


def _status_paths(items: list[str]) -> Iterator[str]:
    fields_before_path = {"1": 8, "u": 10, "?": 1, "!": 1}
    for item in items:
        if item[0] in fields_before_path and not item.endswith("/"):
            yield item.split(" ", fields_before_path[item[0]])[-1]
