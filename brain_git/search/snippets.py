"""The stretch of a passage that shows why it was found."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from brain_git.formats import listing, words
from brain_git.formats.text import one_line
from brain_git.search.ranking import Term

_WIDTH = 200
_LEAD = 40
_MARKUP = re.compile(r"^[ \t]*(?:#+|>|[-*+]) +|\*\*|^[ \t]*(?:```.*|[-|: ]{3,})$", re.M)
_SENTENCE_START = re.compile(r"\n|[.!?] |[。！？]")


class Snippet(NamedTuple):
    text: str
    matched: list[str]
    """The words in it that match, as they are spelled there."""


class _Mention(NamedTuple):
    start: int
    end: int
    term: Term


def snippet(terms: Sequence[Term], line: str, text: str) -> Snippet:
    """The stretch of a text that holds most of the terms. `line` is the text as terms."""
    mentions = _mentions(terms, line, text)
    anchor = _densest(mentions)
    start = max((mark.end() for mark in _SENTENCE_START.finditer(text, 0, anchor)), default=0)
    ellipsis = ""
    if anchor - start > 2 * _LEAD:
        start = max(text.find(" ", anchor - _LEAD, anchor), anchor - _LEAD)
        ellipsis = "…"
    shown = ellipsis + one_line(listing.unlinked(_MARKUP.sub("", text[start:])), _WIDTH)
    spellings = dict.fromkeys(text[mention.start : mention.end] for mention in mentions)
    return Snippet(shown, [word for word in spellings if word in shown])


def _densest(mentions: list[_Mention]) -> int:
    """Where the mention starts from which one snippet would show the most weight."""

    def weight_from(start: int) -> float:
        end = start + _WIDTH - _LEAD
        inside = {mention.term for mention in mentions if start <= mention.start < end}
        return sum(term.weight for term in sorted(inside))

    return max((mention.start for mention in mentions), key=weight_from, default=0)


def _mentions(terms: Sequence[Term], line: str, text: str) -> list[_Mention]:
    """Where a text mentions the terms, in order. The line's nth term is the text's nth word."""
    spans = words.spans(text)
    mentions = []
    for term in terms:
        parts = term.needle.split()
        at = line.find(term.needle)
        while at >= 0:
            first = line.count(" ", 0, at) // 2
            last = first + len(parts) - 1
            if last < len(spans):
                mentions.append(_Mention(spans[first][0], spans[last][1], term))
            else:  # The parts of compounds follow the words.
                inside = re.search(re.escape(parts[0]), text, re.I)
                if inside:
                    mentions.append(_Mention(inside.start(), inside.end(), term))
            at = line.find(term.needle, at + 1)
    return sorted(mentions)
