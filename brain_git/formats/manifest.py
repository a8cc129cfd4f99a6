"""The two files that can describe a registry: `manifest.yaml` and a plugin marketplace."""

import json
import posixpath
from collections.abc import Mapping
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import sources, yaml_read, yaml_write
from brain_git.formats.sources import Source
from brain_git.formats.text import clean, one_line
from brain_git.formats.yaml_read import as_list, as_text
from brain_git.formats.yaml_write import flow, key_line

MANIFEST = "manifest.yaml"
MARKETPLACE = ".claude-plugin/marketplace.json"
MAX_BYTES = 5_000_000


class Plugin(NamedTuple):
    name: str
    version: str
    folders: list[str]
    """Where it may be, the likeliest first."""
    skills: list[str]
    """Folders of skills that it names, relative to its own."""
    elsewhere: Source | None
    """The repository that holds it, if that is another one."""


def check_size(size: int, path: str) -> None:
    if size > MAX_BYTES:
        problem = f"the file is over the limit of {MAX_BYTES // 10**6} MB for a manifest"
        raise FormatError(problem, "split the registry", path=path)


def parse(text: str) -> dict[str, Any] | None:
    """The entries of a manifest, by name. None if it is some other program's `manifest.yaml`."""
    data = yaml_read.load(text)
    fields = {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
    if "skills" not in fields:
        return None
    skills = fields["skills"] if yaml_read.as_bool(fields["skills"]) else {}
    if isinstance(skills, list) and all(isinstance(s, dict) and s.get("name") for s in skills):
        return {as_text(item["name"]): item for item in skills}
    if not isinstance(skills, dict):
        hint = "put each skill's name under it, and its `path` under that"
        raise FormatError("`skills` is not a mapping", hint, key_line(text, "skills"))
    return skills


def render(top: Mapping[str, Any], skills: Mapping[str, Mapping[str, Any]]) -> str:
    lines = [f"{yaml_write.scalar(key)}: {_value(value)}" for key, value in top.items()]
    lines += ["", "skills:"]
    for name, fields in sorted(skills.items()):
        lines += ["", f"  {yaml_write.scalar(name)}:"]
        for key, value in fields.items():
            if key == "files":
                lines += ["    files:", *(f"      - {flow(item)}" for item in value)]
            else:
                lines.append(f"    {yaml_write.scalar(key)}: {_value(value)}")
    return "\n".join(lines) + "\n"


def parse_marketplace(text: str) -> list[Plugin]:
    hint = "ask the registry's owner to mend it"
    try:
        data = json.loads(clean(text), parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", hint, error.lineno) from None
    except RecursionError:
        raise FormatError("the JSON nests too deeply", hint) from None
    plugins = data.get("plugins", []) if isinstance(data, dict) else None
    if not isinstance(plugins, list):
        raise FormatError("`plugins` is not a list", hint, key_line(text, "plugins"))
    metadata = data.get("metadata")
    root = as_text(metadata.get("pluginRoot")) if isinstance(metadata, dict) else ""
    return [_plugin(item, root) for item in plugins if isinstance(item, dict)]


def _value(value: Any) -> str:
    return yaml_write.scalar(value) if isinstance(value, str) else flow(value)


def _plugin(item: dict[str, Any], root: str) -> Plugin:
    source, elsewhere = item.get("source"), None
    if isinstance(source, dict):
        where = as_text(source.get("repo")) or as_text(source.get("url"))
        ref = as_text(source.get("sha")) or as_text(source.get("ref"))
        repo = sources.github_repo(where)
        if where:
            elsewhere = Source("github" if repo else "git", repo or where, ref=ref)
        # A package of npm or pip has neither a repository nor a path, and offers us nothing.
        folders = [as_text(source.get("path"))] if where or "path" in source else []
    else:
        # Authors differ on whether a source already includes the plugin root.
        folders = [posixpath.join(root, as_text(source)), as_text(source)]
    skills = as_list(item["skills"]) if isinstance(item.get("skills"), str | list) else []
    name, version = (one_line(as_text(item.get(key))) for key in ("name", "version"))
    return Plugin(name, version, folders, skills, elsewhere)
