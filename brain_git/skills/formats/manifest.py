"""What can describe a registry: `manifest.yaml`, a plugin marketplace, or a site's index."""

import json
import posixpath
from collections.abc import Mapping
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import records, sources, yaml_read, yaml_write
from brain_git.formats.sources import Source
from brain_git.formats.text import clean, one_line
from brain_git.formats.yaml_read import as_list, as_text
from brain_git.formats.yaml_write import flow, key_line
from brain_git.skills.formats import plugin

MANIFEST = "manifest.yaml"
MARKETPLACE = ".claude-plugin/marketplace.json"
WELL_KNOWN = (".well-known/agent-skills/index.json", ".well-known/skills/index.json")
MAX_BYTES = 5_000_000


class Plugin(NamedTuple):
    """One entry of a marketplace."""

    name: str
    version: str
    folders: list[str]
    """Where it may be, the likeliest first."""
    skills: list[str]
    """Folders of skills that it names, relative to its own."""
    elsewhere: Source | None
    """The repository or archive that holds it, if that is not the marketplace's own."""
    description: str = ""
    entry: Mapping[str, Any] = {}
    """Those of its fields that a plugin's own manifest could have."""
    former_names: tuple[str, ...] = ()


def check_size(size: int, path: str) -> None:
    """Raise if a manifest is too large to read."""
    if size > MAX_BYTES:
        problem = f"the file is over the limit of {MAX_BYTES // 10**6} MB for a manifest"
        raise FormatError(problem, "split the registry", path=path)


def parse(text: str) -> dict[str, Any] | None:
    """The entries of a manifest, by name. None if it is some other program's `manifest.yaml`."""
    data = yaml_read.load(text)
    if not isinstance(data, dict):
        return None
    fields = {key.lower(): value for key, value in data.items()}
    if "skills" not in fields:
        return None
    skills = {}
    if yaml_read.as_bool(fields["skills"]):
        skills = fields["skills"]
    if isinstance(skills, list) and all(isinstance(s, dict) and s.get("name") for s in skills):
        return {as_text(item["name"]): item for item in skills}
    if not isinstance(skills, dict):
        hint = "put each skill's name under it, and its `path` under that"
        raise FormatError("`skills` is not a mapping", hint, key_line(text, "skills"))
    return skills


def render(top: Mapping[str, Any], skills: Mapping[str, Mapping[str, Any]]) -> str:
    """The text of a manifest with these top-level fields and these skills."""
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
    """The plugins that a `marketplace.json` lists."""
    hint = "ask the registry's owner to mend it"
    try:
        data = json.loads(clean(text), parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", hint, error.lineno) from None
    except RecursionError:
        raise FormatError("the JSON nests too deeply", hint) from None
    plugins = None
    if isinstance(data, dict):
        plugins = data.get("plugins", [])
    if not isinstance(plugins, list):
        raise FormatError("`plugins` is not a list", hint, key_line(text, "plugins"))
    metadata = data.get("metadata")
    root = ""
    if isinstance(metadata, dict):
        root = as_text(metadata.get("pluginRoot"))
    renames = {}
    if isinstance(data.get("renames"), dict):
        renames = data["renames"]
    # Read again, because a version must stay text and a server's timeout must stay a number.
    typed = records.parse(text, repeats=True).get("plugins", [])
    pairs = zip(plugins, typed, strict=True)
    return [_plugin(item, exact, root, renames) for item, exact in pairs if isinstance(item, dict)]


def parse_index(text: str) -> dict[str, Any]:
    """A site's `.well-known` index, of either version, as the entries of a manifest."""
    skills = records.parse(text, repeats=True).get("skills")
    if not isinstance(skills, list):
        raise FormatError("there is no `skills` list", "check the address")
    entries = {}
    for item in skills:
        if not isinstance(item, dict):
            continue
        name = as_text(item.get("name"))
        link = as_text(item.get("url"))
        fields: dict[str, Any] = {"path": name, "description": as_text(item.get("description"))}
        digest = as_text(item.get("digest")).removeprefix("sha256:")
        if item.get("type") == "archive":
            fields |= {"archive": link, "sha256": digest}
        elif link:
            fields["files"] = [{"path": "SKILL.md", "url": link, "sha256": digest}]
        else:
            fields["files"] = item.get("files")
        entries[name] = fields
    return entries


def _value(value: Any) -> str:
    """A value as YAML, on one line."""
    if isinstance(value, str):
        return yaml_write.scalar(value)
    return flow(value)


def _plugin(
    item: dict[str, Any], exact: dict[str, Any], root: str, renames: dict[str, Any]
) -> Plugin:
    """Read one entry of a marketplace. `item` has its numbers as text, and `exact` as numbers."""
    about = {key: one_line(as_text(item.get(key))) for key in ("name", "version", "description")}
    entry = {key: value for key, value in about.items() if value}
    entry |= {key: exact[key] for key in (*plugin.KEYS, "strict") if key in exact}
    skills = item.get("skills")
    return Plugin(
        name=about["name"],
        version=about["version"],
        folders=_folders(item.get("source"), root),
        skills=as_list(skills) if isinstance(skills, str | list) else [],
        elsewhere=_elsewhere(item.get("source")),
        description=about["description"],
        entry=entry,
        former_names=tuple(old for old, new in renames.items() if new == about["name"]),
    )


def _folders(source: Any, root: str) -> list[str]:
    """The folders in which an entry's `source` may have its plugin."""
    if not isinstance(source, dict):
        # Authors differ on whether a source already includes the plugin root.
        return [posixpath.join(root, as_text(source)), as_text(source)]
    if _elsewhere(source) or "path" in source:
        return [as_text(source.get("path"))]
    return []  # A package of npm or pip offers us nothing.


def _elsewhere(source: Any) -> Source | None:
    """The repository or archive that an entry's `source` points to, if any."""
    if not isinstance(source, dict):
        return None
    where = as_text(source.get("repo")) or as_text(source.get("url"))
    if not where:
        return None
    if source.get("source") == "archive":
        return Source("archive", where, digest=as_text(source.get("sha256")))
    ref = as_text(source.get("sha")) or as_text(source.get("ref"))
    repo = sources.github_repo(where)
    if repo:
        return Source("github", repo, ref=ref)
    return Source("git", where, ref=ref)
