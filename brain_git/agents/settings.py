"""Our hooks and our MCP server in each agent's settings, and the way to take them out again."""

import re
from pathlib import Path

import tomlkit

from brain_git import bundled
from brain_git.errors import FormatError
from brain_git.formats.text import clean, in_style_of
from brain_git.git.repository import Repository
from brain_git.store import settings_files
from brain_git.store.agents import AGENTS, Agent, Moment
from brain_git.store.change import Change, Owner
from brain_git.store.settings_files import Data
from brain_git.store.user_files import real_path
from brain_git.store.view import View

SERVER = "brain"
_IN_SH = "eval 'if ! hash git-brain 2>&-; then exit 0; fi'; "
"""Where the program is missing, this ends sh without a word. PowerShell has no `eval`."""
_IN_POWERSHELL = "; exit 0; trap { continue }"
"""PowerShell applies a trap to the whole line, and skips a missing command without a word."""
_OUR_COMMAND = re.compile(rf"(?:{re.escape(_IN_SH)})?git[ -]brain context\b")
_FIRST_COMMAND = "git brain context --hook"
_SH_ONLY_COMMAND = re.compile(r"(git-brain context [\w =-]+?) 2>/dev/null \|\| true")
"""What earlier releases stored in agents' settings. Only `_renewed` knows these two forms."""
_SCRIPT_MARK = "// Written by `git brain install-hooks`"
_SCRIPT_REVISION = "// Revision 3."
_START_SECONDS = 60
_SECONDS = 15
"""After these the agent goes on without the hook. The start may have to read every page."""
_FLAT_HEADER = {"version": 1}


def command(agent: Agent, moment: str) -> str:
    """A hook's command. Any status but 0 can make an agent refuse the tool that it was to run."""
    return _for_any_shell(f"git-brain context --hook --agent {agent.name} --on {moment}")


def _for_any_shell(call: str) -> str:
    """A line for both sh and PowerShell that exits 0, and is silent without the program."""
    return _IN_SH + call + _IN_POWERSHELL


def _renewed(stored: str, usual: str) -> str:
    """Today's form of a stored command, with its flags. The very first form becomes `usual`."""
    if stored == _FIRST_COMMAND:
        return usual
    earlier = _SH_ONLY_COMMAND.fullmatch(stored)
    return _for_any_shell(earlier[1]) if earlier else stored


def add_hooks(view: View, agent: Agent) -> Change:
    """Give an agent each of our hooks that it lacks, and renew the commands of those it has."""
    if agent.hook_file == "script":
        return _put_script(view, agent)

    def add(settings: Data) -> None:
        if agent.hook_file == "flat":
            for key, value in _FLAT_HEADER.items():
                settings.setdefault(key, value)
        for moment, hook in agent.hooks.items():
            listed = settings.setdefault("hooks", {}).setdefault(hook.event, [])
            ours = _our_entries(listed)
            for entry in ours:
                entry["command"] = _renewed(entry["command"], command(agent, moment))
            if not ours:
                listed.append(_new_item(agent, moment))

    return settings_files.edit(view, agent.project.hooks, add)


def _new_item(agent: Agent, moment: Moment) -> Data:
    """Our hook for a moment, as an item of its event's list in the agent's settings."""
    seconds = _START_SECONDS if moment == "start" else _SECONDS
    timeout = seconds * agent.ticks_per_second
    entry = {"type": "command", "command": command(agent, moment), "timeout": timeout}
    item: Data = {}
    if agent.hooks[moment].matcher:
        item["matcher"] = agent.hooks[moment].matcher
    if agent.hook_file == "flat":
        return item | entry
    return item | {"hooks": [entry]}


def remove_hooks(view: View, agent: Agent) -> Change:
    """Take our hooks out of an agent's settings, with any key that they leave empty."""
    if agent.hook_file == "script":
        return _remove_script(view, agent)

    def remove(settings: Data) -> None:
        events = settings.get("hooks", {})
        hooked = [event for event in events if _our_entries(events[event])]
        for event in hooked:
            events[event] = _without_ours(events[event])
            if not events[event]:
                del events[event]
        if hooked and not events:
            del settings["hooks"]
            if settings == _FLAT_HEADER:
                settings.clear()

    return settings_files.edit(view, agent.project.hooks, remove)


def add_server(view: View, agent: Agent) -> Change:
    """Add our MCP server to an agent's settings, unless one has its name already."""

    def add(settings: Data) -> None:
        servers = settings.setdefault(agent.mcp_key, {})
        if SERVER not in servers:
            servers[SERVER] = dict(agent.mcp_entry)

    path = _server_file(view, agent)
    if path and not view.snapshot.exists(path):
        _refuse_to_hide_servers(view, path)
    return settings_files.edit(view, path, add)


def hidden_servers(view: View, agent: Agent) -> str | None:
    """The file of servers that an agent does not read, because of one that holds only ours."""
    if not (agent.mcp_fallback and agent.project.mcp and view.snapshot.exists(agent.mcp_fallback)):
        return None
    servers = settings_files.read(view, agent.project.mcp).get(agent.mcp_key)
    return agent.mcp_fallback if servers == {SERVER: agent.mcp_entry} else None


def _server_file(view: View, agent: Agent) -> str | None:
    """The file from which an agent takes its servers now."""
    usual = agent.project.mcp
    fallback = agent.mcp_fallback
    if usual and fallback and view.snapshot.exists(fallback) and not view.snapshot.exists(usual):
        return fallback
    return usual


def _refuse_to_hide_servers(view: View, new: str) -> None:
    """Raise if making this file would keep an agent from reading the servers that it has now."""
    for agent in AGENTS.values():
        theirs = _server_file(view, agent)
        if agent.project.mcp == new and theirs != new:
            problem = f"making this file would hide the servers in {theirs} from {agent.title}"
            raise FormatError(problem, f"run `git mv {theirs} {new}` and commit", path=new)


def remove_server(view: View, agent: Agent) -> Change:
    """Take our MCP server out of an agent's settings."""

    def remove(settings: Data) -> None:
        if _has_our_server(settings, agent):
            del settings[agent.mcp_key][SERVER]
            if not settings[agent.mcp_key]:
                del settings[agent.mcp_key]

    return settings_files.edit(view, _server_file(view, agent), remove)


def has_hooks(view: View, agent: Agent) -> bool:
    return bool(remove_hooks(view, agent).edits)


def has_outdated_hooks(view: View, agent: Agent) -> bool:
    """Whether the agent's hooks, which it must have, are in the form of an earlier release."""
    path = agent.project.hooks or ""
    if agent.hook_file == "script":
        return _SCRIPT_REVISION not in (view.text(real_path(view, path)) or "")
    events = settings_files.read(view, path).get("hooks", {})
    if "edit" in agent.hooks and not _our_entries(events.get(agent.hooks["edit"].event, [])):
        return True
    for listed in events.values():
        for entry in _our_entries(listed):
            if _renewed(entry["command"], usual="") != entry["command"]:
                return True
    return False


def has_server(view: View, agent: Agent) -> bool:
    return bool(remove_server(view, agent).edits)


def is_distrusted(repo: Repository, agent: Agent) -> bool:
    """Whether this user has the agent, and has not let it load this project's settings."""
    try:
        trust_list = tomlkit.parse((Path.home() / (agent.trust_list or "")).read_bytes())
    except (OSError, ValueError):
        return False
    projects = trust_list.get("projects", {})
    for folder in (repo.top, repo.common_dir.parent):
        if projects.get(str(folder), {}).get("trust_level") == "trusted":
            return False
    return True


def _has_our_server(settings: Data, agent: Agent) -> bool:
    """Whether the server that has our name runs `git brain mcp`, and not another program."""
    entry = settings.get(agent.mcp_key, {}).get(SERVER, {})
    program = entry.get("command", [])
    if isinstance(program, str):
        program = [program]
    command_line = " ".join([*program, *entry.get("args", [])])
    return bool(re.search(r"git[ -]brain mcp\b", command_line))


def _entries(item: Data) -> list[Data]:
    """The hooks in one item of an event's list: those that it groups, or the item itself."""
    return list(item.get("hooks", [item]))


def _our_entries(listed: list[Data]) -> list[Data]:
    """Our hooks in an event's list."""
    ours: list[Data] = []
    for item in listed:
        ours += filter(_is_ours, _entries(item))
    return ours


def _without_ours(listed: list[Data]) -> list[Data]:
    """An event's list without our hooks, and without the groups that held nothing else."""
    kept = []
    for item in listed:
        others = [entry for entry in _entries(item) if not _is_ours(entry)]
        if others == _entries(item):
            kept.append(item)
        elif others:
            kept.append(item | {"hooks": others})
    return kept


def _is_ours(entry: Data) -> bool:
    return bool(_OUR_COMMAND.match(str(entry.get("command", ""))))


def _put_script(view: View, agent: Agent) -> Change:
    """Write the script that serves as an agent's hooks. It never replaces another's file."""
    path = real_path(view, agent.project.hooks or "")
    text = view.text(path)
    if text is not None and not _is_our_script(text):
        raise FormatError("git brain did not write it", "give it another name", path=path)
    change = Change()
    change.write(path, in_style_of(text or "", bundled.template(f"{agent.name}.js")), Owner.USER)
    return change


def _remove_script(view: View, agent: Agent) -> Change:
    """Delete the script that serves as an agent's hooks, if it is ours."""
    path = real_path(view, agent.project.hooks or "")
    change = Change()
    if _is_our_script(view.text(path) or ""):
        change.delete(path, Owner.USER)
    return change


def _is_our_script(text: str) -> bool:
    return clean(text).startswith(_SCRIPT_MARK)
