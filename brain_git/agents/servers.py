"""Our MCP server in each agent's settings, and the way to take it out again."""

import re

from brain_git.errors import FormatError
from brain_git.store import settings_files
from brain_git.store.agents import AGENTS, Agent
from brain_git.store.change import Change
from brain_git.store.settings_files import Data
from brain_git.store.view import View

SERVER = "brain"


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


def has_server(view: View, agent: Agent) -> bool:
    """Whether an agent's settings have our MCP server."""
    return bool(remove_server(view, agent).edits)


def _has_our_server(settings: Data, agent: Agent) -> bool:
    """Whether the server that has our name runs `git brain mcp`, and not another program."""
    entry = settings.get(agent.mcp_key, {}).get(SERVER, {})
    program = entry.get("command", [])
    if isinstance(program, str):
        program = [program]
    command_line = " ".join([*program, *entry.get("args", [])])
    return bool(re.search(r"git[ -]brain mcp\b", command_line))
