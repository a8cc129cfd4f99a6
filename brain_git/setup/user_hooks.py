"""`install-hooks --global`: our hooks in the user's own settings, where no repository has them."""

import difflib
import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from brain_git.agents import permissions, settings
from brain_git.agents.in_use import named
from brain_git.errors import FormatError, NotFoundError
from brain_git.formats.text import decode, digest
from brain_git.store.agents import AGENTS, Agent
from brain_git.store.change import Result
from brain_git.write.workspace import Workspace

Alter = Callable[[Agent, str, str], str]
"""Gives the new text of an agent's file from its path and its text. An empty one deletes it."""

_SIGNS = "git[ -]brain (?:context|install-hooks)"
"""Found in a file that has our hooks or permissions."""


class Rewrite(NamedTuple):
    old: str
    new: str


class _Plan:
    """Edits to the user's files, of which none is made until all have been worked out."""

    def __init__(self) -> None:
        self.texts: dict[Path, Rewrite] = {}
        self.skipped: dict[Path, FormatError] = {}

    def edit(self, agent: Agent, path: str | None, alter: Alter) -> None:
        """Work out one edit. Dotfiles are often links, so it is for the file behind any."""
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
        return {file: texts for file, texts in self.texts.items() if texts.old != texts.new}


def install(workspace: Workspace, names: Sequence[str], *, allow: bool) -> Result:
    """Give our hooks to the agents with these names, or to those that this user has."""
    agents = named(names) or _on_this_machine()
    plan = _Plan()
    for agent in agents:
        plan.edit(agent, agent.user.hooks, partial(settings.with_hooks, is_global=True))
        if allow:
            plan.edit(agent, _permissions_file(agent), permissions.with_permissions)
    notes = permissions.notes(agents, is_global=True) if allow else []
    if plan.changed():
        notes += [f"in {agent.title}, approve the hooks with /hooks" for agent in _wary(agents)]
    if not workspace.options.dry_run:
        for file, texts in plan.changed().items():
            _remember(file, texts)
            _write(file, texts.new)
    return _result(workspace, plan, "add the agents' hooks to your own settings", notes)


def uninstall(workspace: Workspace, names: Sequence[str]) -> Result:
    """Take our hooks and permissions from the agents with these names, or from all."""
    plan = _Plan()
    for agent in named(names or ["all"]):
        plan.edit(agent, agent.user.hooks, settings.without_hooks)
        plan.edit(agent, _permissions_file(agent), permissions.without_permissions)
    for file, texts in reversed(plan.changed().items()):  # The first may have made the folder.
        original = _original(file, texts.old)
        if original is not None:
            plan.texts[file] = Rewrite(texts.old, original.text)
        if workspace.options.dry_run:
            continue
        if original:
            _restore(file, original)
        elif texts.new:
            _write(file, texts.new)
        else:
            file.unlink()
        _record_of(file).unlink(missing_ok=True)
    return _result(workspace, plan, "remove the agents' hooks from your own settings", [])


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


def _wary(agents: list[Agent]) -> list[Agent]:
    """The agents that run no new hook until the user has approved it."""
    return [agent for agent in agents if agent.trust_list]


def _permissions_file(agent: Agent) -> str | None:
    setting = permissions.SETTINGS.get(agent.name)
    return setting.path if setting else None


def _result(workspace: Workspace, plan: _Plan, subject: str, notes: list[str]) -> Result:
    """What was done. A file that could not be read is an error, once the others are written."""
    changed = plan.changed()
    if plan.skipped:
        first, *others = plan.skipped.values()
        problem = "; ".join([first.problem, *(error.message for error in others)])
        hint = f"it was left alone: {first.hint}, then run the command again"
        if changed and not workspace.options.dry_run:
            hint += " (the rest is done)"
        raise FormatError(problem, hint, first.line, first.path)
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


def _write(file: Path, text: str) -> None:
    """Replace a file in one step, with its mode. A new one is for the user's eyes alone."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=file.parent, delete=False) as new:
        new.write(text.encode())
    if file.exists():
        shutil.copymode(file, new.name)
    Path(new.name).replace(file)


class Original(NamedTuple):
    """What a file was before we edited it. Its text alone cannot tell whose an empty list is."""

    text: str
    missing: int
    """How many parts of its path did not exist: 0 for a file that was there."""


def _remember(file: Path, texts: Rewrite) -> None:
    """Record what a file is before an edit, or keep the record of what it was before the last."""
    original = _original(file, texts.old)
    if original is None and re.search(_SIGNS, texts.old):
        return  # The user has edited it since, so only our entries can be taken out.
    if original is None:
        missing = sum(not path.exists() for path in (file, *file.parents))
        original = Original(texts.old, missing)
    record = {"written": digest(texts.new.encode()), "original": original._asdict()}
    _write(_record_of(file), json.dumps(record))


def _original(file: Path, text: str) -> Original | None:
    """What a file was before our edits, if nobody else has changed it since."""
    try:
        record = json.loads(_record_of(file).read_bytes())
        if record["written"] == digest(text.encode()):
            return Original(**record["original"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        pass
    return None


def _restore(file: Path, original: Original) -> None:
    """Put a file back as it was, or delete it with the empty folders that were made for it."""
    if not original.missing:
        _write(file, original.text)
        return
    file.unlink()
    with suppress(OSError):  # A folder holds other files by now.
        for folder in file.parents[: original.missing - 1]:
            folder.rmdir()


def _record_of(file: Path) -> Path:
    state = Path.home() / (os.environ.get("XDG_STATE_HOME") or ".local/state")
    return state / "git-brain" / f"{digest(os.fsencode(file))}.json"
