"""Ranking, in four steps.

1. The index picks a few dozen likely documents.
2. Each is scored by BM25 with fields, half for the whole document and half for its best passage,
   with bonuses for words that stand together and for a title that the query spells out.
3. The best matches lift the pages linked with them, since the answer is often one link away.
4. A page whose name is the query goes first.
"""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from brain_git.formats import links, words
from brain_git.formats.text import fold
from brain_git.formats.words import Phrase
from brain_git.search import spelling
from brain_git.search.fulltext import Document, FullText, phrase_pattern, prefix_pattern
from brain_git.search.index import BREAK, Index
from brain_git.search.query import Query
from brain_git.store.rows import unpack_links

_K1, _B = 1.2, 0.6
_PASSAGE_K1 = 0.5
"""Within a passage, having more of the words counts for more than repeating one."""
_TITLE, _LABEL = 5.0, 3.0
"""How many mentions in the text one in the title, or in a tag or id, is worth."""
_PASSAGE_SHARE = 0.5
_NAMED = 0.3
_MAX_TERMS = 32
_ROWS_TO_RANK = 1500
_PASSAGES_TO_WEIGH = 3
_NEAR = 0.2
_PREFIX = 0.4
"""What `postgresql` is worth to a search for `postgres`."""

_MISTYPED = 0.7
"""What a word is worth that stands in for one that nothing holds."""

_SOURCES = 3
_SHARE, _SUBJECT_SHARE = 0.4, 0.4
"""Of a hit's score. The second is added as far as the question is about that very page."""
_FEW = 8
"""Up to this many neighbours each get a whole share. More of them divide it."""
_HUB = 128
"""A page with more links than this, in and out, is a list and says nothing of any neighbour."""


class Scope(NamedTuple):
    """Which documents may be found, and how much of them is read."""

    history: bool = False
    category: str | None = None
    tag: str | None = None


class Match(NamedTuple):
    score: float
    path: str
    complete: bool
    """Whether it has every word of the query that occurs anywhere."""
    subject: float
    """From 0 to 1: how fully the query names the page, if it also asks for something more."""


class Term(NamedTuple):
    """Something that a query looks for, weighted by how rare it is in the index."""

    pattern: str
    """For the index."""
    needle: str
    """For `str.count` in stored terms. That of a prefix has no space at its end."""
    rows: int
    """How many sections hold it."""
    weight: float
    beside: str = ""
    """The needle of the whole word, whose mentions a prefix must not count again."""

    def count(self, terms: str) -> int:
        found = terms.count(self.needle)
        return found - terms.count(self.beside) if found and self.beside else found


class _TermMaker:
    def __init__(self, tables: FullText, rows: int) -> None:
        self._tables = tables
        self._rows = rows

    def whole(self, phrase: Phrase, share: float = 1.0) -> Term:
        pattern = phrase_pattern(phrase)
        rows = self._tables.count(pattern)
        return Term(pattern, words.padded(phrase), rows, share * self._rarity(rows))

    def prefix(self, whole: Term) -> Term | None:
        """A term for longer words. A word that is absent may end in another vowel."""
        root = whole.needle.strip()
        if not whole.rows and len(root) > 4 and root[-1] in "aeiou":
            root = root[:-1]
        if not root.isalpha() or len(root) < (5 if whole.rows else 4):
            return None
        rows = self._tables.count(pattern := prefix_pattern(root))
        weight = _PREFIX * self._rarity(rows)
        return Term(pattern, f" {root}", rows, weight, whole.needle) if rows > whole.rows else None

    def _rarity(self, rows: int) -> float:
        """Unlike the index's own measure, it stays positive in a brain of three pages."""
        return math.log(1 + (self._rows - rows + 0.5) / (rows + 0.5))


class _Pair:
    """Two words that follow each other in the query, stop words aside."""

    def __init__(self, first: Term, second: Term) -> None:
        self._needles = first.needle, second.needle
        self._weight = _NEAR * (first.weight + second.weight) / 2
        one, two = map(re.escape, self._needles)
        self._near = rf"{one}(?: \S+ ){{0,4}}?{two}|{two}(?: \S+ ){{0,4}}?{one}"

    def bonus(self, terms: str) -> float:
        first, second = self._needles
        if first not in terms or second not in terms:
            return 0
        if first + second in terms:
            return 2 * self._weight
        return self._weight if re.search(self._near, terms) else 0


class Ranker:
    """One query against the index."""

    def __init__(self, tables: FullText, query: Query, scope: Scope) -> None:
        self._scope = scope
        totals = tables.totals()
        self._rows = totals.sections
        self._usual_size = max(totals.present_size + (totals.past_size if scope.history else 0), 1)
        make = _TermMaker(tables, totals.sections)
        self._required = [make.whole(phrase) for phrase in query.required]
        typed = [make.whole(phrase) for phrase in query.phrases]
        self.reach = sum(term.weight for term in typed)
        """About the score of a page that had every word."""
        more = [make.whole(*item) for item in query.extras.items() if item[0] not in query.phrases]
        longer = {term: make.prefix(term) for term in typed if term not in self._required}
        more += filter(None, longer.values())
        absent = {term.needle for term in longer if not (term.rows or longer[term])}
        meant = _meant(tables, query, absent)
        self.stand_ins = {
            word: make.whole((meant[term],), _MISTYPED)
            for word, term in query.typed
            if term in meant
        }
        """For each word that seems mistyped, the term that is looked for in its place."""
        replaced = {words.padded([t]): self.stand_ins[w] for w, t in query.typed if t in meant}
        typed = list(dict.fromkeys(replaced.get(term.needle, term) for term in typed))
        found = sorted((term for term in typed + more if term.rows), key=lambda term: term.rows)
        self.terms = found[:_MAX_TERMS]
        """Rarest first."""
        self._typed = [term for term in typed if term in self.terms]
        self._pairs = [_Pair(*pair) for pair in pairwise(self._typed)]
        self._words = {meant.get(word, word) for phrase in query.phrases for word in phrase}
        self._name = words.padded(meant.get(term, term) for _, term in query.typed)
        self._spelling = words.spelling([word for word, _ in query.typed])

    def named(self, tables: FullText) -> dict[str, int]:
        """The paths of the documents whose name is the query: 2 to the letter, else 1."""
        spellings = tables.named(self._name)
        exact = {number for number, spelled in spellings if spelled == self._spelling}
        documents = tables.numbered(number for number, _ in spellings)
        return {document.path: 1 + (document.number in exact) for document in documents}

    def best(self, tables: FullText, count: int) -> list[Match]:
        """Matches for about this many of the likeliest documents, in no order."""
        if not self.terms or not all(term.rows for term in self._required):
            return []
        # Ranking every row that has a common word is slow, and changes little.
        rare, rows = [], 0
        for term in self.terms:
            if rows >= 4 * count and rows + term.rows > _ROWS_TO_RANK:
                break
            rare.append(term)
            rows += term.rows
        documents = self._pick(tables, self._any_of(rare), count)
        if len(documents) < count and rare != self.terms:
            documents = self._pick(tables, self._any_of(self.terms), count)
        if len(documents) == count and len(telling := self._telling(self._typed)) > 1:
            # The index favours short rows, even over a long one that has all of the words.
            documents += self._pick(tables, [[term] for term in telling], count // 4)
        return [match for match in self.score(tables, tables.numbered(documents)) if match.score]

    def score(self, tables: FullText, documents: Iterable[Document]) -> list[Match]:
        """A match for each document within the scope, even if it holds none of the words."""
        admitted = (d for d in documents if self._admits(d.category, d.retired, d.tags))
        return [match for document in admitted if (match := self._match(tables, document))]

    def _telling(self, terms: list[Term]) -> list[Term]:
        """Leave out the terms that half of the sections hold: they cost time and weigh nothing."""
        return [term for term in terms if term.rows < self._rows / 2]

    def _any_of(self, needed: list[Term]) -> list[list[Term]]:
        """Groups that find the rows with a needed term, and let the other terms rank them."""
        groups = [[term] for term in self._required] or [needed]
        ranking = list(dict.fromkeys([*chain(*groups), *self._telling(self.terms)]))
        return groups if groups == [ranking] else [*groups, ranking]

    def _pick(self, tables: FullText, groups: list[list[Term]], count: int) -> list[int]:
        """The documents that the index ranks best, of those with a term of every group."""
        return tables.best(
            [[term.pattern for term in group] for group in groups],
            count,
            head_weight=_LABEL,
            history=self._scope.history,
            admits=self._admits if self._scope.category or self._scope.tag else None,
        )

    def _admits(self, category: str, retired: bool, tags: str) -> bool:
        scope = self._scope
        return (
            (scope.history or not retired)
            and (not scope.category or fold(scope.category) == fold(category))
            and (not scope.tag or fold(scope.tag) in fold(tags).split("\n"))
        )

    def _match(self, tables: FullText, document: Document) -> Match | None:
        title, labels = document.title_terms, document.label_terms
        sections = tables.sections(document.number, history=self._scope.history)
        passages = [terms for section in sections for terms in section.terms.split(BREAK)]
        body = BREAK.join(passages)
        everything = f"{title}|{labels}|{body}"
        if not all(term.needle in everything for term in self._required):
            return None
        damping = _K1 * (1 - _B + _B * len(body) / self._usual_size)
        whole = named = 0.0
        local = [0.0] * len(passages)
        for term in self.terms:
            in_title = bool(term.count(title))
            head = _TITLE if in_title else _LABEL if term.count(labels) else 0
            mentions = term.count(body)
            if head or mentions:
                whole += term.weight * _saturated(head / _K1 + mentions / damping)
                named += term.weight * in_title
                for n, terms in enumerate(passages):
                    if here := head + (mentions and term.count(terms)):
                        local[n] += term.weight * _saturated(here / _PASSAGE_K1)
        leaders = sorted(range(len(passages)), key=local.__getitem__, reverse=True)
        for n in leaders[:_PASSAGES_TO_WEIGH]:
            local[n] += sum(pair.bonus(f"{title}\n{passages[n]}") for pair in self._pairs)
        title_words = title.split()
        spelled = sum(word in self._words for word in title_words) / max(len(title_words), 1)
        score = (1 - _PASSAGE_SHARE) * whole + _PASSAGE_SHARE * max(local)
        complete = all(term.needle in everything for term in self._typed)
        subject = 0 if self._words.issubset(title_words) else spelled
        return Match(score + _NAMED * spelled * named, document.path, complete, subject)


def _meant(tables: FullText, query: Query, absent: set[str]) -> dict[str, str]:
    """The term that was meant by each typo, among the terms with these needles."""
    doubtful = {term: word for word, term in query.typed if words.padded([term]) in absent}
    first = list(doubtful.items())[: spelling.MAX_TYPOS]
    return {term: meant for term, word in first if (meant := spelling.meant(tables, word, term))}


def _saturated(mentions: float) -> float:
    return mentions / (1 + mentions)


class Lift(NamedTuple):
    amount: float
    source: str
    """The path of the hit that gives it."""


def lifts(index: Index, matches: list[Match]) -> dict[str, Lift]:
    """What each neighbour of the best matches gains, by path. `matches` come best first."""
    found: dict[str, Lift] = {}
    for match in matches[:_SOURCES]:
        near = _neighbours(index, match.path)
        strength = (match.score / matches[0].score) ** 4
        share = (_SHARE + _SUBJECT_SHARE * match.subject) * strength
        for path, closeness in near.items():
            amount = share * match.score * closeness * min(1, _FEW / len(near))
            found[path] = max(found.get(path, Lift(0, "")), Lift(amount, match.path))
    return found


def lifted(matches: list[Match], found: dict[str, Lift]) -> Iterator[Match]:
    """The matches with their lifts, which never drown a direct hit.

    A lift closes only part of the gap to the best match, and a page with none of the words stays
    below every page that has them all.
    """
    top = max((match.score for match in matches), default=0)
    ceiling = 0.99 * min((match.score for match in matches if match.complete), default=top)
    squeeze = min([1, *(ceiling / lift.amount for lift in found.values())])
    for match in matches:
        gain = found[match.path].amount * (1 - match.score / top) if match.path in found else 0
        yield match._replace(score=match.score + gain if match.score else gain * squeeze)


def named_first(matches: list[Match], named: dict[str, int]) -> list[Match]:
    top = max((match.score for match in matches), default=0) or 1
    return [m._replace(score=m.score + top * named.get(m.path, 0)) for m in matches]


def below_the_rest(matches: list[Match], paths: set[str]) -> list[Match]:
    """The matches, with those at these paths scaled down until they come last."""
    last = [match.score for match in matches if match.path in paths]
    others = [match.score for match in matches if match.path not in paths]
    scale = min(1, 0.99 * min(others) / max(last)) if last and others else 1
    return [m._replace(score=m.score * scale) if m.path in paths else m for m in matches]


def _neighbours(index: Index, path: str) -> dict[str, float]:
    """The files linked with this one, and how closely. A link both ways counts for more."""
    view = index.view
    rows = view.catalog.at([path])
    if not rows:
        return {}
    names = {rows[0].name, rows[0].alias or rows[0].name}
    sources = view.catalog.at(index.run(lambda tables: tables.linking_to(names, _HUB + 1)))
    pairs = [(path, link) for link in set(unpack_links(rows[0].links))]
    pairs += [
        (row.path, link)
        for row in sources
        for link in set(unpack_links(row.links))
        if links.name(link.target) in names
    ]
    if len(pairs) > _HUB:
        return {}
    view.resolver.prepare(pairs)
    edges = {
        (start, end.path) for start, link in pairs for end in view.resolver.resolve(start, link)
    }
    out = {end for start, end in edges if start == path != end}
    back = {start for start, end in edges if end == path != start}
    return {near: 1.0 if near in out & back else 0.8 for near in out | back}
