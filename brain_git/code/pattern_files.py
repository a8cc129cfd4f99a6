"""A file as patterns search it: its text, its syntax tree, and the lines that a comment allows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code import covers, symbol_names, symbols, syntax

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_BYTES = 1_000_000
TOO_LARGE = "it is over 1 MB"
ALLOW = "brain-allow:"
"""In a comment and before a reason, it lets a line break a rule."""

_MEDIA = r"image/|audio/|video/|font/|application/(pdf|zip|wasm|octet-stream|vnd\.|java-archive)"
_FIRST_LINE_LENGTH = 200
"""Enough of a file's start to hold its `#!` line."""
_LONG_LINE = 5_000
_MAX_WORDS_IN_LINE = 1_000
"""Finding a node's place takes time by the length of its line."""
_ALLOW_WITH_REASON = ALLOW + r"[^\w\n]*\w"
_COMMENT_SIGN = r"#|//|/\*|\(\*|--|;|%|^\s*(?:\*|'|\.\.|(?i:rem)\b)"
"""What starts a comment in the files that have no parser."""


class UnsearchableError(Exception):
    """A file is past a limit. The message says which."""


class Span(NamedTuple):
    """Some lines in a row, counted from 1."""

    first: int
    last: int

    def overlaps(self, other: "Span") -> bool:
        return self.first <= other.last and other.first <= self.last


class SearchedFile:
    """One version of a file. It is parsed only when a pattern needs that, and only once."""

    def __init__(self, path: str, text: str, near: Sequence[Span] | None = None) -> None:
        """With `near`, which must be in order, only what touches those lines is searched."""
        self._near = near
        self.path = path
        self.text = text
        start = text[:_FIRST_LINE_LENGTH].encode(errors="replace")
        self.language = symbols.language_of(path, start)
        self._nodes: dict[str, list[tuple[Span, SgNode]]] = {}

    @cached_property
    def source(self) -> symbols.ParsedFile:
        """The parsed file, which must have a `language`."""
        for line in self._lines:
            if len(line) > _LONG_LINE and len(re.findall(r"\w+", line)) > _MAX_WORDS_IN_LINE:
                raise UnsearchableError("it is minified")
        source = symbols.parse(self.path, self.text.encode(errors="replace"))
        if not source:
            raise UnsearchableError("it has too many tokens, or nests too deeply")
        return source

    def nodes(self, kind: str) -> list[tuple[Span, "SgNode"]]:
        """The searched nodes of one kind, each after its lines."""
        if kind not in self._nodes:
            found = [(span_of(node), node) for node in self.source.root.find_all(kind=kind)]
            self._nodes[kind] = [(span, node) for span, node in found if self.searches(span)]
        return self._nodes[kind]

    def searches(self, span: Span) -> bool:
        """Whether any of these lines is among those that are searched."""
        return self._near is None or first_touched(self._near, span) is not None

    @cached_property
    def searched_text(self) -> str:
        """The text of the lines that are searched."""
        if self._near is None:
            return self.text
        return "\n".join(map(self.text_of, self._near))

    @cached_property
    def whole(self) -> "SearchedFile":
        """The same file, with all its lines searched."""
        return self if self._near is None else SearchedFile(self.path, self.text)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(line_end.end() for line_end in re.finditer("\n", self.text))]

    def line_at(self, offset: int) -> int:
        """The number of the line that has an offset."""
        return bisect_right(self._line_starts, offset)

    def text_of(self, span: Span) -> str:
        """The text of some lines."""
        return "\n".join(self._lines[max(span.first - 1, 0) : span.last])

    def line(self, number: int) -> str:
        return self._lines[number - 1]

    def has_any(self, anchors: Sequence[str]) -> bool:
        """Whether any of these anchors is of the whole file, or of a symbol that it defines."""
        return not all(map(covers.symbol_of, anchors)) or bool(self.symbol_nodes(anchors))

    def symbol_nodes(self, anchors: Sequence[str]) -> list["SgNode"]:
        """The nodes that define the symbols which some anchors name."""
        if not self.language:
            return []
        nodes: list[SgNode] = []
        for name in map(covers.symbol_of, anchors):
            word = symbol_names.last_name(symbol_names.dotted(name)).strip("$")
            if word in self.text:  # Else the file need not be parsed.
                for symbol in self.source.named(name):
                    nodes += symbol.nodes
        return nodes

    def symbol_at(self, line: int) -> str:
        """The name of the innermost function or type that has a line. Empty if there is none."""
        for span, name in reversed(self._definitions):
            if span.first <= line <= span.last:
                return name
        return ""

    @cached_property
    def _definitions(self) -> list[tuple[Span, str]]:
        """The lines and the name of each function and type, each before those inside it."""
        if not self.language:
            return []
        try:
            defined = self.source.symbols
        except UnsearchableError:
            return []
        return [(span_of(one.node), one.name) for one in defined if not one.is_value]

    def allows(self, span: Span) -> bool:
        """Whether a comment on these lines, or alone just above them, gives a reason for them."""
        return any(span.overlaps(allowed) for allowed in self._allowed)

    @cached_property
    def _allowed(self) -> list[Span]:
        """The lines of each `ALLOW` comment, and the line below one that stands alone."""
        if ALLOW not in self.text:
            return []
        try:
            comments = self._parsed_comments() if self.language else self._plain_comments()
        except UnsearchableError:
            comments = self._plain_comments()
        allowed = []
        for span, before in comments:
            follows_code = before.strip(" \t{<!")  # Those open `{/*` in JSX, and `<!--`.
            if follows_code:
                allowed.append(span)
            else:
                allowed.append(Span(span.first, span.last + 1))
        return allowed

    def _parsed_comments(self) -> list[tuple[Span, str]]:
        """The lines of each comment that has `ALLOW` and a reason, and what stands before it."""
        comments = []
        for node in self.source.root.find_all(regex=r"\A(#|/|=begin)"):
            if syntax.is_comment(node) and re.search(_ALLOW_WITH_REASON, node.text()):
                span = span_of(node)
                comments.append((span, self.line(span.first)[: node.range().start.column]))
        return comments

    def _plain_comments(self) -> list[tuple[Span, str]]:
        """Each line with `ALLOW` and a reason after a usual comment sign, and what precedes it."""
        comments = []
        for number, line in enumerate(self._lines, 1):
            allow = re.search(_ALLOW_WITH_REASON, line)
            sign = allow and re.search(_COMMENT_SIGN, line[: allow.start()])
            if sign:
                comments.append((Span(number, number), line[: sign.start()]))
        return comments


def may_be_text(path: str) -> bool:
    """Whether a file is not named as a picture, an archive or the like."""
    import mimetypes

    kind, compression = mimetypes.guess_type(path)
    is_media = compression or re.match(_MEDIA, kind or "")
    return bool(symbols.language_of(path, b"")) or not is_media


def span_of(node: "SgNode") -> Span:
    """The lines of a node."""
    return Span(node.range().start.line + 1, syntax.last_line(node))


def first_touched(spans: Sequence[Span], span: Span) -> int | None:
    """The index of the first of some ordered spans that overlaps another, if any does."""
    index = bisect_left(spans, span.first, key=lambda one: one.last)
    if index < len(spans) and spans[index].overlaps(span):
        return index
    return None
