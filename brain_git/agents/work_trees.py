"""The work trees that a hook's event is about: the agent's own, and those that hold its files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.agents.events import HookEvent, Touch
from brain_git.errors import BrainError, NotFoundError
from brain_git.store.agents import Agent
from brain_git.write.workspace import Options, Workspace


class Share(NamedTuple):
    """A workspace, and the part of an event that is about its files."""

    workspace: Workspace
    event: HookEvent


def of_agent(agent: Agent, event: HookEvent) -> Workspace:
    """The work tree that the agent is in. If its shell has left the project, the project's."""
    folder = event.folder if event.folder.is_dir() else Path()
    try:
        here = Workspace(folder, Options())
    except NotFoundError:
        project = _first_with_brain(_start_folder(agent))
        if not project:
            raise
        return project
    if _has_brain(here):
        return here
    return (
        _first_with_brain(_superprojects(here)) or _first_with_brain(_start_folder(agent)) or here
    )


def divide(own: Workspace, event: HookEvent) -> list[Share]:
    """Divide a tool call among the work trees that hold its files, or in which its command runs.

    A file in no repository, or in another one that has no brain, is left with the agent's own.
    """
    by_top = {own.home.top: own}

    def holder_of(place: Path) -> Workspace:
        top = _top_above(place) or own.home.top
        if top not in by_top:
            by_top[top] = _served_at(own, top)
        return by_top[top]

    touches: dict[Workspace, list[Touch]] = {}
    if event.runs_a_command:  # A command may write there, whatever it names.
        touches[own] = []
    for touch in event.touches():
        touches.setdefault(holder_of(touch.file), []).append(touch)
    if event.runs_a_command:
        for folder in event.command_folders():
            touches.setdefault(holder_of(folder), [])
    if not touches:
        return [Share(own, event)]
    return [Share(holder, event.limited_to(held)) for holder, held in touches.items()]


def at(top: Path) -> Workspace | None:
    """The work tree with this top, unless it is gone or cannot be opened."""
    with suppress(BrainError):
        workspace = Workspace(top, Options())
        if workspace.home.top == top:
            return workspace
    return None


def _served_at(own: Workspace, top: Path) -> Workspace:
    """The work tree at a top, if it has a brain or is of the agent's repository. Else `own`."""
    other = at(top)
    if other and (_has_brain(other) or other.home.common_dir == own.home.common_dir):
        return other
    return own


def _top_above(place: Path) -> Path | None:
    """The nearest folder, from a path upwards, that has a `.git`."""
    with suppress(ValueError):  # It is no file's name.
        real = Path(os.path.realpath(place))
        for folder in [real, *real.parents]:
            if os.path.lexists(folder / ".git"):
                return folder
    return None


def _has_brain(workspace: Workspace) -> bool:
    """Whether the brain's folder is there. A closer look would put a catalog into `.git`."""
    return (workspace.repo.top / workspace.layout.root).is_dir()


def _first_with_brain(folders: Iterator[Path]) -> Workspace | None:
    """The work tree of the first of these folders that has a brain."""
    for folder in folders:
        with suppress(BrainError):
            workspace = Workspace(folder, Options())
            if _has_brain(workspace):
                return workspace
    return None


def _superprojects(workspace: Workspace) -> Iterator[Path]:
    """The tops of the work trees of which this one is a submodule, the nearest first."""
    inner: Workspace | None = workspace
    while inner and _top_above(inner.home.top.parent):
        above = inner.home.line("rev-parse", "--show-superproject-working-tree")
        if not above:
            return
        yield Path(above)
        inner = at(Path(above))


def _start_folder(agent: Agent) -> Iterator[Path]:
    """The folder in which the agent was started, if it tells its hooks."""
    folder = os.environ.get(agent.project_variable or "")
    if folder:
        yield Path(folder)
