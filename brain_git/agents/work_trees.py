"""The work trees that a hook's event is about: the agent's own, and those that hold its files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from brain_git.agents.events import HookEvent, Touch
from brain_git.errors import BrainError, NotFoundError
from brain_git.store.agents import Agent
from brain_git.write.workspace import Options, Workspace


def of_agent(agent: Agent, event: HookEvent) -> Workspace:
    """The work tree that the agent is in. If its shell has left the project, the project's."""
    folder = event.folder if event.folder.is_dir() else Path()
    try:
        here = Workspace(folder, Options())
    except NotFoundError:
        project = _first_with_brain(_project(agent))
        if not project:
            raise
        return project
    if _has_brain(here):
        return here
    return _first_with_brain(_superprojects(here)) or _first_with_brain(_project(agent)) or here


def divide(own: Workspace, event: HookEvent) -> list[tuple[Workspace, HookEvent]]:
    """Each work tree that holds files of a tool call, and the call with only those files.

    A file in no repository, or in another one that has no brain, is left with the agent's own.
    """
    holders: dict[Path | None, Workspace] = {None: own, own.home.top: own}
    touches: dict[Workspace, list[Touch]] = {}
    if event.runs_a_command:
        touches[own] = []
    places: list[tuple[Path, list[Touch]]] = [(touch.file, [touch]) for touch in event.touches()]
    if event.runs_a_command:
        places += [(folder, []) for folder in event.command_folders()]
    for place, found in places:
        top = _top_above(place)
        if top and top not in holders:
            holders[top] = _served(own, top)
        touches.setdefault(holders[top], []).extend(found)
    if not touches:
        return [(own, event)]
    return [(holder, event.limited_to(held)) for holder, held in touches.items()]


def at(top: Path) -> Workspace | None:
    """The work tree with this top, unless it is gone or cannot be opened."""
    with suppress(BrainError):
        workspace = Workspace(top, Options())
        if workspace.home.top == top:
            return workspace
    return None


def _served(own: Workspace, top: Path) -> Workspace:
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


def _project(agent: Agent) -> Iterator[Path]:
    """The folder in which the agent was started, if it tells its hooks."""
    folder = os.environ.get(agent.project_variable or "")
    if folder:
        yield Path(folder)
