"""The few words that show why a document was found."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from brain_git.formats import listing
from brain_git.formats.text import one_line
from brain_git.recall import words
from brain_git.recall.terms import Term

WIDTH = 200
_LEAD = 40
_MARKUP = re.compile(r"^[ \t]*(?:#+|>|[-*+]) +|\*\*|^[ \t]*(?:```.*|[-|: ]{3,})$", re.M)
_START = re.compile(r"\n|[.!?] |[。！？]")


class _Mention(NamedTuple):
    start: int
    end: int
    term: Term


def weight(terms: Sequence[Term], line: str) -> float:
    """How much of the query a passage's stored terms hold."""
    return sum(term.weight for term in terms if term.count(line))


def make(terms: Sequence[Term], line: str, text: str) -> tuple[str, list[str]]:
    """The stretch of a passage that holds most of the query, and the words in it that match."""
    mentions = _mentions(terms, line, text)

    def worth(first: _Mention) -> float:
        inside = (m.term for m in mentions if first.start <= m.start < first.start + WIDTH - _LEAD)
        return sum(term.weight for term in set(inside))

    anchor = max(mentions, key=worth).start if mentions else 0
    start = max((found.end() for found in _START.finditer(text, 0, anchor)), default=0)
    cut = ""
    if anchor - start > 2 * _LEAD:
        start, cut = max(text.find(" ", anchor - _LEAD, anchor), anchor - _LEAD), "…"
    snippet = cut + one_line(listing.unlinked(_MARKUP.sub("", text[start:])), WIDTH)
    found = dict.fromkeys(text[mention.start : mention.end] for mention in mentions)
    return snippet, [word for word in found if word in snippet]


def _mentions(terms: Sequence[Term], line: str, text: str) -> list[_Mention]:
    """The nth stored term belongs to the text's nth word."""
    spans = words.spans(text)
    found = []
    for term in terms:
        at, length = -1, len(term.needle.split())
        while (at := line.find(term.needle, at + 1)) >= 0:
            first = line.count(" ", 0, at) // 2
            if first + length <= len(spans):
                found.append(_Mention(spans[first][0], spans[first + length - 1][1], term))
            elif inside := re.search(re.escape(term.needle.split()[0]), text, re.I):
                found.append(_Mention(*inside.span(), term))  # A part of a compound.
    return sorted(found)
