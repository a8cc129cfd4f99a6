"""From what was typed to the things to look for. No character is syntax but `"`."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from brain_git.errors import UsageError
from brain_git.recall import words
from brain_git.recall.language import MONTHS, PARTICLES, STOP_WORDS

MAX_CHARACTERS = 10_000

Phrase = tuple[str, ...]
"""Terms in a row. Most phrases are one term."""

_QUOTED = re.compile(r'["“]([^"“”]*)["”]')
_JOINED = re.compile(r"\w+(?:[-_./:]+\w+)*(?:\+\+|#)?")
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = rf"\b(?:{_DAY} (?:of )?)?({'|'.join(MONTHS)}),? (?:{_DAY},? )?(\d{{4}})\b"
_QUESTION_FROM = 5
"""An unspaced run of this many characters is taken for a sentence rather than a word."""


class Query(NamedTuple):
    phrases: list[Phrase]
    """All that counts, in the order typed."""
    required: list[Phrase]
    """Those that were in quotes."""
    extras: list[Phrase]
    """Other spellings: `foo-bar` whole, `fooBar` in parts, `June 2026` as `2026-06`."""


def parse(text: str) -> Query:
    if len(text) > MAX_CHARACTERS:
        raise UsageError(
            f"a search may be at most {MAX_CHARACTERS:,} characters long", "ask a shorter question"
        )
    if not text.strip():
        raise UsageError("there is nothing to search for", "give some words or a question")
    text = words.composed(text)
    analyser = words.Analyser()
    analyser.learn(words.split(text))
    quoted = (words.split(inside) for inside in _QUOTED.findall(text))
    required = [tuple(analyser.terms(found)) for found in quoted if found]
    loose = _QUOTED.sub(" ", text)
    runs = [loose] if loose.isascii() else re.split(f"({words.UNSPACED})", loose)
    units = _units(runs)
    topical = _without_stop_words(units)
    phrases = [tuple(analyser.terms(unit)) for unit in topical or ([] if required else units)]
    joined = map(words.split, _JOINED.findall(" ".join(runs[::2])))
    extras = [tuple(analyser.terms(found)) for found in joined if found[1:]]
    extras += [tuple(parts) for unit in topical if (parts := analyser.parts(unit[0]))]
    extras += _dates(loose)
    return Query(list(dict.fromkeys(phrases + required)), required, list(dict.fromkeys(extras)))


def _dates(text: str) -> Iterator[Phrase]:
    """Timelines and the diary spell dates in numbers, and questions in words."""
    for before, name, after, year in re.findall(_DATE, text.lower()):
        yield (month := (year, f"{MONTHS.index(name) + 1:02d}"))
        if day := before or after:
            yield (*month, day.zfill(2))


def _units(runs: list[str]) -> list[list[str]]:
    """Each word alone; in every second run, which is unspaced, each pair of characters."""
    units = []
    for number, run in enumerate(runs):
        if number % 2 == 0:
            units += [[word] for word in words.split(run)]
            continue
        pieces = PARTICLES.split(run) if len(run) >= _QUESTION_FROM else [run]
        for piece in filter(None, pieces):
            units += list(map(list, pairwise(piece))) or [[piece]]
    return units


def _without_stop_words(units: list[list[str]]) -> list[list[str]]:
    """The question's language is the one with more of its stop words there. `IT` is not `it`."""
    spelled = ["".join(unit) for unit in units]
    stops = max(STOP_WORDS, key=lambda stops: sum(words.plain(word) in stops for word in spelled))
    shouting = "".join(spelled).isupper()
    return [
        unit
        for unit, word in zip(units, spelled, strict=True)
        if words.plain(word) not in stops or (word[1:] and word.isupper() and not shouting)
    ]
