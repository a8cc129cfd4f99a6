"""Noticing that a new page is on the same subject as another.

Shared words do not tell whether two pages agree, so the note never says that they do.

It runs within a write, so it leaves the search index alone. The catalog's titles, tags and first
sentences pick a few pages, and only those are read.
"""

import heapq
import unicodedata
from typing import NamedTuple

from brain_git.formats import words
from brain_git.formats.text import one_line
from brain_git.store.rows import Row, prose
from brain_git.store.view import View

_PAGES_TO_READ = 16
_CLUES = 12
_STEM = 5
"""Only so many letters of a word are compared, which drops endings in any language."""
_ENOUGH_WORDS = 3
_SAME = 0.6
"""The share of their words that two similar pages have in common."""
_WITHIN = 0.8
"""The share of a short page's words that a longer, similar one has too."""


class _Wording(NamedTuple):
    """A page as it is compared."""

    title: str
    title_words: list[str]
    truth_words: list[str]

    @classmethod
    def of(cls, title: str, truth: str) -> "_Wording":
        return cls(_plain(title), _word_starts(title), _word_starts(truth))


def notes(view: View, title: str, truth: str) -> list[str]:
    """A warning for the current page that is most like this one, if any is much like it."""
    row = closest(view, title, truth)
    if not row:
        return []
    return [
        f"{row.id} ({one_line(row.title, 80)}) seems to be on the same subject: whether this agrees"
        f" with it or overturns it, keep one page, with `git brain update-truth {row.id}`"
    ]


def closest(view: View, title: str, truth: str) -> Row | None:
    """The current page that is most like this text, if any is much like it."""
    new = _Wording.of(title, truth)
    clues = new.title_words[: _CLUES // 2] + new.truth_words
    rows = _likely(view, clues[:_CLUES])
    scores = []
    for row, page in zip(rows, view.catalog.read_pages(rows), strict=True):
        scores.append(_likeness(new, _Wording.of(row.title, prose(page))))
    if max(scores, default=0) < _SAME:
        return None
    return rows[scores.index(max(scores))]


def _likeness(new: _Wording, old: _Wording) -> float:
    """How much a new page is like an old one, from 0 to 1. The same title gives 1."""
    if new.title == old.title:
        return 1
    if len(new.title_words) > 1 and set(new.title_words) == set(old.title_words):
        return 1
    if len(new.truth_words) < _ENOUGH_WORDS:
        return 0
    shared = len(set(new.truth_words).intersection(old.truth_words))
    share_of_new = shared / len(new.truth_words)
    if share_of_new >= _WITHIN and shared >= 2 * _ENOUGH_WORDS:
        return share_of_new
    return 2 * shared / (len(new.truth_words) + len(old.truth_words))


def _likely(view: View, clues: list[str]) -> list[Row]:
    """The current pages whose line in the index has most of these words."""
    retired = view.catalog.retired_paths()
    hits = {}
    for collection in view.catalog.collections():
        for path, _, title, _, _, tags, summary in view.catalog.index_entries(collection):
            if path not in retired:
                line = f"{title} {tags} {summary}".casefold()
                hits[path] = sum(clue in line for clue in clues)
    best = heapq.nlargest(_PAGES_TO_READ, hits, key=lambda path: hits[path])
    return view.catalog.at(best)


def _word_starts(text: str) -> list[str]:
    """The starts of a text's keywords, in order and once each.

    A number is kept whole: `Minutes 2026-01` is not `Minutes 2026-02`.
    """
    starts = []
    for unit in words.topical_units(_plain(text)):
        word = "".join(unit)
        if word.isalpha():
            word = word.removesuffix("s")[:_STEM]
        starts.append(word)
    return list(dict.fromkeys(starts))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()
