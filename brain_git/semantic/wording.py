"""A page's words, and how alike two texts are."""

import re
import zlib
from typing import NamedTuple

from brain_git.formats.page import Page
from brain_git.formats.references import DEFINITION
from brain_git.formats.text import fold

SKETCH_SIZE = 32

# Scripts without spaces count a word for each character.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s!-/:-@\[-`{{-~\u2000-\u206f\u3000-\u303f{_UNSPACED}]+")
_ADDRESS = re.compile(r"\]\([^()\s]*+\)|://\S++")
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_MEDIA = re.compile(r"!\[|<(?:img|iframe|video|audio|svg|script)\b|\{\{|\{%", re.I)


class Measure(NamedTuple):
    """What is kept of each page's text, so that all pages fit in memory."""

    words: int
    has_media: bool
    digest: int
    """Equal for two texts with the same words."""
    sketch: list[int]
    """The smallest hashes of its phrases. Texts that share most phrases share many of these."""


def words(text: str) -> list[str]:
    """The words that a reader sees, folded."""
    if "]:" in text:
        text = DEFINITION.sub("", text)
    return _WORD.findall(fold(_ADDRESS.sub(" ", _UNSEEN.sub(" ", text))))


def body_words(page: Page) -> list[str]:
    """The words of the truth, without the heading that repeats the title."""
    return words(re.sub(r"\A# .*", "", page.truth))


def phrases(found: list[str]) -> set[int]:
    """Every run of three words. Python's hash of numbers, unlike that of text, never varies."""
    codes = list(map(zlib.crc32, map(str.encode, found)))
    return set(map(hash, zip(codes, codes[1:], codes[2:], strict=False)))


def measure(page: Page) -> Measure:
    found = body_words(page)
    runs = sorted(phrases(found))
    return Measure(
        len(found), bool(_MEDIA.search(page.truth)), hash(tuple(runs)), runs[:SKETCH_SIZE]
    )


def likeness(first: set[int] | set[str], second: set[int] | set[str]) -> float:
    """The share of all their items that two sets have in common."""
    shared = len(first.intersection(second))
    return shared / (len(first) + len(second) - shared) if shared else 0.0
