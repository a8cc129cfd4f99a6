"""Three-way merges of texts and of trees. They store objects, and touch no work tree or index."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from brain_git.git import entries, process
from brain_git.git.entries import EXECUTABLE, FILE, TREE, Difference, Entry
from brain_git.git.repository import Repository

T = TypeVar("T")


class Markers(NamedTuple):
    """How a conflict is marked."""

    ours: str = "ours"
    theirs: str = "theirs"
    size: int = 7


class Merged(NamedTuple):
    data: bytes
    conflict: str | None = None
    """Why the sides could not be reconciled. The data then has markers, or is ours if binary."""


class TreeMerge(NamedTuple):
    tree: str
    """A conflicted text is in it with markers; for any other conflict, the surviving file is."""
    edits: Difference
    """How that tree differs from ours."""
    conflicts: dict[str, str]
    """The reason, by path."""


FileMerger = Callable[[str, bytes, bytes, bytes], Merged]
"""Merges a file that both sides changed, given its path, the base, ours and theirs."""

Renames = Callable[[str, str], Mapping[str, str]]
"""From a base tree and a later one, the new path of each file that moved."""


def agree(base: T, ours: T, theirs: T) -> list[T]:
    """The merged value in a list of one; or both values, if each side made its own change."""
    if ours == theirs or theirs == base:
        return [ours]
    return [theirs] if ours == base else [ours, theirs]


def merge_text(base: bytes, ours: bytes, theirs: bytes, markers: Markers | None = None) -> Merged:
    """Git's own merge of lines. Pass an empty base for a file that both sides added."""
    if len(settled := agree(base, ours, theirs)) == 1:
        return Merged(settled[0])
    if any(b"\0" in data[:8000] for data in (base, ours, theirs)):
        return Merged(ours, "both sides changed this binary file")
    markers = markers or Markers()
    sides = {"ours": ours, "base": base, "theirs": theirs}
    args = ["merge-file", "-p", f"--marker-size={markers.size}"]
    args += ["-L", markers.ours, "-L", "base", "-L", markers.theirs, *sides]
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in sides.items():
            Path(scratch, name).write_bytes(data)
        with process.start(args, Path(scratch)) as child:
            output, errors = child.communicate()
    if not 0 <= child.returncode < 128:  # Below that, the status counts the conflicts.
        raise process.failure(args, errors)
    return Merged(output, "both sides changed the same lines" if child.returncode else None)


def merge_trees(
    repo: Repository,
    base: str,
    ours: str,
    theirs: str,
    *,
    markers: Markers | None = None,
    merge_file: FileMerger | None = None,
    renames: Renames | None = None,
    is_list: Callable[[str], bool] = lambda _: False,
) -> TreeMerge:
    """Merge three trees, or subtrees, by their ids. The work follows what changed.

    An edit follows a file that the other side renamed. By default, files merge as text and
    renames are those that git detects. For a path that `is_list`, absent and empty are the same.
    """

    def as_text(_path: str, old: bytes, here: bytes, there: bytes) -> Merged:
        return merge_text(old, here, there, markers)

    merge = _Merge(repo, merge_file or as_text, is_list)
    find = renames or (lambda old, new: detect_renames(repo, old, new))
    mine, other = (entries.diff_trees(repo.top, base, side) for side in (ours, theirs))
    both = mine.keys() & other.keys()

    def at(tree: str, path: str) -> Entry | None:
        found = repo.objects.entry(tree, path)
        return found if found and found.mode != TREE else None

    def moved(tree: str, side: Difference) -> Mapping[str, str]:
        """A rename adds a file, and matters only if the other side touched the path it left."""
        return find(base, tree) if both and not all(at(base, path) for path in side) else {}

    moved_here, moved_there = moved(ours, mine), moved(theirs, other)
    plain, merged = set(other), Difference()
    for old in sorted((moved_here.keys() | moved_there.keys()) & both):
        here, there = moved_here.get(old, old), moved_there.get(old, old)
        new, *rival = agree(old, here, there)
        if rival:
            merge.conflicts[old] = f"one side renamed it to {here}, the other to {there}"
        elif here == there or not at(ours if here == old else theirs, new):
            # A side that moved the file may have put another in its place.
            heirs = (mine[old] if here != old else None), (other[old] if there != old else None)
            merged[old] = merge.entry(old, None, *heirs)
            merged[new] = merge.entry(new, at(base, old), at(ours, here), at(theirs, there))
            plain -= {old, new}
    for path in sorted(plain):
        if path in mine:
            merged[path] = merge.entry(path, at(base, path), mine[path], other[path])
        else:
            merged[path] = other[path]
    _keep_ours_where_folders_clash(mine, merged, merge.conflicts)
    edits = {path: new for path, new in merged.items() if path not in mine or new != mine[path]}
    return TreeMerge(repo.objects.edit_tree(ours, edits), edits, merge.conflicts)


def detect_renames(repo: Repository, old: str, new: str) -> dict[str, str]:
    """The renames that git sees between two trees."""
    args = ["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", old, new]
    items = process.fields(repo.git(*args))
    return dict(zip(items[1::3], items[2::3], strict=True))


class _Merge:
    def __init__(
        self, repo: Repository, merge_file: FileMerger, is_list: Callable[[str], bool]
    ) -> None:
        self._objects = repo.objects
        self._is_list = is_list
        self._merge_file = merge_file
        self.conflicts: dict[str, str] = {}

    def entry(
        self, path: str, base: Entry | None, ours: Entry | None, theirs: Entry | None
    ) -> Entry | None:
        if len(settled := agree(base, ours, theirs)) == 1:
            return settled[0]
        sides = base, ours, theirs
        if not (ours and theirs) and not self._is_list(path):
            self.conflicts[path] = "one side changed it, the other deleted it"
            return ours or theirs
        if not {side.mode for side in sides if side} <= {FILE, EXECUTABLE}:
            self.conflicts[path] = "both sides changed it, and it is not a plain file"
            return ours
        old, here, there = (self._objects.read(side.oid) if side else b"" for side in sides)
        data, conflict = self._merge_file(path, old, here, there)
        if conflict:
            self.conflicts[path] = conflict
        mode = agree(*(side.mode if side else FILE for side in sides))[0]
        return Entry(mode, self._objects.write(data)) if data or (ours and theirs) else None


def _keep_ours_where_folders_clash(
    mine: Difference, merged: Difference, conflicts: dict[str, str]
) -> None:
    """One side may have a file where the other has put a folder."""
    files = {path for path, entry in (mine | merged).items() if entry}
    for path in sorted(files):
        for parent in files.intersection(map(str, PurePosixPath(path).parents)):
            conflicts[parent] = "it is a file on one side and a folder on the other"
            merged.pop(parent if mine.get(path) else path, None)
