"""The word that was meant, for one that nothing holds."""

import string

from brain_git.formats import words
from brain_git.search.everyday import everyday_phrases
from brain_git.search.fts import Vocabulary

MAX_TYPOS = 6
"""How many words of one query are respelled."""
_SHORTEST = 4
_ANY_SLIP = 5
"""In a word shorter than this, another letter nearly always makes another real word."""
_TWO_SLIPS = 8
_LONGEST = 32


def meant(tables: Vocabulary, word: str, term: str) -> str | None:
    """The term in the index that is nearest to a word, and of those the most common."""
    word = words.plain(word)
    if not word.isalpha() or not _SHORTEST <= len(word) <= _LONGEST:
        return None
    if (term,) in everyday_phrases():
        return None
    # A slip can keep the stemmer from seeing the ending, so whole words are varied, not stems.
    frequencies = tables.frequencies(words.Analyser().terms(_one_slip_from(word)))
    if not frequencies and (len(word) >= _TWO_SLIPS or not word.isascii()):
        frequencies = _nearest(tables, word, term)
    return max(sorted(frequencies), key=frequencies.__getitem__, default=None)


def _one_slip_from(word: str) -> list[str]:
    """The words that one typing slip would turn into this one.

    The slip swaps two letters or leaves one out. In a longer word, one may be wrong or too many.
    """
    letters = {*string.ascii_lowercase, *word}
    variants = []
    for at in range(len(word) + 1):
        start = word[:at]
        end = word[at:]
        variants += [start + letter + end for letter in letters]
        if len(end) >= 2:
            variants.append(start + end[1] + end[0] + end[2:])
        if end and len(word) >= _ANY_SLIP:
            variants.append(start + end[1:])
            if start:
                variants += [start + letter + end[1:] for letter in letters]
    return variants


def _nearest(tables: Vocabulary, word: str, term: str) -> dict[str, int]:
    """The frequency of each term with the word's first letter that is fewest slips away."""
    from rapidfuzz.distance import OSA

    limit = 2 if len(term) >= _TWO_SLIPS - 1 else 1
    frequencies = tables.frequencies_from(word[0])
    slips = {other: OSA.distance(term, other, score_cutoff=limit) for other in frequencies}
    fewest = min([limit, *slips.values()])
    return {other: frequencies[other] for other in slips if slips[other] == fewest}
