"""Words and dates as search compares them.

Each word becomes one term, with no case, accent or ending. A date becomes a few marks, since a
question spells it in words and a timeline in numbers.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from brain_git.search.fulltext import stems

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

_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose,chosen come:came draw:drew,drawn drink:drank,drunk
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
    fly:flew,flown foot:feet forget:forgot,forgotten freeze:froze,frozen get:got,gotten
    give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held
    index:indices keep:kept know:knew,known lead:led learn:learnt leave:left lend:lent lose:lost
    make:made man:men mean:meant meet:met mouse:mice pay:paid person:people rebuild:rebuilt
    rewrite:rewrote,rewritten ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent
    shoot:shot show:shown sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent
    stand:stood steal:stole,stolen swim:swam take:took,taken teach:taught tell:told think:thought
    throw:threw,thrown tooth:teeth understand:understood wake:woke wear:wore,worn wife:wives
    win:won woman:women write:wrote,written
"""
_BASE_FORMS = {
    form: base
    for base, _, forms in (item.partition(":") for item in _IRREGULAR.split())
    for form in forms.split(",")
}
"""A stemmer cannot see that "what did we choose" is answered by "we chose"."""

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH = "|".join([*_MONTHS, "sept", *(name[:3] for name in _MONTHS)])
_NUMBER = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = (
    r"\b(\d{4})[-/](\d\d)(?:[-/](\d\d))?(?!\d)"
    rf"|\b(?:(in|during|last|early|late|mid)[ -]|{_NUMBER} (?:of )?)?({_MONTH})\b\.?"
    rf"(?: {_NUMBER}\b(?!:))?(?:,? (\d{{4}})\b)?"
)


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


def spelling(words: list[str]) -> str:
    """Words as a name is compared: plain, but with their endings."""
    return " ".join(map(plain, words))


class Analyser:
    """Turns text into terms. It works each distinct word out once."""

    def __init__(self) -> None:
        self._terms: dict[str, str] = {}
        self._parts: dict[str, list[str]] = {}

    def learn(self, words: Iterable[str]) -> None:
        """Work out many words at one go, which is far quicker than a few at a time."""
        if not (new := set(words).difference(self._terms)):
            return
        for word in list(new):
            if not word.islower() and len(parts := _HUMP.split(word)) > 1:
                self._parts[word] = parts
                new.update(parts)
        forms = {word: _BASE_FORMS.get(form := plain(word), form) for word in new}
        stem_of = stems([form for form in set(forms.values()) if form.isascii() and form.isalpha()])
        self._terms |= {word: stem_of.get(form, form) for word, form in forms.items()}

    def terms(self, words: list[str]) -> list[str]:
        """One term for each word."""
        self.learn(words)
        return [self._terms[word] for word in words]

    def parts(self, word: str) -> list[str]:
        """The terms inside a `camelCase` word that has been learnt."""
        return [self._terms[part] for part in self._parts.get(word, ())]

    def line(self, words: list[str]) -> str:
        """Learnt words as they are stored: their terms in order, then the parts of compounds.

        Each term has a space of its own on either side, so `str.count` finds terms and phrases.
        """
        terms = [self._terms[word] for word in words]
        for word in sorted(self._parts.keys() & words) if self._parts else ():
            terms += self.parts(word)
        return padded(terms)


def padded(terms: Iterable[str]) -> str:
    return f" {'  '.join(terms)} "


class Date(NamedTuple):
    """A month, with its year and its day where they are given."""

    year: str
    month: str
    day: str

    def spellings(self) -> list[tuple[str, ...]]:
        """As terms in a row: the month of `2026-06-22`, and the whole of it."""
        whole = [tuple(self)] if self.day else []
        return [(self.year, self.month), *whole] if self.year else []

    def marks(self) -> list[str]:
        """Terms for the month and the day. No word or number looks like one."""
        month = f"0on{self.year}m{self.month}"
        return [month, f"{month}d{self.day}"] if self.day else [month]


def dates_in(text: str) -> Iterator[Date]:
    """The dates in a text. A month's name alone may be a verb or a person, so it is none."""
    for found in re.findall(_DATE, text.lower()):
        year, month, day, lead, before, name, after, named_year = found
        if year:
            yield Date(year, month, day)
        elif lead or before or after or named_year:
            number = next(n for n, full in enumerate(_MONTHS, 1) if full.startswith(name))
            day = before or after
            yield Date(named_year, f"{number:02d}", day and day.zfill(2))


def day_marks(*texts: str) -> list[str]:
    """The marks of a document's own day, which is the first whole date in these texts."""
    dates = (date for text in texts if re.search(r"\d{4}", text) for date in dates_in(text))
    own = next((date for date in dates if date.year and date.day), None)
    return [*own.marks(), *own._replace(year="").marks()] if own else []
