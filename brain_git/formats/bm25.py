"""Scoring texts against a query, by BM25 with fields.

A term is worth more the rarer it is. Each further mention adds less than the one before, and a
mention in a long text counts for less than one in a short text. Texts are lines of terms, as
`words.Analyser.line` makes them.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from brain_git.formats import words

K1 = 1.2
"""How many mentions earn half of a term's weight."""
B = 0.6
"""How far a text is discounted for being long, from 0 to 1."""


class Field(NamedTuple):
    """One part of every record, such as its name or its description."""

    weight: float = 1.0
    """What a mention in it is worth."""
    length_discount: float = B


def rarity(holders: int, total: int) -> float:
    """The weight of a term that so many of the texts hold. It is above 0 even if all do."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def saturation(mentions: float, k1: float = K1) -> float:
    """The share of a term's weight that so many mentions earn, from 0 towards 1."""
    return mentions / (k1 + mentions)


def mention_worth(field: Field, size: int, usual_size: float) -> float:
    """What one mention counts for in a field of this size."""
    discount = field.length_discount
    return field.weight / (1 - discount + discount * size / usual_size)


class Scorer(NamedTuple):
    """One query against records that all have the same fields."""

    weights: Mapping[str, float]
    """The weight of each term or phrase of the query, by its `words.padded` form."""
    fields: Sequence[Field]
    usual_sizes: Sequence[float]
    """The mean length of each field's line."""

    def score(self, lines: Sequence[str]) -> float:
        """The score of a record, given a line of terms for each field."""
        worths = []
        for field, line, usual_size in zip(self.fields, lines, self.usual_sizes, strict=True):
            worths.append(mention_worth(field, len(line), usual_size))
        score = 0.0
        for needle, weight in self.weights.items():
            mentions = 0.0
            for line, worth in zip(lines, worths, strict=True):
                mentions += worth * line.count(needle)
            score += weight * saturation(mentions)
        return score


def scores(query: str, records: Sequence[Sequence[str]], fields: Sequence[Field]) -> list[float]:
    """The score of each record, which is a plain text for each field. 0 means no word in common.

    The query's stop words count only if it has no other words.
    """
    if not records:
        return []
    analyser = words.Analyser()
    lines = _as_lines(analyser, records)
    units = words.units(words.composed(query))
    weights = {}
    for unit in words.without_stop_words(units) or units:
        needle = words.padded(analyser.terms(unit))
        holders = sum(needle in "|".join(record) for record in lines)
        weights[needle] = rarity(holders, len(records))
    usual_sizes = [sum(map(len, column)) / len(column) for column in zip(*lines, strict=True)]
    scorer = Scorer(weights, fields, usual_sizes)
    return [scorer.score(record) for record in lines]


def _as_lines(analyser: words.Analyser, records: Sequence[Sequence[str]]) -> list[list[str]]:
    """The records with each text turned into a line of terms."""
    split_records = []
    vocabulary: set[str] = set()
    for record in records:
        split_texts = [words.split(words.composed(text)) for text in record]
        vocabulary.update(*split_texts)
        split_records.append(split_texts)
    analyser.learn(vocabulary)
    return [list(map(analyser.line, record)) for record in split_records]
