"""Read-only views of a repository: a commit, the staged index, or the work tree.

Each is a tree plus the few paths that differ from it, so comparing two costs what differs. An
entry has the id of a blob as git stores it; reading gives what the file says, past any filter.
"""

import errno
import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.formats.text import digest
from brain_git.git import entries, status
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
        return self._stored_entry(path)

    def _stored_entry(self, path: str) -> Entry | None:
        """The file at a path in the tree, whatever the overlay has there."""
        entry = self.repo.objects.entry(self.tree, path)
        if entry and entry.mode == TREE:
            return None
        return entry

    def exists(self, path: str) -> bool:
        return self.entry(path) is not None

    def is_tracked(self, path: str) -> bool:
        """Whether git has the file, as opposed to a draft that is only on disk."""
        return self._stored_entry(path) is not None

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
        """What each file says, given its path and id, in order."""
        unstored = {}
        stored = []
        for path, oid in files:
            data = self._unstored(path, oid)
            if data is None:
                stored.append((path, oid))
            else:
                unstored[path, oid] = data
        filtered = self.repo.filters.filtered(path for path, _ in stored)
        plain = self.repo.objects.read_all([oid for path, oid in stored if path not in filtered])
        smudged = self.repo.filters.smudge(
            [(path, oid) for path, oid in stored if path in filtered]
        )
        for path, oid in files:
            if (path, oid) in unstored:
                yield unstored[path, oid]
            elif path in filtered:
                yield next(smudged)
            else:
                yield next(plain)

    def sizes(self, files: Sequence[tuple[str, str]]) -> list[int]:
        """How many bytes each file has, given its path and id. None of them is read."""
        sizes = {file: self._unstored_size(*file) for file in files}
        stored = [file for file in files if sizes[file] is None]
        stored_sizes = self.repo.objects.sizes([oid for _, oid in stored])
        sizes.update(zip(stored, stored_sizes, strict=True))
        return [sizes[file] or 0 for file in files]

    def _unstored_size(self, path: str, oid: str) -> int | None:
        """The size of a file that git has not been given."""
        return None

    def current(self, files: Sequence[tuple[str, str]]) -> Iterator[bytes]:
        """What these files say now, for a caller that keeps nothing by their ids."""
        return self.contents(files)

    def _unstored(self, path: str, oid: str) -> bytes | None:
        """The content of a file that git has not been given."""
        return None

    def read(self, path: str) -> bytes | None:
        """What the file at a path says, or where the link points. None if there is neither."""
        entry = self.entry(path)
        if not entry or entry.mode == SUBMODULE:
            return None
        if entry.mode == SYMLINK:  # No filter applies to a link.
            return self._unstored(path, entry.oid) or self.repo.objects.read(entry.oid)
        return self.content(path, entry.oid)

    def files(self, *folders: str, ignored: bool = True) -> dict[str, Entry]:
        """Every file in these folders, or everywhere."""
        stored = self.repo.objects.files(self.tree, folders)
        return entries.present(stored | self.overlay(folders, ignored=ignored))

    def paths(self, *folders: str, ignored: bool = True) -> list[str]:
        """The paths of `files`, in order, found without reading an attachment."""
        stored = self.repo.objects.files(self.tree, folders)
        return sorted(entries.present(stored | self.outline(folders, ignored=ignored)))

    def changes_since(self, other: "Snapshot", *folders: str) -> Difference:
        """The paths where this differs from another snapshot, with what is here."""
        mine = self.overlay(folders)
        theirs = other.overlay(folders)
        changes = entries.diff_trees(self.repo, other.tree, self.tree, folders)
        for path in mine.keys() | theirs.keys():
            changes.pop(path, None)
            new = mine[path] if path in mine else self._stored_entry(path)
            old = theirs[path] if path in theirs else other._stored_entry(path)
            if new != old:
                changes[path] = new
        return changes

    def with_edits(self, edits: Mapping[str, Replacement]) -> "Snapshot":
        """The snapshot as it would be after a change."""
        return _Edited(self, dict(edits))


class _Edited(Snapshot):
    """Another snapshot, with edits laid over it."""

    def __init__(self, base: Snapshot, edits: dict[str, Replacement]) -> None:
        self.repo = base.repo
        self._base = base
        self._edits = edits

    @property
    def tree(self) -> str:
        return self._base.tree

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        return self._base.overlay(folders, ignored=ignored) | self._edited_in(folders)

    def outline(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        return self._base.outline(folders, ignored=ignored) | self._edited_in(folders)

    def is_tracked(self, path: str) -> bool:
        return self._base.is_tracked(path)

    def is_untracked(self, path: str) -> bool:
        return self._base.is_untracked(path)

    def staged(self) -> Snapshot:
        return self._base.staged().with_edits(self._edits)

    @property
    def is_for_staging(self) -> bool:
        return self._base.is_for_staging

    def _edited_in(self, folders: Sequence[str]) -> Difference:
        paths = [path for path in self._edits if entries.within(path, folders)]
        return {path: self._edits[path].entry for path in paths}

    def entry(self, path: str) -> Entry | None:
        return self._edits[path].entry if path in self._edits else self._base.entry(path)

    def _unstored(self, path: str, oid: str) -> bytes | None:
        edit = self._edits.get(path)
        if edit and edit.entry and edit.entry.oid == oid and edit.data is not None:
            return edit.data
        return self._base._unstored(path, oid)

    def _unstored_size(self, path: str, oid: str) -> int | None:
        if path not in self._edits:
            return self._base._unstored_size(path, oid)
        data = self._unstored(path, oid)
        return None if data is None else len(data)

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
        return {path: self._staged[path] for path in self._staged if entries.within(path, folders)}

    def entry(self, path: str) -> Entry | None:
        return self._staged[path] if path in self._staged else super().entry(path)


class _Scope(NamedTuple):
    """The part of the work tree that a listing covers."""

    folders: tuple[str, ...]
    with_ignored: bool

    def holds(self, other: "_Scope") -> bool:
        """Whether a listing of this scope has every path that one of the other would have."""
        if self.with_ignored != other.with_ignored:
            return False
        return all(entries.within(folder, self.folders) for folder in other.folders or ["."])


class WorkTree(Snapshot):
    """What the user sees: untracked and ignored files too, and what a sparse checkout hides."""

    def __init__(
        self, repo: Repository, tree: str | None = None, base: Snapshot | None = None
    ) -> None:
        """`base` says which files count as tracked, if not `tree`."""
        self.repo = repo
        self._base = base
        self._known_tree = tree
        self._differing: dict[_Scope, list[str]] = {}
        self._overlays: dict[_Scope, Difference] = {}
        self._on_disk: set[tuple[str, str]] = set()
        self._untracked: set[str] = set()
        self.seen: dict[str, bytes | None] = {}
        """What `read` found on disk. A write starts again if one of these has changed since."""
        self.ignored: set[str] = set()
        """The ignored files that listings have come across."""

    @property
    def tree(self) -> str:
        if not self._known_tree:
            self._known_tree = self.repo.head().tree
        return self._known_tree

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        scope = _Scope(tuple(folders), ignored)
        if scope not in self._overlays:
            paths = self.differing(folders, ignored=ignored)
            self._overlays[scope] = {path: self._disk_entry(path) for path in paths}
        return self._overlays[scope]

    def outline(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        """The overlay, with stand-in ids for the files that are not Markdown."""
        outline = {}
        for path in self.differing(folders, ignored=ignored):
            if path.lower().endswith(".md"):
                outline[path] = self._disk_entry(path)
            else:
                outline[path] = self._stand_in(path)
        return outline

    def differing(self, folders: Sequence[str] = (), *, ignored: bool = True) -> list[str]:
        """The paths of the overlay, found without reading an untracked file."""
        scope = _Scope(tuple(folders), ignored)
        if scope in self._differing:
            return self._differing[scope]
        for wider, paths in self._differing.items():
            if wider.holds(scope):
                return [path for path in paths if entries.within(path, folders)]
        self._differing[scope] = self._ask_status(scope)
        return self._differing[scope]

    def _ask_status(self, scope: _Scope) -> list[str]:
        """Ask git which paths differ from the tree, and note the untracked and the ignored ones."""
        tree = self.tree
        found = status.read(self.repo, scope.folders, with_ignored=scope.with_ignored)
        self.ignored.update(found.ignored)
        self._untracked.update(found.untracked)
        if not found.commit:
            return found.paths
        # Someone may have committed meanwhile, and the status is against their commit.
        newer = self.repo.resolve(found.commit, "tree") or tree
        return [*found.paths, *entries.diff_trees(self.repo, tree, newer, scope.folders)]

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
        """What these files say on disk, which is three times as quick to read as git's packs."""
        for path, oid in files:
            try:
                with open(f"{self.repo.top}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                    yield file.read()
            except OSError as error:  # A sparse checkout hides it, or this disk cannot hold it.
                if error.errno not in (errno.ENOENT, errno.ENAMETOOLONG):
                    raise
                yield self.content(path, oid)

    def _unstored(self, path: str, oid: str) -> bytes | None:
        if (path, oid) not in self._on_disk:
            return None
        return self._load(path) or b""

    def _unstored_size(self, path: str, oid: str) -> int | None:
        if (path, oid) not in self._on_disk:
            return None
        return (self.repo.top / path).lstat().st_size

    def read(self, path: str) -> bytes | None:
        """What is on disk at a path, or in git if the disk cannot show it. `seen` records it."""
        if path not in self.seen:
            try:
                self.seen[path] = self._load(path)
            except OSError as error:
                # A name that fits on macOS may not on Linux, where git then counts it as unchanged.
                if error.errno != errno.ENAMETOOLONG or not self._stored_entry(path):
                    raise
                return Snapshot(self.repo, self.tree).read(path)
        if self.seen[path] is None and self._hidden_entry(path):
            return Snapshot(self.repo, self.tree).read(path)
        return self.seen[path]

    def _load(self, path: str) -> bytes | None:
        """Read a file from disk, but refuse a huge Markdown file."""
        file = self.repo.top / path
        if path.endswith(".md"):
            size = entries.size_if_huge(file)
            if size:
                from brain_git.formats.page import check_size

                check_size(size, path)
        return entries.read_disk(file)

    def _disk_entry(self, path: str) -> Entry | None:
        """The entry that `git add` would make of what is on disk. Nothing is stored."""
        file = self.repo.top / path
        objects = self.repo.objects
        if entries.size_if_huge(file):
            entry = Entry(self._mode(path), objects.identify_file(path))
        else:
            data = entries.read_disk(file)
            if data is None:
                return None
            mode = SYMLINK if file.is_symlink() else self._mode(path)
            if mode == SYMLINK:
                entry = Entry(mode, objects.plain_id(data))
            else:
                exact = objects.keeps_crlf(self.tree, path, data)
                entry = Entry(mode, objects.identify(path, data, exact=exact))
        self._on_disk.add((path, entry.oid))
        return entry

    def _stand_in(self, path: str) -> Entry | None:
        """An entry whose id comes from a file's size and time, so that the file is not read."""
        file = self.repo.top / path
        if file.is_symlink() or not file.is_file():
            return self._disk_entry(path)
        stamp = entries.stamp(file)
        if not stamp:
            return None
        entry = Entry(self._mode(path), digest(f"{path!a} {stamp}".encode()))
        self._on_disk.add((path, entry.oid))
        return entry

    def _mode(self, path: str) -> int:
        """The mode that git would give a plain file on disk.

        Where the disk has no links or no executable bit, the committed mode stands.
        """
        if not self.repo.flag("core.symlinks", True) and self._stored_mode(path) == SYMLINK:
            return SYMLINK
        if not self.repo.flag("core.fileMode", True):
            return EXECUTABLE if self._stored_mode(path) == EXECUTABLE else FILE
        with suppress(FileNotFoundError):
            if (self.repo.top / path).stat().st_mode & stat.S_IXUSR:
                return EXECUTABLE
        return FILE

    def _stored_mode(self, path: str) -> int | None:
        stored = self._stored_entry(path)
        return stored.mode if stored else None

    def _hidden_entry(self, path: str) -> Entry | None:
        """A file that is absent only because of a sparse checkout."""
        if os.path.lexists(self.repo.top / path) or not self.repo.is_sparse():
            return None
        stored = self._stored_entry(path)
        return stored if stored and path not in self.overlay([path]) else None
