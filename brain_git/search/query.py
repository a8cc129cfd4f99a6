"""Parsing a search into the phrases to look for. The double quote is its only syntax."""

import re
from itertools import pairwise
from typing import NamedTuple

from brain_git.errors import UsageError
from brain_git.search import words

MAX_CHARACTERS = 10_000

Phrase = tuple[str, ...]
"""Terms in a row. Most phrases are one term."""

_QUOTED = re.compile(r'"([^"]*)"')
_AS_ASCII = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},  # Full-width forms.
    **dict.fromkeys(map(ord, "“”„‟«»「」『』〝〞"), ord('"')),
}
_JOINED = re.compile(r"\w+(?:[-_./:]+\w+)*(?:\+\+|#)?")
_SPELLING, _ASIDE = 0.5, 0.25
_QUESTION_FROM = 5
"""An unspaced run of this many characters is taken for a sentence rather than a word."""

_ENGLISH = """
    a about after again all also am an and any anything are aren as at be because been before
    being between both but by can could couldn d did didn do does doesn doing don during each ever
    for from had has hasn have haven having he her here hers herself him himself his how i if in
    into is isn it its itself just ll m many me might much must my myself no nor not of on onto or
    our ours please re s shall she should so some something such t tell than that the their theirs
    them themselves then there these they this those through to too us ve very was wasn we were
    weren what when where whether which while who whom whose why will with would you your yours
"""
_ITALIAN = """
    a abbiamo ad agli ai al all alla alle allo anche che chi ci come con cosa cui d da dai dal dall
    dalla degli dei del dell della delle dello di dove e ed era fra gli ha hanno ho i il in l la le
    lo ma mi ne negli nei nel nell nella nelle noi non o per perche piu qual quale quali quando
    quanti quanto quella quello questa questo se si sono su sua sue sui sul sull sulla suo tra un
    una uno viene
"""
_STOP_WORDS = (frozenset(_ENGLISH.split()), frozenset(_ITALIAN.split()))
"""A list for each language. They stay apart because Italian's `ai` and `era` are English topics."""

_FRAMING_WORDS = """
    ask asked asking back chat chatted conversation conversations describe described discuss
    discussed discussing earlier explain happen happened know mention mentioned mentions previous
    previously recall regarding remember remind said say talk talked talking think thinking told
    want wanted wonder wondered wondering
"""
_FRAMING = rf"\b(?:{'|'.join(_FRAMING_WORDS.split())}|(?:kind|sort|type)s?(?= of\b))\b"
"""How people lead up to a question: "remind me what we said". Rare in a brain, yet no topic."""

_PARTICLES = re.compile(
    "为什么|什么|怎么样?|如何|哪[些里个]?|我们|是否|[的了吗呢]|[はがをの]|ですか|ますか"
)
"""These separate the words of a Chinese or Japanese question."""


class Query(NamedTuple):
    phrases: list[Phrase]
    """All that counts, in the order typed."""
    required: list[Phrase]
    """Those that were in quotes."""
    extras: dict[Phrase, float]
    """What else counts, and for how much of a word: other spellings, dates, and asides."""
    typed: list[tuple[str, str]]
    """Every word, stop words too, with its term."""


def parse(text: str) -> Query:
    if len(text) > MAX_CHARACTERS:
        raise UsageError(
            f"a search may be at most {MAX_CHARACTERS:,} characters long", "ask a shorter question"
        )
    if not text.strip():
        raise UsageError("there is nothing to search for", "give some words or a question")
    text = tidy(text)
    analyser = words.Analyser()
    every = words.split(text)
    typed = list(zip(every, analyser.terms(every), strict=True))
    quoted = (words.split(inside) for inside in _QUOTED.findall(text))
    required = [tuple(analyser.terms(found)) for found in quoted if found]
    loose = _QUOTED.sub(" ", text)
    runs = _runs(loose)
    units = _units(runs)
    topical = _without_stop_words(units)
    asides = _asides(loose, units, topical)
    wanted = [unit for unit in topical if unit not in asides] or ([] if required else units)
    phrases = [tuple(analyser.terms(unit)) for unit in wanted]
    # `foo-bar` is also looked for whole, and `fooBar` in parts.
    joined = map(words.split, _JOINED.findall(" ".join(runs[::2])))
    spellings = [tuple(analyser.terms(found)) for found in joined if len(found) > 1]
    spellings += [tuple(parts) for unit in topical if (parts := analyser.parts(unit[0]))]
    extras = {tuple(analyser.terms(unit)): _ASIDE for unit in asides}
    extras |= dict.fromkeys(spellings, _SPELLING) | _dates(loose)
    return Query(list(dict.fromkeys(phrases + required)), required, extras, typed)


def tidy(text: str) -> str:
    """The text as if typed on a plain keyboard: straight quotes, and no full-width forms."""
    return words.composed(text.translate(_AS_ASCII))


def topical_units(text: str) -> list[list[str]]:
    """The words of a text but for the stop words. Two unspaced characters stand for a word."""
    return _without_stop_words(_units(_runs(text)))


def _runs(text: str) -> list[str]:
    """Stretches of spaced and of unspaced script, by turns."""
    return [text] if text.isascii() else re.split(f"({words.UNSPACED})", text)


def _asides(text: str, units: list[list[str]], topical: list[list[str]]) -> list[list[str]]:
    """The words that only frame a question. Among keywords, or by themselves, they are a topic."""
    if len(units) - len(topical) < 2:
        return []
    framing = set(re.findall(_FRAMING, text.lower()))
    found = [unit for unit in topical if unit[0].lower() in framing]
    return found if found != topical else []


def _dates(text: str) -> dict[Phrase, float]:
    """A date finds the documents of that day or month, and the text that has it in numbers."""
    found: dict[Phrase, float] = {}
    for date in words.dates_in(text):
        found |= dict.fromkeys(date.spellings(), _SPELLING)
        found |= {(mark,): 1 / len(date.marks()) for mark in date.marks()}
    return found


def _units(runs: list[str]) -> list[list[str]]:
    """The words of the spaced runs, and each pair of characters of the unspaced runs between."""
    units = []
    for number, run in enumerate(runs):
        if number % 2 == 0:
            units += [[word] for word in words.split(run)]
            continue
        pieces = _PARTICLES.split(run) if len(run) >= _QUESTION_FROM else [run]
        for piece in filter(None, pieces):
            units += list(map(list, pairwise(piece))) or [[piece]]
    return units


def _without_stop_words(units: list[list[str]]) -> list[list[str]]:
    """The question's language is the one with more of its stop words there. `IT` is not `it`."""
    spelled = ["".join(unit) for unit in units]
    stops = max(_STOP_WORDS, key=lambda stops: sum(words.plain(word) in stops for word in spelled))
    shouting = "".join(spelled).isupper()
    return [
        unit
        for unit, word in zip(units, spelled, strict=True)
        if words.plain(word) not in stops or (word[1:] and word.isupper() and not shouting)
    ]
