"""Scoring documents by the words of a query. `ordering.py` then adds what links and names say.

The index picks a few dozen likely documents. Each is scored by BM25 with fields, half for the whole
document and half for its best passage, with bonuses for words that stand together and for a title
that the query spells out.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from itertools import chain, pairwise
from typing import NamedTuple

from brain_git.formats import bm25, notes, words
from brain_git.formats.text import fold
from brain_git.formats.words import Phrase
from brain_git.search.fts import phrase_pattern, prefix_pattern
from brain_git.search.fulltext import FullText, IndexedFile
from brain_git.search.index import BREAK
from brain_git.search.query import Query

_BODY = bm25.Field()
_PASSAGE_K1 = 0.5
"""Within a passage, having more of the words counts for more than repeating one."""
_TITLE = 5.0
_LABEL = 3.0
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


class NameFit(IntEnum):
    """How a query is a document's name. The value is how many best scores that adds."""

    SAME_TERMS = 1
    SAME_SPELLING = 2


class Scope(NamedTuple):
    """Which documents may be found, and how much of them is read."""

    history: bool = False
    category: str | None = None
    tag: str | None = None

    @property
    def is_filtered(self) -> bool:
        return bool(self.category or self.tag)


class RankedFile(NamedTuple):
    score: float
    path: str
    complete: bool
    """Whether it has every word of the query that occurs anywhere."""
    subject: float
    """From 0 to 1: how fully the query names the page, if it also asks for something more."""

    def plus(self, gain: float) -> "RankedFile":
        return self._replace(score=self.score + gain)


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
        """How often a line of terms mentions it."""
        mentions = terms.count(self.needle)
        if mentions and self.beside:
            return mentions - terms.count(self.beside)
        return mentions


class _TermMaker:
    """Makes terms, weighted by how many sections of the index hold them."""

    def __init__(self, tables: FullText, section_count: int) -> None:
        self._tables = tables
        self._section_count = section_count

    def whole(self, phrase: Phrase, share: float = 1.0) -> Term:
        """The term for a phrase that counts for this share of a typed word."""
        pattern = phrase_pattern(phrase)
        rows = self._tables.count(pattern)
        weight = share * bm25.rarity(rows, self._section_count)
        return Term(pattern, words.padded(phrase), rows, weight)

    def extras(self, query: Query) -> list[Term]:
        """The terms for a query's other spellings, dates and asides."""
        return [
            self.whole(phrase, share)
            for phrase, share in query.extras.items()
            if phrase not in query.phrases
        ]

    def prefixes(self, terms: list[Term]) -> tuple[list[Term], set[str]]:
        """The terms for longer words, and the needles that the index has in no form at all."""
        prefixes = []
        absent_needles = set()
        for term in terms:
            prefix = self._prefix(term)
            if prefix:
                prefixes.append(prefix)
            elif not term.rows:
                absent_needles.add(term.needle)
        return prefixes, absent_needles

    def _prefix(self, whole: Term) -> Term | None:
        """The term for the longer words that start like a term, if the index has any."""
        root = whole.needle.strip()
        is_absent = not whole.rows
        if is_absent and len(root) > 4 and root[-1] in "aeiou":
            root = root[:-1]  # The index may have it with another last vowel.
        shortest = 4 if is_absent else 5
        if not root.isalpha() or len(root) < shortest:
            return None
        pattern = prefix_pattern(root)
        rows = self._tables.count(pattern)
        if rows <= whole.rows:
            return None
        weight = _PREFIX * bm25.rarity(rows, self._section_count)
        return Term(pattern, f" {root}", rows, weight, whole.needle)

    def stand_ins(self, query: Query, absent_needles: set[str]) -> dict[str, str]:
        """For each typed term that the index lacks, the term that was probably meant."""
        if not absent_needles:
            return {}
        from brain_git.search import spelling

        doubtful = {}
        for word, term in query.typed:
            if words.padded([term]) in absent_needles:
                doubtful[term] = word
        stand_ins = {}
        for term, word in list(doubtful.items())[: spelling.MAX_TYPOS]:
            meant = spelling.meant(self._tables, word, term)
            if meant:
                stand_ins[term] = meant
        return stand_ins


class _Pair:
    """Two words that follow each other in the query, stop words aside."""

    def __init__(self, first: Term, second: Term) -> None:
        self._first = first.needle
        self._second = second.needle
        self._weight = _NEAR * (first.weight + second.weight) / 2
        one = re.escape(first.needle)
        two = re.escape(second.needle)
        self._near = rf"{one}(?: \S+ ){{0,4}}?{two}|{two}(?: \S+ ){{0,4}}?{one}"

    def bonus(self, terms: str) -> float:
        """What a line earns for having the two within a few words, and double for in a row."""
        if self._first not in terms or self._second not in terms:
            return 0
        if self._first + self._second in terms:
            return 2 * self._weight
        if re.search(self._near, terms):
            return self._weight
        return 0


class Ranker:
    """One query against the index."""

    def __init__(self, tables: FullText, query: Query, scope: Scope) -> None:
        self._scope = scope
        totals = tables.totals()
        self._section_count = totals.sections
        self._usual_size = totals.usual_size(history=scope.history)
        make = _TermMaker(tables, totals.sections)
        self._required = [make.whole(phrase) for phrase in query.required]
        typed = [make.whole(phrase) for phrase in query.phrases]
        self.reach = sum(term.weight for term in typed)
        """About the score of a page that had every word."""

        unquoted = [term for term in typed if term not in self._required]
        prefixes, absent_needles = make.prefixes(unquoted)
        meant = make.stand_ins(query, absent_needles)
        self.stand_ins: dict[str, Term] = {}
        """For each word that seems mistyped, the term that is looked for in its place."""
        replacements = {}
        for word, stem in query.typed:
            if stem in meant:
                self.stand_ins[word] = make.whole((meant[stem],), _MISTYPED)
                replacements[words.padded([stem])] = self.stand_ins[word]
        typed = list(dict.fromkeys(replacements.get(term.needle, term) for term in typed))

        present = [term for term in typed + make.extras(query) + prefixes if term.rows]
        self.terms = sorted(present, key=lambda term: term.rows)[:_MAX_TERMS]
        """Rarest first."""
        self._typed = [term for term in typed if term in self.terms]
        self._pairs = [_Pair(first, second) for first, second in pairwise(self._typed)]
        self._words = {meant.get(stem, stem) for stem in chain(*query.phrases)}
        self._name = words.padded(meant.get(stem, stem) for _, stem in query.typed)
        self._spelling = words.spelling([word for word, _ in query.typed])

    def named(self, tables: FullText) -> dict[str, NameFit]:
        """The documents whose name is the query, by path."""
        spellings = tables.named(self._name)
        exact = {number for number, spelled in spellings if spelled == self._spelling}
        fits = {}
        for document in tables.numbered(number for number, _ in spellings):
            is_exact = document.number in exact
            fits[document.path] = NameFit.SAME_SPELLING if is_exact else NameFit.SAME_TERMS
        return fits

    def best(self, tables: FullText, count: int) -> list[RankedFile]:
        """Matches for about this many of the likeliest documents, in no order."""
        if not self.terms or not all(term.rows for term in self._required):
            return []
        rare = self._rarest(count)
        numbers = self._pick(tables, self._any_of(rare), count)
        if len(numbers) < count and rare != self.terms:
            numbers = self._pick(tables, self._any_of(self.terms), count)
        telling = self._telling(self._typed)
        if len(numbers) == count and len(telling) > 1:
            # The index favours short rows, even over a long one that has all of the words.
            numbers += self._pick(tables, [[term] for term in telling], count // 4)
        return [match for match in self.score(tables, tables.numbered(numbers)) if match.score]

    def score(self, tables: FullText, documents: Iterable[IndexedFile]) -> list[RankedFile]:
        """A match for each document within the scope, even if it holds none of the words."""
        matches = []
        for document in documents:
            if self._admits(document.category, document.retired, document.tags):
                match = self._match(tables, document)
                if match:
                    matches.append(match)
        return matches

    def _rarest(self, count: int) -> list[Term]:
        """The rarest terms, enough to find this many documents.

        Ranking every row that has a common word is slow, and changes little.
        """
        rare = []
        rows = 0
        for term in self.terms:
            if rows >= 4 * count and rows + term.rows > _ROWS_TO_RANK:
                break
            rare.append(term)
            rows += term.rows
        return rare

    def _telling(self, terms: list[Term]) -> list[Term]:
        """The terms that under half of the sections hold. Others cost time and weigh nothing."""
        return [term for term in terms if term.rows < self._section_count / 2]

    def _any_of(self, needed: list[Term]) -> list[list[Term]]:
        """Groups for `_pick` that find the rows with any of these terms, or with all quoted ones.

        A last group, which those rows match anyway, lets the other terms rank them.
        """
        groups = [[term] for term in self._required]
        if not groups:
            groups.append(needed)
        ranking = list(dict.fromkeys(chain(*groups, self._telling(self.terms))))
        if groups != [ranking]:
            groups.append(ranking)
        return groups

    def _pick(self, tables: FullText, groups: list[list[Term]], count: int) -> list[int]:
        """The documents that the index ranks best, of those with a term of every group."""
        patterns = []
        for group in groups:
            patterns.append([term.pattern for term in group])
        return tables.best(
            patterns,
            count,
            head_weight=_LABEL,
            history=self._scope.history,
            admits=self._admits if self._scope.is_filtered else None,
        )

    def _admits(self, category: str, retired: bool, tags: str) -> bool:
        """Whether a document is within the scope. Its tags are one on each line."""
        scope = self._scope
        if retired and not scope.history:
            return False
        if scope.category and fold(scope.category) != fold(category):
            return False
        return not scope.tag or notes.tag_key(scope.tag) in fold(tags).split("\n")

    def _match(self, tables: FullText, document: IndexedFile) -> RankedFile | None:
        """A document's score. None if it lacks a quoted phrase."""
        sections = tables.sections(document.number, history=self._scope.history)
        body = BREAK.join(section.terms for section in sections)
        everything = f"{document.title_terms}|{document.label_terms}|{body}"
        if not all(term.needle in everything for term in self._required):
            return None
        held = [term for term in self.terms if term.count(everything)]
        score = (1 - _PASSAGE_SHARE) * self._whole_score(held, document, body)
        score += _PASSAGE_SHARE * self._best_passage_score(held, document, body.split(BREAK))

        title_words = document.title_terms.split()
        spelled_share = sum(word in self._words for word in title_words) / max(len(title_words), 1)
        title_weight = sum(term.weight for term in held if term.count(document.title_terms))
        score += _NAMED * spelled_share * title_weight
        complete = all(term.needle in everything for term in self._typed)
        subject = 0 if self._words.issubset(title_words) else spelled_share
        return RankedFile(score, document.path, complete, subject)

    def _whole_score(self, terms: list[Term], document: IndexedFile, body: str) -> float:
        """The BM25 score of a document, with its body taken as one text."""
        worth = bm25.mention_worth(_BODY, len(body), self._usual_size)
        score = 0.0
        for term in terms:
            mentions = _head_worth(term, document) + worth * term.count(body)
            score += term.weight * bm25.saturation(mentions)
        return score

    def _best_passage_score(
        self, terms: list[Term], document: IndexedFile, passages: list[str]
    ) -> float:
        """The score of the best passage. The leading ones gain for words that stand together."""
        scores = [0.0] * len(passages)
        for term in terms:
            head = _head_worth(term, document)
            for place, passage in enumerate(passages):
                mentions = head + term.count(passage)
                if mentions:
                    scores[place] += term.weight * bm25.saturation(mentions, _PASSAGE_K1)
        leaders = sorted(range(len(passages)), key=scores.__getitem__, reverse=True)
        for place in leaders[:_PASSAGES_TO_WEIGH]:
            line = f"{document.title_terms}\n{passages[place]}"
            scores[place] += sum(pair.bonus(line) for pair in self._pairs)
        return max(scores)


def _head_worth(term: Term, document: IndexedFile) -> float:
    """How many mentions it is worth that a document has a term in its title or its labels."""
    if term.count(document.title_terms):
        return _TITLE
    if term.count(document.label_terms):
        return _LABEL
    return 0
