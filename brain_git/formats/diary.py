"""A diary entry's file name, and the header fields that only the diary has."""

import re
from datetime import date, datetime
from typing import Any

from brain_git.formats import dates, frontmatter, yaml_read
from brain_git.formats.page import Page

_NAME = re.compile(r"(\d{4}[-_.]\d\d?[-_.]\d\d?|\d{8})(?:[-_ ]+(.*))?")
_BIRTH = ("created_at", "created", "date")
_BARE = re.compile(r"true|\d{8}T\d{4}-\d{8}(?:,\d{8}T\d{4}-\d{8})*")


def split_name(name: str) -> tuple[date | None, str]:
    """The day in a file's name, and the rest of the name. `name` has no `.md`."""
    parts = _NAME.fullmatch(name)
    if parts:
        time = dates.parse_time(parts[1].replace("_", "-"))
        if time:
            return time.date(), parts[2] or ""
    return None, name


def relative_path(day: date, slug: str) -> str:
    """Where an entry is filed, from the diary's folder."""
    name = f"{day.isoformat()}-{slug}" if slug else day.isoformat()
    return f"{day.year:04d}/{name}.md"


def born(page: Page) -> date | None:
    """The day on which an entry was made, if its header says."""
    for field in _BIRTH:
        time = dates.parse_time(page.get(field))
        if time:
            return time.date()
    return None


def project(fields: dict[str, Any]) -> str:
    """The id in a `project` field, which people also write as a link, a path or a list."""
    value = fields.get("project")
    while isinstance(value, list):
        value = value[0] if value else None
    name = yaml_read.as_text(value).strip("[] ").partition("|")[0].rstrip("/")
    name = name.removesuffix(".md").removesuffix("/index").rpartition("/")[2]
    return yaml_read.as_setting(name)


def is_dropped(page: Page) -> bool:
    return yaml_read.as_bool(page.header.fields.get("dropped")) or page.status == "dropped"


def moves(page: Page) -> list[str]:
    """Each postponement, as `WHEN-NEWDATE`."""
    return page.get_list("rescheduled")


def with_move(page: Page, now: datetime, day: date) -> str:
    """An entry's text with one more postponement, to `day`, in its header."""
    move = f"{now:%Y%m%dT%H%M}-{day.isoformat().replace('-', '')}"
    return _with_bare(page.text, "rescheduled", ",".join([*moves(page), move]))


def with_dropped(page: Page) -> str:
    """An entry's text with `dropped: true` in its header."""
    return _with_bare(page.text, "dropped", "true")


def _with_bare(text: str, key: str, value: str) -> str:
    """Set a field without the quotes that free text needs, as the protocol spells it."""
    text = frontmatter.update(text, {key: value})
    if not _BARE.fullmatch(value):
        return text
    return re.sub(rf'^({key}[ \t]*: )"({value})"', r"\1\2", text, count=1, flags=re.I | re.M)
