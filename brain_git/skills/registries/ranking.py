"""Ranking the skills on offer by a need in plain words."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from brain_git.formats import bm25, words
from brain_git.formats.text import fold
from brain_git.skills.registries.offers import Offer

_FIELDS = (bm25.Field(weight=2.0), bm25.Field(), bm25.Field(weight=0.3))
"""The name, the description, and the plugin or folder that a skill is in."""
_PARTICLE = r"(?<=\w) (?:up|out|off|down)(?!\S)"
"""The second word of a verb. It is dropped, so that `speed up` does not find `set up`."""
_COMPLETION_WORTH = 0.5
_SHORTEST_BEGINNING = 3


class _Match(NamedTuple):
    offer: Offer
    has_the_name: bool
    """Whether the need is the offer's name."""
    score: float


def ranked(offers: Sequence[Offer], need: str) -> list[Offer]:
    """The offers that have any word of the need, the best first. An exact name beats any score."""
    records = [(offer.name, offer.header.description, offer.group) for offer in offers]
    topic = re.sub(_PARTICLE, "", need)
    as_typed = bm25.scores(topic, records, _FIELDS)
    completed = bm25.scores(_completions(topic, records), records, _FIELDS)
    name = "-".join(fold(need).split())
    found = []
    for offer, typed_score, completed_score in zip(offers, as_typed, completed, strict=True):
        score = typed_score + _COMPLETION_WORTH * completed_score
        if score:
            found.append(_Match(offer, fold(offer.name) == name, score))
    found.sort(key=lambda match: (match.has_the_name, match.score), reverse=True)
    return [match.offer for match in found]


def _completions(need: str, records: Sequence[Sequence[str]]) -> str:
    """The offers' words that complete a cut-off word of the need, as `kubernetes` does `kube`."""
    text = " ".join(chain.from_iterable(records))
    known = set(map(words.plain, words.split(text)))
    completions = []
    for typed in words.keywords(need):
        if len(typed) >= _SHORTEST_BEGINNING and typed not in known:
            completions += sorted(word for word in known if word.startswith(typed))
    return " ".join(completions)
