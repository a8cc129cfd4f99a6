"""The things that one query looks for, each weighted by how rare it is in the index."""

import math
import re
from sqlite3 import Connection
from typing import NamedTuple

from brain_git.recall.query import Phrase
from brain_git.recall.words import padded

_NEAR = 0.2
_PREFIX = 0.4
"""What `postgresql` is worth to a search for `postgres`."""


class Term(NamedTuple):
    expression: str
    """For the index."""
    needle: str
    """For `str.count` in stored terms. That of a prefix has no space at its end."""
    rows: int
    weight: float
    beside: str = ""
    """The needle of the whole word, whose mentions a prefix must not count again."""

    def count(self, terms: str) -> int:
        found = terms.count(self.needle)
        return found - terms.count(self.beside) if found and self.beside else found


class TermMaker:
    def __init__(self, connection: Connection, rows: int) -> None:
        self._connection = connection
        self._rows = rows

    def whole(self, phrase: Phrase, share: float = 1.0) -> Term:
        expression = f'"{" ".join(phrase)}"'
        rows = self._count(expression)
        return Term(expression, padded(phrase), rows, share * self._rarity(rows))

    def prefix(self, whole: Term) -> Term | None:
        """Longer words. For one that is nowhere, also other endings: `frasi` finds `frase`."""
        root = whole.needle.strip()
        if not whole.rows and len(root) > 4 and root[-1] in "aeiou":
            root = root[:-1]
        if not root.isalpha() or len(root) < (5 if whole.rows else 4):
            return None
        rows = self._count(expression := f'"{root}" *')
        weight = _PREFIX * self._rarity(rows)
        return (
            Term(expression, f" {root}", rows, weight, whole.needle) if rows > whole.rows else None
        )

    def _count(self, expression: str) -> int:
        sql = "SELECT count(*) FROM postings WHERE postings MATCH ?"
        return int(self._connection.execute(sql, [expression]).fetchone()[0])

    def _rarity(self, rows: int) -> float:
        """Unlike the index's own measure, it stays positive in a brain of three pages."""
        return math.log(1 + (self._rows - rows + 0.5) / (rows + 0.5))


class Pair:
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
