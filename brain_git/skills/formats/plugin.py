"""A Claude Code plugin: a folder of skills, commands, agents, hooks and servers."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol

from brain_git.errors import FormatError
from brain_git.formats import records, skill
from brain_git.formats.skill import SkillHeader
from brain_git.formats.text import decode, one_line

MANIFEST = ".claude-plugin/plugin.json"
MAX_JSON_BYTES = 5_000_000
OFF = ".off"
"""Ends the name of a file whose hooks or servers wait for consent."""
MAIN_FILES = (skill.FILE, MANIFEST)
"""Either of these makes a folder something that can be installed."""

PARTS = {
    "skills": ("skills", "skills/"),
    "commands": ("commands", "commands/"),
    "agents": ("agents", "agents/"),
    "hooks": ("hooks", "hooks/hooks.json"),
    "MCP servers": ("mcpServers", ".mcp.json"),
    "LSP servers": ("lspServers", ".lsp.json"),
    "monitors": ("monitors", "monitors/monitors.json"),
    "output styles": ("outputStyles", "output-styles/"),
    "workflows": ("workflows", "workflows/"),
}
"""Each kind of part, with its key in the manifest and its usual place."""
KEYS = tuple(key for key, _ in PARTS.values())


class Readable(Protocol):
    @property
    def read(self) -> Callable[[], bytes]: ...


def main_file(paths: Collection[str]) -> str | None:
    """The file among these that has the header: `SKILL.md`, or else a plugin's manifest."""
    for path in MAIN_FILES:
        if path in paths:
            return path
    return None


def parse(data: bytes) -> dict[str, Any]:
    """The object in one of a plugin's JSON files."""
    if len(data) > MAX_JSON_BYTES:
        limit = f"{MAX_JSON_BYTES // 10**6} MB"
        raise FormatError(f"the file is over the limit of {limit}", "shorten it")
    return records.parse(decode(data), repeats=True)


def fields(data: bytes) -> dict[str, Any]:
    """The object in one of a plugin's JSON files. Empty if the file is broken."""
    try:
        return parse(data)
    except FormatError:
        return {}


def header(path: str, data: bytes) -> SkillHeader:
    """What a main file says of its skill or plugin."""
    if not path.endswith(MANIFEST):
        return skill.parse(data)
    try:
        found = parse(data)
    except FormatError as error:
        return SkillHeader(error=error)
    name, description, version = (
        one_line(str(found.get(key) or "")) for key in ("name", "description", "version")
    )
    return SkillHeader(name, description, version, fields=found)


def places(manifest: Mapping[str, Any], key: str) -> list[str]:
    """The paths under a key of a manifest, such as `skills`. It may have one, or a list."""
    value = manifest.get(key)
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def kinds(paths: Collection[str], manifest: Mapping[str, Any]) -> list[str]:
    """The kinds of part that a plugin with these files has."""
    present = []
    for kind, (key, place) in PARTS.items():
        if manifest.get(key) or any(path.startswith(place) for path in paths):
            present.append(kind)
    return present


def kinds_in(files: Mapping[str, Readable]) -> list[str]:
    """The kinds of part in a plugin's files, counting those that are off. Empty for a skill."""
    manifest = files.get(MANIFEST + OFF) or files.get(MANIFEST)
    return kinds(files, fields(manifest.read())) if manifest else []


def completed(own: bytes | None, entry: Mapping[str, Any]) -> bytes:
    """A plugin's manifest, with the parts that only its entry in a marketplace declares."""
    if own is None:
        return render({key: value for key, value in entry.items() if key != "strict"})
    found = fields(own)
    added = {key: entry[key] for key in KEYS if key in entry and key not in found}
    return render(found | added) if found and added else own


def renamed(path: str, data: bytes, old: str, new: str) -> bytes:
    """A main file with another name in it, and nothing else changed."""
    before = rb'"name"\s*:\s*"' if path == MANIFEST else rb"""(?m:^)(?i:name)\s*:\s*["']?"""
    pattern = b"(%s)%s(?![\\w.-])" % (before, re.escape(old.encode()))
    return re.sub(pattern, lambda found: found[1] + new.encode(), data, count=1)


def render(manifest: Mapping[str, Any]) -> bytes:
    return (json.dumps(manifest, indent=2) + "\n").encode()
