"""Timeline entries. An entry that was read keeps its text, whether or not that is YAML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from brain_git.errors import FormatError
from brain_git.formats import yaml_read, yaml_write
from brain_git.formats.text import clean

KINDS = ("decision", "evidence", "reversal", "note")

_UNTYPED = r"(?:\*\*)?(\d{4}-\d\d(?:-\d\d)?)(?:\*\*)?[ \t]*[|:—–-]?"
ENTRY_START = re.compile(rf"\n-[ \t]+(?:(?i:time|kind|summary):|{_UNTYPED})")
_KEY = r"(?:time|kind|summary):"
TYPED_ENTRY = re.compile(
    rf"\n-[ \t]+(?:time:[ \t\"']*\d{{4}}-\d\d-\d\dT|{_KEY}.*(?:\n[ \t].*)*?\n[ \t]+{_KEY})", re.I
)
"""An entry as a program writes it. A note's `- Time: 10am` is none."""
DATED_ITEM = re.compile(rf"\n-[ \t]+{_UNTYPED}")
MARKER = re.compile(r"\n(?:##[ \t]+timeline|<!--[ \t]*timeline[ \t]*-->)[ \t]*(?=\r?\n|\Z)", re.I)
_FIELD = re.compile(r"\n[ \t]+[\w-]+:")
_PROSE = re.compile(rf"\n[ \t\r]*\n(?=\S)|{MARKER.pattern}", re.I)


@dataclass(frozen=True)
class TimelineEntry:
    text: str
    """As it stands in the file, without the last line end."""

    @classmethod
    def new(
        cls, time: datetime, kind: str, summary: str, **more: yaml_write.Value | None
    ) -> "TimelineEntry":
        """An entry to append. Empty fields are left out."""
        fields = {"kind": kind, "summary": summary} | {k: v for k, v in more.items() if v}
        lines = [f"  {key}: {yaml_write.inline(value)}" for key, value in fields.items()]
        return cls("\n".join([f"- time: {stamp(time)}", *lines]))

    @cached_property
    def key(self) -> str:
        """What makes two entries the same one: their text, spacing at line ends aside."""
        return "\n".join(line.rstrip() for line in self.text.split("\n") if line.strip())

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The entry's fields, with lower-case keys. A dated line gives a time and a summary."""
        text = clean(self.text)
        untyped = re.match(rf"-[ \t]+{_UNTYPED}", text)
        if untyped:
            return {"time": untyped[1], "summary": " ".join(text[untyped.end() :].split())}
        body = text[1:].lstrip(" \t")
        indent = " " * (len(text) - len(body))
        source = body.replace("\n" + indent, "\n") + "\n"
        try:
            fields = yaml_read.load_mapping(source)
        except FormatError:
            fields = yaml_read.salvage(source)
        return {key.lower(): value for key, value in fields.items()}

    def get(self, name: str) -> str:
        """A text field such as `time`, `summary`, `source`, `reverses` or `code`."""
        return yaml_read.as_text(self.fields.get(name))

    @property
    def kind(self) -> str:
        return self.get("kind").lower() or "note"

    @property
    def affects(self) -> list[str]:
        return yaml_read.as_list(self.fields.get("affects"))

    @property
    def renamed_from(self) -> str:
        """The page's former id, if the entry records a rename by git brain. Else empty."""
        renamed = re.fullmatch(r"Renamed from (.+) to .+", self.get("summary"))
        if renamed and self.get("source").startswith("git brain "):
            return renamed[1]
        return ""


def renaming(old: str, new: str) -> str:
    """The summary of the entry for a page's new id, which `TimelineEntry.renamed_from` reads."""
    return f"Renamed from {old} to {new}"


def stamp(time: datetime) -> str:
    return time.isoformat(timespec="seconds")


def spans(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Where each entry is, in a timeline that begins at `start`."""
    starts = [found.start() + 1 for found in ENTRY_START.finditer(text, start)]
    for begin, limit in zip(starts, [*starts[1:], len(text)], strict=False):
        yield begin, _end(text, begin, limit)


def last_span(text: str, start: int) -> tuple[int, int] | None:
    """Where the last entry is, without visiting the others."""
    position = text.rfind("\n-", start)
    while position >= 0:
        if ENTRY_START.match(text, position):
            return position + 1, _end(text, position + 1, len(text))
        position = text.rfind("\n-", start, position)
    return None


def _end(text: str, begin: int, limit: int) -> int:
    """Where an entry ends: at the first prose or Timeline marker after its last field."""
    last_field = max((found.end() for found in _FIELD.finditer(text, begin, limit)), default=begin)
    prose = _PROSE.search(text, last_field, limit)
    return begin + len(text[begin : prose.start() if prose else limit].rstrip("\r\n"))
