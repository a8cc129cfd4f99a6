"""The lock: which skills are installed, and exactly where each one came from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from brain_git.errors import FormatError
from brain_git.formats import yaml_read, yaml_write
from brain_git.formats.skill import SkillHeader, from_fields, is_legal_name
from brain_git.formats.text import clean, line_at
from brain_git.formats.yaml_write import flow, key_line

FORMAT = 1
HEADING = "# The installed skills. git brain writes this file.\n"
CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)

# An entry ends with what an update leaves alone, so git sees no clash with the entry after it.
_FIELDS = (
    "source",
    "version",
    "installed_at",
    "commit",
    "tree",
    "ref",
    "disabled",
    "switched_off",
    "original",
    "plugin",
    "declares",
    "type",
    "via",
    "follows",
    "url",
    "path",
)
_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_RESTORE = "restore the file from git's history, or mend that entry"


@dataclass(frozen=True)
class LockEntry:
    """One entry. Those that other tools wrote have only the first three fields."""

    source: str = ""
    version: str = ""
    installed_at: str = ""
    commit: str = ""
    tree: str = ""
    """The SHA-1 tree id of the skill's content as upstream had it, in any kind of repository."""
    ref: str = ""
    """What the skill is pinned to."""
    disabled: bool = False
    type: str = ""
    """`local`, `api` or `builtin`; empty for a git repository."""
    via: str = ""
    """The marketplace that pointed to `url`, if that is another repository."""
    follows: str = ""
    """The registry's branch, where that is not its default one."""
    url: str = ""
    path: str = ""
    other: Mapping[str, Any] = field(default_factory=dict)
    """Other tools' fields, and the `requires` that only the registry's manifest stated."""
    switched_off: bool = False
    """Whether a plugin's own hooks and servers wait for consent."""
    original: str = ""
    """Upstream's name for it, if it was installed under another."""
    plugin: str = ""
    """For a whole plugin, its name in the marketplace."""
    declares: str = ""
    """As JSON, what only the marketplace says of that plugin, and its manifest here has too."""

    def completing(self, header: SkillHeader) -> SkillHeader:
        """A skill's own header, with the needs that its registry added."""
        return header.over(from_fields(self.other)) if "requires" in self.other else header


@dataclass(frozen=True)
class Lock:
    installed: Mapping[str, LockEntry] = field(default_factory=dict)
    skills_dir: str = ""
    other: Mapping[str, Any] = field(default_factory=dict)
    heading: str = HEADING
    """The comments at the top of the file."""

    def with_entries(self, entries: Mapping[str, LockEntry | None]) -> "Lock":
        """The lock with these entries set, or removed where they are None."""
        merged = {**self.installed, **entries}
        return replace(self, installed={name: e for name, e in merged.items() if e is not None})


def parse(text: str) -> Lock:
    """Read the lock. One with conflict markers, or of a later format, is refused."""
    text = clean(text)
    marker = CONFLICT_MARKER.search(text)
    if marker:
        line = line_at(text, marker.start())
        raise FormatError("the lock holds conflict markers", "run `git brain resolve`", line)
    data = dict(yaml_read.load_mapping(text))
    version = yaml_read.as_text(data.pop("format", "")) or str(FORMAT)
    if not re.fullmatch(r"[0-9]{1,9}", version) or int(version) > FORMAT:
        raise FormatError(f"the lock has format {version}, not {FORMAT}", "upgrade git-brain")
    installed = data.pop("installed", None)
    if not yaml_read.as_bool(installed):
        installed = {}
    if not isinstance(installed, dict):
        raise FormatError("`installed` is not a mapping", _RESTORE, key_line(text, "installed"))
    entries = {name: _entry(name, fields, text) for name, fields in installed.items()}
    skills_dir = yaml_read.as_text(data.pop("skills_dir", ""))
    heading = re.match(r"(?:#.*\n)*", text)
    return Lock(entries, skills_dir, data, heading[0] if heading else "")


def render(lock: Lock) -> str:
    """The lock's text: sorted, with blank lines so that edits to neighbours merge as text."""
    top = {"skills_dir": lock.skills_dir} if lock.skills_dir else {}
    lines = [f"format: {FORMAT}", *_pairs({**top, **lock.other}, ""), "installed:"]
    for name, entry in sorted(lock.installed.items()):
        fields = {key: getattr(entry, key) for key in _FIELDS if getattr(entry, key)}
        lines += ["", f"  {yaml_write.scalar(name)}:", *_pairs({**entry.other, **fields}, "    ")]
    if not lock.installed:
        lines[-1] += " {}"
    return lock.heading + "\n".join(lines) + "\n"


def _pairs(data: Mapping[str, Any], indent: str) -> list[str]:
    """A `key: value` line for each field. Our own fields stay text, even if they are digits."""
    lines = []
    for key, value in data.items():
        is_our_text = key in _FIELDS and isinstance(value, str)
        spelled = yaml_write.scalar(value) if is_our_text else flow(value)
        lines.append(f"{indent}{yaml_write.scalar(key)}: {spelled}")
    return lines


def _entry(name: str, fields: Any, text: str) -> LockEntry:
    """Read one skill's entry. `text` is the whole lock, in which an error finds its line."""

    def broken(problem: str) -> FormatError:
        return FormatError(problem, _RESTORE, key_line(text, name))

    if not is_legal_name(name):
        raise broken(f"{name!r} cannot be the name of a skill")
    if fields and not isinstance(fields, dict):
        raise broken(f"the entry of {name} is not a mapping")
    other = dict(fields or {})
    disabled = yaml_read.as_bool(other.pop("disabled", ""))
    switched_off = yaml_read.as_bool(other.pop("switched_off", ""))
    known = {key: yaml_read.as_text(other.pop(key)) for key in _FIELDS if key in other}
    for key in ("commit", "tree"):
        if known.get(key) and not _OBJECT_ID.fullmatch(known[key]):
            raise broken(f"the {key} of {name} is not an object id")
    return LockEntry(**known, disabled=disabled, switched_off=switched_off, other=other)
