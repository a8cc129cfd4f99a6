"""`install-hooks --global`: our hooks in the user's own settings, where no repository has them."""

import difflib
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from brain_git.agents import permissions, settings
from brain_git.agents.in_use import named
from brain_git.errors import FormatError, NotFoundError
from brain_git.formats.text import decode
from brain_git.setup import home_files
from brain_git.setup.home_files import Rewrite
from brain_git.setup.wire import left_alone
from brain_git.store.agents import AGENTS, Agent
from brain_git.store.change import Result
from brain_git.write.workspace import Workspace

Alter = Callable[[Agent, str, str], str]
"""Gives the new text of an agent's file from its path and its text. An empty one deletes it."""

_WHAT_FOLLOWS = (
    "from its next start, in every repository, an agent gets your own pages and rules, and is "
    "warned of an edit that undoes a commit; `git brain uninstall-hooks --agent --global` ends that"
)


class _Plan:
    """Edits to the user's files, of which none is made until all have been worked out."""

    def __init__(self) -> None:
        self.texts: dict[Path, Rewrite] = {}
        self.skipped: dict[Path, FormatError] = {}

    def edit(self, agent: Agent, path: str | None, alter: Alter) -> None:
        """Work out an edit to one of an agent's files, or to the file that it links to."""
        if not path:
            return
        file = Path(os.path.realpath(agent.at_home(path)))
        try:
            if file not in self.texts:
                text = decode(file.read_bytes(), str(file)) if file.exists() else ""
                self.texts[file] = Rewrite(text, text)
            old, new = self.texts[file]
            new = alter(agent, str(file), new)
        except FormatError as error:
            self.skipped[file] = error
            return
        self.texts[file] = Rewrite(old, new)

    def changed(self) -> dict[Path, Rewrite]:
        """The files whose text the edits would change."""
        return {file: texts for file, texts in self.texts.items() if texts.old != texts.new}


def install(workspace: Workspace, names: Sequence[str], *, allow: bool) -> Result:
    """Give our hooks to the agents with these names, or to those that this user has."""
    agents = named(names) or _on_this_machine()
    plan = _Plan()
    for agent in agents:
        plan.edit(agent, agent.user.hooks, partial(settings.with_hooks, is_global=True))
        if allow and agent.permissions:
            plan.edit(agent, agent.permissions.path, permissions.with_permissions)
    notes = permissions.notes(agents, is_global=True) if allow else []
    if plan.changed():
        notes.append(_WHAT_FOLLOWS)
        for agent in agents:
            if agent.trust_list:
                notes.append(f"in {agent.title}, approve the hooks with /hooks")
    if not workspace.options.dry_run:
        for file, texts in plan.changed().items():
            home_files.add_to(file, texts)
    return _result(workspace, plan, "add the agents' hooks to your own settings", notes)


def uninstall(workspace: Workspace, names: Sequence[str]) -> Result:
    """Take our hooks and permissions from the agents with these names, or from all."""
    plan = _Plan()
    for agent in named(names or ["all"]):
        plan.edit(agent, agent.user.hooks, settings.without_hooks)
        if agent.permissions:
            plan.edit(agent, agent.permissions.path, permissions.without_permissions)
    _take_out(plan, dry_run=workspace.options.dry_run)
    return _result(workspace, plan, "remove the agents' hooks from your own settings", [])


def _take_out(plan: _Plan, *, dry_run: bool) -> None:
    """Carry out a plan of removals, and leave in it the text that each file ends with.

    A file that nobody has edited since we did gets its former bytes, and not the planned text.
    """
    # The first file may have made a folder, which can only go once the others have left it.
    for file, planned in reversed(plan.changed().items()):
        final_text = home_files.text_after_removal(file, planned)
        plan.texts[file] = Rewrite(planned.old, final_text)
        if not dry_run:
            home_files.remove_from(file, planned)


def _on_this_machine() -> list[Agent]:
    """The agents that have a folder in the user's home. Raises if none has."""
    agents = []
    for agent in AGENTS.values():
        if agent.user.hooks and any(agent.at_home(sign).exists() for sign in agent.user.signs):
            agents.append(agent)
    if not agents:
        raise NotFoundError(
            "no coding agent has settings in your home folder",
            "name yours, as in `git brain install-hooks --global claude-code`",
        )
    return agents


def _result(workspace: Workspace, plan: _Plan, subject: str, notes: list[str]) -> Result:
    """What was done. A file that could not be read is an error, once the others are written."""
    changed = plan.changed()
    if plan.skipped:
        has_written = changed and not workspace.options.dry_run
        raise left_alone(list(plan.skipped.values()), "the rest is done" if has_written else "")
    diff = None
    if workspace.options.dry_run:
        diff = "".join(_diff(file, texts) for file, texts in changed.items())
    return Result(paths=sorted(map(str, changed)), subject=subject, notes=notes, diff=diff)


def _diff(file: Path, texts: Rewrite) -> str:
    """An edit as a patch. It has no context, since settings can hold keys."""
    old = texts.old.splitlines()
    new = texts.new.splitlines()
    lines = difflib.unified_diff(old, new, str(file), str(file), n=0, lineterm="")
    return "\n".join(lines) + "\n"
