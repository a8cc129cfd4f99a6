"""Merging whole states of a brain, in memory. Nothing is stored."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from brain_git.formats.sameness import essence
from brain_git.git import entries, merge
from brain_git.git.entries import Entry
from brain_git.git.merge import Content, Merged, Side
from brain_git.git.snapshot import Snapshot
from brain_git.history.merge.files import Merger, is_lock, is_log, is_report
from brain_git.rules import append_only
from brain_git.store.change import Change
from brain_git.store.layout import Layout
from brain_git.store.view import View


class SnapshotMerge(NamedTuple):
    edits: dict[str, Entry | Content | None]
    """How the result differs from ours. An entry is the one that theirs has at that path."""
    conflicts: dict[str, str]
    """The reason, by path."""
    overruled: dict[str, list[str]]
    """By path, the header fields that both sides set, and where one value had to give way."""

    def as_change(self) -> Change:
        change = Change()
        for path, edit in self.edits.items():
            if isinstance(edit, Content):
                change.write(path, edit.data, mode=edit.mode)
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

    def merge_file(path: str, *sides: bytes) -> Merged:
        if is_merged_by_key(view.layout, path):
            return merger(path, *sides)
        return merge.merge_text(sides[0], sides[1], sides[2])

    merged = merge.merge_files(
        old,
        mine,
        other,
        merge_file=merge_file,
        renames=lambda _base, side: moves(view, base, ours if side is mine else theirs),
        is_list=partial(is_list, view.layout),
    )
    return SnapshotMerge(merged.edits, merged.conflicts, merger.overruled)


def moves(view: View, before: Snapshot, after: Snapshot) -> dict[str, str]:
    """The new path of each file that moved between two snapshots.

    A page is known by the first entry of its timeline, however much else has changed. So two pages
    that only look alike are different pages, and so are two that had the same name in turn.
    """
    changed = after.changes_since(before)
    added = [path for path, entry in changed.items() if entry and not before.exists(path)]
    if len(added) in (0, len(changed)):
        return {}
    had, has = origins(view.of(before), changed), origins(view.of(after), changed)
    left = {path: origin for path, origin in had.items() if has.get(path) != origin}
    homes = {has[path]: path for path in added if path in has}
    pages = {path: homes.pop(origin) for path, origin in left.items() if origin in homes}
    others = changed.keys() - left.keys() - set(pages.values())
    return pages | merge.find_renames(_side(before, others), _side(after, others))


def is_merged_by_key(layout: Layout, path: str) -> bool:
    """Whether a file has a merge rule of the brain's. Any other is merged as lines."""
    kept = (is_log(path) or is_report(path)) and entries.within(path, [layout.state])
    return layout.holds(path) or kept


def is_list(layout: Layout, path: str) -> bool:
    """Whether a file is made with its first item and may be deleted with its last."""
    return is_merged_by_key(layout, path) and (
        is_lock(path) or is_log(path) or layout.role(path) == "index"
    )


def origins(view: View, paths: Iterable[str]) -> dict[str, str]:
    """The first timeline entry of each of these pages, which identifies it."""
    pages = append_only.pages_at(view, paths)
    return {path: essence(page.entries[0]) for path, page in pages.items() if page.entries}


def _side(snapshot: Snapshot, paths: Iterable[str]) -> Side:
    files = {path: entry for path in sorted(paths) if (entry := snapshot.entry(path))}
    return Side(files, lambda path: snapshot.read(path) or b"")
