"""From the YAML parser's events to data, within the limits."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from brain_git.errors import FormatError

MAX_DEPTH = 50
MAX_NODES = 1_000_000
MAX_REPEATED = 10_000_000
"""How many characters aliases may repeat in all."""

TOO_DEEP = f"YAML nests over {MAX_DEPTH} levels deep"
NO_BREAK = "replace the no-break spaces with plain ones"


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
