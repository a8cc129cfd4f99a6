"""The commit that holds two others: one of them if it can be, else a merge made in memory."""

from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats.text import some
from brain_git.git import commits, entries, revisions
from brain_git.git.remote import Upstream
from brain_git.git.repository import Head, Repository
from brain_git.git.revisions import tree_of
from brain_git.history.merge import files
from brain_git.history.merge.trees import merge_commits
from brain_git.store.change import Change, Owner
from brain_git.store.places import is_index
from brain_git.store.view import View

_NAME_UP_TO = 5


class Joined(NamedTuple):
    commit: str | None
    notes: list[str]


def join(view: View, ours: str | None, theirs: str | None, source: Upstream) -> Joined:
    if not (ours and theirs):
        return Joined(ours or theirs, [])
    repo = view.repo
    base = repo.line("merge-base", ours, theirs, ok=(0, 1))
    if base in (ours, theirs):
        return Joined(ours if base == theirs else theirs, [])
    if not base:
        raise _unrelated(repo, source)
    outcome = merge_commits(view, ours, theirs)
    if outcome.conflicts:
        raise BrainError(
            f"this branch and {source} disagree, so nothing was merged: "
            + _describe(outcome.conflicts),
            f"run `git merge {source}`, choose between the marked lines, "
            "then `git brain resolve` and sync again",
        )
    message = commits.message(repo, Change(f"sync with {source}", trailers=[("Brain-Op", "sync")]))
    # Theirs comes first, so that the shared branch's first parents are the states that it had.
    merge = commits.create_commit(repo, outcome.tree, [theirs, ours], message)
    return Joined(merge, files.notes(outcome.overruled))


def landing(view: View, head: Head, joined: Joined, source: Upstream) -> Change:
    """The change that moves this branch on to a joined commit."""
    repo, layout = view.repo, view.layout
    change = Change(f"sync with {source}", notes=joined.notes)
    if joined.commit == head.commit:
        return change
    change.commit = joined.commit
    differing = entries.diff_trees(repo.top, head.tree, tree_of(repo, joined.commit))
    for path, entry in differing.items():
        owner = Owner.GENERATED if is_index(layout, path) else Owner.BRAIN
        if entry:
            change.graft(path, entry, owner)
        else:
            change.delete(path, owner)
    return change


def count(repo: Repository, tip: str | None, *known: str | None) -> int:
    """How many commits, merges aside, `tip` has and the known ones lack."""
    if not tip:
        return 0
    others = [f"^{commit}" for commit in known if commit]
    return int(repo.line("rev-list", "--count", "--no-merges", tip, *others, "--"))


def _describe(conflicts: dict[str, str]) -> str:
    return some([f"{path} ({why})" for path, why in sorted(conflicts.items())], _NAME_UP_TO)


def _unrelated(repo: Repository, source: Upstream) -> BrainError:
    problem = f"this branch and {source} have no commit in common"
    if revisions.is_shallow(repo):
        return BrainError(f"{problem} in this shallow clone", "run `git fetch --unshallow`")
    return BrainError(
        problem, f"check the remote; to join them, `git merge --allow-unrelated-histories {source}`"
    )
