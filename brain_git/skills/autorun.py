"""The parts of a skill or plugin that run by themselves, and switching a plugin's off and on.

Claude Code finds hooks and servers at fixed paths and in the plugin's manifest. To switch them
off, each such file is renamed to `FILE.off`, and the manifest is replaced by one without them.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import skill
from brain_git.formats.text import clean, one_line
from brain_git.formats.yaml_read import as_text
from brain_git.git.entries import FILE, SYMLINK
from brain_git.git.trees import File, Files
from brain_git.skills.formats import plugin
from brain_git.skills.formats.plugin import OFF

TOOLS, INLINE = "allowed-tools", "inline command"

_DECLARED = {
    "hook": plugin.PARTS["hooks"],
    "MCP server": plugin.PARTS["MCP servers"],
    "LSP server": plugin.PARTS["LSP servers"],
    "monitor": plugin.PARTS["monitors"],
    "setting": ("settings", "settings.json"),
}
_KIND_AT = {place: kind for kind, (_, place) in _DECLARED.items()}
_PLACES = (plugin.MANIFEST, *_KIND_AT)
_INLINE = re.compile(r"(?<!\S)!`([^`]+)`|(?:```|~~~)![ \t]*\n(.*?)(?:```|~~~)", re.DOTALL)
_TOOL = re.compile(r"""[^\s,()\[\]"']+(?:\([^)]*\))?""")


class AutorunPart(NamedTuple):
    """One thing in a skill or plugin that runs without a question."""

    kind: str
    """`hook`, `MCP server`, `LSP server`, `monitor`, `setting`, `allowed-tools` or
    `inline command`."""
    path: str
    """The file that declares it, inside the skill's folder."""
    detail: str
    """Its event or name and what it runs, or the tool that it may use without asking."""
    is_switchable: bool = False
    """Whether it is a plugin's own, which is on only with consent. The others run when a skill
    or command is used."""
    is_off: bool = False


def parts(files: Files) -> list[AutorunPart]:
    """All that would run without a question, given a skill's or a plugin's files."""
    active = dict.fromkeys(_of_plugin(files))
    when_on = _of_plugin(switched_on(files))
    off = [part._replace(is_off=True) for part in when_on if part not in active]
    return list(dict.fromkeys([*active, *off, *_of_prompts(files)]))


def switched_off(files: Files) -> Files:
    """The files with a plugin's own hooks and servers set aside."""
    name = _manifest_in(files)
    if not name:
        return files
    result = dict(files)
    for path in files:
        if path.lower() in _KIND_AT:
            result[path + OFF] = result.pop(path)
    manifest = plugin.fields(files[name].read())
    dropped = {"experimental", "channels", *(key for key, _ in _DECLARED.values())}
    if not manifest or dropped & manifest.keys():
        kept = {key: value for key, value in manifest.items() if key not in dropped}
        result[name + OFF] = files[name]
        result[name] = File.of(FILE, plugin.render(kept))
    return result


def switched_on(files: Files) -> Files:
    """The files with a plugin's hooks and servers back in their places."""
    result = dict(files)
    if not _manifest_in(files):
        return result
    for path in files:
        if path.endswith(OFF) and path.removesuffix(OFF).lower() in _PLACES:
            result[path.removesuffix(OFF)] = result.pop(path)
    return result


def leads_to_declaration(path: str) -> bool:
    """Whether a link at this path could hide a plugin's hooks or servers from `parts`."""
    return any(f"{place}/".startswith(f"{path.lower()}/") for place in _PLACES)


def _manifest_in(files: Files) -> str | None:
    """The path of the plugin's manifest, in any letter case, since macOS and Windows ignore it."""
    for path in files:
        if path.lower() == plugin.MANIFEST:
            return path
    return None


def _of_plugin(files: Files) -> Iterator[AutorunPart]:
    """The hooks and servers that a plugin has at the usual paths or in its manifest."""
    name = _manifest_in(files)
    if not name:
        return
    for path in sorted(path for path in files if path.lower() in _KIND_AT):
        yield from _in_file(files, _KIND_AT[path.lower()], path)
    try:
        manifest = plugin.parse(files[name].read())
    except FormatError:  # An agent's parser may take what ours does not.
        yield AutorunPart("hook", name, _unreadable(name), is_switchable=True)
        return
    experimental = manifest.get("experimental")
    yield from _in_manifest(files, name, manifest)
    if isinstance(experimental, dict):
        yield from _in_manifest(files, name, experimental)


def _in_manifest(files: Files, path: str, fields: dict[str, Any]) -> Iterator[AutorunPart]:
    """The parts that a manifest's fields declare, in place or by naming a file."""
    for kind, (key, _) in _DECLARED.items():
        for item in _items(fields.get(key)):
            if isinstance(item, str):
                yield from _in_file(files, kind, posixpath.normpath(item))
            else:
                for detail in _details(kind, item):
                    yield AutorunPart(kind, path, detail, is_switchable=True)


def _in_file(files: Files, kind: str, path: str) -> list[AutorunPart]:
    """The parts that a JSON file declares. One that cannot be read counts as one part."""
    details = [_unreadable(path)]
    with suppress(KeyError, ValueError, RecursionError):
        data = files[path].read()
        if len(data) <= plugin.MAX_JSON_BYTES:
            details = list(_details(kind, json.loads(clean(data.decode()))))
    return [AutorunPart(kind, path, text, is_switchable=True) for text in details]


def _unreadable(path: str) -> str:
    return f"whatever {one_line(path)} holds, which could not be read"


def _details(kind: str, value: Any, label: str = "") -> Iterator[str]:
    """One line for each thing that is declared, under the names that lead to it."""
    if isinstance(value, list):
        for item in value:
            yield from _details(kind, item, label)
    elif not isinstance(value, dict):
        if value:
            yield one_line(f"{label}: {value}")
    elif any(isinstance(value.get(key), str) for key in ("command", "url", "prompt")):
        yield one_line(f"{label or value.get('name', kind)}: {_action(value)}")
    else:
        matcher = f" ({value['matcher']})" if value.get("matcher") else ""
        for key, item in value.items():
            if key in ("hooks", "mcpServers", "lspServers"):
                yield from _details(kind, item, label + matcher)
            elif isinstance(item, dict | list) or key not in ("description", "matcher", "$schema"):
                yield from _details(kind, item, f"{label} {key}".strip())


def _action(fields: dict[str, Any]) -> str:
    """What a hook or a server runs, as one line that starts with its environment."""
    env = fields.get("env")
    words = []
    if isinstance(env, dict):
        words = [f"{key}={value}" for key, value in env.items()]
    for key in ("command", "args", "url", "headersHelper", "prompt"):
        words += map(str, _items(fields.get(key)))
    return " ".join(words)


def _of_prompts(files: Files) -> Iterator[AutorunPart]:
    """The hooks, allowed tools and inline commands in skills and commands."""
    for path in _prompts(files):
        data = files[path].read()
        fields = skill.parse(data).fields
        for text in _details("hook", fields.get("hooks")):
            yield AutorunPart("hook", path, text)
        for item in _items(fields.get(TOOLS)):
            for tool in _TOOL.findall(as_text(item)):
                yield AutorunPart(TOOLS, path, one_line(tool))
        may_have_inline = any(sign in data for sign in (b"!`", b"`!", b"~!"))
        if may_have_inline:
            for short, block in _INLINE.findall(clean(data.decode(errors="replace"))):
                yield AutorunPart(INLINE, path, one_line(short or block))


def _prompts(files: Files) -> list[str]:
    """The files that an agent loads as a skill or a command, and those that links make so."""
    places = _command_places(files)
    links = [path for path, file in files.items() if file.mode == SYMLINK]
    loaded_links = [path for path in links if _is_loaded(path, places)]
    for path in loaded_links:
        target = files[path].read().decode(errors="replace")
        places.append(posixpath.normpath(posixpath.join(posixpath.dirname(path), target)))
    prompts = []
    for path in sorted(files.keys() - set(links)):
        is_prompt = path.lower().endswith(".md") or path in places
        if is_prompt and _is_loaded(path, places):
            prompts.append(path)
    return prompts


def _command_places(files: Files) -> list[str]:
    """The files and folders in which a plugin has its commands. A plain skill has none."""
    name = _manifest_in(files)
    if not name:
        return []
    places = ["commands"]
    for item in _items(plugin.fields(files[name].read()).get("commands")):
        commands = item.values() if isinstance(item, dict) else [item]
        for command in commands:
            source = command.get("source") if isinstance(command, dict) else command
            if isinstance(source, str):
                places.append(posixpath.normpath(source))
    return places


def _is_loaded(path: str, places: list[str]) -> bool:
    """Whether a path is a `SKILL.md`, or at or below one of the places, in any letter case."""
    if posixpath.basename(path).lower() == skill.FILE.lower() or "." in places:
        return True
    return any(f"{path}/".lower().startswith(f"{place}/".lower()) for place in places)


def _items(value: Any) -> list[Any]:
    """A list as it is, and any other value as a list of one, or of none if it is empty."""
    if isinstance(value, list):
        return value
    return [value] if value else []
