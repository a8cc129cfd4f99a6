"""Choosing, of all that was written with a commit, the few sentences that explain it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from brain_git.formats import bm25, message, pointers, words
from brain_git.formats.text import one_line
from brain_git.search.commits import Quote

_MOST_QUOTES = 4
_MOST_OF_A_SOURCE = 2
_QUOTE_LENGTH = 330
_ALL_LENGTH = 640
_FEWEST_WORDS = 4
_WORTH_SHOWING = 1.0
_BETTER_THAN_NOTHING = 0.55
_KNOWN = 0.8
"""A quote is left out if this share of its words is on the screen already."""
_FADING = 0.6
_FADING_IN_MESSAGE = 0.8
"""Each paragraph has this share of the head start of the one before it."""
_EXTRA_PARAGRAPHS = 10
"""Added to their number, since among a few paragraphs every word would seem common."""
_BEARING_WORTH = 2
_HALF_BEARING = 3
"""Words whose weights add up to this earn half of `_BEARING_WORTH`."""
_CAUSE_WORTH = 0.3
_MOST_CAUSES = 2
_PARAGRAPH_BREAK = r"\n\s*\n|\n(?=\s*(?:[-*] |:\w+[^:\n]*: |@\w+ ))"
_SENTENCE_END = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[^a-z#])|(?<=。)"
_FENCED = r"(?ms)^\s*```.*?(?:^\s*```|\Z)"
_NOT_PROSE = r"\.\. |[@>|$]|:\w+[^:]*: |[^.]*[;{}]$"
_ROLE = r":(?:class|func|meth|attr|mod|data|exc|ref|doc):|\{(?:class|func|meth|attr|mod|exc)\}"


class Passage(NamedTuple):
    """A text that may explain a commit."""

    source: str
    place: str
    text: str
    head_start: float
    """What it is worth for where it stands. From 1 up, that alone gets it shown."""
    code: str = ""
    """The lines that a remark stands above."""


class _Candidate(NamedTuple):
    passage: Passage
    sentences: list[str]
    terms: list[set[str]]
    """Of each sentence."""
    all_terms: set[str]
    """Also those of the code below it."""


def choose(passages: Sequence[Passage], subject: str, question: str) -> list[Quote]:
    """The parts of the passages that best explain, in the passages' order.

    A paragraph counts by where it stands, by its words of cause, and by the words that it shares
    with the question or the code, of which the rare ones count most.
    """
    analyser = words.Analyser()
    texts = [subject, question, *(f"{passage.text} {passage.code}" for passage in passages)]
    analyser.learn(words.split(words.composed("\n".join(texts))))
    candidates: list[_Candidate] = []
    for passage in passages:
        candidates += _candidates(analyser, passage)
    weights = _weights(candidates, _terms(analyser, question), _terms(analyser, subject))
    scores = [_score(candidate, weights) for candidate in candidates]

    chosen: dict[int, Quote] = {}
    on_screen = _terms(analyser, subject)
    for index in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
        least = _WORTH_SHOWING if chosen else _BETTER_THAN_NOTHING
        if scores[index] < least or _is_full(list(chosen.values())):
            break
        passage = candidates[index].passage
        text = _best_sentences(candidates[index], weights)
        terms = _terms(analyser, text)
        of_its_source = sum(quote.source == passage.source for quote in chosen.values())
        is_news = len(terms & on_screen) < _KNOWN * len(terms)
        if is_news and of_its_source < _MOST_OF_A_SOURCE:
            chosen[index] = Quote(passage.source, passage.place, text)
            on_screen |= terms
    return [chosen[index] for index in sorted(chosen)]


def _is_full(quotes: list[Quote]) -> bool:
    """Whether a commit has as many quotes, or as much text, as is shown."""
    return len(quotes) >= _MOST_QUOTES or sum(len(quote.text) for quote in quotes) >= _ALL_LENGTH


def _candidates(analyser: words.Analyser, passage: Passage) -> Iterator[_Candidate]:
    """Each paragraph of a passage that is prose. Those after the first have less head start."""
    text = re.sub(_ROLE, "", pointers.plain(passage.text)).replace("``", "`")
    for paragraph in re.split(_PARAGRAPH_BREAK, text.strip()):
        line = one_line(paragraph).removeprefix("* ").removeprefix("- ")
        if re.match(_NOT_PROSE, line) or not _says_something(passage, line):
            continue
        sentences = list(filter(None, re.split(_SENTENCE_END, line)))
        terms = [_terms(analyser, sentence) for sentence in sentences]
        yield _Candidate(passage, sentences, terms, _terms(analyser, passage.code).union(*terms))
        fading = _FADING_IN_MESSAGE if passage.source == "message" else _FADING
        passage = passage._replace(head_start=passage.head_start * fading)


def without_code(markdown: str) -> str:
    """A text without its fenced blocks."""
    return re.sub(_FENCED, "", markdown)


def _says_something(passage: Passage, line: str) -> bool:
    """Whether a line has words enough, beside its pointers. A message may be terse."""
    if passage.source == "message" and passage.head_start >= _WORTH_SHOWING:
        return bool(message.prose(line)) or line.startswith("This reverts")
    return len(words.units(words.composed(line))) >= _FEWEST_WORDS


def _terms(analyser: words.Analyser, text: str) -> set[str]:
    """The terms of a text's keywords, and of the parts of its compound names."""
    terms = set()
    for unit in words.topical_units(words.composed(text)):
        terms.add("".join(analyser.terms(unit)))
        terms.update(analyser.parts(unit[0]))
    return terms


def _weights(candidates: list[_Candidate], asked: set[str], subject: set[str]) -> dict[str, float]:
    """Each term's weight by its rarity: up to 1 in the question, and a third in the subject."""
    holders = Counter(chain.from_iterable(found.all_terms for found in candidates))
    total = len(candidates) + _EXTRA_PARAGRAPHS
    weights = {}
    for term in (asked | subject) & holders.keys():
        rarity = bm25.rarity(holders[term], total) / bm25.rarity(1, total)
        weights[term] = rarity if term in asked else rarity / 3
    return weights


def _worth(text: str, terms: set[str], weights: dict[str, float]) -> float:
    """How much a text bears on the question and gives a cause."""
    bearing = sum(weights.get(term, 0) for term in sorted(terms))
    causes = min(message.count_causes(text), _MOST_CAUSES)
    return _BEARING_WORTH * bm25.saturation(bearing, _HALF_BEARING) + _CAUSE_WORTH * causes


def _score(candidate: _Candidate, weights: dict[str, float]) -> float:
    """A paragraph's worth: its passage's head start, and what its words add."""
    text = " ".join(candidate.sentences)
    return candidate.passage.head_start + _worth(text, candidate.all_terms, weights)


def _best_sentences(candidate: _Candidate, weights: dict[str, float]) -> str:
    """The best run of a paragraph's sentences that fits in a quote. `…` stands for the rest."""
    sentences = candidate.sentences
    runs = {}
    for start in range(len(sentences)):
        end = _end_of_run(sentences, start)
        terms = set().union(*candidate.terms[start:end])
        runs[start, end] = _worth(" ".join(sentences[start:end]), terms, weights)
    start, end = max(runs, key=runs.__getitem__)
    text = one_line(" ".join(sentences[start:end]), _QUOTE_LENGTH)
    if start:
        text = f"… {text}"
    if end < len(sentences):
        text += " …"
    return text


def _end_of_run(sentences: list[str], start: int) -> int:
    """The index after the sentences from `start` that fit in a quote. At least one is taken."""
    end = start + 1
    while end < len(sentences) and len(" ".join(sentences[start : end + 1])) <= _QUOTE_LENGTH:
        end += 1
    return end
