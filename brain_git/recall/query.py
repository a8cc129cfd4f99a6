"""From what was typed to the things to look for. No character is syntax but `"`."""

import re
from itertools import pairwise
from typing import NamedTuple

from brain_git.errors import UsageError
from brain_git.recall import days, words
from brain_git.recall.language import FRAMING, PARTICLES, STOP_WORDS

MAX_CHARACTERS = 10_000

Phrase = tuple[str, ...]
"""Terms in a row. Most phrases are one term."""

_QUOTED = re.compile(r'["“]([^"“”]*)["”]')
_JOINED = re.compile(r"\w+(?:[-_./:]+\w+)*(?:\+\+|#)?")
_SPELLING, _ASIDE = 0.5, 0.25
_QUESTION_FROM = 5
"""An unspaced run of this many characters is taken for a sentence rather than a word."""


class Query(NamedTuple):
    phrases: list[Phrase]
    """All that counts, in the order typed."""
    required: list[Phrase]
    """Those that were in quotes."""
    extras: dict[Phrase, float]
    """What else counts, and for how much of a word: other spellings, dates, and asides."""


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
    asides = _asides(loose, units, topical)
    wanted = [unit for unit in topical if unit not in asides] or ([] if required else units)
    phrases = [tuple(analyser.terms(unit)) for unit in wanted]
    # `foo-bar` is also looked for whole, and `fooBar` in parts.
    joined = map(words.split, _JOINED.findall(" ".join(runs[::2])))
    spellings = [tuple(analyser.terms(found)) for found in joined if found[1:]]
    spellings += [tuple(parts) for unit in topical if (parts := analyser.parts(unit[0]))]
    extras = {tuple(analyser.terms(unit)): _ASIDE for unit in asides}
    extras |= dict.fromkeys(spellings, _SPELLING) | _dates(loose)
    return Query(list(dict.fromkeys(phrases + required)), required, extras)


def _asides(text: str, units: list[list[str]], topical: list[list[str]]) -> list[list[str]]:
    """The words that only frame a question. Among keywords, or by themselves, they are a topic."""
    if len(units) - len(topical) < 2:
        return []
    framing = set(re.findall(FRAMING, text.lower()))
    found = [unit for unit in topical if unit[0].lower() in framing]
    return found if found != topical else []


def _dates(text: str) -> dict[Phrase, float]:
    """A date finds the documents of that day or month, and the text that has it in numbers."""
    found: dict[Phrase, float] = {}
    for date in days.named(text):
        found |= dict.fromkeys(date.spellings(), _SPELLING)
        found |= {(mark,): 1 / len(date.marks()) for mark in date.marks()}
    return found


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
