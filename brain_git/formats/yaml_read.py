"""The one place that reads YAML. Every scalar stays a string: `no`, `1.10` and `null` too."""

import re
from typing import Any

from brain_git.errors import FormatError
from brain_git.formats.text import clean, line_at
from brain_git.formats.yaml_build import MAX_NODES, NO_BREAK, TOO_DEEP, Builder

_UNUSUAL = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
_PLAIN = rf"\w[^:#{_UNUSUAL}]*+(?::[^\s:#{_UNUSUAL}][^:#{_UNUSUAL}]*+)*+"
_WORD = r"\w[\w./-]*+"
_FLAT_LINE = re.compile(
    rf'^([A-Za-z_][\w-]{{0,99}}): (?:({_PLAIN})|"([^"\\{_UNUSUAL}]*+)"|'
    rf"\[({_WORD}(?:, {_WORD})*+)\])\n",
    re.MULTILINE,
)
_NOTHING = ("", "null", "~")
_NO = ("false", "no", "n", "off", "0", "none", "disabled")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_SLIPS = {
    r"^```": "remove the ``` lines around the YAML",
    r"^ *\t": "indent with spaces, not tabs",
    r"^[^:\n\xa0]*+:?\xa0": NO_BREAK,
    r"^[ -]*+[\w-]++:[^\s/]": "put a space after the colon",
}
"""What to do about a line that looks like this. The parser's own words do not say."""


def load(text: str, first_line: int = 1) -> Any:
    """Strings, lists and dicts; None for an empty document."""
    import yaml

    text = clean(text)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return Builder(yaml.parse(text, Loader=loader), first_line).document()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # The parser looks ahead of our own count.
            line = error.problem_mark.line if error.problem_mark else 0
            raise FormatError(TOO_DEEP, "flatten it", first_line + line) from None
        # An unclosed quote or bracket is noticed late; its opening is the place to look.
        unclosed = "flow" in (error.context or "") or "scanning" in (error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        line = mark.line if mark else 0
        problem = f"not valid YAML: {error.problem}"
        raise FormatError(problem, _advice(text, line), first_line + line) from None
    except yaml.YAMLError:
        control = _CONTROL.search(text)
        line = first_line + (line_at(text, control.start()) - 1 if control else 0)
        problem = "not valid YAML: it holds a control character"
        raise FormatError(problem, "remove that character", line) from None


def _advice(text: str, line: int) -> str:
    """A slip is often noticed only on the line after it."""
    near = "\n".join(text.split("\n")[max(line - 1, 0) : line + 1])
    otherwise = "quote a value that holds ': ' or starts with punctuation, and indent with spaces"
    return _slip(near) or otherwise


def _slip(text: str) -> str | None:
    return next((fix for slip, fix in _SLIPS.items() if re.search(slip, text, re.MULTILINE)), None)


def load_mapping(text: str, first_line: int = 1) -> dict[str, Any]:
    """A document that must be `key: value` pairs, or empty."""
    if len(text) < MAX_NODES and (flat := _load_flat(text)) is not None:
        return flat
    data = load(text, first_line) or {}
    if not isinstance(data, dict):
        hint = _slip(text) or "write a YAML mapping"
        raise FormatError("expected `key: value` lines", hint, first_line)
    return data


def _load_flat(text: str) -> dict[str, Any] | None:
    """Read the plainest mappings without the YAML library, which nearly every header is.

    That saves its import on a write, and most of the time of a first scan.
    """
    data: dict[str, Any] = {
        key: items.split(", ") if items else plain.rstrip(" ") or quoted
        for key, plain, quoted, items in _FLAT_LINE.findall(text)
    }
    return data if (text.endswith("\n") or not text) and len(data) == text.count("\n") else None


def salvage(text: str) -> dict[str, Any]:
    """What can be read, key by key, of a mapping that is not YAML as a whole."""
    data: dict[str, Any] = {}
    for key, value in re.findall(r"^([\w-]+):(.*(?:\n(?![\w-]+:).*)*)", clean(text), re.MULTILINE):
        try:
            data[key] = load_mapping(f"{key}:{_untabbed(value)}\n")[key]
        except (FormatError, KeyError):
            value = value.strip()
            data[key] = value[1:-1] if value[:1] == value[-1:] == '"' else value
    return data


def _untabbed(text: str) -> str:
    return re.sub(r"\n[ \t]+", lambda indent: indent[0].expandtabs(2), text)


def value_span(text: str, key: str) -> tuple[int, int] | None:
    """Where a top-level key's value is in valid YAML, from just after the colon."""
    import yaml

    try:
        # This loader refuses a few odd texts that the C one takes.
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.YAMLError:
        return None
    for name, node in root.value if root else ():
        if name.value == key:
            while isinstance(node.value, list) and node.value and not node.flow_style:
                last = node.value[-1]
                node = last[1] if isinstance(last, tuple) else last
            start = text.index(":", name.end_mark.index) + 1
            return start, max(start, len(text[: node.end_mark.index].rstrip()))
    return None


def as_text(value: Any) -> str:
    """A field that should be a string; empty if it is missing or a collection."""
    return value if isinstance(value, str) else ""


def as_setting(value: Any) -> str:
    """A field in which `null` can only mean that it is not set, unlike a name or a title."""
    text = as_text(value).strip()
    return "" if text.lower() in _NOTHING else text


def as_list(value: Any) -> list[str]:
    """A field that should be a list of strings, which people also write as `a, b`."""
    items = as_setting(value).split(",") if isinstance(value, str) else value or ()
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def as_bool(value: Any) -> bool:
    """A switch. Anything but the usual ways to say no or nothing turns it on."""
    if isinstance(value, str):
        return value.strip().lower() not in _NOTHING + _NO
    return bool(value)
