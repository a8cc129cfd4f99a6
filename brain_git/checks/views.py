"""The brain as commits have it, for the checks that compare one moment with another."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from brain_git.git.change import Edit, Owner
from brain_git.git.snapshot import Snapshot
from brain_git.view import View

if TYPE_CHECKING:
    from brain_git.git.log import Commit


def committed(view: View) -> View:
    """The view without whatever is staged or only on disk."""
    return view.of(Snapshot(view.repo, view.snapshot.tree))


def at_each(view: View, commits: Iterable[str]) -> list[View]:
    """One view for each of these commits that the repository has."""
    trees = (view.repo.resolve(commit, "tree") for commit in commits)
    return [view.of(Snapshot(view.repo, tree)) for tree in trees if tree]


def around(view: View, commit: "Commit") -> tuple[View, View]:
    """Just before a commit's changes, and just after them."""
    after = Snapshot(view.repo, commit.tree)
    undo = {path: Edit(step.old, None, Owner.BRAIN) for path, step in commit.changes.items()}
    return view.of(after.with_edits(undo)), view.of(after)
