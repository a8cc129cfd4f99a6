"""Taking the comments out of a text, before anything in the site is made from it."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt

from brain_git.formats import frontmatter, listing
from brain_git.formats.page import Span
from brain_git.site import syntax

_SIGN = re.compile(
    r"(?P<opening>%%|<!--)|\\[\\`%<]|<code>[^<\n]*+</code>"
    r"|(?<!`)(?P<ticks>`++)[^\n]+?(?<!`)(?P=ticks)(?!`)"
)
"""The start of a comment, or inline text in which none can start."""
_MARKER = re.compile(r"<!--[ \t]*(?:compiled_truth|timeline)[ \t]*-->", re.I)
_IN_ONE_LINE = re.compile(r"%%.*?%%|<!--.*?-->")
_BLANK_LINE = re.compile(r"\n[ \t>]*+\r?\n")
_REST_OF_LINE = re.compile(r"[ \t]*+\r?\n")
_DEEPEST_INDENT = 200
_LITERAL = ("fence", "code_block", "math_block")


def spans(text: str, *, in_obsidian: bool) -> list[Span]:
    """Where the comments are, in order. A page's own markers are not among them."""
    if "%%" not in text and "<!--" not in text:
        return []
    start = frontmatter.parse(text).body_start
    in_header = [found.span() for found in _IN_ONE_LINE.finditer(text, 0, start)]
    return [*in_header, *_in_body(text, start, in_obsidian)]


def without(text: str, comments: list[Span]) -> str:
    """The text without these comments. A `%%` comment on lines of its own takes them along."""
    pieces, position = [], 0
    for start, end in comments:
        rest = _REST_OF_LINE.match(text, end)
        if rest and text.startswith("%%", start) and _starts_a_line(text, start):
            start, end = text.rfind("\n", 0, start) + 1, rest.end()
        pieces.append(text[position:start])
        position = end
    return "".join([*pieces, text[position:]])


def lines(text: str, comments: list[Span]) -> set[int]:
    """The numbers of the lines that these comments touch."""
    numbers: set[int] = set()
    line, position = 1, 0
    for start, end in comments:
        first = line + text.count("\n", position, start)
        line, position = first + text.count("\n", start, end), end
        numbers.update(range(first, line + 1))
    return numbers


def _in_body(text: str, position: int, in_obsidian: bool) -> Iterator[Span]:
    blocks = None
    while sign := _SIGN.search(text, position):
        start, position = sign.span()
        if not sign["opening"] or _is_marker(text, start):
            continue
        if blocks is None:
            blocks = _code_blocks(text, frontmatter.parse(text).body_start)
        while blocks and blocks[-1][1] <= start:
            blocks.pop()
        if blocks and blocks[-1][0] <= start:
            position = blocks.pop()[1]
        elif end := _end(text, start, in_obsidian):
            yield start, end
            position = end
            # A fence inside the comment opens no block, so what follows must be parsed again.
            if blocks and blocks[-1][0] < end:
                blocks = _code_blocks(text, end)


def _is_marker(text: str, start: int) -> bool:
    return bool(_MARKER.match(text, start)) or text.startswith(listing.BLOCK, start)


def _end(text: str, start: int, in_obsidian: bool) -> int | None:
    """Where the comment that opens here ends. None if the signs are only text, as in `100%%`."""
    is_html = text.startswith("<!--", start)
    closing = "-->" if is_html else "%%"
    if syntax.last_place(text, closing) < start + 2:
        if is_html:
            return _left_open(text, start, len(text))
        return len(text) if in_obsidian else None
    found = text.index(closing, start + 2)
    if is_html and _is_marker(text, text.rfind("<!--", start, found + 2)):
        return _left_open(text, start, text.rfind("<!--", start, found + 2))
    may_hold_paragraphs = is_html or in_obsidian or _starts_a_line(text, start)
    if not may_hold_paragraphs and _BLANK_LINE.search(text, start, found):
        return None
    return found + len(closing)


def _left_open(text: str, start: int, limit: int) -> int | None:
    """The end of a `<!--` that is never closed. In the middle of a line it is text."""
    return limit if _starts_a_line(text, start) else None


def _starts_a_line(text: str, start: int) -> bool:
    before = text[max(start - _DEEPEST_INDENT, 0) : start]
    return not before.rpartition("\n")[2].strip("\ufeff \t>")


def _code_blocks(text: str, start: int) -> list[Span]:
    """Where the site shows code or a formula from `start` on, the last block first."""
    body = text[start:]
    starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", body)), len(body)]
    blocks = []
    for token in _block_parser().parse(body):
        is_indented_comment = token.type == "code_block" and token.content.lstrip().startswith("%%")
        if token.map and token.type in _LITERAL and not is_indented_comment:
            first, last = token.map
            blocks.append((start + starts[first], start + starts[last]))
    return sorted(blocks, reverse=True)


@cache
def _block_parser() -> MarkdownIt:
    return syntax.parser().disable(["inline", "footnote_tail"])
