"""What a skill says of itself: the header of its `SKILL.md`, or its entry in a manifest."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import frontmatter
from brain_git.formats.text import decode, one_line
from brain_git.formats.yaml_read import as_bool, as_list, as_setting, as_text

FILE = "SKILL.md"
POSTINSTALL = "POSTINSTALL.md"

_NAME = re.compile(r"\w(?:[\w.-]{0,62}\w)?")
_ENV_KEY = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")


class Requires(NamedTuple):
    capabilities: tuple[str, ...] = ()
    services: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    """`depends` and `requires.skills` together."""
    packages: tuple[str, ...] = ()

    def union(self, other: "Requires") -> "Requires":
        pairs = zip(self, other, strict=True)
        return Requires(*(tuple(dict.fromkeys(mine + theirs)) for mine, theirs in pairs))

    def without(self, other: "Requires") -> "Requires":
        pairs = zip(self, other, strict=True)
        return Requires(*(tuple(n for n in mine if n not in theirs) for mine, theirs in pairs))

    def as_fields(self) -> dict[str, list[str]]:
        return {kind: list(names) for kind, names in self._asdict().items() if names}


class Parameter(NamedTuple):
    name: str
    description: str = ""
    required: bool = False
    default: Any = None
    """Text, a list or a mapping; None if there is no default."""


class SkillHeader(NamedTuple):
    name: str = ""
    description: str = ""
    version: str = ""
    requires: Requires = Requires()
    parameters: tuple[Parameter, ...] = ()
    min_brain: str = ""
    engines: tuple[str, ...] = ()
    fields: Mapping[str, Any] = {}
    """The whole header, with lower-case keys."""
    error: FormatError | None = None
    """Why the header is not YAML. The other fields then hold what could be read of it."""

    def over(self, other: "SkillHeader") -> "SkillHeader":
        """This description, with its gaps filled from another and the needs of both."""
        merged = SkillHeader._make(mine or theirs for mine, theirs in zip(self, other, strict=True))
        return merged._replace(requires=self.requires.union(other.requires))


def is_legal_name(name: str) -> bool:
    """A name that is safe as a folder. The config of an `index` would be the lock itself."""
    return bool(_NAME.fullmatch(name)) and ".." not in name and name.lower() != "index"


def parse(data: bytes) -> SkillHeader:
    """Never raises: agents load skills whose header is not YAML, and so must we."""
    try:
        header = frontmatter.parse(decode(b"\n".join(data.splitlines())))
    except FormatError as error:
        return SkillHeader(error=error)
    return from_fields(header.fields)._replace(error=header.error)


def from_fields(fields: Mapping[str, Any]) -> SkillHeader:
    fields = _lowered(fields)
    metadata = _lowered(fields.get("metadata"))
    return SkillHeader(
        name=as_text(fields.get("name")).strip(),
        description=one_line(as_text(fields.get("description"))),
        version=one_line(as_text(fields.get("version")) or as_text(metadata.get("version"))),
        requires=_requires(fields.get("requires")).union(
            Requires(skills=_names(fields.get("depends")))
        ),
        parameters=_parameters(fields.get("parameters")),
        min_brain=as_text(fields.get("min_brain")).strip(),
        engines=_names(fields.get("engines")),
        fields=fields,
    )


def _lowered(value: Any) -> dict[str, Any]:
    return {k.lower(): v for k, v in value.items()} if isinstance(value, Mapping) else {}


def _names(value: Any) -> tuple[str, ...]:
    """The names in a list, whose items may also be `name: NAME` or `NAME: what it is for`."""
    if isinstance(value, list):
        value = [name for item in value for name in _named(item)]
    return tuple(dict.fromkeys(map(one_line, as_list(value)))) if as_bool(value) else ()


def _named(item: Any) -> list[Any]:
    if not isinstance(item, dict):
        return [item]
    name = _lowered(item).get("name")
    return [name] if name else list(item) if len(item) == 1 else []


def _requires(value: Any) -> Requires:
    if isinstance(value, dict):
        return Requires(*(_names(_lowered(value).get(kind)) for kind in Requires._fields))
    # An item such as `- env: [KEY]` or `- python: ">=3.9"` gives a kind, not a name.
    if isinstance(value, list) and (kinds := list(filter(_gives_kind, value))):
        rest = _requires([item for item in value if not _gives_kind(item)])
        return _requires({kind: _names_of(kind, kinds) for kind in Requires._fields}).union(rest)
    # A bare list does not say what its items are. Those spelled like variables are env keys.
    env = tuple(filter(_ENV_KEY.fullmatch, _names(value)))
    return Requires(capabilities=tuple(name for name in _names(value) if name not in env), env=env)


def _gives_kind(item: Any) -> bool:
    return isinstance(item, dict) and "name" not in _lowered(item)


def _names_of(kind: str, items: list[Any]) -> list[str]:
    return [name for item in items for name in _names(_lowered(item).get(kind))]


def _parameters(value: Any) -> tuple[Parameter, ...]:
    if isinstance(value, dict):
        value = [{**_lowered(fields), "name": name} for name, fields in value.items()]
    found = {}
    for item in value if isinstance(value, list) else ():
        fields = _parameter_fields(item)
        if name := one_line(as_text(fields.get("name"))):
            description = one_line(as_text(fields.get("description")))
            required = as_bool(fields.get("required"))
            default = fields.get("default")
            is_unset = isinstance(default, str) and default.strip() and not as_setting(default)
            found[name] = Parameter(name, description, required, None if is_unset else default)
    return tuple(found.values())


def _parameter_fields(item: Any) -> dict[str, Any]:
    """A list's item is a name, a mapping with a `name`, or `NAME:` with its fields under it."""
    if isinstance(item, str):
        return {"name": item}
    if "name" in (fields := _lowered(item)) or len(fields) != 1:
        return fields
    [(name, under)] = item.items()
    return {**_lowered(under), "name": name}
