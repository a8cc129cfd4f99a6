"""`search`: the best matches, each with a snippet that shows why it was found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from brain_git.errors import suggest
from brain_git.formats import listing, words
from brain_git.formats.mask import Mask
from brain_git.formats.text import fold, one_line
from brain_git.rules import secrets
from brain_git.search import meaning, query, ranking
from brain_git.search.fulltext import Document, FullText
from brain_git.search.index import BREAK, Index
from brain_git.search.meaning import Near
from brain_git.search.ranking import Match, Ranker, Scope, Term
from brain_git.store.layout import page_id
from brain_git.store.rows import ListedPage, is_blank_root
from brain_git.store.view import View

_POOL = 30
"""At least this many documents are scored in full."""
_FILTERED_POOL = 2000
"""So many of the nearest in meaning are tried against a category or a tag."""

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
    is_global: bool = False
    """It is in the global brain: its id starts with `global:`, and its path is absolute."""


class _Passage(NamedTuple):
    is_past: bool
    terms: str
    text: str


class _Mention(NamedTuple):
    start: int
    end: int
    term: Term


def search(index: Index, text: str, limit: int, scope: Scope) -> list[Hit]:
    asked = query.parse(text)
    view, mask = index.view, secrets.mask(index.view)
    limit = min(limit, 1_000_000)
    pool = max(_POOL, 2 * limit)

    def rank(tables: FullText) -> tuple[Ranker, list[Match]]:
        ranker = Ranker(tables, asked, scope)
        return ranker, sorted(ranker.best(tables, pool), key=_order)

    ranker, direct = index.run(rank)
    direct = [match for match in direct if not _is_blank(index, match.path)]
    lifts = ranking.lifts(index, [match for match in direct if match.path not in index.bundled])
    sense = _sense(index, text, _FILTERED_POOL if scope.category or scope.tag else pool)
    worth = meaning.worth(ranker.reach, direct[0].score if direct else 0)

    def finish(tables: FullText) -> list[Hit]:
        named = ranker.named(tables)
        related = {document.path for document in tables.numbered(sense.related)}
        others = {*lifts, *named, *related} - {match.path for match in direct}
        matches = direct + ranker.score(tables, tables.at(others))
        wordless = {match.path for match in matches if not match.score} - named.keys()
        via = {path: page_id(lifts[path].source) for path in wordless & lifts.keys()}
        documents = {document.path: document for document in tables.at(m.path for m in matches)}
        gains = {path: worth * sense.gain(document.number) for path, document in documents.items()}
        # A neighbour keeps its place behind the hit that lifted it, whatever it is about itself.
        gains |= {p: max(gains[p], gains[lifts[p].source]) for p in gains.keys() & lifts.keys()}
        matches = [
            m._replace(score=m.score + gains[m.path]) for m in ranking.lifted(matches, lifts)
        ]
        matches = ranking.below_the_rest(ranking.named_first(matches, named), index.bundled)
        return [
            _describe(
                tables,
                ranker,
                scope,
                sense,
                documents[m.path],
                m.score,
                via.get(m.path),
                view,
                mask,
            )
            for m in sorted(matches, key=_order)[:limit]
        ]

    hits = _with_standing(index, index.run(finish))
    index.notes += _corrections(ranker, hits)
    return hits


def _is_blank(index: Index, path: str) -> bool:
    """A root page that nobody has written yet answers nothing, though its title may match."""
    view = index.view
    is_root = view.layout.holds(path) and view.layout.role(path) == "root"
    return is_root and is_blank_root(path, view.page_or_blank(path))


def _sense(index: Index, text: str, count: int) -> Near[int]:
    """How near each document is in meaning, by its number. The tables are free while it embeds."""
    if not (model := meaning.configured(index.view.repo, index.notes)):
        return Near()

    def passages(tables: FullText, digests: list[str]) -> list[list[str]]:
        found = {
            document.digest: [
                f"{document.title}\n{passage.text}"
                for passage in _passages(tables, document, history=False)
            ]
            for document in tables.with_digests(digests)
        }
        return [found[digest] for digest in digests]

    def read(digests: list[str]) -> list[list[str]]:
        return index.run(lambda tables: passages(tables, digests))

    return model.near(text, "pages", index.run(FullText.digests), read, count)


def _corrections(ranker: Ranker, hits: list[Hit]) -> list[str]:
    """A line for each word that was taken for a typo, if a hit shows what it was taken for."""
    if not ranker.stand_ins:
        return []
    shown = [word for hit in hits for word in words.split(" ".join([*hit.matched, hit.title]))]
    needles = (words.padded([term]) for term in words.Analyser().terms(shown))
    spelled = dict(reversed(list(zip(needles, shown, strict=True))))
    return [
        f"nothing has {word!r}, so it was read as {spelled[term.needle]!r}"
        for word, term in ranker.stand_ins.items()
        if term.needle in spelled
    ]


def _with_standing(index: Index, hits: list[Hit]) -> list[Hit]:
    """Name each retired hit's successor by its id."""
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


def _passages(tables: FullText, document: Document, *, history: bool) -> list[_Passage]:
    return [
        _Passage(section.is_past, terms, text)
        for section in tables.sections(document.number, history=history)
        for terms, text in zip(section.terms.split(BREAK), section.text.split(BREAK), strict=True)
    ]


def _describe(
    tables: FullText,
    ranker: Ranker,
    scope: Scope,
    sense: Near[int],
    document: Document,
    score: float,
    via: str | None,
    view: View,
    mask: Mask,
) -> Hit:
    passages = _passages(tables, document, history=scope.history)
    nearest = [p for p in passages if not p.is_past][sense.best_passage(document.number)]

    def worth(passage: _Passage) -> tuple[float, bool, bool]:
        """The present is shown unless the past holds more of the query."""
        weight = sum(term.weight for term in ranker.terms if term.count(passage.terms))
        return weight, not passage.is_past, passage is nearest

    best = max(passages, key=worth)
    snippet, matched = _snippet(ranker.terms, *_masked(view, mask, document, best))
    where = "timeline" if best.is_past else "current"
    if document.retired:
        where = "archived"
    tags = document.tags.split("\n") if document.tags else []
    about = (document.id, document.title, document.category, document.status, tags, document.path)
    return Hit(*about, round(score, 3), snippet, matched, where, via)


def _masked(view: View, mask: Mask, document: Document, shown: _Passage) -> tuple[str, str]:
    """A passage's terms and text without secrets, of which a snippet could show any part."""
    text = mask.part(shown.text, secrets.text_of(view.snapshot, document.path))
    if text == shown.text:
        return shown.terms, text
    return words.padded(words.Analyser().terms(words.split(text))), text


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
