"""Merging whole states of a brain, in memory. Nothing is stored."""

import posixpath
from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

from brain_git.formats.sameness import essence
from brain_git.git import entries, merge
from brain_git.git.entries import Entry
from brain_git.git.merge import Merged, MergedFile, Side
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot
from brain_git.history.merge.files import Merger, is_lock, is_log, is_report
from brain_git.rules import append_only
from brain_git.store.change import Change
from brain_git.store.layout import Layout
from brain_git.store.view import View


class SnapshotMerge(NamedTuple):
    edits: dict[str, Entry | MergedFile | None]
    """How the result differs from ours. An entry is the one that theirs has at that path."""
    conflicts: dict[str, str]
    """The reason, by path."""
    overruled: dict[str, list[str]]
    """By path, the header fields that both sides set, and where one value had to give way."""
    unreadable: set[str]
    """The changed files whose filter this clone lacks, or on whose filter the sides differ."""

    def as_change(self) -> Change:
        """The edits as a change that turns our side into the result."""
        change = Change()
        for path, edit in self.edits.items():
            if isinstance(edit, MergedFile):
                change.write(path, edit.data, mode=edit.mode, exact=True)
            elif edit:
                change.graft(path, edit)
            else:
                change.delete(path)
        return change


def merge_snapshots(view: View, base: Snapshot, ours: Snapshot, theirs: Snapshot) -> SnapshotMerge:
    """Merge the brain's files by their own rules, and all others as text."""
    merger = Merger()
    changed = {*ours.changes_since(base), *theirs.changes_since(base)}
    old, mine, other = (_side(snapshot, changed) for snapshot in (base, ours, theirs))

    unreadable = _unreadable(view.repo, changed, [base, ours, theirs])

    def renames(_base: Side, side: Side, paths: Collection[str]) -> dict[str, str]:
        """The moves that edits may follow: none out of an encryption, or into one we lack."""
        moved = moves(view, base, ours if side is mine else theirs, paths)
        encrypted = view.repo.filters.encrypted([*moved, *moved.values()])
        safe = {}
        for source, target in moved.items():
            loses_encryption = source in encrypted and target not in encrypted
            if unreadable.isdisjoint([source, target]) and not loses_encryption:
                safe[source] = target
        return safe

    def merge_file(path: str, *sides: bytes) -> Merged:
        if path in unreadable:
            return Merged(sides[1], "its git filter has changed, or is not set up in this clone")
        if is_merged_by_key(view.layout, path):
            return merger(path, *sides)
        return merge.merge_text(sides[0], sides[1], sides[2])

    merged = merge.merge_files(
        old,
        mine,
        other,
        merge_file=merge_file,
        renames=renames,
        is_list=partial(is_list, view.layout),
    )
    machine = view.layout.machine
    if machine in merged.conflicts and not (ours.exists(machine) and theirs.exists(machine)):
        # One side took it out of git. The other's edits stay on the machine that made them.
        del merged.conflicts[machine]
        merged.edits.pop(machine, None)
        if ours.exists(machine):
            merged.edits[machine] = None
    return SnapshotMerge(merged.edits, merged.conflicts, merger.overruled, unreadable)


def moves(
    view: View, before: Snapshot, after: Snapshot, paths: Collection[str] | None = None
) -> dict[str, str]:
    """The new path of each file that moved between two snapshots, or of each among `paths`.

    A page is known by the first entry of its timeline, however much else has changed. So two pages
    that only look alike are different pages, and so are two that had the same name in turn.
    """
    changed = after.changes_since(before)
    added = [path for path, entry in changed.items() if entry and not before.exists(path)]
    only_additions = len(added) == len(changed)
    if not added or only_additions:
        return {}
    had = origins(view.of(before), changed)
    has = origins(view.of(after), changed)
    left = {path: origin for path, origin in had.items() if has.get(path) != origin}
    homes = {has[path]: path for path in added if path in has}
    pages = {}
    for path, origin in left.items():
        if origin in homes:
            pages[path] = homes.pop(origin)
    others = changed.keys() - left.keys() - set(pages.values())
    if paths is None:
        paths = others
    return pages | merge.find_renames(_side(before, others), _side(after, others), paths)


def is_merged_by_key(layout: Layout, path: str) -> bool:
    """Whether a file has a merge rule of the brain's. Any other is merged as lines."""
    kept = (is_log(path) or is_report(path)) and entries.within(path, [layout.state])
    return layout.holds(path) or kept


def is_list(layout: Layout, path: str) -> bool:
    """Whether a file is the lock, a log or an index. A side that lacks one just has no items."""
    return is_merged_by_key(layout, path) and (
        is_lock(path) or is_log(path) or layout.role(path) == "index"
    )


def origins(view: View, paths: Iterable[str]) -> dict[str, str]:
    """The first timeline entry of each of these pages, which identifies it."""
    pages = append_only.pages_at(view, paths)
    return {path: essence(page.entries[0]) for path, page in pages.items() if page.entries}


def _unreadable(repo: Repository, changed: set[str], sides: list[Snapshot]) -> set[str]:
    """The changed files whose filter this clone lacks, or on whose filter the sides differ."""
    found = repo.filters.opaque(changed)
    if any(posixpath.basename(path) == ".gitattributes" for path in changed):
        paths = sorted(changed)
        named = [repo.filters.in_tree(side.tree, paths) for side in sides]
        for path in paths:
            filters = {names[path] for names in named}
            if len(filters) > 1:
                found.add(path)
    return found


def _side(snapshot: Snapshot, paths: Iterable[str]) -> Side:
    """Those of these files that a snapshot has, as one side of a merge."""
    files = {}
    for path in sorted(paths):
        entry = snapshot.entry(path)
        if entry:
            files[path] = entry
    return Side(files, lambda path: snapshot.read(path) or b"")
