"""Which files and commits an agent's commands have made. No event names them.

A step's place is its number in HEAD's reflog: 0 is the latest, and a higher one is earlier.
"""

import math
import os
from pathlib import Path
from typing import NamedTuple

from brain_git.agents.conversation import Work, edited_by_tools
from brain_git.git import log, reflog
from brain_git.git.reflog import ReflogEntry
from brain_git.git.repository import Repository
from brain_git.git.snapshot import WorkTree
from brain_git.store.view import View

_MAKE_COMMITS = ("commit:", "commit (amend)", "commit (initial)", "revert", "cherry-pick")
"""How the reflog names the steps that commit a change. The others bring in someone else's."""
_MOVE_HEAD = ("checkout", "merge", "pull", "rebase", "reset")


class Series(NamedTuple):
    """Commits that were made one after another."""

    base: str
    """Where HEAD was before the first."""
    tip: str


class Turn(NamedTuple):
    """An agent's work since its last stop."""

    edited: list[str]
    base: str | None = None
    """Where HEAD was before the commits with which the turn ends, if it ends with any."""
    earlier: tuple[Series, ...] = ()
    """The commits that it made before it pulled, rebased or switched branches."""


def turn_of(view: View, work: Work) -> Turn:
    """What an agent has edited and committed in a work tree, by its tools and by its commands."""
    if work.commands_since is None:  # It has run no command that writes.
        return Turn(work.edited)
    steps = reflog.since(view.home, math.floor(work.turn_began))
    edited = work.edited + _written_by_commands(view, steps, work.commands_since, work.turn_began)
    if not edited:
        return Turn([])
    base = None
    earlier = []
    for places in _places_of_series(view.home, steps, work.commands_since):
        latest = places[0]
        earliest = places[-1]
        before = _head_before(view.home, earliest)
        if latest == 0:
            base = before
            continue
        next_step = steps[latest - 1]
        if before and not _discards(next_step, steps[latest]):
            earlier.append(Series(before, steps[latest].commit))
    return Turn(edited, base, tuple(earlier))


def _head_before(repo: Repository, place: int) -> str | None:
    """Where HEAD was before the step at a place in the reflog. None before the first commit."""
    return repo.resolve(f"HEAD@{{{place + 1}}}")


def _discards(step: ReflogEntry, previous: ReflogEntry) -> bool:
    """Whether a step is a reset to another commit. A stash resets to the same one."""
    return step.action.startswith("reset") and step.commit != previous.commit


def _places_of_series(repo: Repository, steps: list[ReflogEntry], since: float) -> list[list[int]]:
    """The places in the reflog of the commits made since a time, one list for each unbroken run.

    A write to the brain between two commits does not break their run.
    """
    commits = _places_of_commits(steps, since)
    if not commits:
        return []
    series: list[list[int]] = [[]]
    for place in range(commits[-1] + 1):
        if place in commits or _writes_to_brain(repo, steps[place], steps[place + 1]):
            series[-1].append(place)
        elif series[-1]:
            series.append([])
    return series


def _writes_to_brain(repo: Repository, step: ReflogEntry, previous: ReflogEntry) -> bool:
    """Whether a step only adds one commit of ours. Its action is that commit's subject."""
    if step.action.startswith(_MOVE_HEAD):
        return False
    commit = log.read(repo, step.commit)
    return bool(commit.operation) and list(commit.parents) == [previous.commit]


def _places_of_commits(steps: list[ReflogEntry], since: float) -> list[int]:
    """The places in the reflog of the commits that were made since a time, the latest first."""
    places = []
    earliest = math.floor(since)
    for place, step in enumerate(steps):
        if not step.action.startswith(_MAKE_COMMITS):
            # The reflog counts whole seconds, and what came before this step may be older.
            earliest = math.ceil(since)
        elif step.time >= earliest:
            places.append(place)
    return places


def _written_by_commands(
    view: View, steps: list[ReflogEntry], since: float, turn_began: float
) -> list[str]:
    """The files that an agent's commands may have written since a time, committed or not.

    Left out are those that a merge, a pull or a checkout brought, and those that a tool edited.
    """
    repo = view.home
    paths: set[str] = set()
    for place in _places_of_commits(steps, turn_began):
        paths.update(reflog.paths(repo, steps[place]))
    if repo.in_progress() not in ("merge", "rebase"):
        paths.update(WorkTree(repo).differing(ignored=False))
    written = [path for path in sorted(paths) if _last_written(repo.top / path) >= since]
    if not written:
        return []
    by_tools = edited_by_tools(view.repo, since)
    return [path for path in written if str(repo.top / path) not in by_tools]


def _last_written(file: Path) -> float:
    """When a file was written or moved. For a deleted one, the time of the folder above it."""
    while not os.path.lexists(file):
        file = file.parent
    status = file.lstat()
    return max(status.st_mtime, status.st_ctime)
