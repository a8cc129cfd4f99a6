"""Noticing that a new page says what another already does.

It runs within a write, so it leaves the search index alone. The catalog's titles, tags and first
sentences pick a few pages, and only those are read.
"""

import heapq
import re
import unicodedata

from brain_git.formats.text import one_line
from brain_git.store.rows import Row, prose
from brain_git.store.view import View

_PAGES_TO_READ, _CLUES = 16, 12
_WORD = re.compile(
    r"(?=([\u3040-\u30ff\u3400-\u9fff]{2}))|([^\W_\u3040-\u30ff\u3400-\u9fff]{3,}|\d+)"
)
"""Two characters of an unspaced script, a word long enough to mean something, or a number."""
_STEM = 5
"""Only so many letters of a word are compared, which drops endings in any language."""
_SLIGHT = "the and for are was with that this not but our its from has have che per non del con una"
_ENOUGH_WORDS = 3
_SAME, _WITHIN = 0.6, 0.8
"""The share of both pages' words that they have in common; and of the new one's, if it is short."""


def notes(view: View, title: str, truth: str) -> list[str]:
    """A warning for the current page that is most like this one, if any is much like it."""
    own_title, own_truth = _words(title), _words(truth)
    rows = _likely(view, [*list(own_title)[: _CLUES // 2], *own_truth][:_CLUES])

    def likeness(row: Row, truth: str) -> float:
        other_title, other_truth = _words(row.title), _words(truth)
        if _plain(title) == _plain(row.title) or (len(own_title) > 1 and own_title == other_title):
            return 1
        if len(own_truth) < _ENOUGH_WORDS:
            return 0
        shared = len(own_truth.keys() & other_truth)
        within = shared / len(own_truth)
        if within >= _WITHIN and shared >= 2 * _ENOUGH_WORDS:
            return within
        return 2 * shared / (len(own_truth) + len(other_truth))

    pages = view.catalog.read_pages(rows)
    scores = [likeness(row, prose(page)) for row, page in zip(rows, pages, strict=True)]
    if max(scores, default=0) < _SAME:
        return []
    row = rows[scores.index(max(scores))]
    return [
        f"{row.id} ({one_line(row.title, 80)}) already says much the same:"
        f" if it is one subject, keep it there with `git brain update-truth {row.id}`"
    ]


def _likely(view: View, clues: list[str]) -> list[Row]:
    """The current pages whose line in the index has most of these words."""
    found, retired = {}, view.catalog.retired_paths()
    for collection in view.catalog.collections():
        for path, _, title, _, _, tags, summary in view.catalog.index_entries(collection):
            if path not in retired:
                line = f"{title} {tags} {summary}".casefold()
                found[path] = sum(clue in line for clue in clues)
    best = heapq.nlargest(_PAGES_TO_READ, found, key=found.__getitem__)
    return view.catalog.at(best)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _words(text: str) -> dict[str, None]:
    """The starts of a text's words, in order and once each."""
    found = (pair or word for pair, word in _WORD.findall(_plain(text)))
    slight = _SLIGHT.split()
    return dict.fromkeys(_start(word) for word in found if word not in slight)


def _start(word: str) -> str:
    """A number is kept whole: `Minutes 2026-01` is not `Minutes 2026-02`."""
    return word.removesuffix("s")[:_STEM] if word.isalpha() else word
