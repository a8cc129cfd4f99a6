"""`wire`, and the agents' part of `install-hooks`: connecting coding agents to the brain."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from brain_git.agents import instructions, permissions, servers, settings
from brain_git.agents.in_use import in_use, named
from brain_git.errors import FormatError, UsageError
from brain_git.formats import yaml_edit
from brain_git.formats.trailers import Record
from brain_git.skills import agents as skill_agents
from brain_git.skills.inventory import Inventory
from brain_git.store.agents import AGENTS, Agent
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Operation, Workspace

SettingsEdit = Callable[[View, Agent], Change]


def wire(workspace: Workspace, names: Sequence[str], *, mcp: bool) -> Result:
    """Give agents the block and the skills, and with `mcp` the server."""
    agents = _meant(workspace, names)

    def operation(view: View) -> Change:
        change = Change("wire agents", record=Record("wire"))
        change.include(add_blocks(workspace, view, agents, by_name=bool(names)))
        if workspace.home is workspace.repo and view.has_brain():
            change.include(share_skills(view, agents))
        return change

    return _write(workspace, operation, [servers.add_server], agents if mcp else [])


def add_hooks(workspace: Workspace, names: Sequence[str], *, allow: bool = False) -> Result:
    """Give our hooks, and with `allow` our permissions, to these agents or to those in use."""
    agents = _meant(workspace, names)
    operation = _blank("add the agents' hooks", "install-hooks")
    if not allow:
        return _write(workspace, operation, [settings.add_hooks], agents)
    done = _write(workspace, operation, [settings.add_hooks, permissions.add], agents)
    return replace(done, notes=done.notes + permissions.notes(agents))


def remove_hooks(workspace: Workspace, names: Sequence[str]) -> Result:
    """Take our hooks and permissions from the agents with these names, or from all."""
    operation = _blank("remove the agents' hooks", "uninstall-hooks")
    agents = named(names or ["all"])
    removals = [settings.remove_hooks, permissions.remove]
    return _write(workspace, operation, removals, agents, adds=False)


def unwire(view: View) -> Change:
    """Take out every agent's block, hooks and server. A file that cannot be read gets a note."""
    change = instructions.remove_blocks(view)
    for setting in (settings.remove_hooks, permissions.remove, servers.remove_server):
        skipped = _apply(view, change, setting, list(AGENTS.values()))
        change.notes += [f"{error.message}; it was left alone" for error in skipped]
    change.notes = list(dict.fromkeys(change.notes))
    return change


def restore_loading(view: View) -> Change:
    """Undo our edits to which files agents load. `unwire` has noted any that cannot be read."""
    change = Change()
    _apply(view, change, instructions.restore_settings, list(AGENTS.values()))
    return change


def add_blocks(
    workspace: Workspace, view: View, agents: Sequence[Agent], *, by_name: bool
) -> Change:
    """Put our block in the agents' instructions, and unless `by_name` in the two usual files."""
    root = root_from_home(workspace)
    return instructions.add_blocks(view, workspace.layout, root, agents, for_all=not by_name)


def share_skills(view: View, agents: Sequence[Agent]) -> Change:
    """Add agents to the team's settings, and link every skill where they look."""
    change = Change()
    known = skill_agents.configured(Inventory(view))
    names = dict.fromkeys(agent.name for agent in agents)
    new = [name for name in names if name not in known]
    if new:
        path = view.layout.settings
        change.write(path, yaml_edit.put(view.text(path) or "", ["agents"], [*known, *new]))
    inventory = Inventory(view.after(change))
    for name in skill_agents.unlinked(inventory):
        skill_agents.link(inventory, change, name, inventory.files(name))
    return change


def root_from_home(workspace: Workspace) -> str:
    """The brain's folder as an agent working in the user's repository would spell it."""
    root = os.path.relpath(workspace.repo.top / workspace.layout.root, workspace.home.top)
    return root.replace(os.sep, "/") + "/"


def _meant(workspace: Workspace, names: Sequence[str]) -> list[Agent]:
    """The agents with these names, or else those in use. Refuses `--global` from a project."""
    if workspace.layout.implies_global and not workspace.start.is_relative_to(workspace.home.top):
        raise UsageError(
            "agents are wired to a project, and see the global brain from there",
            "leave out --global; `install-hooks --agent --global` serves every repository",
        )
    return named(names) or in_use(workspace.view(), workspace.home.top)


def _blank(subject: str, operation: str) -> Operation:
    """An operation that gives a commit its message, and changes no file."""
    return lambda view: Change(subject, record=Record(operation))


def _write(
    workspace: Workspace,
    operation: Operation,
    edits: Sequence[SettingsEdit],
    agents: Sequence[Agent],
    *,
    adds: bool = True,
) -> Result:
    """Commit an operation together with an edit to each agent's settings.

    One agent's broken file does not hold back the others: it is an error after the commit.
    """
    skipped: list[FormatError] = []

    def with_settings(view: View) -> Change:
        change = operation(view)
        by_path = {}
        for setting in edits:
            for error in _apply(view, change, setting, agents):
                by_path[error.path] = error
        skipped[:] = by_path.values()
        return change

    done = workspace.at_home().write(with_settings)
    if skipped:
        raise left_alone(skipped, f"the rest is done, in {done.commit[:7]}" if done.commit else "")
    notes = list(done.notes)
    if adds and done.paths:
        for agent in agents:
            if agent.approval:
                notes.append(f"in {agent.title}, each user must {agent.approval}")
    return replace(done, notes=notes)


def left_alone(skipped: Sequence[FormatError], progress: str) -> FormatError:
    """One error for the settings files that could not be read. `progress` says what was done."""
    first, *others = skipped
    problem = "; ".join([first.problem, *(error.message for error in others)])
    hint = f"it was left alone: {first.hint}, then run the command again"
    if progress:
        hint += f" ({progress})"
    return FormatError(problem, hint, first.line, first.path)


def _apply(
    view: View, change: Change, setting: SettingsEdit, agents: Sequence[Agent]
) -> list[FormatError]:
    """Add each agent's edit to a change. Returns the errors of the files that cannot be read."""
    skipped = {}
    for agent in agents:
        try:
            change.include(setting(view.after(change), agent))
        except FormatError as error:
            skipped[error.path] = error
    return list(skipped.values())
