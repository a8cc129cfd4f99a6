"""Parsing a search into the phrases to look for. The double quote is its only syntax."""

import re
from typing import NamedTuple

from brain_git.errors import UsageError
from brain_git.formats import words
from brain_git.formats.words import Phrase, Unit
from brain_git.search import days

MAX_CHARACTERS = 10_000
MAX_RESULTS = 1_000_000
"""A larger limit is taken for this one, which SQLite can still count to."""

_QUOTED = re.compile(r'"([^"]*)"')
_AS_ASCII = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},  # Full-width forms.
    **dict.fromkeys(map(ord, "“”„‟«»「」『』〝〞"), ord('"')),
}
_JOINED = re.compile(r"\w+(?:[-_./:]+\w+)*(?:\+\+|#)?")
_SPELLING = 0.5
_ASIDE = 0.25
"""What another spelling, and a word that frames the question, count for beside a typed word."""

_FRAMING_WORDS = """
    ask asked asking back chat chatted conversation conversations describe described discuss
    discussed discussing earlier explain happen happened know mention mentioned mentions previous
    previously recall regarding remember remind said say talk talked talking think thinking told
    want wanted wonder wondered wondering
"""
_FRAMING = rf"\b(?:{'|'.join(_FRAMING_WORDS.split())}|(?:kind|sort|type)s?(?= of\b))\b"
"""How people lead up to a question: "remind me what we said". Rare in a brain, yet no topic."""


class TypedWord(NamedTuple):
    word: str
    term: str


class Query(NamedTuple):
    phrases: list[Phrase]
    """All that counts, in the order typed."""
    required: list[Phrase]
    """Those that were in quotes."""
    extras: dict[Phrase, float]
    """What else counts, and for how much of a word: other spellings, dates, and asides."""
    typed: list[TypedWord]
    """Every word, stop words too."""


def parse(text: str) -> Query:
    """What to look for, given what was typed. An empty or overlong search is refused."""
    if len(text) > MAX_CHARACTERS:
        raise UsageError(
            f"a search may be at most {MAX_CHARACTERS:,} characters long", "ask a shorter question"
        )
    if not text.strip():
        raise UsageError("there is nothing to search for", "give some words or a question")
    text = tidy(text)
    analyser = words.Analyser()
    typed_words = words.split(text)
    typed = list(map(TypedWord, typed_words, analyser.terms(typed_words)))
    quotations = [words.split(inside) for inside in _QUOTED.findall(text)]
    required = [analyser.phrase(quotation) for quotation in quotations if quotation]

    unquoted = _QUOTED.sub(" ", text)
    units = words.units(unquoted)
    topical = words.without_stop_words(units)
    asides = _asides(unquoted, units, topical)
    wanted = [unit for unit in topical if unit not in asides]
    if not wanted and not required:
        wanted = units
    phrases = [analyser.phrase(unit) for unit in wanted] + required

    extras = {analyser.phrase(unit): _ASIDE for unit in asides}
    extras |= dict.fromkeys(_other_spellings(analyser, unquoted, topical), _SPELLING)
    extras |= _dates(unquoted)
    return Query(list(dict.fromkeys(phrases)), required, extras, typed)


def tidy(text: str) -> str:
    """The text as if typed on a plain keyboard: straight quotes, and no full-width forms."""
    return words.composed(text.translate(_AS_ASCII))


def _other_spellings(analyser: words.Analyser, text: str, topical: list[Unit]) -> list[Phrase]:
    """The phrases that find `foo-bar` as a whole, and `fooBar` in its parts."""
    if not text.isascii():
        text = re.sub(words.UNSPACED, " ", text)
    spellings = []
    for joined in _JOINED.findall(text):
        parts = words.split(joined)
        if len(parts) > 1:
            spellings.append(analyser.phrase(parts))
    for unit in topical:
        parts = analyser.parts(unit[0])
        if parts:
            spellings.append(tuple(parts))
    return spellings


def _asides(text: str, units: list[Unit], topical: list[Unit]) -> list[Unit]:
    """The words that only frame a question. Among keywords, or by themselves, they are a topic."""
    stop_word_count = len(units) - len(topical)
    if stop_word_count < 2:
        return []
    framing = set(re.findall(_FRAMING, text.lower()))
    asides = [unit for unit in topical if unit[0].lower() in framing]
    if asides == topical:
        return []
    return asides


def _dates(text: str) -> dict[Phrase, float]:
    """The phrases that find the dates of a text, each with its share of a word's weight.

    A date finds the documents of that day or month, and the text that has it in numbers.
    """
    shares: dict[Phrase, float] = {}
    for date in days.dates_in(text):
        for spelling in date.spellings():
            shares[spelling] = _SPELLING
        for mark in date.marks():
            shares[(mark,)] = 1 / len(date.marks())
    return shares
