"""Which pages clearly fit a prompt to a coding agent. For most prompts none does.

A search always has a best hit, so this asks something else: is it more than chance that a page has
these words? Each word that a sentence shares with one passage is evidence, by how unlikely a page
is to hold it. Each word that the page lacks counts against it, and so does the number of pages.
Words are all that it compares, so it never waits for a model.
"""

import math
import re
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from brain_git.formats import words
from brain_git.formats.words import Phrase
from brain_git.search import query
from brain_git.search.everyday import everyday_phrases, without_everyday_chinese
from brain_git.search.fts import in_head, phrase_pattern
from brain_git.search.fulltext import FullText, IndexedFile
from brain_git.search.index import BREAK, SearchIndex
from brain_git.store.rows import ListedPage

MOST = 3

_ENDS = 3000
"""Of a longer prompt, this many characters are read at each end, where the request is."""
_CANDIDATES = 24
_TERMS = 32
_PASTED = re.compile(
    r"^[ \t]*(```|~~~)(?s:.*?)(?:^[ \t]*\1|\Z)|^(?:  |\t)+[^-*\s\d].*|^.*[;{}][ \t\r]*$", re.M
)
"""A fenced block, or a line that is indented or ends as code does."""
_SENTENCE_END = re.compile(r"[.!?]\s+|[\n。！？]")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[_./-][A-Za-z0-9]+)*")
_MADE_UP = re.compile(r"[a-z][A-Z]|[A-Z]{2}|[A-Za-z]\d|\w[_./]\w")

_EVERYDAY = 0.6
_PLAIN = 0.06
_CODE_NAME = 0.01
"""The chance that a page holds a word of each kind, as far as a small brain cannot tell."""
_TRUST = 20
"""In a brain of this many pages, its own counts weigh as much as those chances."""
_HEAD_CHANCE = 0.1
"""Of the pages that hold a word, about this share have it in their title or labels."""
_TITLE = 0.5
_REPEATED = 0.5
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
    """That a page holds a word of its kind."""
    share: float
    """How much of a word it counts for."""


class _Clue(NamedTuple):
    pattern: str
    needle: str
    surprise: float
    """How unlikely a page is to hold the word, as a logarithm."""
    head_surprise: float
    """The same for its title or labels."""
    share: float
    is_everyday: bool
    is_held: bool
    """Whether any page has it."""


def fitting(index: SearchIndex, prompt: str) -> list[Fit]:
    """The current pages that clearly fit a prompt: at most three, the best first."""
    if len(prompt) > 2 * _ENDS:
        prompt = f"{prompt[:_ENDS]}\n{prompt[-_ENDS:]}"
    sentences = _sentences(query.tidy(prompt))
    if not sentences:
        return []
    evidence = index.run(lambda tables: _weigh(tables, sentences))
    needed = max(_ENOUGH, _OF_THE_BEST * max(evidence.values(), default=0))
    rows = [row for row in index.view.catalog.at(evidence) if evidence[row.path] >= needed]
    rows.sort(key=lambda row: -evidence[row.path])
    fits = []
    for row in rows[:MOST]:
        category = row.category or row.role
        fits.append(
            Fit(row.id, row.title, category, row.status, row.tag_list, row.path, row.summary)
        )
    return fits


def _sentences(prompt: str) -> list[list[_Word]]:
    """The words of each sentence, and of all together. In pasted code only made-up names count."""
    analyser = words.Analyser()
    analyser.learn(words.split(prompt))
    prose = _PASTED.sub("\n", prompt)
    sentences = []
    for text in dict.fromkeys([prose, *_SENTENCE_END.split(prose)]):
        sentences.append(_plain_words(analyser, text) | _code_names(analyser, text))
    for block in _PASTED.finditer(prompt):
        for line in dict.fromkeys(block[0].splitlines()):
            sentences.append(_code_names(analyser, line))
    return [list(sentence.values()) for sentence in sentences if sentence]


def _plain_words(analyser: words.Analyser, text: str) -> dict[Phrase, _Word]:
    """The topical words of a text. Numbers and single letters count as everyday words."""
    by_phrase = {}
    for unit in words.topical_units(without_everyday_chinese(text)):
        phrase = analyser.phrase(unit)
        is_slight = phrase in everyday_phrases() or len("".join(unit)) < 2 or unit[0].isdigit()
        chance = _EVERYDAY if is_slight else _PLAIN
        share = _PAIR if len(unit) > 1 else 1
        by_phrase[phrase] = _Word(phrase, chance, share)
    return by_phrase


def _code_names(analyser: words.Analyser, text: str) -> dict[Phrase, _Word]:
    """The made-up names of a text, such as `retry_after`, and their made-up parts."""
    names = [words.split(name) for name in _NAME.findall(text) if _MADE_UP.search(name)]
    parts = [[word] for word in chain(*names) if _MADE_UP.search(word)]
    by_phrase = {}
    for phrase in map(analyser.phrase, names + parts):
        if phrase not in everyday_phrases():
            by_phrase[phrase] = _Word(phrase, _CODE_NAME, 1)
    return by_phrase


def _weigh(tables: FullText, sentences: list[list[_Word]]) -> dict[str, float]:
    """The evidence for each likely page, by path, less what chance alone would give."""
    total = tables.totals().sections
    clues = {word: _clue(tables, word, total) for word in dict.fromkeys(chain(*sentences))}
    by_phrase = {word.phrase: clues[word] for word in chain(*sentences)}
    telling = [clue for clue in by_phrase.values() if clue.is_held and not clue.is_everyday]
    if not telling:
        return {}
    telling.sort(key=lambda clue: -clue.surprise)
    patterns = [clue.pattern for clue in telling[:_TERMS]]
    likely = tables.best([patterns], _CANDIDATES, head_weight=3, history=False, admits=None)

    sentence_clues = []
    for sentence in sentences:
        sentence_clues.append([clues[word] for word in sentence])
    by_chance = math.log(total + _TRUST) + math.log(len(sentences)) / 2
    evidence = {}
    for document in tables.numbered(likely):
        if document.is_knowledge:
            evidence[document.path] = _evidence(tables, document, sentence_clues) - by_chance
    return evidence


def _clue(tables: FullText, word: _Word, total: int) -> _Clue:
    """What it would prove that a page has this word, in an index of `total` sections."""
    pattern = phrase_pattern(word.phrase)
    needle = words.padded(word.phrase)
    holders = tables.count(pattern)
    surprise = _surprise(holders, word.chance, total)
    is_everyday = word.chance == _EVERYDAY
    if is_everyday:
        surprise = min(surprise, -math.log(_EVERYDAY))
        head_surprise = 2 * surprise
    else:
        head_holders = tables.count(in_head(pattern)) if holders else 0
        head_surprise = _surprise(head_holders, _HEAD_CHANCE * word.chance, total)
    if word.chance == _CODE_NAME and len(needle) > 12:
        surprise += _LONG_NAME
        head_surprise += _LONG_NAME
    return _Clue(pattern, needle, surprise, head_surprise, word.share, is_everyday, holders > 0)


def _surprise(holders: int, chance: float, total: int) -> float:
    """How unlikely a section is to hold a word, by its count and by the chance for its kind."""
    return -math.log((holders + _TRUST * chance) / (total + _TRUST))


def _evidence(tables: FullText, document: IndexedFile, sentences: list[list[_Clue]]) -> float:
    """The evidence for a page from the sentence that has most in common with it, and at least 0."""
    body = BREAK.join(section.terms for section in tables.sections(document.number, history=False))
    best = 0.0
    for clues in sentences:
        best = max(best, _sentence_evidence(document, body, clues))
    return best


def _sentence_evidence(document: IndexedFile, body: str, clues: list[_Clue]) -> float:
    """What one sentence's words say for a page, less what those that it lacks say against it."""
    evidence = 0.0
    in_body = []
    for clue in clues:
        mentions = body.count(clue.needle)
        is_in_title = clue.needle in document.title_terms
        if not clue.is_everyday:
            doublings = min(math.log2(max(mentions, 1)), 3)
            evidence += clue.share * _REPEATED * doublings
            if is_in_title:
                evidence += clue.share * _TITLE
        if is_in_title or clue.needle in document.label_terms:
            evidence += clue.share * clue.head_surprise
        elif mentions:
            in_body.append(clue)
        else:
            evidence -= clue.share**2 * _LACKING * min(clue.surprise, -math.log(_PLAIN))
    if in_body:
        evidence += max(_passage_evidence(passage, in_body) for passage in body.split(BREAK))
    return evidence


def _passage_evidence(passage: str, clues: list[_Clue]) -> float:
    """What a page's clues prove if this is its best passage. Those outside it count for less."""
    evidence = 0.0
    for clue in clues:
        nearness = 1 if clue.needle in passage else _ELSEWHERE
        evidence += clue.share * clue.surprise * nearness
    return evidence
