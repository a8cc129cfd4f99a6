"""How text is split into words, which of them say nothing, and how a word becomes a term.

A term is a word as it is compared: with no case, accent or ending. `bm25.py` scores terms.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from itertools import pairwise

Phrase = tuple[str, ...]
"""Terms in a row. Most phrases are one term."""
Unit = list[str]
"""One word, or two characters of an unspaced script, which stand for a word."""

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
_SIGNS_TO_SPACES = {code: chr(code) if chr(code).isalnum() else " " for code in range(128)}
_LANGUAGE_SIGN = re.compile(r"[+#](?<=[a-zA-Z].)")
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
"""Each base with its forms. A stemmer cannot see that "we chose" answers "what did we choose"."""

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

_PARTICLES = "为什么|什么|怎么样?|如何|哪[些里个]?|我们|是否|[的了吗呢]|[はがをの]|ですか|ますか"
"""These separate the words of a Chinese or Japanese question."""
_QUESTION_FROM = 5
"""An unspaced run of this many characters is taken for a sentence rather than a word."""


def composed(text: str) -> str:
    """The text with each accent joined to its letter, so that words stay whole."""
    return unicodedata.normalize("NFC", text)


def split(text: str) -> list[str]:
    """The words of composed text. `c++` and `c#` are words, and "won't" is no form of "win"."""
    text = text.replace("won't", "will t").replace("won\u2019t", "will t")
    if not text.isascii():
        return re.findall(_WORD, text)
    if _LANGUAGE_SIGN.search(text):
        return re.findall(_ASCII_WORD, text)
    return text.translate(_SIGNS_TO_SPACES).split()  # The same, several times as fast.


def as_counted(text: str) -> list[str]:
    """Like `split`, but a Korean word stays whole, as its writer would count it."""
    if text.isascii():
        return split(text)
    return re.findall(f"[\uac00-\ud7af]+|{_WORD}", text)


def spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each word that `split` finds."""
    pattern = _ASCII_WORD if text.isascii() else _WORD
    return [word.span() for word in re.finditer(pattern, text)]


def plain(word: str) -> str:
    """A word without case, accents or width. One that is nothing but marks becomes `0`."""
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
        """Work out the terms of many words at one go, which is far quicker than a few at a time."""
        new = set(words).difference(self._terms)
        if not new:
            return
        for word in list(new):
            parts = [word] if word.islower() else _HUMP.split(word)
            if len(parts) > 1:
                self._parts[word] = parts
                new.update(parts)
        forms = {}
        for word in new:
            form = plain(word)
            forms[word] = _base_forms().get(form, form)
        stems = _stems([form for form in set(forms.values()) if form.isascii() and form.isalpha()])
        for word, form in forms.items():
            self._terms[word] = stems.get(form, form)

    def terms(self, words: list[str]) -> list[str]:
        """One term for each word."""
        self.learn(words)
        return [self._terms[word] for word in words]

    def phrase(self, words: list[str]) -> Phrase:
        """The terms of these words, as a phrase."""
        return tuple(self.terms(words))

    def parts(self, word: str) -> list[str]:
        """The terms inside a `camelCase` word that has been learnt."""
        return [self._terms[part] for part in self._parts.get(word, ())]

    def line(self, words: list[str]) -> str:
        """Learnt words as they are stored: their terms in order, then the parts of compounds.

        Each term has a space of its own on either side, so `str.count` finds terms and phrases.
        """
        terms = [self._terms[word] for word in words]
        for word in sorted(self._parts.keys() & words):
            terms += self.parts(word)
        return padded(terms)


def padded(terms: Iterable[str]) -> str:
    """Terms in one string, each with a space of its own on either side."""
    return f" {'  '.join(terms)} "


def keywords(text: str) -> list[str]:
    """The plain words of a text, in order and without stop words, which include `no` and `not`."""
    return [plain("".join(unit)) for unit in topical_units(composed(text))]


def key_terms(text: str) -> list[str]:
    """The keywords of a text without their endings, so that `retries` equals `retry`."""
    analyser = Analyser()
    analyser.learn(split(composed(text)))
    return ["".join(analyser.terms(unit)) for unit in topical_units(composed(text))]


def topical_units(text: str) -> list[Unit]:
    """The units of composed text, without the stop words."""
    return without_stop_words(units(text))


def units(text: str) -> list[Unit]:
    """Each word of composed text, and each pair of neighbouring characters in unspaced script."""
    if text.isascii():
        return [[word] for word in split(text)]
    found: list[Unit] = []
    for run in re.split(f"({UNSPACED})", text):
        if re.match(UNSPACED, run):
            found += _character_pairs(run)
        else:
            found += [[word] for word in split(run)]
    return found


def _character_pairs(run: str) -> list[Unit]:
    """The overlapping pairs of an unspaced run. A sentence is first cut at its particles."""
    pieces = [run]
    if len(run) >= _QUESTION_FROM:
        pieces = re.split(_PARTICLES, run)
    pairs: list[Unit] = []
    for piece in pieces:
        if len(piece) == 1:
            pairs.append([piece])
        else:
            pairs += [list(pair) for pair in pairwise(piece)]
    return pairs


def without_stop_words(units: list[Unit]) -> list[Unit]:
    """The units that are not stop words of the language that has most of its stop words there.

    An acronym stays, since `IT` is not `it`, unless the whole text is in capitals.
    """
    spelled = ["".join(unit) for unit in units]
    stop_words = max(_STOP_WORDS, key=lambda stops: sum(plain(word) in stops for word in spelled))
    is_shouted = "".join(spelled).isupper()
    kept = []
    for unit, word in zip(units, spelled, strict=True):
        is_acronym = len(word) > 1 and word.isupper() and not is_shouted
        if is_acronym or plain(word) not in stop_words:
            kept.append(unit)
    return kept


@cache
def _base_forms() -> dict[str, str]:
    """The base of each irregular form, such as `choose` for `chose`."""
    bases = {}
    for item in _IRREGULAR.split():
        base, forms = item.split(":")
        for form in forms.split(","):
            bases[form] = base
    return bases


def irregular_forms() -> list[str]:
    """The English words whose base a stemmer cannot see, and those bases."""
    return [*_base_forms(), *_base_forms().values()]


def stop_words() -> list[list[str]]:
    """The words that say nothing, in a list for each language."""
    return [sorted(language) for language in _STOP_WORDS]


def _stems(words: list[str]) -> dict[str, str]:
    """The stem of each English word. SQLite's Porter stemmer can only be read through an index."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter ascii')")
        connection.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        connection.execute("INSERT INTO words VALUES (?)", [" ".join(words)])
        rows = connection.execute("SELECT offset, term FROM stems")
        return {words[offset]: stem for offset, stem in rows}
