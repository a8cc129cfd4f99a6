"""Ranking the skills on offer by a need in plain words."""

from collections.abc import Sequence

from brain_git.formats import bm25
from brain_git.formats.text import fold
from brain_git.skills.registries.offers import Offer

_FIELDS = (bm25.Field(weight=2.0), bm25.Field(), bm25.Field(weight=0.3))
"""The name, the description, and the plugin or folder that a skill is in."""


def ranked(offers: Sequence[Offer], need: str) -> list[Offer]:
    """The offers that have any word of the need, the best first.

    One whose name is the need leads. Those whose name only holds it, as `postgresql` holds
    `postgres`, come last.
    """
    records = [(offer.name, offer.header.description, offer.group) for offer in offers]
    scores = bm25.scores(need, records, _FIELDS)
    typed = "-".join(fold(need).split())
    found = []
    for offer, score in zip(offers, scores, strict=True):
        if score or typed in fold(f"{offer.spec} {offer.header.description}"):
            found.append((fold(offer.name) == typed, score, offer))
    found.sort(key=lambda row: row[:2], reverse=True)
    return [offer for _, _, offer in found]
