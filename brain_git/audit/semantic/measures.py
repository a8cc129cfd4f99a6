"""The words of a page as a reader sees them, and what is kept of them to compare pages."""

import re
import zlib
from collections.abc import Container
from typing import NamedTuple

from brain_git.formats.markdown import DEFINITION
from brain_git.formats.page import Page
from brain_git.formats.text import clean, fold
from brain_git.formats.words import as_counted

SKETCH_SIZE = 32

_ADDRESS = re.compile(r"\]\([^()\s]*+\)|://\S++|</?[a-z][a-z\d]*+(?:[ \t][^<>\n]*+)?>")
_UNSEEN = re.compile(
    r"(?P<code>^[ \t>]*+(?P<fence>```++|~~~++)(?P<language>[^`\n]*+)\n.*?(?:(?P=fence)|\Z)"
    r"|`[^`\n]++`)|<!--.*?(?:-->|\Z)|%%.*?%%|<%.*?%>",
    re.S | re.M,
)
_QUERIES = ("dataview", "dataviewjs", "query", "tasks", "base")
_QUOTED = re.compile(r'(?P<negated>-(?:path:)?|!= *|![\w.]*\(?)?"(?P<text>[^"\n]+)"')
_MEDIA = re.compile(r"!\[|<(?:img|iframe|video|audio|svg|script)\b|\{\{|\{%|```|~~~|`\$?=", re.I)
_LINK = re.compile(r"\[\[[^\[\]]|\]\([^()\s]|://\w")
_HEADING = re.compile(r"[ >]*#{1,6}\s")


class MeasuredLine(NamedTuple):
    code: int
    """Equal for two lines with the same words."""
    words: int
    is_heading: bool
    has_link: bool


class Measure(NamedTuple):
    """What is kept of each page's text, so that all pages fit in memory."""

    lines: list[MeasuredLine]
    words: int
    has_media: bool
    """It shows more than words: a picture, an embed, code or a query."""
    digest: int
    """Equal for two texts with the same words."""
    sketch: list[int]
    """The smallest hashes of its phrases. Texts that share most phrases share many of these."""
    queried: set[str]
    """What its queries ask for by name, such as a folder."""


def seen(text: str) -> str:
    """The text without comments and link definitions, and with its queries emptied."""

    def kept(match: re.Match[str]) -> str:
        if _is_query(match):
            return "```"
        return match["code"] or ""

    text = clean(text)
    if any(sign in text for sign in ("<!--", "%%", "<%", "```")):
        text = _UNSEEN.sub(kept, text)
    return DEFINITION.sub("", text) if "]:" in text else text


def asked_for(query: str) -> set[str]:
    """The quoted names that a query or a base asks for, as in `FROM "Books"`. None is negated."""
    return {
        fold(name["text"]).strip("/") for name in _QUOTED.finditer(query) if not name["negated"]
    }


def _queried(text: str) -> set[str]:
    """The names that the query blocks of a text ask for."""
    if "```" not in text:
        return set()
    return asked_for("\n".join(block[0] for block in _UNSEEN.finditer(text) if _is_query(block)))


def _is_query(block: re.Match[str]) -> bool:
    """Whether a block of code is a query, which Obsidian shows as its results."""
    return (block["language"] or "").strip() in _QUERIES


def words_in(text: str) -> list[str]:
    """The words that a reader sees, folded."""
    return _words(seen(text))


def body(page: Page) -> str:
    """What a reader sees of the truth, without the heading that repeats the title."""
    return re.sub(r"\A\s*# .*", "", seen(page.truth))


def body_words(page: Page, without: Container[int] = ()) -> list[str]:
    """The words of the body, without the lines whose `MeasuredLine.code` is in `without`."""
    words = []
    for line in body(page).split("\n"):
        line_words = _words(line)
        if _code(line_words) not in without:
            words += line_words
    return words


def phrases(words: list[str]) -> set[int]:
    """A hash of every run of three words. Python's hash of numbers, unlike text's, never varies."""
    codes = [zlib.crc32(word.encode()) for word in words]
    return set(map(hash, zip(codes, codes[1:], codes[2:], strict=False)))


def measure(page: Page) -> Measure:
    """Reduce a page's body to the counts and hashes by which it is judged."""
    text = body(page)
    lines = []
    all_words = []
    for line in filter(None, text.split("\n")):
        words = _words(line)
        all_words += words
        is_heading = bool(_HEADING.match(line))
        has_link = bool(_LINK.search(line))
        lines.append(MeasuredLine(_code(words), len(words), is_heading, has_link))
    hashes = sorted(phrases(all_words))
    return Measure(
        lines=lines,
        words=len(all_words),
        has_media=bool(_MEDIA.search(text)),
        digest=hash(tuple(hashes)),
        sketch=hashes[:SKETCH_SIZE],
        queried=_queried(page.truth),
    )


def likeness(first: set[int] | set[str], second: set[int] | set[str]) -> float:
    """The share of all their items that two sets have in common."""
    shared = len(first.intersection(second))
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def _words(text: str) -> list[str]:
    """Split a text into folded words, without addresses and HTML tags."""
    return as_counted(fold(_ADDRESS.sub(" ", text)))


def _code(words: list[str]) -> int:
    """A number that is equal for two lines with the same words."""
    return hash(" ".join(words))
