"""Merging commits for `sync`, without the work tree or the index. The result is stored."""

from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats.text import some
from brain_git.formats.trailers import Record
from brain_git.git import commits, revisions
from brain_git.git.entries import SYMLINK, Difference, Entry
from brain_git.git.merge import MergedFile
from brain_git.git.remote import Upstream
from brain_git.git.repository import Repository
from brain_git.git.revisions import tree_of
from brain_git.git.snapshot import Snapshot
from brain_git.history.merge import files
from brain_git.history.merge.snapshots import SnapshotMerge, merge_snapshots
from brain_git.store import indexes
from brain_git.store.change import Change
from brain_git.store.view import View
from brain_git.write import record

_NAME_UP_TO = 5


class Joined(NamedTuple):
    commit: str | None
    notes: list[str]


def join(view: View, ours: str | None, theirs: str | None, source: Upstream) -> Joined:
    """A commit that has both commits in its history: one of the two if possible, else a merge."""
    if not (ours and theirs):
        return Joined(ours or theirs, [])
    repo = view.repo
    base = revisions.merge_base(repo, ours, theirs)
    if base in (ours, theirs):
        return Joined(ours if base == theirs else theirs, [])
    if not base:
        raise _unrelated(repo, source)
    base_snapshot, merged = _merge(view, ours, theirs)
    if merged.conflicts:
        reasons = [f"{path} ({why})" for path, why in sorted(merged.conflicts.items())]
        raise BrainError(
            f"this branch and {source} disagree, so nothing was merged: "
            + some(reasons, _NAME_UP_TO),
            f"run `git merge {source}`, choose between the marked lines, "
            "then `git brain resolve` and sync again",
        )
    tree = _store(view, base_snapshot, ours, theirs, merged)
    message = record.message(repo, Change(f"sync with {source}", record=Record("sync")))
    # Theirs comes first, so that the shared branch's first parents are the states that it had.
    commit = commits.create_commit(repo, tree, [theirs, ours], message)
    return Joined(commit, files.notes(merged.overruled))


def merged_tree(view: View, ours: str, theirs: str) -> str:
    """The tree of the merge of two commits. Conflicted texts are in it with their markers."""
    base, merged = _merge(view, ours, theirs)
    return _store(view, base, ours, theirs, merged)


def _merge(view: View, ours: str, theirs: str) -> tuple[Snapshot, SnapshotMerge]:
    """The base of two commits, and their merge."""
    base = _base(view, ours, theirs)
    return base, merge_snapshots(view, base, _at(view, ours), _at(view, theirs))


def _base(view: View, ours: str, theirs: str) -> Snapshot:
    """The state from which two commits parted. Several merge bases are merged into one."""
    first, *others = revisions.merge_bases(view.repo, ours, theirs) or [""]
    base = _at(view, first)
    for other in others:
        merged = merge_snapshots(view, _base(view, first, other), base, _at(view, other))
        base = base.with_edits(merged.as_change().edits)
    return base


def _store(view: View, base: Snapshot, ours: str, theirs: str, merged: SnapshotMerge) -> str:
    """Store a merge as a tree, with its indexes made anew if its pages can be read."""
    repo = view.repo
    mine, other = tree_of(repo, ours), tree_of(repo, theirs)
    edits: dict[str, Entry | None] = {}
    for path, edit in merged.edits.items():
        if isinstance(edit, MergedFile):
            edits[path] = _stored(repo, path, edit)
        else:
            edits[path] = edit
    tree = repo.objects.edit_tree(mine, edits)
    has_unreadable_pages = any(map(view.layout.holds, merged.unreadable))
    if merged.conflicts or has_unreadable_pages or tree in (mine, other):
        return tree
    return repo.objects.edit_tree(tree, _fresh_indexes(view.of(Snapshot(repo, tree)), base))


def _fresh_indexes(view: View, base: Snapshot) -> Difference:
    """The indexes that the merge left out of date. One that git ignores stays out of it."""
    repo, merged = view.repo, view.snapshot
    change = indexes.regenerate(view, merged.changes_since(base, *view.layout.folders))
    stale = indexes.outdated(view, change)
    left_alone = repo.ignored([path for path in stale if not merged.exists(path)])
    left_alone |= repo.filters.opaque(stale)
    fresh: dict[str, Entry | None] = {}
    for path in sorted(set(stale) - left_alone):
        edit = change.edits[path]
        if edit.entry:
            fresh[path] = _stored(repo, path, MergedFile(edit.entry.mode, edit.data or b""))
        else:
            fresh[path] = None
    return fresh


def _stored(repo: Repository, path: str, content: MergedFile) -> Entry:
    """Store merged content as it was read: through its filter, and with no other conversion."""
    if content.mode == SYMLINK:
        return Entry(SYMLINK, repo.objects.store_plain([content.data])[0])
    return Entry(content.mode, repo.objects.store(path, content.data, exact=True))


def _at(view: View, commit: str) -> Snapshot:
    return Snapshot(view.repo, tree_of(view.repo, commit))


def _unrelated(repo: Repository, source: Upstream) -> BrainError:
    """The error for two branches with no commit in common."""
    problem = f"this branch and {source} have no commit in common"
    if revisions.is_shallow(repo):
        return BrainError(f"{problem} in this shallow clone", "run `git fetch --unshallow`")
    return BrainError(
        problem, f"check the remote; to join them, `git merge --allow-unrelated-histories {source}`"
    )
