"""Reading YAML. Every scalar stays a string: `no`, `1.10` and `null` too.

PyYAML's C parser does the parsing. The data is built here from its events, so that a document
that is too deep or too large is refused before it has expanded.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats.text import clean, line_at

MAX_DEPTH = 50
MAX_NODES = 1_000_000
MAX_REPEATED = 10_000_000
"""How many characters aliases may repeat in all."""

_TOO_DEEP = f"YAML nests over {MAX_DEPTH} levels deep"
_LINE_END = "\r\n|[\n\r\x85\u2028\u2029]"
_NO_BREAK = "replace the no-break spaces with plain ones"
_NOTHING = ("", "null", "~")
_NO = ("false", "no", "n", "off", "0", "none", "disabled")
_CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]"
_SLIPS = {
    r"^```": "remove the ``` lines around the YAML",
    r"^ *\t": "indent with spaces, not tabs",
    r"^[^:\n\xa0]*+:?\xa0": _NO_BREAK,
    r"^[ -]*+[\w-]++:[^\s/]": "put a space after the colon",
}
"""What to do about a line that looks like this. The parser's own words do not say."""


def load(text: str, first_line: int = 1) -> Any:
    """Read a YAML document as strings, lists and dicts. None for an empty one."""
    import yaml

    text = clean(text)
    try:
        return _Builder(yaml.CBaseLoader(text).get_event, first_line).document()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # The parser looks ahead of our own count.
            line = error.problem_mark.line if error.problem_mark else 0
            raise FormatError(_TOO_DEEP, "flatten it", first_line + line) from None
        # An unclosed quote or bracket is noticed late; its opening is the place to look.
        unclosed = "flow" in (error.context or "") or "scanning" in (error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        line = mark.line if mark else 0
        problem = f"not valid YAML: {error.problem}"
        raise FormatError(problem, _advice(text, line), first_line + line) from None
    except (yaml.YAMLError, UnicodeEncodeError):
        control = re.search(_CONTROL, text)
        line = first_line + (line_at(text, control.start()) - 1 if control else 0)
        problem = "not valid YAML: it holds a control character"
        raise FormatError(problem, "remove that character", line) from None


def _advice(text: str, line: int) -> str:
    """The hint for an error. The parser often reports a mistake one line late."""
    near = "\n".join(text.split("\n")[max(line - 1, 0) : line + 1])
    otherwise = "quote a value that holds ': ' or starts with punctuation, and indent with spaces"
    return _slip(near) or otherwise


def _slip(text: str) -> str | None:
    """The fix for the first common typing mistake that a text shows, if it shows any."""
    for slip, fix in _SLIPS.items():
        if re.search(slip, text, re.MULTILINE):
            return fix
    return None


def load_mapping(text: str, first_line: int = 1) -> dict[str, Any]:
    """A document that must be `key: value` pairs, or empty."""
    data = load(text, first_line) or {}
    if not isinstance(data, dict):
        hint = _slip(text) or "write a YAML mapping"
        raise FormatError("expected `key: value` lines", hint, first_line)
    return data


def salvage(text: str) -> dict[str, Any]:
    """Read a mapping that is not valid YAML key by key. A value that fails is kept as text."""
    data: dict[str, Any] = {}
    for key, value in re.findall(r"^([\w-]+):(.*(?:\n(?![\w-]+:).*)*)", clean(text), re.MULTILINE):
        try:
            data[key] = load_mapping(f"{key}:{_untabbed(value)}\n")[key]
        except (FormatError, KeyError):
            value = value.strip()
            data[key] = value[1:-1] if value[:1] == value[-1:] == '"' else value
    return data


def _untabbed(text: str) -> str:
    """The text with spaces for the tabs that indent its lines."""
    return re.sub(r"\n[ \t]+", lambda indent: indent[0].expandtabs(2), text)


def value_span(text: str, key: str) -> tuple[int, int] | None:
    """Where a top-level key's value is in valid YAML, from just after the colon."""
    import yaml

    try:
        root = yaml.compose(text, Loader=yaml.CBaseLoader)
    except yaml.YAMLError:
        return None
    line_starts = [0, *(found.end() for found in re.finditer(_LINE_END, text)), len(text)]

    def end_of(node: Any) -> int:
        return line_starts[int(node.end_mark.line)] + int(node.end_mark.column)

    for name, node in root.value if root else ():
        if name.value == key:
            while isinstance(node.value, list) and node.value and not node.flow_style:
                last = node.value[-1]
                node = last[1] if isinstance(last, tuple) else last
            start = text.index(":", end_of(name)) + 1
            return start, max(start, len(text[: end_of(node)].rstrip()))
    return None


def as_text(value: Any) -> str:
    """A field that should be a string; empty if it is missing or a collection."""
    return value if isinstance(value, str) else ""


def as_setting(value: Any) -> str:
    """A setting's text; empty for `null` or `~`. Use `as_text` for a name or a title."""
    text = as_text(value).strip()
    return "" if text.lower() in _NOTHING else text


def as_list(value: Any) -> list[str]:
    """A field that should be a list of strings, which people also write as `a, b`."""
    if isinstance(value, str):
        value = as_setting(value).split(",")
    return [item.strip() for item in value or () if isinstance(item, str) and item.strip()]


def is_flat(value: object) -> bool:
    """Whether a field is a string or a list of strings."""
    return all(isinstance(item, str) for item in (value if isinstance(value, list) else [value]))


def as_bool(value: Any) -> bool:
    """A switch. Anything but the usual ways to say no or nothing turns it on."""
    if isinstance(value, str):
        return value.strip().lower() not in _NOTHING + _NO
    return bool(value)


class _Anchor(NamedTuple):
    """A value that aliases may repeat, and what each of them costs."""

    value: Any
    nodes: int
    characters: int
    levels: int


class _Builder:
    """Builds data from the parser's events, and counts it against the limits."""

    def __init__(self, next_event: Callable[[], Any], first_line: int) -> None:
        self._next = next_event
        self._first_line = first_line
        self._anchors: dict[str, _Anchor] = {}
        self._nodes = self._characters = self._repeated = self._deepest = 0

    def document(self) -> Any:
        """The data of the one document in the stream, or None. Empty documents are passed over."""
        data = None
        for event in iter(self._next, None):
            if type(event).__name__ == "DocumentStartEvent":
                value = self._node(self._next(), 0)
                if data and value:
                    raise self._error(event, "a second YAML document", "remove the `---` line")
                data = data or value
        return data or None

    def _events_until(self, end: str) -> Iterator[Any]:
        """The parser's next events, up to the one whose type has this name."""
        for event in iter(self._next, None):
            if type(event).__name__ == end:
                return
            yield event

    def _node(self, event: Any, depth: int) -> Any:
        """The value that starts with this event."""
        if not event.anchor:
            return self._value(event, depth)
        if type(event).__name__ == "AliasEvent":
            return self._alias(event, depth)
        return self._anchored(event, depth)

    def _value(self, event: Any, depth: int) -> Any:
        """Build the text, list or mapping that starts with this event."""
        self._count(event, 1)
        kind = type(event).__name__
        if kind == "ScalarEvent":
            self._characters += len(event.value)
            return event.value
        self._reach(event, depth + 1)
        return self._list(depth + 1) if kind == "SequenceStartEvent" else self._mapping(depth + 1)

    def _anchored(self, event: Any, depth: int) -> Any:
        """Build a value that has an anchor, and note what repeating it would cost."""
        nodes = self._nodes
        characters = self._characters
        deepest = self._deepest
        self._deepest = depth
        value = self._value(event, depth)
        self._anchors[event.anchor] = _Anchor(
            value, self._nodes - nodes, self._characters - characters, self._deepest - depth
        )
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        """The value that an alias repeats, which counts against the limits once more."""
        anchor = self._anchors.get(event.anchor)
        if not anchor:
            raise self._error(event, f"unknown YAML alias *{event.anchor}", "quote the value")
        self._count(event, anchor.nodes)
        self._reach(event, depth + anchor.levels)
        self._characters += anchor.characters
        self._repeated += anchor.characters
        if self._repeated > MAX_REPEATED:
            problem = f"YAML aliases repeat over {MAX_REPEATED:,} characters"
            raise self._error(event, problem, "shorten it")
        return anchor.value

    def _list(self, depth: int) -> list[Any]:
        return [self._node(event, depth) for event in self._events_until("SequenceEndEvent")]

    def _mapping(self, depth: int) -> dict[str, Any]:
        """The pairs up to the mapping's end, over those that `<<` merges in."""
        data: dict[str, Any] = {}
        for event in self._events_until("MappingEndEvent"):
            key = self._node(event, depth)
            if not isinstance(key, str):
                raise self._error(event, "a YAML key is not text", "quote a value that has braces")
            if key.startswith("\xa0") and not getattr(event, "style", None):
                # To YAML that is no indentation, so the key would land at the wrong level.
                raise self._error(event, "a line is indented with no-break spaces", _NO_BREAK)
            if key in data:
                raise self._error(event, f"the key {key!r} appears twice", "keep one of them")
            data[key] = self._node(self._next(), depth)
        if isinstance(data.get("<<"), dict):
            merged = data.pop("<<")
            return {**merged, **data}
        return data

    def _count(self, event: Any, nodes: int) -> None:
        """Count more values, and refuse a document that has too many."""
        self._nodes += nodes
        if self._nodes > MAX_NODES:
            raise self._error(event, f"YAML expands to over {MAX_NODES:,} values", "shorten it")

    def _reach(self, event: Any, depth: int) -> None:
        """Note that the data is this deep, and refuse it if that is too deep."""
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, _TOO_DEEP, "flatten it")

    def _error(self, event: Any, problem: str, hint: str) -> FormatError:
        return FormatError(problem, hint, self._first_line + event.start_mark.line)
