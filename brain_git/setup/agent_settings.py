"""Claude Code's start hook, and the MCP server's entry."""

from typing import Any

from brain_git.store.change import Change
from brain_git.store.user_files import edit_json
from brain_git.store.view import View

SETTINGS, MCP = ".claude/settings.json", ".mcp.json"
START_COMMAND = "git brain context --hook"


def add_start_hook(view: View) -> Change:
    def add(settings: dict[str, Any]) -> None:
        groups = settings.setdefault("hooks", {}).setdefault("SessionStart", [])
        if not any(_is_ours(hook) for group in groups for hook in group.get("hooks", [])):
            groups.append({"hooks": [{"type": "command", "command": START_COMMAND}]})

    change = Change("add the agent's start hook", trailers=[("Brain-Op", "install-hooks")])
    change.include(edit_json(view, SETTINGS, add))
    return change


def remove_start_hook(view: View) -> Change:
    def remove(settings: dict[str, Any]) -> None:
        events = settings.get("hooks", {})
        for group in list(events.get("SessionStart", [])):
            if any(map(_is_ours, group.get("hooks", []))):
                group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
                if not group["hooks"]:
                    events["SessionStart"].remove(group)
                if not events["SessionStart"]:
                    del events["SessionStart"]
                if not events:
                    del settings["hooks"]

    change = Change("remove the agent's start hook", trailers=[("Brain-Op", "uninstall-hooks")])
    change.include(edit_json(view, SETTINGS, remove))
    return change


def add_mcp_server(view: View) -> Change:
    def add(config: dict[str, Any]) -> None:
        servers = config.setdefault("mcpServers", {})
        servers.setdefault("brain", {"command": "git", "args": ["brain", "mcp"]})

    return edit_json(view, MCP, add)


def _is_ours(hook: dict[str, Any]) -> bool:
    return str(hook.get("command", "")).startswith("git brain context")
