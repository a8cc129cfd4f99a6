"""Entries that another tool has rewritten: a spell-checker's corrections and a formatter's damage.

A correction is on the record when a later entry's `corrects` has the fingerprint of the old
wording. The record cannot quote that wording, or the spell-checker would correct it there too.
"""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from brain_git.formats import yaml_read
from brain_git.formats.sameness import essence
from brain_git.formats.text import digest, fold
from brain_git.formats.timeline import Entry

_WORDED = ("summary", "source", "reverses", "reinstates")
_ARTICLES = [sorted(word) for word in ("a", "an", "the")]
_WEIGHTY = re.compile(r"\d+|\b(?:not?|never|cannot|without)\b|(?:[sd]|\b[dw]o|\bca|\bare)n['’]?t\b")
_NEGATING = ("a", "anti", "de", "dis", "il", "im", "in", "ir", "mis", "non", "un")
_OPPOSED = [
    *(("", prefix) for prefix in _NEGATING),
    *(("en", "de"), ("en", "dis"), ("in", "de"), ("in", "ex"), ("im", "ex"), ("up", "down")),
]
_SHORTEST_STEM = 4
_MOST_WORDS = 2000


def fingerprint(entry: Entry) -> str:
    return digest(essence(entry).encode(errors="replace"))[:12]


def letters(entry: Entry) -> str:
    """What is left of an entry whatever a Markdown formatter does to it."""
    return re.sub(r"[\s*_\\]", "", essence(entry))


def recorded(entries: Iterable[Entry]) -> set[str]:
    """The fingerprints of the wordings that these entries say were corrected."""
    records = (entry for entry in entries if "corrects:" in entry.text)
    return {name for entry in records for name in yaml_read.as_list(entry.fields.get("corrects"))}


def uncorrected(lost: Iterable[Entry], fresh: Sequence[Entry]) -> list[Entry]:
    """The lost entries but for those that a new one replaces, with another saying so."""
    if not (named := recorded(fresh)):
        return list(lost)
    present = {mark for entry in fresh for mark in (entry.get("time"), letters(entry))}
    return [
        entry
        for entry in lost
        if fingerprint(entry) not in named
        or present.isdisjoint((entry.get("time"), letters(entry)))
    ]


def is_small(old: Entry, new: Entry) -> bool:
    """Whether only spelling, punctuation or an article differs, and no figure or negation."""
    if old.fields.keys() != new.fields.keys() or letters(old) == letters(new):
        return False
    return all(
        old.fields[key] == new.fields[key] or (key in _WORDED and _respelled(old, new, key))
        for key in old.fields
    )


def _respelled(old: Entry, new: Entry, key: str) -> bool:
    from rapidfuzz.distance import OSA

    texts = [fold(entry.get(key)) for entry in (old, new)]
    figures = [[mark if mark.isdigit() else "not" for mark in _WEIGHTY.findall(t)] for t in texts]
    was, now = (_words(text) for text in texts)
    if figures[0] != figures[1] or len(was) + len(now) > _MOST_WORDS:
        return False
    for _, start, end, new_start, new_end in SequenceMatcher(None, was, now, False).get_opcodes():
        before, after = "".join(was[start:end]), "".join(now[new_start:new_end])
        words = min(end - start, new_end - new_start)
        allowed = min(max(max(len(before), len(after)) * 2 // 5, words), 3 * words)
        if OSA.distance(before, after) > allowed:
            return False
        if any(_opposites(word).intersection(now[new_start:new_end]) for word in was[start:end]):
            return False
    return True


def _opposites(word: str) -> set[str]:
    """What a prefix can turn a word into: `unsafe` for `safe`, and `disable` for `enable`."""
    return {
        other + stem
        for pair in _OPPOSED
        for own, other in (pair, pair[::-1])
        if word.startswith(own) and len(stem := word.removeprefix(own)) >= _SHORTEST_STEM
    }


def _words(text: str) -> list[str]:
    """Without articles, even jumbled ones, and with a doubled word once."""
    words = [word for word in re.findall(r"[^\W_]+", text) if sorted(word) not in _ARTICLES]
    return [word for word, last in zip(words, ["", *words], strict=False) if word != last]
