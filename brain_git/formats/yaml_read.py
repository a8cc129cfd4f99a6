"""The one place that reads YAML. Every scalar stays a string: `no`, `1.10` and `null` too.

From the YAML parser's events to data, within the limits.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats.text import clean, line_at

_UNUSUAL = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
_PLAIN = rf"\w[^:#{_UNUSUAL}]*+(?::[^\s:#{_UNUSUAL}][^:#{_UNUSUAL}]*+)*+"
_WORD = r"\w[\w./-]*+"
_FLAT_LINE = re.compile(
    rf'^([A-Za-z_][\w-]{{0,99}}): (?:({_PLAIN})|"([^"\\{_UNUSUAL}]*+)"|'
    rf"\[({_WORD}(?:, {_WORD})*+)\])\n",
    re.MULTILINE,
)
NO_BREAK = "replace the no-break spaces with plain ones"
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


MAX_DEPTH = 50
MAX_NODES = 1_000_000
MAX_REPEATED = 10_000_000
"""How many characters aliases may repeat in all."""

TOO_DEEP = f"YAML nests over {MAX_DEPTH} levels deep"


class _Anchor(NamedTuple):
    """A value that aliases may repeat, and what each of them costs."""

    value: Any
    nodes: int
    characters: int
    levels: int


class Builder:
    """Builds data from parser events, which lets it stop a bomb before it expands."""

    def __init__(self, events: Iterator[Any], first_line: int) -> None:
        self._events = events
        self._first_line = first_line
        self._anchors: dict[str, _Anchor] = {}
        self._nodes = self._characters = self._repeated = self._deepest = 0

    def document(self) -> Any:
        data = None
        for event in self._events:
            if type(event).__name__ == "DocumentStartEvent":
                value = self._node(next(self._events), 0)
                if data and value:
                    raise self._error(event, "a second YAML document", "remove the `---` line")
                data = data or value
        return data or None

    def _node(self, event: Any, depth: int) -> Any:
        kind = type(event).__name__
        if kind == "AliasEvent":
            return self._alias(event, depth)
        if not event.anchor:
            return self._value(event, kind, depth)
        nodes, characters, deepest = self._nodes, self._characters, self._deepest
        self._deepest = depth
        value = self._value(event, kind, depth)
        self._anchors[event.anchor] = _Anchor(
            value, self._nodes - nodes, self._characters - characters, self._deepest - depth
        )
        self._deepest = max(self._deepest, deepest)
        return value

    def _value(self, event: Any, kind: str, depth: int) -> Any:
        self._count(event, 1)
        if kind == "ScalarEvent":
            self._characters += len(event.value)
            return event.value
        self._reach(event, depth + 1)
        if kind == "SequenceStartEvent":
            return [self._node(item, depth + 1) for item in self._until("SequenceEndEvent")]
        return self._mapping(depth + 1)

    def _alias(self, event: Any, depth: int) -> Any:
        if not (anchor := self._anchors.get(event.anchor)):
            raise self._error(event, f"unknown YAML alias *{event.anchor}", "quote the value")
        self._count(event, anchor.nodes)
        self._reach(event, depth + anchor.levels)
        self._characters += anchor.characters
        self._repeated += anchor.characters
        if self._repeated > MAX_REPEATED:
            problem = f"YAML aliases repeat over {MAX_REPEATED:,} characters"
            raise self._error(event, problem, "shorten it")
        return anchor.value

    def _mapping(self, depth: int) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for event in self._until("MappingEndEvent"):
            key = self._node(event, depth)
            if not isinstance(key, str):
                raise self._error(event, "a YAML key is not text", "quote a value that has braces")
            if key.startswith("\xa0") and not getattr(event, "style", None):
                # To YAML that is no indentation, so the key would land at the wrong level.
                raise self._error(event, "a line is indented with no-break spaces", NO_BREAK)
            if key in data:
                raise self._error(event, f"the key {key!r} appears twice", "keep one of them")
            data[key] = self._node(next(self._events), depth)
        return {**data.pop("<<"), **data} if isinstance(data.get("<<"), dict) else data

    def _until(self, end: str) -> Iterator[Any]:
        while type(event := next(self._events)).__name__ != end:
            yield event

    def _count(self, event: Any, nodes: int) -> None:
        self._nodes += nodes
        if self._nodes > MAX_NODES:
            raise self._error(event, f"YAML expands to over {MAX_NODES:,} values", "shorten it")

    def _reach(self, event: Any, depth: int) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, TOO_DEEP, "flatten it")

    def _error(self, event: Any, problem: str, hint: str) -> FormatError:
        return FormatError(problem, hint, self._first_line + event.start_mark.line)
