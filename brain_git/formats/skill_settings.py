"""`boot/skills.yaml`: a team's registries, and where its agents look for skills."""

from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import sources, yaml_read
from brain_git.formats.sources import Source
from brain_git.formats.text import clean, fold, line_at
from brain_git.formats.yaml_read import as_setting, as_text
from brain_git.formats.yaml_write import key_line

_EXAMPLE = "write it like `- {name: team, type: github, repo: OWNER/REPO}`"


class Settings(NamedTuple):
    registries: tuple[Source, ...] = ()
    skills_dir: str = ""
    agents: tuple[str, ...] = ()
    link: str = "symlink"

    def registry(self, name: str) -> Source | None:
        """The registry of this name, in any letter case. The built-in one counts."""
        for source in (*self.registries, sources.BUILTIN):
            if fold(source.name) == fold(name):
                return source
        return None


def parse(text: str) -> Settings:
    data = {key.lower(): value for key, value in yaml_read.load_mapping(text).items()}
    link = as_setting(data.get("link")).lower() or "symlink"
    if link not in ("symlink", "copy"):
        raise FormatError(f"unknown link {link!r}", "use symlink or copy", key_line(text, "link"))
    items = data["registries"] if yaml_read.as_bool(data.get("registries")) else []
    if not isinstance(items, list):
        raise FormatError("`registries` is not a list", _EXAMPLE, key_line(text, "registries"))
    registries: dict[str, Source] = {}
    for item in items:
        source = _registry(item, clean(text))
        if registries.setdefault(fold(source.name), source) is not source:
            raise FormatError(f"two registries are named {source.name}", "rename one of them")
    folder = as_setting(data.get("skills_dir")).removeprefix("./").rstrip("/")
    agents = tuple(yaml_read.as_list(data.get("agents")))
    return Settings(tuple(registries.values()), folder, agents, link)


def _registry(item: Any, text: str) -> Source:
    """Read one item of `registries`. `text` is the whole file, for the line of an error."""
    pairs = item.items() if isinstance(item, dict) else ()
    fields = {key.lower(): as_text(value).strip() for key, value in pairs}
    name = fields.get("name")
    if not name:
        raise FormatError("a registry has no name", _EXAMPLE, key_line(text, "registries"))
    line = line_at(text, text.find(f"name: {name}")) if f"name: {name}" in text else None
    implied = [kind for kind, key in sources.TYPES.items() if key in fields]
    kind = fields.get("type", implied[0] if implied else "").lower()
    if kind not in sources.TYPES:
        hint = f"use one of: {', '.join(sources.TYPES)}"
        raise FormatError(f"the registry {name} has the unknown type {kind!r}", hint, line)
    location = fields.get(sources.TYPES[kind], "")
    if kind == "github":
        location = sources.github_repo(location) or ""
    if not location:
        problem = f"the registry {name} has no usable `{sources.TYPES[kind]}`"
        raise FormatError(problem, _EXAMPLE, line)
    folder = as_setting(fields.get("folder")).strip("/")
    return Source(kind, location, name, as_setting(fields.get("ref")), folder)
