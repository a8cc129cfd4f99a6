"""Writing YAML values on one line, so that any YAML reader takes them for the same data."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from brain_git.formats.text import clean, line_at

Value = str | Sequence[str]

_PLAIN = re.compile(r"[^\W\d_](?:[\w ./()'+-]*[\w./()'+-])?")
_BARE = re.compile(r"true|false|0|-?[1-9][0-9]{0,14}")
_KEYWORDS = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}


def scalar(text: str) -> str:
    """A string as YAML, quoted unless every reader takes it for that same string."""
    if _PLAIN.fullmatch(text) and text.lower() not in _KEYWORDS:
        return text
    # brain.md strips quotes but knows no escapes, so avoid them where single quotes can.
    if text.isprintable() and "'" not in text and ('"' in text or "\\" in text):
        return f"'{text}'"
    return '"' + "".join(map(_escaped, text)) + '"'


def inline(value: Value) -> str:
    """A string, or a list of strings, as YAML on one line."""
    return scalar(value) if isinstance(value, str) else f"[{', '.join(map(scalar, value))}]"


def _escaped(char: str) -> str:
    """One character as it stands between double quotes."""
    if char in _ESCAPES:
        return _ESCAPES[char]
    if char.isprintable():
        return char
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"


def key_line(text: str, key: str) -> int | None:
    """The line on which a key first appears."""
    text = clean(text)
    found = re.search(rf"""^[ \t-]*["']?{re.escape(key)}["']?[ \t]*:""", text, re.MULTILINE)
    return line_at(text, found.start()) if found else None


def typed(text: str) -> str | int | bool:
    """Turn `true`, `false` or digits into that type: a skill's scripts read YAML with types."""
    if not _BARE.fullmatch(text):
        return text
    return text == "true" if text.isalpha() else int(text)


def flow(value: Any) -> str:
    """Nested data on one line. Switches and whole numbers are left unquoted."""
    if isinstance(value, Mapping):
        pairs = (f"{scalar(key)}: {flow(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    text = "true" if value is True else value
    return text if _BARE.fullmatch(text) else scalar(text)


def shown(value: Any) -> str:
    """A value for a person to read: text as it is, a list or a mapping as YAML."""
    return value if isinstance(value, str) else flow(value)
