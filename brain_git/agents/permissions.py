"""`install-hooks --allow`: the settings by which an agent runs the page commands unasked.

Agents match the start of a command, so a command is listed only if no flag of it installs or
pushes.
"""

import json
from collections.abc import Callable
from functools import partial

from brain_git.errors import FormatError
from brain_git.formats.text import clean, in_style_of
from brain_git.store import settings_files
from brain_git.store.agents import Agent, Permissions
from brain_git.store.change import Change
from brain_git.store.layout.rules import EVERY_REPOSITORY, ONE_REPOSITORY
from brain_git.store.settings_files import Data
from brain_git.store.view import View

READERS = "context search why links timeline read-page read-root list-pages lint-links stale check"
WRITERS = (
    "create-page update-truth append-timeline set-tags rename-page archive-page update-root "
    "confirm batch diary agenda wiki"
)
COMMANDS = (*READERS.split(), *WRITERS.split())
_PROGRAMS = (ONE_REPOSITORY.command, EVERY_REPOSITORY.command)
_RULES_MARK = "# Written by `git brain install-hooks --allow`"
_HEADING = f"{_RULES_MARK}, and removed by `git brain uninstall-hooks`."


def add(view: View, agent: Agent) -> Change:
    """Let an agent run the page commands in this project, if it has a setting for that."""
    return _edit(view, agent, with_permissions)


def remove(view: View, agent: Agent) -> Change:
    """Take our permissions out of an agent's settings in this project."""
    return _edit(view, agent, without_permissions)


def notes(agents: list[Agent], *, is_global: bool = False) -> list[str]:
    """A note for each of the agents whose permissions cannot be set."""
    lines = []
    for agent in agents:
        if not agent.permissions:
            lines.append(f"--allow changes nothing for {agent.title}")
        elif agent.permissions.is_users_alone and not is_global:
            lines.append(f"for {agent.title}, --allow needs --global")
    return lines


def _edit(view: View, agent: Agent, alter: Callable[[Agent, str, str], str]) -> Change:
    """Alter the text of the project's file of permissions, if the agent reads one."""
    if not agent.permissions or agent.permissions.is_users_alone:
        return Change()
    return settings_files.rewrite(view, agent.permissions.path, partial(alter, agent))


def with_permissions(agent: Agent, path: str, text: str) -> str:
    """The text of an agent's settings with our permissions."""
    setting = agent.permissions
    assert setting
    if setting.form != "list":
        if text and not _is_our_file(text):
            raise FormatError("git brain did not write it", "give it another name", path=path)
        whole_file = _gemini_policy() if setting.form == "policy" else _codex_rules()
        return in_style_of(text, whole_file)
    section, key = setting.keys
    ours = _items(setting)

    def add(settings: Data) -> None:
        listed = settings.setdefault(section, {}).setdefault(key, [])
        if _has_ours(listed, ours):
            listed.extend([item for item in ours if item not in listed])
        else:
            listed.extend(ours)  # Even those that the user has, so that removal leaves theirs.

    return settings_files.edited(path, text, add)


def without_permissions(agent: Agent, path: str, text: str) -> str:
    """The text of an agent's settings without our permissions. Empty if it held nothing else."""
    setting = agent.permissions
    assert setting
    if setting.form != "list":
        return "" if _is_our_file(text) else text
    section, key = setting.keys
    ours = _items(setting)

    def remove(settings: Data) -> None:
        listed = settings.get(section, {}).get(key, [])
        if not _has_ours(listed, ours):
            return
        listed.reverse()  # Of two equal items, the later one is ours.
        for item in ours:
            if item in listed:
                listed.remove(item)
        listed.reverse()
        if not listed:
            del settings[section][key]
        if not settings[section]:
            del settings[section]

    return settings_files.edited(path, text, remove)


def _is_our_file(text: str) -> bool:
    return clean(text).startswith(_RULES_MARK)


def _items(setting: Permissions) -> list[str]:
    """Our items of an agent's list."""
    return [setting.item.format(start) for start in _starts()]


def _starts() -> list[str]:
    """The words with which each allowed command line starts."""
    starts = []
    for program in _PROGRAMS:
        starts += [f"{program} {command}" for command in COMMANDS]
    return starts


def _has_ours(listed: list[str], ours: list[str]) -> bool:
    """Whether a list has over a third of our items, which is more than a user would type."""
    return sum(item in listed for item in ours) > len(ours) // 3


def _codex_rules() -> str:
    """Codex's rules. A command that one allows runs unasked, and outside the sandbox."""
    lines = [_HEADING, "COMMANDS = ["]
    lines += [f'    "{command}",' for command in COMMANDS]
    lines.append("]")
    for program in _PROGRAMS:
        words = ", ".join(map(json.dumps, program.split()))
        lines.append(f'prefix_rule(pattern = [{words}, COMMANDS], decision = "allow")')
    return "\n".join(lines) + "\n"


def _gemini_policy() -> str:
    """Gemini CLI's policy. It has the lowest priority, so that any rule of the user's wins."""
    lines = [_HEADING, "[[rule]]", 'toolName = "run_shell_command"', 'decision = "allow"']
    lines += ["priority = 0", "commandPrefix = ["]
    lines += [f'    "{start}",' for start in _starts()]
    return "\n".join([*lines, "]"]) + "\n"
