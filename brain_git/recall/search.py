"""`search`: the best matches, each with a snippet that shows why it was found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from brain_git.errors import UsageError, suggest
from brain_git.formats import listing
from brain_git.formats.text import fold, one_line
from brain_git.recall import query, ranking, words
from brain_git.recall.index import BREAK, Index
from brain_git.recall.ranking import Match, Ranker, Scope, Term
from brain_git.store.fulltext import FullText
from brain_git.store.layout import page_id
from brain_git.store.rows import ListedPage

_POOL = 30
"""At least this many documents are scored in full."""

_WIDTH = 200
_LEAD = 40
_MARKUP = re.compile(r"^[ \t]*(?:#+|>|[-*+]) +|\*\*|^[ \t]*(?:```.*|[-|: ]{3,})$", re.M)
_START = re.compile(r"\n|[.!?] |[。！？]")


@dataclass(frozen=True)
class Hit(ListedPage):
    """A page, root page, diary entry or installed skill that a search found."""

    score: float
    """Comparable only within one search."""
    snippet: str
    matched: list[str]
    """The words of the snippet that match, as they are spelled there."""
    where: str
    """`current`, or with history also `timeline` or `archived`."""
    via: str | None
    """If it holds none of the words: the id of the hit that it is linked with."""


class _Passage(NamedTuple):
    is_past: bool
    terms: str
    text: str


class _Mention(NamedTuple):
    start: int
    end: int
    term: Term


def search(index: Index, text: str, limit: int, scope: Scope) -> list[Hit]:
    if limit < 1:
        raise UsageError("the limit is less than 1", "ask for at least one result")
    asked = query.parse(text)
    limit = min(limit, 1_000_000)

    def rank(tables: FullText) -> tuple[Ranker, list[Match]]:
        ranker = Ranker(tables, asked, scope)
        return ranker, sorted(ranker.best(tables, max(_POOL, 2 * limit)), key=_order)

    ranker, direct = index.run(rank)
    lifts = ranking.lifts(index, [match for match in direct if match.path not in index.bundled])

    def finish(tables: FullText) -> list[Hit]:
        linked = tables.at(lifts.keys() - {match.path for match in direct})
        matches = direct + ranker.score(tables, linked)
        via = {m.path: page_id(lifts[m.path].source) for m in matches if not m.score}
        matches = ranking.below_the_rest(list(ranking.lifted(matches, lifts)), index.bundled)
        best = sorted(matches, key=_order)[:limit]
        return [_describe(tables, ranker, scope, match, via.get(match.path)) for match in best]

    return _with_standing(index, index.run(finish))


def _with_standing(index: Index, hits: list[Hit]) -> list[Hit]:
    """The tables call every retired page archived. Say what became of each instead."""
    retired = [hit.path for hit in hits if hit.where == "archived"]
    rows = index.view.catalog.at(retired) if retired else []
    said = {row.path: row.status for row in rows}
    for row in rows:
        if row.status != "archived" and (successor := index.view.resolver.successor(row)):
            said[row.path] = f"superseded by {successor.id}"
    return [replace(hit, status=said.get(hit.path, hit.status)) for hit in hits]


def unused_filters(index: Index, scope: Scope) -> list[str]:
    """A line for a category or tag that nothing has, since a typo looks like "nothing is known"."""
    if not (scope.category or scope.tag):
        return []
    rows = index.run(FullText.categories_and_tags)
    categories = {fold(category) for category, _ in rows}
    tags = {tag for _, own in rows for tag in fold(own).splitlines()}
    filters = (("category", scope.category, categories), ("tag", scope.tag, tags))
    return [
        f"nothing has the {what} {name!r}: {suggest(name, sorted(used), f'leave out --{what}')}"
        for what, name, used in filters
        if name and fold(name) not in used
    ]


def _order(match: Match) -> tuple[float, str]:
    return -match.score, match.path


def _describe(tables: FullText, ranker: Ranker, scope: Scope, match: Match, via: str | None) -> Hit:
    [document] = tables.at([match.path])
    passages = [
        _Passage(section.is_past, terms, text)
        for section in tables.sections(document.number, history=scope.history)
        for terms, text in zip(section.terms.split(BREAK), section.text.split(BREAK), strict=True)
    ]

    def worth(passage: _Passage) -> tuple[float, bool]:
        """The present is shown unless the past holds more of the query."""
        weight = sum(term.weight for term in ranker.terms if term.count(passage.terms))
        return weight, not passage.is_past

    best = max(passages, key=worth)
    snippet, matched = _snippet(ranker.terms, best.terms, best.text)
    where = "timeline" if best.is_past else "current"
    if document.status == "archived":
        where = "archived"
    tags = document.tags.split("\n") if document.tags else []
    about = (document.id, document.title, document.category, document.status, tags, match.path)
    return Hit(*about, round(match.score, 3), snippet, matched, where, via)


def _snippet(terms: Sequence[Term], line: str, text: str) -> tuple[str, list[str]]:
    """The stretch of a passage that holds most of the query, and the words in it that match."""
    mentions = _mentions(terms, line, text)

    def worth(first: _Mention) -> float:
        inside = (m.term for m in mentions if first.start <= m.start < first.start + _WIDTH - _LEAD)
        return sum(term.weight for term in sorted(set(inside)))

    anchor = max(mentions, key=worth).start if mentions else 0
    start = max((found.end() for found in _START.finditer(text, 0, anchor)), default=0)
    cut = ""
    if anchor - start > 2 * _LEAD:
        start, cut = max(text.find(" ", anchor - _LEAD, anchor), anchor - _LEAD), "…"
    snippet = cut + one_line(listing.unlinked(_MARKUP.sub("", text[start:])), _WIDTH)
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
