"""Taking the comments out of a text, before anything in the site is made from it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from brain_git.formats import frontmatter, listing
from brain_git.formats.page import Span
from brain_git.site.syntax.callouts import CALLOUT_FENCE, lines_inside
from brain_git.site.syntax.html import last_place
from brain_git.site.syntax.parser import new_parser

_SIGN = re.compile(
    r"(?P<opening>%%|<!--)|(?P<backslash>\\(?=%%))|\\[\\`%<]|<code>[^<\n]*+</code>"
    r"|(?<!`)(?P<ticks>`++)(?:[^\n]|\n(?![ \t>]*+\r?\n))+?(?<!`)(?P=ticks)(?!`)"
)
"""The start of a comment, or inline text in which none can start."""
_MARKER = re.compile(r"<!--[ \t]*(?:compiled_truth|timeline)[ \t]*-->", re.I)
_OPENING = re.compile(r"%%|<!--")
_IN_ONE_VALUE = re.compile(r"%%(?:.|\n(?=\s))*?%%|<!--(?:.|\n(?=\s))*?-->")
"""A comment in a header. A value goes on in the lines that are indented or blank."""
_END_OF_COUNT = re.compile(r"\\%%|\n[ \t>]*+\r?\n|\Z")
_BLANK_LINE = re.compile(r"\n[ \t>]*+\r?\n")
_REST_OF_LINE = re.compile(r"[ \t]*+\r?\n")
_DEEPEST_INDENT = 200
_LITERAL = ("fence", "code_block", "math_block")


def spans(text: str, *, in_obsidian: bool) -> list[Span]:
    """Where the comments are, in order. A page's own markers are not among them."""
    if all(_is_marker(text, opening.start()) for opening in _OPENING.finditer(text)):
        return []
    body_start = frontmatter.parse(text).body_start
    in_header = [comment.span() for comment in _IN_ONE_VALUE.finditer(text, 0, body_start)]
    return [*in_header, *_in_body(text, body_start, in_obsidian, _block_parser())]


def without(text: str, comments: list[Span]) -> str:
    """The text without these comments. A `%%` comment on lines of its own takes them along."""
    pieces = []
    position = 0
    for start, end in comments:
        rest = _REST_OF_LINE.match(text, end)
        if rest and text.startswith("%%", start) and _starts_a_line(text, start):
            start = text.rfind("\n", 0, start) + 1
            end = rest.end()
        pieces.append(text[position:start])
        position = end
    return "".join([*pieces, text[position:]])


def lines(text: str, comments: list[Span]) -> set[int]:
    """The numbers of the lines that these comments touch."""
    numbers: set[int] = set()
    last_line = 1
    position = 0
    for start, end in comments:
        first_line = last_line + text.count("\n", position, start)
        last_line = first_line + text.count("\n", start, end)
        numbers.update(range(first_line, last_line + 1))
        position = end
    return numbers


class _Block(NamedTuple):
    """A block of Markdown that holds no other."""

    start: int
    end: int
    is_literal: bool
    """It is shown as code or as a formula."""
    is_table_row: bool
    callout: Span | None
    """Where its text is, if it is a fenced callout. No comment reaches out of that."""


def _in_body(text: str, position: int, in_obsidian: bool, parser: MarkdownIt) -> Iterator[Span]:
    """The comments from `position` on, apart from those in code."""
    blocks = _blocks(text, position, parser)
    while True:
        sign = _SIGN.search(text, position)
        if not sign:
            return
        start, position = sign.span()
        while blocks and blocks[-1].end <= start:
            blocks.pop()
        block = blocks[-1] if blocks and blocks[-1].start <= start else None
        if block and block.is_literal:
            position = block.end
            if block.callout:
                yield from _in_callout(text, block.callout, in_obsidian)
        elif sign["ticks"] and not _is_code_span(sign, block):
            position = sign.end("ticks")
        elif sign["backslash"] and not _is_closed_later(text, start + len(r"\%%")):
            position = start + len(r"\%")
        elif sign["opening"] and not _is_marker(text, start):
            end = _end(text, start, in_obsidian)
            if end is None:
                continue
            yield start, end
            position = end
            # A fence inside the comment opens no block, so what follows must be parsed again.
            if _opens_literal_block(blocks, end):
                blocks = _blocks(text, end, parser)


def _in_callout(text: str, callout: Span, in_obsidian: bool) -> Iterator[Span]:
    """The comments in the text of a fenced callout."""
    start, end = callout
    if _OPENING.search(text, start, end):
        up_to_fence = text[:end].rstrip("\r\n")
        yield from _in_body(up_to_fence, start, in_obsidian, _callout_parser())


def _opens_literal_block(blocks: list[_Block], limit: int) -> bool:
    """Whether one of the blocks, given last first, is literal and starts before `limit`."""
    for block in reversed(blocks):
        if block.start >= limit:
            return False
        if block.is_literal:
            return True
    return False


def _is_code_span(ticks: re.Match[str], block: _Block | None) -> bool:
    """Whether two runs of backticks are a pair. They must be in one paragraph, or in one cell."""
    if not block:
        return "\n" not in ticks[0]
    if block.is_table_row and re.search(r"(?<!\\)\|", ticks[0]):
        return False
    return ticks.end() <= block.end


def _is_closed_later(text: str, position: int) -> bool:
    """Whether the paragraph goes on with a `%%` that has no partner.

    Then the backslash before an earlier `%%` was no escape, but perhaps the end of a Windows path.
    """
    end = _END_OF_COUNT.search(text, position)
    assert end
    return text.count("%%", position, end.start()) % 2 == 1


def _is_marker(text: str, start: int) -> bool:
    """Whether the comment that opens here is one of those that give a page its structure."""
    return bool(_MARKER.match(text, start)) or text.startswith(listing.BLOCK, start)


def _end(text: str, start: int, in_obsidian: bool) -> int | None:
    """Where the comment that opens here ends. None if the signs are only text, as in `100%%`."""
    if text.startswith("<!--", start):
        return _end_of_html_comment(text, start)
    if last_place(text, "%%") < start + 2:
        return len(text) if in_obsidian else None
    closing = text.index("%%", start + 2)
    may_hold_paragraphs = in_obsidian or _starts_a_line(text, start)
    if not may_hold_paragraphs and _BLANK_LINE.search(text, start, closing):
        return None
    return closing + len("%%")


def _end_of_html_comment(text: str, start: int) -> int | None:
    """Where the `<!--` that opens here ends. The `-->` of a page's marker does not close it."""
    if last_place(text, "-->") < start + 2:
        return _left_open(text, start, len(text))
    closing = text.index("-->", start + 2)
    last_opening = text.rfind("<!--", start, closing + 2)
    if _is_marker(text, last_opening):
        return _left_open(text, start, last_opening)
    return closing + len("-->")


def _left_open(text: str, start: int, limit: int) -> int | None:
    """The end of a `<!--` that is never closed. In the middle of a line it is text."""
    return limit if _starts_a_line(text, start) else None


def _starts_a_line(text: str, start: int) -> bool:
    """Whether only indentation and quote marks stand before this place in its line."""
    before = text[max(start - _DEEPEST_INDENT, 0) : start]
    return not before.rpartition("\n")[2].strip("\ufeff \t>")


def _blocks(text: str, start: int, parser: MarkdownIt) -> list[_Block]:
    """The paragraphs, table rows, code and formulas from `start` on, the last one first."""
    line_ends = [start + end.end() for end in re.finditer(r"\r\n?|\n", text[start:])]
    line_starts = [start, *line_ends, len(text)]
    blocks = []
    for token in parser.parse(text[start:]):
        if not token.map or token.type not in (*_LITERAL, "paragraph_open", "tr_open"):
            continue
        first, last = token.map
        is_indented_comment = token.type == "code_block" and token.content.lstrip().startswith("%%")
        is_literal = token.type in _LITERAL and not is_indented_comment
        is_row = token.type == "tr_open"
        callout = None
        if CALLOUT_FENCE.fullmatch(token.markup + token.info):
            callout = (line_starts[first + 1], line_starts[first + 1 + lines_inside(token)])
        blocks.append(_Block(line_starts[first], line_starts[last], is_literal, is_row, callout))
    return sorted(blocks, reverse=True)


@cache
def _block_parser() -> MarkdownIt:
    return new_parser().disable(["inline", "footnote_tail", "fenced_callout"])


@cache
def _callout_parser() -> MarkdownIt:
    """The parser for a fenced callout's text, which may be indented as part of a list."""
    return new_parser().disable(["inline", "footnote_tail", "code"])
