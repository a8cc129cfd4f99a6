"""Files that their owner has not given to git. Tidying up is no reason to commit them."""

from brain_git.git.change import Change, Owner
from brain_git.git.snapshot import Snapshot
from brain_git.view import View


def is_draft(view: View, path: str) -> bool:
    return Snapshot.entry(view.snapshot, path) is None


def leave_untracked(change: Change, *paths: str) -> None:
    for path in paths:
        change.edits[path] = change.edits[path]._replace(owner=Owner.LOCAL)
