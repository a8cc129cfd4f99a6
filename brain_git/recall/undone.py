"""Which commits were taken back, with `git revert` or by hand, by the test that `check` uses."""

from collections.abc import Sequence
from dataclasses import replace

from brain_git.code.undo_lines import Edit
from brain_git.code.undoing import History
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot, Staged
from brain_git.recall.reasons import Shown

_SECONDS = 5


def marked(repo: Repository, tip: str, shown: Sequence[Shown], notes: list[str]) -> list[Shown]:
    """The commits, with `reverted_by` set for each that was undone and has not come back."""
    history = History(repo, tip, _SECONDS)
    commits = []
    for commit in shown:
        undoer = commit.reverted_by or history.undoer_of(commit.commit)
        if undoer and history.undoer_of(undoer):
            undoer = None
        commits.append(replace(commit, reverted_by=undoer))
    if history.ran_out_of_time:
        notes.append("there was no time to see of every commit whether it was undone; try -n 3")
    return commits


def by_staged(repo: Repository, tip: str) -> list[Commit]:
    """The commits that the staged change takes back, such as a revert of that same change."""
    tree = repo.head().tree
    before = Snapshot(repo, tree)
    after = Staged(repo, tree)
    edits = []
    for path in after.overlay():
        edits.append(Edit.between(path, path, before.read(path) or b"", after.read(path) or b""))
    return [undoing.undone for undoing in History(repo, tip, _SECONDS).undoings(edits)]
