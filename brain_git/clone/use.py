"""Whether a clone still needs its commit hook and merge driver, which its work trees share."""

from pathlib import Path

from brain_git.errors import BrainError
from brain_git.git import clone_state, log
from brain_git.git.repository import Repository
from brain_git.store.view import View
from brain_git.write.workspace import Options, Workspace

TOLD_OF_UNINIT = "brain.hook.told"
"""Set once the user has heard that the hook has outlived `uninit`."""
LEFT_OVER = "git brain was taken out of this branch, but this clone still has its hook"
TO_CLEAN = "`git brain uninit` cleans the clone"


def is_taken_out(view: View) -> bool:
    """Whether `uninit` has run on this branch, and neither `init` nor a revert has undone it."""
    if b"merge=brain" in (view.snapshot.read(".gitattributes") or b""):
        return False
    commits = log.commits(view.repo, order="topo", operation=".*init", limit=1, changes=False)
    return any(commit.operation == "uninit" for commit in commits)


def lets_all_pass(workspace: Workspace) -> bool:
    """Whether someone's `uninit` has left the hook nothing to check. A note says so, once."""
    if not is_taken_out(workspace.view(recover=False)):
        return False
    if not workspace.home.flag(TOLD_OF_UNINIT):
        workspace.home.set_config(TOLD_OF_UNINIT, "true")
        workspace.notes.append(f"{LEFT_OVER}, which checks nothing now; {TO_CLEAN}")
    return True


def other_users(repo: Repository) -> list[Path]:
    """The clone's other work trees that have a brain to guard."""
    return [folder for folder in clone_state.other_work_trees(repo) if _has_brain(folder)]


def _has_brain(folder: Path) -> bool:
    """Whether a work tree has a brain that `uninit` has not taken the program out of."""
    try:
        view = Workspace(folder, Options()).view(recover=False)
        return view.has_brain() and not is_taken_out(view)
    except BrainError:
        return True  # A brain that cannot be read just now keeps its guard.
