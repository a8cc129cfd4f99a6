"""The one place that reads YAML. Every scalar stays a string: `no`, `1.10` and `null` too."""

import re
from collections.abc import Iterator
from typing import Any

from brain_git.errors import FormatError
from brain_git.formats.text import clean

MAX_DEPTH = 50
MAX_NODES = 1_000_000

_UNUSUAL = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
_PLAIN = rf"\w[^:#{_UNUSUAL}]*+(?::[^\s:#{_UNUSUAL}][^:#{_UNUSUAL}]*+)*+"
_WORD = r"\w[\w./-]*+"
_FLAT_LINE = re.compile(
    rf'^([A-Za-z_][\w-]{{0,99}}): (?:({_PLAIN})|"([^"\\{_UNUSUAL}]*+)"|'
    rf"\[({_WORD}(?:, {_WORD})*+)\])\n",
    re.MULTILINE,
)


def load(text: str, first_line: int = 1) -> Any:
    """Strings, lists and dicts; None for an empty document."""
    import yaml

    text = clean(text)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return _Builder(yaml.parse(text, Loader=loader), first_line).document()
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed late; its opening is the place to look.
        unclosed = "flow" in (error.context or "") or "scanning" in (error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        raise FormatError(
            f"not valid YAML: {error.problem}",
            "quote a value that holds ': ' or starts with punctuation, and indent with spaces",
            first_line + (mark.line if mark else 0),
        ) from None
    except yaml.YAMLError:
        raise FormatError(
            "not valid YAML: it holds a control character", "remove that character", first_line
        ) from None


def load_mapping(text: str, first_line: int = 1) -> dict[str, Any]:
    """A document that must be `key: value` pairs, or empty."""
    if (flat := _load_flat(text)) is not None:
        return flat
    data = load(text, first_line) or {}
    if not isinstance(data, dict):
        raise FormatError("expected `key: value` lines", "write a YAML mapping", first_line)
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
            data[key] = load_mapping(f"{key}:{value}\n")[key]
        except (FormatError, KeyError):
            value = value.strip()
            data[key] = value[1:-1] if value[:1] == value[-1:] == '"' else value
    return data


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


def as_list(value: Any) -> list[str]:
    """A field that should be a list of strings, which people also write as `a, b`."""
    items = value.split(",") if isinstance(value, str) else value or ()
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def as_bool(value: Any) -> bool:
    """A switch. Anything but YAML's ways to say no or nothing turns it on."""
    if isinstance(value, str):
        return value.strip().lower() not in ("", "false", "no", "off", "0", "null", "~")
    return bool(value)


class _Builder:
    """Builds data from parser events, which lets it stop a bomb before it expands."""

    def __init__(self, events: Iterator[Any], first_line: int) -> None:
        self._events = events
        self._first_line = first_line
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._nodes = 0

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
        if depth > MAX_DEPTH:
            raise self._error(event, f"YAML nests over {MAX_DEPTH} levels deep", "flatten it")
        kind, before = type(event).__name__, self._nodes
        if kind == "AliasEvent":
            if event.anchor not in self._anchors:
                raise self._error(event, f"unknown YAML alias *{event.anchor}", "quote the value")
            value, size = self._anchors[event.anchor]
            self._count(event, size)
            return value
        self._count(event, 1)
        if kind == "ScalarEvent":
            value = event.value
        elif kind == "SequenceStartEvent":
            value = [self._node(item, depth + 1) for item in self._until("SequenceEndEvent")]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._nodes - before
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for event in self._until("MappingEndEvent"):
            key = self._node(event, depth)
            if not isinstance(key, str):
                raise self._error(event, "a YAML key is not text", "quote a value that has braces")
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

    def _error(self, event: Any, problem: str, hint: str) -> FormatError:
        return FormatError(problem, hint, self._first_line + event.start_mark.line)
