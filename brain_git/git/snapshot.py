"""Read-only views of a repository: a commit, the staged index, or the work tree.

Each is a tree plus the few paths that differ from it, so comparing two costs what differs. An
entry has the id of a blob as git stores it; reading gives what the file says, past any filter.
"""

import errno
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from brain_git.formats.page import check_size
from brain_git.formats.text import digest
from brain_git.git import entries, process
from brain_git.git.entries import (
    EXECUTABLE,
    FILE,
    SUBMODULE,
    SYMLINK,
    TREE,
    Difference,
    Entry,
    Replacement,
)
from brain_git.git.index import Index
from brain_git.git.repository import Repository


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

    def is_tracked(self, path: str) -> bool:
        """Whether git has the file, as opposed to a draft that is only on disk."""
        return Snapshot.entry(self, path) is not None

    def is_untracked(self, path: str) -> bool:
        """Whether a file that a listing has come across was never added to git."""
        return False

    def staged(self) -> "Snapshot":
        """The snapshot without what is only on disk."""
        return self

    @property
    def is_for_staging(self) -> bool:
        """Whether this is the work tree as a write sees it that will only be staged."""
        return False

    def outline(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        """The overlay, for a caller that reads only Markdown.

        Any other file on disk has a stand-in id, so that a video beside a page is never read.
        """
        return self.overlay(folders, ignored=ignored)

    def content(self, path: str, oid: str) -> bytes:
        """What the file says that has this id at this path, now or in the past."""
        return next(self.contents([(path, oid)]))

    def contents(self, files: Sequence[tuple[str, str]]) -> Iterator[bytes]:
        """`content` for many paths and ids, in order."""
        unstored = {file: data for file in files if (data := self._unstored(*file)) is not None}
        stored = [file for file in files if file not in unstored]
        filtered = self.repo.filters.filtered(path for path, _ in stored)
        plain = self.repo.objects.read_all([oid for path, oid in stored if path not in filtered])
        smudged = self.repo.filters.smudge([file for file in stored if file[0] in filtered])
        for file in files:
            if file in unstored:
                yield unstored[file]
            else:
                yield next(smudged if file[0] in filtered else plain)

    def current(self, files: Sequence[tuple[str, str]]) -> Iterator[bytes]:
        """`contents` for files that this snapshot has, when nothing will be kept by their ids."""
        return self.contents(files)

    def _unstored(self, path: str, oid: str) -> bytes | None:
        """The content of a file that git has not been given."""
        return None

    def read(self, path: str) -> bytes | None:
        entry = self.entry(path)
        if not entry or entry.mode == SUBMODULE:
            return None
        if entry.mode == SYMLINK:  # No filter applies to a link.
            return self._unstored(path, entry.oid) or self.repo.objects.read(entry.oid)
        return self.content(path, entry.oid)

    def files(self, *folders: str, ignored: bool = True) -> dict[str, Entry]:
        """Every file in these folders, or everywhere."""
        stored = entries.list_tree(self.repo, self.tree, folders)
        listed = stored | self.overlay(folders, ignored=ignored)
        return {path: entry for path, entry in listed.items() if entry}

    def paths(self, *folders: str, ignored: bool = True) -> list[str]:
        """The paths of `files`, in order, found without reading an attachment."""
        stored = entries.list_tree(self.repo, self.tree, folders)
        listed = stored | self.outline(folders, ignored=ignored)
        return sorted(path for path, entry in listed.items() if entry)

    def changes_since(self, other: "Snapshot", *folders: str) -> Difference:
        """The paths where this differs from another snapshot, with what is here."""
        mine, theirs = self.overlay(folders), other.overlay(folders)
        changes = entries.diff_trees(self.repo, other.tree, self.tree, folders)
        for path in mine.keys() | theirs.keys():
            changes.pop(path, None)
            new = mine[path] if path in mine else Snapshot.entry(self, path)
            if new != (theirs[path] if path in theirs else Snapshot.entry(other, path)):
                changes[path] = new
        return changes

    def with_edits(self, edits: Mapping[str, Replacement]) -> "Snapshot":
        """The snapshot as it would be after a change."""
        return _Edited(self, dict(edits))


class _Edited(Snapshot):
    def __init__(self, base: Snapshot, edits: dict[str, Replacement]) -> None:
        self.repo = base.repo
        self._base = base
        self._edits = edits

    @property
    def tree(self) -> str:
        return self._base.tree

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        return self._base.overlay(folders, ignored=ignored) | self._own(folders)

    def outline(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        return self._base.outline(folders, ignored=ignored) | self._own(folders)

    def is_tracked(self, path: str) -> bool:
        return self._base.is_tracked(path)

    def is_untracked(self, path: str) -> bool:
        return self._base.is_untracked(path)

    def staged(self) -> Snapshot:
        return self._base.staged().with_edits(self._edits)

    @property
    def is_for_staging(self) -> bool:
        return self._base.is_for_staging

    def _own(self, folders: Sequence[str]) -> Difference:
        return {path: e.entry for path, e in self._edits.items() if entries.within(path, folders)}

    def entry(self, path: str) -> Entry | None:
        return self._edits[path].entry if path in self._edits else self._base.entry(path)

    def _unstored(self, path: str, oid: str) -> bytes | None:
        edit = self._edits.get(path)
        if edit and edit.entry and edit.entry.oid == oid and edit.data is not None:
            return edit.data
        return self._base._unstored(path, oid)

    def read(self, path: str) -> bytes | None:
        return super().read(path) if path in self._edits else self._base.read(path)

    def with_edits(self, edits: Mapping[str, Replacement]) -> Snapshot:
        return _Edited(self._base, {**self._edits, **edits})


class Staged(Snapshot):
    """What the next commit would hold. A commit hook is told which index that is."""

    def __init__(self, repo: Repository, tree: str, index: Path | None = None) -> None:
        super().__init__(repo, tree)
        self._staged = Index(repo, index or repo.git_dir / "index").changes_since(tree)

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        return {path: e for path, e in self._staged.items() if entries.within(path, folders)}

    def entry(self, path: str) -> Entry | None:
        return self._staged[path] if path in self._staged else super().entry(path)


class WorkTree(Snapshot):
    """What the user sees: untracked and ignored files too, and what a sparse checkout hides."""

    def __init__(
        self, repo: Repository, tree: str | None = None, base: Snapshot | None = None
    ) -> None:
        """`base` says which files count as tracked, if not `tree`."""
        self.repo = repo
        self._base = base
        self._known_tree = tree
        self._known_commit: str | None = None
        self._differing: dict[tuple[tuple[str, ...], bool], list[str]] = {}
        self._overlays: dict[tuple[tuple[str, ...], bool], Difference] = {}
        self._on_disk: set[tuple[str, str]] = set()
        self._untracked: set[str] = set()
        self.seen: dict[str, bytes | None] = {}
        """What `read` found on disk. A write starts again if one of these has changed since."""
        self.ignored: set[str] = set()
        """The ignored files that listings have come across."""

    @property
    def tree(self) -> str:
        if not self._known_tree:
            head = self.repo.head()
            self._known_commit, self._known_tree = head.commit, head.tree
        return self._known_tree

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        key = tuple(folders), ignored
        if key not in self._overlays:
            paths = self.differing(folders, ignored=ignored)
            self._overlays[key] = {path: self._disk_entry(path) for path in paths}
        return self._overlays[key]

    def outline(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        return {
            path: self._disk_entry(path) if path[-3:].lower() == ".md" else self._stand_in(path)
            for path in self.differing(folders, ignored=ignored)
        }

    def differing(self, folders: Sequence[str] = (), *, ignored: bool = True) -> list[str]:
        """The paths of the overlay, found without reading an untracked file."""
        key = tuple(folders), ignored
        if key not in self._differing:
            tree = self.tree
            commit, paths = self._status(folders, ignored)
            may_have_moved = commit != self._known_commit
            if (
                may_have_moved
                and commit
                and (newer := self.repo.resolve(commit, "tree"))
                and newer != tree
            ):
                # Someone committed meanwhile, and the status is against their commit.
                paths += entries.diff_trees(self.repo, tree, newer, folders)
            self._differing[key] = paths
        return self._differing[key]

    def entry(self, path: str) -> Entry | None:
        return self._disk_entry(path) or self._hidden_entry(path)

    def is_tracked(self, path: str) -> bool:
        return self._base.exists(path) if self._base else super().is_tracked(path)

    def is_untracked(self, path: str) -> bool:
        return path in self._untracked

    def staged(self) -> Snapshot:
        return self._base if isinstance(self._base, Staged) else Staged(self.repo, self.tree)

    @property
    def is_for_staging(self) -> bool:
        return isinstance(self._base, Staged)

    def exists(self, path: str) -> bool:
        file = self.repo.top / path
        return file.is_file() or file.is_symlink() or self._hidden_entry(path) is not None

    def current(self, files: Sequence[tuple[str, str]]) -> Iterator[bytes]:
        """The disk is three times as quick to read as git's packs."""
        for path, oid in files:
            try:
                with open(f"{self.repo.top}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                    yield file.read()
            except OSError as error:  # A sparse checkout hides it, or this disk cannot hold it.
                if error.errno not in (errno.ENOENT, errno.ENAMETOOLONG):
                    raise
                yield self.content(path, oid)

    def _unstored(self, path: str, oid: str) -> bytes | None:
        return (self._load(path) or b"") if (path, oid) in self._on_disk else None

    def read(self, path: str) -> bytes | None:
        if path not in self.seen:
            try:
                self.seen[path] = self._load(path)
            except OSError as error:
                # A name that fits on macOS may not on Linux, where git then counts it as unchanged.
                if error.errno != errno.ENAMETOOLONG or not Snapshot.entry(self, path):
                    raise
                return Snapshot(self.repo, self.tree).read(path)
        if self.seen[path] is None and self._hidden_entry(path):
            return Snapshot(self.repo, self.tree).read(path)
        return self.seen[path]

    def _load(self, path: str) -> bytes | None:
        file = self.repo.top / path
        if path.endswith(".md") and (size := entries.size_if_huge(file)):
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
        self._untracked.update(item[2:] for item in items if item[0] == "?")
        return None if commit == "(initial)" else commit, list(_status_paths(items))

    def _disk_entry(self, path: str) -> Entry | None:
        file, objects = self.repo.top / path, self.repo.objects
        if entries.size_if_huge(file):
            entry = Entry(self._mode(path), objects.identify_file(path))
        elif (data := entries.read_disk(file)) is None:
            return None
        elif file.is_symlink() or (mode := self._mode(path)) == SYMLINK:
            entry = Entry(SYMLINK, objects.plain_id(data))
        else:
            exact = objects.keeps_crlf(self.tree, path, data)
            entry = Entry(mode, objects.identify(path, data, exact=exact))
        self._on_disk.add((path, entry.oid))
        return entry

    def _stand_in(self, path: str) -> Entry | None:
        file = self.repo.top / path
        if file.is_symlink() or not file.is_file() or not (found := entries.stamp(file)):
            return self._disk_entry(path)
        entry = Entry(self._mode(path), digest(f"{path!a} {found}".encode()))
        self._on_disk.add((path, entry.oid))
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


def _status_paths(items: list[str]) -> Iterator[str]:
    fields_before_path = {"1": 8, "u": 10, "?": 1, "!": 1}
    for item in items:
        if item[0] in fields_before_path and not item.endswith("/"):
            yield item.split(" ", fields_before_path[item[0]])[-1]
