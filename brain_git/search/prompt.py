"""Which pages clearly fit a prompt to a coding agent. For most prompts none does.

A search always has a best hit, so this asks something else: is it more than chance that a page has
these words? Each word that a sentence shares with one passage is evidence, by how unlikely a page
is to hold it. Each word that the page lacks counts against it, and so does the number of pages.
Words are all that it compares, so it never waits for a model.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from brain_git.formats import words
from brain_git.formats.words import Phrase
from brain_git.search import query
from brain_git.search.everyday import everyday_phrases, without_everyday_chinese
from brain_git.search.fulltext import Document, FullText, in_head, phrase_pattern
from brain_git.search.index import BREAK, Index
from brain_git.store.rows import ListedPage

MOST = 3

_ENDS = 3000
"""Of a longer prompt, this many characters are read at each end, where the request is."""
_CANDIDATES, _TERMS = 24, 32
_PASTED = re.compile(
    r"^[ \t]*(```|~~~)(?s:.*?)(?:^[ \t]*\1|\Z)|^(?:  |\t)+[^-*\s\d].*|^.*[;{}][ \t\r]*$", re.M
)
"""A fenced block, or a line that is indented or ends as code does."""
_SENTENCE_END = re.compile(r"[.!?]\s+|[\n。！？]")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[_./-][A-Za-z0-9]+)*")
_MADE_UP = re.compile(r"[a-z][A-Z]|[A-Z]{2}|[A-Za-z]\d|\w[_./]\w")

_EVERYDAY, _PLAIN, _CODE_NAME = 0.6, 0.06, 0.01
"""The chance that a page holds a word of each kind, as far as a small brain cannot tell."""
_TRUST = 20
"""In a brain of this many pages, its own counts weigh as much as those chances."""
_HEAD_CHANCE = 0.1
"""Of the pages that hold a word, about this share have it in their title or labels."""
_TITLE, _REPEATED = 0.5, 0.5
"""Added for a word of the title, and for each doubling of its mentions."""
_LONG_NAME = 2.0
"""Added for a long made-up name, which two authors seldom both think of."""
_ELSEWHERE = 0.5
"""What a word is worth that the page has, but not in its best passage."""
_LACKING = 0.35
_PAIR = 0.55
"""What two characters of Chinese are worth. Pairs overlap, and half of them are no word."""
_ENOUGH = 1.0
_OF_THE_BEST = 0.5


@dataclass(frozen=True)
class Fit(ListedPage):
    """A page that a prompt is about."""

    summary: str
    """The first line of what it believes."""


class _Word(NamedTuple):
    phrase: Phrase
    chance: float
    share: float


class _Clue(NamedTuple):
    needle: str
    surprise: float
    """How unlikely a page is to hold the word, as a logarithm."""
    head_surprise: float
    """The same for its title or labels."""
    share: float
    is_everyday: bool


def fitting(index: Index, prompt: str) -> list[Fit]:
    """At most three current pages, the best first."""
    if len(prompt) > 2 * _ENDS:
        prompt = f"{prompt[:_ENDS]}\n{prompt[-_ENDS:]}"
    sentences = list(_sentences(query.tidy(prompt)))
    if not sentences:
        return []
    evidence = index.run(lambda tables: _weigh(tables, sentences))
    needed = max(_ENOUGH, _OF_THE_BEST * max(evidence.values(), default=0))
    rows = [row for row in index.view.catalog.at(evidence) if evidence[row.path] >= needed]
    return [
        Fit(r.id, r.title, r.category or r.role, r.status, r.tag_list, r.path, r.summary)
        for r in sorted(rows, key=lambda row: -evidence[row.path])[:MOST]
    ]


def _sentences(prompt: str) -> Iterator[list[_Word]]:
    """The words of each sentence, and of all together. In pasted code only made-up names count."""
    analyser, everyday = words.Analyser(), everyday_phrases()
    analyser.learn(words.split(prompt))

    def names(text: str) -> dict[Phrase, _Word]:
        made_up = (name for name in _NAME.findall(text) if _MADE_UP.search(name))
        parts = [words.split(name) for name in made_up]
        parts += [[word] for name in parts for word in name if _MADE_UP.search(word)]
        phrases = (tuple(analyser.terms(name)) for name in parts)
        return {p: _Word(p, _CODE_NAME, 1) for p in phrases if p not in everyday}

    def plain(text: str) -> Iterator[_Word]:
        for unit in words.topical_units(without_everyday_chinese(text)):
            phrase = tuple(analyser.terms(unit))
            is_slight = phrase in everyday or len("".join(unit)) < 2 or unit[0].isdigit()
            yield _Word(phrase, _EVERYDAY if is_slight else _PLAIN, _PAIR if unit[1:] else 1)

    prose = _PASTED.sub("\n", prompt)
    for text in dict.fromkeys([prose, *_SENTENCE_END.split(prose)]):
        if found := {word.phrase: word for word in plain(text)} | names(text):
            yield list(found.values())
    for block in _PASTED.finditer(prompt):
        for line in dict.fromkeys(block[0].splitlines()):
            if found := names(line):
                yield list(found.values())


def _weigh(tables: FullText, sentences: list[list[_Word]]) -> dict[str, float]:
    """The evidence for each likely page, by path."""
    total = tables.totals().sections
    asked = {word.phrase: word for sentence in sentences for word in sentence}
    rows = {phrase: tables.count(phrase_pattern(phrase)) for phrase in asked}

    def surprise(found: int, chance: float) -> float:
        return -math.log((found + _TRUST * chance) / (total + _TRUST))

    @cache
    def clue(word: _Word) -> _Clue:
        needle, found = words.padded(word.phrase), rows[word.phrase]
        if word.chance == _EVERYDAY:
            slight = min(surprise(found, _EVERYDAY), -math.log(_EVERYDAY))
            return _Clue(needle, slight, 2 * slight, word.share, True)
        heads = found and tables.count(in_head(phrase_pattern(word.phrase)))
        in_title = surprise(heads, _HEAD_CHANCE * word.chance)
        extra = _LONG_NAME if word.chance == _CODE_NAME and len(needle) > 12 else 0
        return _Clue(
            needle, surprise(found, word.chance) + extra, in_title + extra, word.share, False
        )

    telling = [word for word in asked.values() if rows[word.phrase] and word.chance != _EVERYDAY]
    telling.sort(key=lambda word: -clue(word).surprise)
    if not (patterns := [phrase_pattern(word.phrase) for word in telling[:_TERMS]]):
        return {}
    likely = tables.best([patterns], _CANDIDATES, head_weight=3, history=False, admits=None)
    clues = [[clue(word) for word in sentence] for sentence in sentences]
    by_chance = math.log(total + _TRUST) + math.log(len(sentences)) / 2
    return {
        document.path: _evidence(tables, document, clues) - by_chance
        for document in tables.numbered(likely)
        if document.is_knowledge
    }


def _evidence(tables: FullText, document: Document, sentences: list[list[_Clue]]) -> float:
    """That of the sentence and the passage which have most in common."""
    body = BREAK.join(section.terms for section in tables.sections(document.number, history=False))
    passages, best = body.split(BREAK), 0.0
    for clues in sentences:
        sure, in_body = 0.0, []
        for clue in clues:
            mentions, in_title = body.count(clue.needle), clue.needle in document.title_terms
            if not clue.is_everyday:
                repeats = min(math.log2(mentions or 1), 3)
                sure += clue.share * (_TITLE * in_title + _REPEATED * repeats)
            if in_title or clue.needle in document.label_terms:
                sure += clue.share * clue.head_surprise
            elif mentions:
                in_body.append(clue)
            else:
                sure -= clue.share**2 * _LACKING * min(clue.surprise, -math.log(_PLAIN))
        for terms in passages if in_body else [""]:
            near = (
                c.share * c.surprise * (1 if c.needle in terms else _ELSEWHERE) for c in in_body
            )
            best = max(best, sure + sum(near))
    return best
