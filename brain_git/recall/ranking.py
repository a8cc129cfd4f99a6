"""Ranking in two steps: the index picks some dozens of documents, and each is then scored in full.

The score is BM25 with fields, half for the whole document and half for its best passage, with
bonuses for words that stand together and for a title that the query spells out.
"""

from collections.abc import Iterable
from itertools import chain, pairwise
from sqlite3 import Connection
from typing import NamedTuple

from brain_git.formats.text import fold
from brain_git.recall.index import SHIFT, sections_of
from brain_git.recall.passages import BREAK
from brain_git.recall.query import Query
from brain_git.recall.terms import Pair, Term, TermMaker
from brain_git.store.catalog import IN_LIST, as_list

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


class Ranker:
    """One query against the index."""

    def __init__(self, connection: Connection, query: Query, scope: Scope) -> None:
        self._scope = scope
        [(self._rows, present, past)] = connection.execute("SELECT * FROM totals")
        make = TermMaker(connection, self._rows)
        self._usual_size = max(present + past * scope.history, 1)
        self._required = [make.whole(phrase) for phrase in query.required]
        typed = [make.whole(phrase) for phrase in query.phrases]
        more = [make.whole(*item) for item in query.extras.items() if item[0] not in query.phrases]
        loose = (term for term in typed if term not in self._required)
        more += filter(None, map(make.prefix, loose))
        found = sorted((term for term in typed + more if term.rows), key=lambda term: term.rows)
        self.terms = found[:_MAX_TERMS]
        """Rarest first."""
        self._typed = [term for term in typed if term in self.terms]
        self._pairs = [Pair(*pair) for pair in pairwise(self._typed)]
        self._words = {word for phrase in query.phrases for word in phrase}

    def best(self, connection: Connection, count: int) -> list[Match]:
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
        documents = self._pick(connection, self._any_of(rare), count)
        if len(documents) < count and rare != self.terms:
            documents = self._pick(connection, self._any_of(self.terms), count)
        if len(documents) == count and len(telling := self._telling(self._typed)) > 1:
            # The index favours short rows, even over a long one that has all of the words.
            documents += self._pick(connection, [[term] for term in telling], count // 4)
        paths = connection.execute(
            f"SELECT path FROM documents WHERE number {IN_LIST}", [str(documents)]
        )
        return [m for m in self.score(connection, [path for (path,) in paths]) if m.score]

    def score(self, connection: Connection, paths: Iterable[str]) -> list[Match]:
        """Those of the documents that may be found, even if none of the words is in them."""
        rows = connection.execute(
            "SELECT number, path, title_terms, label_terms, category, status, tags FROM documents"
            f" WHERE path {IN_LIST}",
            [as_list(paths)],
        ).fetchall()
        found = (self._match(connection, *row[:4]) for row in rows if self._admits(*row[4:]))
        return [match for match in found if match]

    def _telling(self, terms: list[Term]) -> list[Term]:
        """The index gives no weight to a term that is in half of its rows, but takes its time."""
        return [term for term in terms if term.rows < self._rows / 2]

    def _any_of(self, needed: list[Term]) -> list[list[Term]]:
        """Groups that find the rows with a needed term, and let the other terms rank them."""
        groups = [[term] for term in self._required] or [needed]
        ranking = list(dict.fromkeys([*chain(*groups), *self._telling(self.terms)]))
        return groups if groups == [ranking] else [*groups, ranking]

    def _pick(self, connection: Connection, groups: list[list[Term]], count: int) -> list[int]:
        """The documents that the index ranks best, of those with a term of every group."""
        either = (" OR ".join(term.expression for term in group) for group in groups)
        expression = " AND ".join(f"({part})" for part in either)
        sql = (
            "SELECT rowid FROM postings WHERE postings MATCH ? AND (? OR NOT rowid & 1)"
            f" {self._narrowing(connection)} ORDER BY bm25(postings, {_LABEL}, 1) LIMIT ?"
        )
        for limit in (3 * count, -1):  # Again with no limit, if a few long pages took every place.
            found = connection.execute(sql, [expression, self._scope.history, limit]).fetchall()
            documents = list(dict.fromkeys(section >> SHIFT for (section,) in found))
            if len(found) != limit or len(documents) >= count:
                break
        return documents[:count]

    def _narrowing(self, connection: Connection) -> str:
        if self._scope.category or self._scope.tag:
            connection.create_function("admits", 3, self._admits)
            allowed = "IN (SELECT number FROM documents WHERE admits(category, status, tags))"
        elif not self._scope.history:
            allowed = "NOT IN (SELECT number FROM documents WHERE status = 'archived')"
        else:
            return ""
        return f"AND rowid >> {SHIFT} {allowed}"

    def _admits(self, category: str, status: str, tags: str) -> bool:
        scope = self._scope
        return (
            (scope.history or status != "archived")
            and (not scope.category or fold(scope.category) == fold(category))
            and (not scope.tag or fold(scope.tag) in fold(tags).split("\n"))
        )

    def _match(
        self, connection: Connection, document: int, path: str, title: str, labels: str
    ) -> Match | None:
        passages = [
            terms
            for number, section in sections_of(connection, document, "number, terms")
            if self._scope.history or not number & 1
            for terms in section.split(BREAK)
        ]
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
        spelled = sum(map(self._words.__contains__, own := title.split())) / max(len(own), 1)
        score = (1 - _PASSAGE_SHARE) * whole + _PASSAGE_SHARE * max(local)
        complete = all(term.needle in everything for term in self._typed)
        subject = spelled * (not self._words.issubset(own))
        return Match(score + _NAMED * spelled * named, path, complete, subject)


def _saturated(mentions: float) -> float:
    return mentions / (1 + mentions)
