"""Entries that another tool has rewritten: a spell-checker's corrections and a formatter's damage.

A correction is on the record when a later entry's `corrects` has the fingerprint of the old
wording. The record cannot quote that wording, or the spell-checker would correct it there too.
"""

import re
from collections.abc import Iterable, Sequence

from brain_git.formats import yaml_read
from brain_git.formats.sameness import essence
from brain_git.formats.text import digest, fold
from brain_git.formats.timeline import TimelineEntry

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


def fingerprint(entry: TimelineEntry) -> str:
    """A short hash of an entry's wording, by which a later entry can name it."""
    return digest(essence(entry).encode(errors="replace"))[:12]


def letters(entry: TimelineEntry) -> str:
    """An entry's text without the spaces, emphasis and escapes that a formatter may change."""
    return re.sub(r"[\s*_\\]", "", essence(entry))


def recorded(entries: Iterable[TimelineEntry]) -> set[str]:
    """The fingerprints of the wordings that these entries say were corrected."""
    fingerprints: set[str] = set()
    for entry in entries:
        if "corrects:" in entry.text:
            fingerprints.update(yaml_read.as_list(entry.fields.get("corrects")))
    return fingerprints


def uncorrected(
    lost: Iterable[TimelineEntry], fresh: Sequence[TimelineEntry]
) -> list[TimelineEntry]:
    """The lost entries that no recorded correction accounts for.

    A correction needs two fresh entries: the new wording, and one that names the old fingerprint.
    """
    corrected = recorded(fresh)
    if not corrected:
        return list(lost)
    times = {entry.get("time") for entry in fresh}
    wordings = {letters(entry) for entry in fresh}
    missing = []
    for entry in lost:
        is_replaced = entry.get("time") in times or letters(entry) in wordings
        if not (is_replaced and fingerprint(entry) in corrected):
            missing.append(entry)
    return missing


def is_small(old: TimelineEntry, new: TimelineEntry) -> bool:
    """Whether only spelling, punctuation or an article differs, and no figure or negation."""
    if old.fields.keys() != new.fields.keys() or letters(old) == letters(new):
        return False
    changed = [key for key in old.fields if old.fields[key] != new.fields[key]]
    return all(key in _WORDED and is_respelled(old.get(key), new.get(key)) for key in changed)


def is_respelled(old: str, new: str) -> bool:
    """Whether two texts have the same figures and negations, and nearly the same words."""
    old = fold(old)
    new = fold(new)
    if _figures_and_negations(old) != _figures_and_negations(new):
        return False
    old_words = _words(old)
    new_words = _words(new)
    if len(old_words) + len(new_words) > _MOST_WORDS:
        return False
    from difflib import SequenceMatcher  # Late, since every write loads this module.

    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        if not _is_typo(old_words[start:end], new_words[new_start:new_end]):
            return False
    return True


def _figures_and_negations(text: str) -> list[str]:
    """The numbers of a text in order, with `not` for each negation."""
    return [mark if mark.isdigit() else "not" for mark in _WEIGHTY.findall(text)]


def _is_typo(old_words: list[str], new_words: list[str]) -> bool:
    """Whether two runs of words differ in a few letters, and no word became its opposite."""
    from rapidfuzz.distance import OSA

    before = "".join(old_words)
    after = "".join(new_words)
    words = min(len(old_words), len(new_words))
    # Two letters in five may differ, but at least one and at most three for each word.
    allowed = max(len(before), len(after)) * 2 // 5
    allowed = min(max(allowed, words), 3 * words)
    if OSA.distance(before, after) > allowed:
        return False
    return all(_opposites(word).isdisjoint(new_words) for word in old_words)


def _opposites(word: str) -> set[str]:
    """What a prefix can turn a word into: `unsafe` for `safe`, and `disable` for `enable`."""
    opposites = set()
    for first, second in _OPPOSED:
        for prefix, opposed in ((first, second), (second, first)):
            stem = word.removeprefix(prefix)
            if word.startswith(prefix) and len(stem) >= _SHORTEST_STEM:
                opposites.add(opposed + stem)
    return opposites


def _words(text: str) -> list[str]:
    """The words of a text without articles, even jumbled ones, and with a doubled word once."""
    words: list[str] = []
    for word in re.findall(r"[^\W_]+", text):
        is_doubled = bool(words) and words[-1] == word
        if sorted(word) not in _ARTICLES and not is_doubled:
            words.append(word)
    return words
