"""Our hooks and our MCP server in each agent's settings, and the way to take them out again."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from brain_git import bundled
from brain_git.errors import FormatError
from brain_git.formats import jsonc
from brain_git.formats.text import clean, in_style_of, saved_like
from brain_git.git.repository import Repository
from brain_git.store.agents import Agent
from brain_git.store.change import Change, Owner
from brain_git.store.user_files import real_path
from brain_git.store.view import View

Data = dict[str, Any]

SERVER = "brain"
_RELEASED_COMMAND = "git brain context --hook"
_OUR_COMMAND = re.compile(r"git[ -]brain context\b")
_SCRIPT, _SCRIPT_MARK = "opencode.js", "// Written by `git brain install-hooks`"
_START_SECONDS, _SECONDS = 60, 15
"""After these the agent goes on without the hook. The start may have to read every page."""
_FLAT_HEADER = {"version": 1}


def command(agent: Agent, moment: str) -> str:
    """It is silent and succeeds where the program is missing, too old, or fails."""
    return f"git-brain context --hook --agent {agent.name} --on {moment} 2>/dev/null || true"


def add_hooks(view: View, agent: Agent) -> Change:
    if agent.hook_file == "script":
        return _put_script(view, agent, bundled.template(_SCRIPT))

    def add(settings: Data) -> None:
        if agent.hook_file == "flat":
            settings |= _FLAT_HEADER | settings
        for moment, hook in agent.hooks.items():
            listed = settings.setdefault("hooks", {}).setdefault(hook.event, [])
            timeout = (_START_SECONDS if moment == "start" else _SECONDS) * agent.ticks_per_second
            entry = {"type": "command", "command": command(agent, moment), "timeout": timeout}
            matcher = {"matcher": hook.matcher} if hook.matcher else {}
            ours = list(filter(_is_ours, _entries(listed)))
            for found in ours:
                if found["command"] == _RELEASED_COMMAND:
                    found["command"] = entry["command"]
            if not ours:
                listed.append(
                    matcher | (entry if agent.hook_file == "flat" else {"hooks": [entry]})
                )

    return _edit(view, agent.project.hooks, add)


def remove_hooks(view: View, agent: Agent) -> Change:
    if agent.hook_file == "script":
        return _put_script(view, agent, None)

    def remove(settings: Data) -> None:
        events = settings.get("hooks", {})
        hooked = [event for event in events if any(map(_is_ours, _entries(events[event])))]
        for event in hooked:
            events[event] = _without_ours(events[event])
            if not events[event]:
                del events[event]
        if hooked and not events:
            del settings["hooks"]
            if settings == _FLAT_HEADER:
                settings.clear()

    return _edit(view, agent.project.hooks, remove)


def add_server(view: View, agent: Agent) -> Change:
    def add(settings: Data) -> None:
        servers = settings.setdefault(agent.mcp_key, {})
        if SERVER not in servers:
            servers[SERVER] = dict(agent.mcp_entry)

    return _edit(view, agent.project.mcp, add)


def remove_server(view: View, agent: Agent) -> Change:
    def remove(settings: Data) -> None:
        if _has_our_server(settings, agent):
            del settings[agent.mcp_key][SERVER]
            if not settings[agent.mcp_key]:
                del settings[agent.mcp_key]

    return _edit(view, agent.project.mcp, remove)


def has_hooks(view: View, agent: Agent) -> bool:
    return bool(remove_hooks(view, agent).edits)


def has_server(view: View, agent: Agent) -> bool:
    return bool(remove_server(view, agent).edits)


def read(view: View, path: str) -> Data:
    """What a settings file says. One that is missing says nothing."""
    text = view.text(path := _real(view, path)) or ""
    with _naming(path):
        return dict(_load(text, path).items())


def is_distrusted(repo: Repository, agent: Agent) -> bool:
    """Whether this user has the agent, and has not let it load this project's settings."""
    try:
        projects = tomlkit.parse((Path.home() / (agent.trust_list or "")).read_bytes())
    except (OSError, ValueError):
        return False
    folders = (str(folder) for folder in (repo.top, repo.common_dir.parent))
    levels = (projects.get("projects", {}).get(folder, {}).get("trust_level") for folder in folders)
    return "trusted" not in levels


def _has_our_server(settings: Data, agent: Agent) -> bool:
    """Another program may go by the same name."""
    entry = settings.get(agent.mcp_key, {}).get(SERVER, {})
    program = entry.get("command", [])
    words = [*([program] if isinstance(program, str) else program), *entry.get("args", [])]
    return bool(re.search(r"git[ -]brain mcp\b", " ".join(words)))


def _entries(listed: list[Data]) -> list[Data]:
    return [entry for item in listed for entry in item.get("hooks", [item])]


def _without_ours(listed: list[Data]) -> list[Data]:
    kept = []
    for item in listed:
        others = [entry for entry in _entries([item]) if not _is_ours(entry)]
        if others == _entries([item]):
            kept.append(item)
        elif others:
            kept.append(item | {"hooks": others})
    return kept


def _is_ours(entry: Data) -> bool:
    return bool(_OUR_COMMAND.match(str(entry.get("command", ""))))


def _put_script(view: View, agent: Agent, script: str | None) -> Change:
    change, path = Change(), real_path(view, agent.project.hooks or "")
    text = view.text(path)
    if text is not None and not clean(text).startswith(_SCRIPT_MARK):
        if script:
            raise FormatError("git brain did not write it", "give it another name", path=path)
    elif script:
        change.write(path, in_style_of(text or "", script), Owner.USER)
    elif text:
        change.delete(path, Owner.USER)
    return change


def _edit(view: View, path: str | None, edit: Callable[[Data], None]) -> Change:
    """Alter a JSON or TOML file, keeping its comments and layout. One left empty is deleted."""
    change = Change()
    if not path:
        return change
    text = view.text(path := _real(view, path)) or ""
    with _naming(path):
        data = _load(text, path)
        before = deepcopy(data)
        edit(data)
    if data == before:
        return change
    if path.endswith(".toml"):
        new = tomlkit.dumps(data).rstrip("\n") + "\n"
        if tomlkit.parse(new).unwrap() != data.unwrap():
            # A table written after `a.b = 1` takes in the keys that follow it.
            hint = "write its dotted keys as [tables]"
            raise FormatError("an edit would move other settings", hint, path=path)
        is_empty = not new.strip()
        new = saved_like(text, new)
    else:
        new = jsonc.edited(text, data)
        is_empty = not data and not jsonc.has_comments(new)
    if is_empty:
        change.delete(path, Owner.USER)
    else:
        change.write(path, new, Owner.USER)
    return change


def _real(view: View, path: str) -> str:
    """OpenCode's file may be `opencode.jsonc`."""
    is_commented = not view.snapshot.exists(path) and view.snapshot.exists(f"{path}c")
    return real_path(view, f"{path}c" if is_commented else path)


def _load(text: str, path: str) -> Any:
    return tomlkit.parse(clean(text)) if path.endswith(".toml") else jsonc.load(text)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise error.at(path) from None
    except TOMLKitError as error:
        raise FormatError(f"not valid TOML: {error}", "mend it", path=path) from None
    except (AttributeError, TypeError):
        raise FormatError(
            "it does not have the structure that agents expect", "mend it by hand", path=path
        ) from None
