"""The word that was meant, for one that nothing holds."""

import string

from brain_git.formats import words
from brain_git.search.everyday import everyday_phrases
from brain_git.search.fulltext import Vocabulary

MAX_TYPOS = 6
"""How many words of one query are respelled."""
_SHORTEST, _ANY_SLIP, _TWO_SLIPS, _LONGEST = 4, 5, 8, 32
"""Lengths. Among the shortest words, another letter nearly always makes another real word."""


def meant(tables: Vocabulary, word: str, term: str) -> str | None:
    """The term in the index that is nearest to a word, and of those the most common."""
    word = words.plain(word)
    if not (word.isalpha() and _SHORTEST <= len(word) <= _LONGEST) or (term,) in everyday_phrases():
        return None
    # A slip can keep the stemmer from seeing the ending, so whole words are varied, not stems.
    found = tables.frequencies(words.Analyser().terms(_one_slip_from(word)))
    if not found and (len(word) >= _TWO_SLIPS or not word.isascii()):
        found = _nearest(tables, word, term)
    return max(sorted(found), key=found.__getitem__, default=None)


def _one_slip_from(word: str) -> list[str]:
    """With two letters swapped or one left out, and in a longer word one wrong or too many."""
    letters = {*string.ascii_lowercase, *word}
    cuts = [(word[:n], word[n:]) for n in range(len(word) + 1)]
    found = [start + end[1] + end[0] + end[2:] for start, end in cuts if end[1:]]
    found += [start + letter + end for start, end in cuts for letter in letters]
    if len(word) >= _ANY_SLIP:
        found += [start + letter + end[1:] for start, end in cuts[1:-1] for letter in letters]
        found += [start + end[1:] for start, end in cuts[:-1]]
    return found


def _nearest(tables: Vocabulary, word: str, term: str) -> dict[str, int]:
    """The terms with the same start that are fewest slips away, in any alphabet."""
    from rapidfuzz.distance import OSA

    limit = 2 if len(term) >= _TWO_SLIPS - 1 else 1
    starting = tables.frequencies_from(word[0])
    slips = {other: OSA.distance(term, other, score_cutoff=limit) for other in starting}
    fewest = min(limit, *slips.values(), limit)
    return {other: starting[other] for other in slips if slips[other] == fewest}
