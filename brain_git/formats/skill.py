"""What a skill says of itself: the header of its `SKILL.md`, or its entry in a manifest."""

import re
from collections.abc import Mapping
from itertools import chain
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
    """The names of what a skill needs, by kind."""

    capabilities: tuple[str, ...] = ()
    services: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    """`depends` and `requires.skills` together."""
    packages: tuple[str, ...] = ()

    def union(self, other: "Requires") -> "Requires":
        """What either of the two requires, each name once."""
        kinds = []
        for mine, theirs in zip(self, other, strict=True):
            kinds.append(tuple(dict.fromkeys(mine + theirs)))
        return Requires(*kinds)

    def without(self, other: "Requires") -> "Requires":
        """What this requires and the other does not."""
        kinds = []
        for mine, theirs in zip(self, other, strict=True):
            kinds.append(tuple(name for name in mine if name not in theirs))
        return Requires(*kinds)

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
    """The header of a `SKILL.md`. It never raises, since agents load broken headers too."""
    try:
        header = frontmatter.parse(decode(b"\n".join(data.splitlines())))
    except FormatError as error:
        return SkillHeader(error=error)
    return from_fields(header.fields)._replace(error=header.error)


def from_fields(fields: Mapping[str, Any]) -> SkillHeader:
    """The header that these fields of a `SKILL.md` or a manifest make."""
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
    """A mapping with its keys in lower case. Empty for anything else."""
    if not isinstance(value, Mapping):
        return {}
    return {key.lower(): item for key, item in value.items()}


def _names(value: Any) -> tuple[str, ...]:
    """The names in a list, whose items may also be `name: NAME` or `NAME: what it is for`."""
    if isinstance(value, list):
        value = list(chain.from_iterable(map(_named, value)))
    return tuple(dict.fromkeys(map(one_line, as_list(value)))) if as_bool(value) else ()


def _named(item: Any) -> list[Any]:
    """The name that one item of a list gives, as a list of one or none."""
    if not isinstance(item, dict):
        return [item]
    name = _lowered(item).get("name")
    if name:
        return [name]
    return list(item) if len(item) == 1 else []


def _requires(value: Any) -> Requires:
    """Read `requires`: a mapping by kind, a list of names, or a list that mixes the two."""
    if isinstance(value, dict):
        return Requires(*(_names(_lowered(value).get(kind)) for kind in Requires._fields))
    by_kind = Requires()
    if isinstance(value, list):
        for item in filter(_gives_kind, value):
            by_kind = by_kind.union(_requires(item))
        value = [item for item in value if not _gives_kind(item)]
    # A bare list does not say what its items are. Those spelled like variables are env keys.
    names = _names(value)
    env = tuple(filter(_ENV_KEY.fullmatch, names))
    capabilities = tuple(name for name in names if name not in env)
    return by_kind.union(Requires(capabilities=capabilities, env=env))


def _gives_kind(item: Any) -> bool:
    """Whether an item gives a kind and no name, as `- env: [KEY]` or `- python: ">=3"` do."""
    return isinstance(item, dict) and "name" not in _lowered(item)


def _parameters(value: Any) -> tuple[Parameter, ...]:
    """Read `parameters`, a list or a mapping by name. Of two with one name, the last counts."""
    if isinstance(value, dict):
        value = [{**_lowered(fields), "name": name} for name, fields in value.items()]
    if not isinstance(value, list):
        return ()
    by_name = {}
    for fields in map(_parameter_fields, value):
        name = one_line(as_text(fields.get("name")))
        if not name:
            continue
        default = fields.get("default")
        if isinstance(default, str) and default.strip() and not as_setting(default):
            default = None  # It is a word such as `null`.
        description = one_line(as_text(fields.get("description")))
        by_name[name] = Parameter(name, description, as_bool(fields.get("required")), default)
    return tuple(by_name.values())


def _parameter_fields(item: Any) -> dict[str, Any]:
    """The fields of one item: a name, a mapping with a `name`, or `NAME:` over its fields."""
    if isinstance(item, str):
        return {"name": item}
    fields = _lowered(item)
    if "name" in fields or len(fields) != 1:
        return fields
    [(name, under)] = item.items()
    return {**_lowered(under), "name": name}
