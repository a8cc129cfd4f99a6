"""Text as search compares it: one term for each word, with no case, accent or ending."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing

from brain_git.recall.language import BASE_FORMS

_UNSPACED = "\u0e00-\u0eff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
UNSPACED = f"[{_UNSPACED}]+"
"""Scripts in which no space marks a word's end. Each character is a term; a word is a phrase."""

_INDIC = "\u0900-\u0963\u0966-\u0dff"
_POINTS = "\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652\u0670"
"""Vowel signs, which `\\w` takes for a word's end. Hebrew and Arabic may leave theirs out."""

# Patterns with these ranges take milliseconds to compile, so ASCII text never asks for them.
_LANGUAGE = r"[a-zA-Z](?:\+\+|#(?!\w))"
_WORD = rf"{_LANGUAGE}|(?:[^\W_{_UNSPACED}]+|[{_INDIC}{_POINTS}])+|[{_UNSPACED}]"
_ASCII_WORD = rf"{_LANGUAGE}|[a-zA-Z0-9]+"
_NOISE = rf"[^\w+#{_UNSPACED}{_INDIC}]|_"
_TO_SPACES = {code: chr(code) if chr(code).isalnum() else " " for code in range(128)}
_SIGNED = re.compile(r"[+#](?<=[a-zA-Z].)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST = 64


def composed(text: str) -> str:
    """The text with each accent joined to its letter, so that words stay whole."""
    return unicodedata.normalize("NFC", text)


def split(text: str) -> list[str]:
    """The words of composed text. `c++` and `c#` are words, and "won't" is no form of "win"."""
    text = text.replace("won't", "will t").replace("won\u2019t", "will t")
    if text.isascii() and not (("+" in text or "#" in text) and _SIGNED.search(text)):
        return text.translate(_TO_SPACES).split()  # The same, several times as fast.
    return re.findall(_ASCII_WORD if text.isascii() else _WORD, text)


def spans(text: str) -> list[tuple[int, int]]:
    """Where each of those words is."""
    return [word.span() for word in re.finditer(_ASCII_WORD if text.isascii() else _WORD, text)]


def plain(word: str) -> str:
    """A word without case, accents or width."""
    if word.isascii():
        return word[:_LONGEST].lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold())
    return re.sub(_NOISE, "", composed(bare))[:_LONGEST] or "0"


class Analyser:
    """Turns text into terms. It works each distinct word out once."""

    def __init__(self) -> None:
        self._terms: dict[str, str] = {}
        self._parts: dict[str, list[str]] = {}

    def learn(self, words: Iterable[str]) -> None:
        """Work out many words at one go, which is far quicker than a few at a time."""
        if not (new := set(words).difference(self._terms)):
            return
        self._parts |= {
            word: parts for word in new if not word.islower() and (parts := _HUMP.split(word))[1:]
        }
        new.update(*(self._parts[word] for word in new & self._parts.keys()))
        forms = {word: BASE_FORMS.get(form := plain(word), form) for word in new}
        stems = _stems([form for form in set(forms.values()) if form.isascii() and form.isalpha()])
        self._terms |= {word: stems.get(form, form) for word, form in forms.items()}

    def terms(self, words: list[str]) -> list[str]:
        """One term for each word."""
        self.learn(words)
        return list(map(self._terms.__getitem__, words))

    def parts(self, word: str) -> list[str]:
        """The terms inside a `camelCase` word that has been learnt."""
        return [self._terms[part] for part in self._parts.get(word, ())]

    def line(self, words: list[str]) -> str:
        """Learnt words as they are stored: their terms in order, then the parts of compounds.

        Each term has a space of its own on either side, so `str.count` finds terms and phrases.
        """
        terms = list(map(self._terms.__getitem__, words))
        for word in sorted(self._parts.keys() & words) if self._parts else ():
            terms += self.parts(word)
        return padded(terms)


def padded(terms: Iterable[str]) -> str:
    return f" {'  '.join(terms)} "


def _stems(forms: list[str]) -> dict[str, str]:
    """SQLite has the Porter stemmer, and shows its work only through an index."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter ascii')")
        connection.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        connection.execute("INSERT INTO words VALUES (?)", [" ".join(forms)])
        found = connection.execute("SELECT offset, term FROM stems")
        return {forms[offset]: stem for offset, stem in found}
