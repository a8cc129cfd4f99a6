"""YAML by the line: where a key is, and any data written on one line."""

import re
from collections.abc import Mapping
from typing import Any

from brain_git.formats import yaml_write
from brain_git.formats.text import clean, line_at

_BARE = re.compile(r"true|false|0|-?[1-9][0-9]{0,14}")


def key_line(text: str, key: str) -> int | None:
    """The line on which a key first appears."""
    text = clean(text)
    found = re.search(rf"""^[ \t-]*["']?{re.escape(key)}["']?[ \t]*:""", text, re.MULTILINE)
    return line_at(text, found.start()) if found else None


def typed(text: str) -> str | int | bool:
    """A switch or a whole number as such, since a skill's own scripts read YAML with types."""
    if not _BARE.fullmatch(text):
        return text
    return text == "true" if text.isalpha() else int(text)


def flow(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{yaml_write.scalar(key)}: {flow(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    text = "true" if value is True else value
    return text if _BARE.fullmatch(text) else yaml_write.scalar(text)


def shown(value: Any) -> str:
    """A value for a person to read: text as it is, a list or a mapping as YAML."""
    return value if isinstance(value, str) else flow(value)
