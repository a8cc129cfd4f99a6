"""Which files an agent's commands have changed. No event names them."""

import math
import os
from pathlib import Path

from brain_git.agents.conversation import edited_by_tools
from brain_git.git import reflog
from brain_git.git.repository import Repository
from brain_git.git.snapshot import WorkTree
from brain_git.store.view import View

_MAKE_COMMITS = ("commit:", "commit (amend)", "commit (initial)", "revert", "cherry-pick")
"""How the reflog names the steps that commit a change. The others bring in someone else's."""


def by_commands(view: View, since: float, turn_began: float) -> list[str]:
    """The files that an agent's commands may have written since a time, committed or not.

    Left out are those that a merge, a pull or a checkout brought, and those that a tool edited.
    """
    repo = view.home
    paths = _committed(repo, turn_began)
    if repo.in_progress() not in ("merge", "rebase"):
        paths.update(WorkTree(repo).differing(ignored=False))
    written = [path for path in sorted(paths) if _last_written(repo.top / path) >= since]
    if not written:
        return []
    by_tools = edited_by_tools(view.repo, since)
    return [path for path in written if str(repo.top / path) not in by_tools]


def _committed(repo: Repository, since: float) -> set[str]:
    """The paths of the commits that were made in this work tree since a time."""
    paths: set[str] = set()
    earliest = math.floor(since)
    for step in reflog.since(repo, earliest):
        if not step.action.startswith(_MAKE_COMMITS):
            # The reflog counts whole seconds, and what came before this step may be older.
            earliest = math.ceil(since)
        elif step.time >= earliest:
            paths.update(reflog.paths(repo, step))
    return paths


def _last_written(file: Path) -> float:
    """When a file was written or moved. For a deleted one, the time of the folder above it."""
    while not os.path.lexists(file):
        file = file.parent
    status = file.lstat()
    return max(status.st_mtime, status.st_ctime)
