"""What several of the questions share: the limit on their answers, and where history starts."""

from brain_git.errors import UsageError
from brain_git.write.workspace import Workspace


def check_limit(limit: int) -> None:
    if limit < 1:
        raise UsageError("the limit is less than 1", "ask for at least one result")


def brain_tip(workspace: Workspace) -> str:
    """The revision from which the brain's history is read: that of `--at`, or `HEAD`."""
    if workspace.options.at is None:
        return "HEAD"
    from brain_git.git.revisions import commit_at

    return commit_at(workspace.repo, workspace.options.at)


def code_tip(workspace: Workspace) -> str:
    """The revision from which the code's history is read. `--at` is only the brain's."""
    if workspace.home is not workspace.repo:
        return "HEAD"
    return brain_tip(workspace)


def code_commit(workspace: Workspace) -> str | None:
    """The id of the commit that the code is at. None on an unborn branch."""
    return workspace.home.resolve(code_tip(workspace))
