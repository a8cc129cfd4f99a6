"""The unstaged edits that the pre-commit framework, or prek, keeps in a patch while its hooks run.

Neither takes a lock. If a write changes one of those files meanwhile, the patch no longer applies,
and all of the user's unstaged work is gone from the work tree. Both leave their patches lying, and
name each for its time and process. So edits are hidden for as long as that process lives.
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.git import locks
from brain_git.git.repository import Repository

WAIT_SECONDS = 60.0
_LONGEST_RUN_SECONDS = 86_400
_CLOCK_SLACK_SECONDS = 2
_PATCH = r"patch\d+-(\d+)|\d+-(\d+)\.patch"


class HiddenError(locks.BusyError):
    """Another process has the user's edits in a patch."""


class _SavedPatch(NamedTuple):
    tool: str
    pid: int
    written: float
    """When the patch was saved, in seconds since the epoch."""


def wait(repo: Repository, *, commits: bool) -> None:
    """Wait until the edits are back in the work tree, or raise."""
    if not locks.keep_trying(lambda: refuse(repo, commits=commits), (HiddenError,), WAIT_SECONDS):
        refuse(repo, commits=commits)


def refuse(repo: Repository, *, commits: bool) -> None:
    """Raise if edits are hidden. One of the hooks may still write files, as any fixer does."""
    for patch in _recent_patches():
        if not _is_in_use(patch, repo):
            continue
        problem = f"{patch.tool} has put your unstaged edits aside while its hooks run"
        if not _started_us(patch):
            raise HiddenError(problem, f"try again when it has finished (process {patch.pid})")
        if commits:
            raise BrainError(problem, "in a hook, pass --no-commit to write the files only")


def _recent_patches() -> list[_SavedPatch]:
    """The patches that either tool has saved in the last day, for any repository."""
    patches = []
    for tool, folder in _folders():
        for file in folder.glob("*patch*"):
            name = re.fullmatch(_PATCH, file.name)
            with suppress(FileNotFoundError):
                written = file.stat().st_mtime
                if name and time.time() - written < _LONGEST_RUN_SECONDS:
                    patches.append(_SavedPatch(tool, int(name[1] or name[2]), written))
    return patches


def _folders() -> set[tuple[str, Path]]:
    """Each tool's name, with each folder where it may keep its patches."""
    folders = {("pre-commit", home) for home in _homes("pre-commit", "PRE_COMMIT_HOME")}
    return folders | {("prek", home / "patches") for home in _homes("prek", "PREK_HOME")}


def _homes(tool: str, variable: str) -> list[Path]:
    """Every folder that may be a tool's own. An editor may start it with other variables."""
    caches = ["~/.cache", os.environ.get("XDG_CACHE_HOME"), os.environ.get("LOCALAPPDATA")]
    homes = [f"{cache}/{tool}" for cache in caches if cache]
    if os.environ.get(variable):
        homes.append(os.environ[variable])
    # `Path.expanduser` raises for a user who has no home, as in a container.
    return [Path(os.path.expanduser(home)) for home in homes]  # noqa: PTH111


def _is_in_use(patch: _SavedPatch, repo: Repository) -> bool:
    """Whether the process that wrote a patch is still running, in this work tree."""
    import psutil

    try:
        process = psutil.Process(patch.pid)
        if process.create_time() > patch.written + _CLOCK_SLACK_SECONDS:
            return False  # Another process has its number now.
        folder = Path(process.cwd())
    except psutil.Error:
        return False
    for above in (folder, *folder.parents):
        if (above / ".git").exists():
            return above == repo.top
    return False


def _started_us(patch: _SavedPatch) -> bool:
    """Whether the process that wrote a patch is one of our parents, so that we are its hook."""
    import psutil

    return any(parent.pid == patch.pid for parent in psutil.Process().parents())
