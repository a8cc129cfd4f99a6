"""Merging whole states of a brain in memory. Here all pages are known, so indexes are exact."""

from collections.abc import Iterable, Mapping
from functools import partial, reduce
from typing import NamedTuple

from brain_git.formats.sameness import essence
from brain_git.git import entries, merge
from brain_git.git.entries import Difference, Entry
from brain_git.git.merge import Markers, Merged
from brain_git.git.revisions import tree_of
from brain_git.git.snapshot import Snapshot
from brain_git.history.merge.files import Merger, is_lock, is_log, is_report
from brain_git.rules import append_only
from brain_git.store import indexes
from brain_git.store.layout import Layout
from brain_git.store.view import View


class Outcome(NamedTuple):
    tree: str
    edits: Difference
    """How that tree differs from ours."""
    conflicts: dict[str, str]
    overruled: dict[str, list[str]]


def merge_trees(view: View, base: str, ours: str, theirs: str) -> Outcome:
    """Merge the brain's files by their own rules, and all others as text."""
    merger = Merger()

    def merge_file(path: str, old: bytes, here: bytes, there: bytes) -> Merged:
        if is_merged_by_key(view.layout, path):
            return merger(path, old, here, there)
        return merge.merge_text(old, here, there, Markers())

    merged = merge.merge_trees(
        view.repo,
        base,
        ours,
        theirs,
        merge_file=merge_file,
        renames=partial(moves, view),
        is_list=partial(is_list, view.layout),
    )
    return Outcome(*merged, merger.overruled)


def merge_commits(view: View, ours: str, theirs: str) -> Outcome:
    """The merge of two commits, with the indexes that both sides bear on made anew."""
    repo = view.repo
    base, mine, other = _base_tree(view, ours, theirs), tree_of(repo, ours), tree_of(repo, theirs)
    outcome = merge_trees(view, base, mine, other)
    if outcome.conflicts or outcome.tree in (mine, other):
        return outcome
    changed = entries.diff_trees(repo.top, base, outcome.tree, view.layout.folders)
    tree = _reindexed(view, outcome.tree, changed)
    return outcome._replace(tree=tree, edits=entries.diff_trees(repo.top, mine, tree))


def _reindexed(view: View, tree: str, changed: Mapping[str, object]) -> str:
    """A tree with its indexes up to date. One that the team keeps out of git stays out."""
    repo, stored = view.repo, Snapshot(view.repo, tree)
    after = view.of(stored)
    change = indexes.regenerate(after, changed)
    stale = indexes.outdated(after, change)
    ignored = repo.ignored([path for path in stale if not stored.exists(path)])
    edits = {
        path: edit.entry and Entry(edit.entry.mode, repo.objects.write(edit.data or b""))
        for path, edit in change.edits.items()
        if path in stale and path not in ignored
    }
    return repo.objects.edit_tree(tree, edits)


def moves(view: View, old: str, new: str) -> dict[str, str]:
    """The files that moved between two trees, by old path.

    A page is known by the first entry of its timeline, however much else has changed. Two pages
    that only look alike are not one page, nor is one that took over a name the page that had it.
    """
    repo = view.repo
    changed = entries.diff_trees(repo.top, old, new)
    before, after = (view.of(Snapshot(repo, tree)) for tree in (old, new))
    added = [path for path, entry in changed.items() if entry and not before.snapshot.exists(path)]
    if len(added) in (0, len(changed)):
        return {}
    had, has = origins(before, changed), origins(after, changed)
    left = {path: origin for path, origin in had.items() if has.get(path) != origin}
    homes = {has[path]: path for path in added if path in has}
    found = {path: homes.pop(origin) for path, origin in left.items() if origin in homes}
    alike = {} if all(changed.values()) else merge.detect_renames(repo, old, new)
    return found | {
        path: to for path, to in alike.items() if path not in left and to not in found.values()
    }


def is_merged_by_key(layout: Layout, path: str) -> bool:
    kept = (is_log(path) or is_report(path)) and entries.within(path, [layout.state])
    return layout.holds(path) or kept


def is_list(layout: Layout, path: str) -> bool:
    """Whether a file comes with its first item and may go with its last."""
    return is_merged_by_key(layout, path) and (
        is_lock(path) or is_log(path) or layout.role(path) == "index"
    )


def origins(view: View, paths: Iterable[str]) -> dict[str, str]:
    """What each of these pages is known by."""
    pages = append_only.pages_at(view, paths)
    return {path: essence(page.entries[0]) for path, page in pages.items() if page.entries}


def _base_tree(view: View, ours: str, theirs: str) -> str:
    """Branches that have merged each other have several bases, which are merged first."""
    repo = view.repo
    first, *others = repo.line("merge-base", "--all", ours, theirs, ok=(0, 1)).split() or [""]

    def absorb(tree: str, other: str) -> str:
        return merge_trees(view, _base_tree(view, first, other), tree, tree_of(repo, other)).tree

    return reduce(absorb, others, tree_of(repo, first))
