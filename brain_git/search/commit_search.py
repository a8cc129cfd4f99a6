"""`search --commits`: the commits that best match some words.

The index picks a few hundred likely ones. Each is then scored by BM25 with fields.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from brain_git.formats import words
from brain_git.formats.mask import Mask
from brain_git.formats.words import Phrase
from brain_git.search import query, spelling
from brain_git.search.commit_index import CommitIndex
from brain_git.search.commit_tables import CommitTables, Fields, StoredCommit
from brain_git.search.commits import PastCommit, Reverts
from brain_git.search.fulltext import phrase_pattern
from brain_git.search.meaning import Meaning, Near
from brain_git.search.query import Query
from brain_git.search.search import Hit

_WEIGHTS = (3.0, 1.0, 1.5, 1.0, 0.7)
"""What a mention is worth in the subject, the body, the merge, a path and the changed lines."""
_LENGTH = (0.5, 0.6, 0.5, 0.75, 0.75)
"""How far each of those fields is discounted for being long."""
_K1 = 1.2
_TOGETHER = 0.3
_PART = 0.3
_FEW = 3
_POOL = 300
_MAX_TERMS = 32
_MEANING = 0.5
"""What the same meaning adds, as a share of the best score by words."""
_EMBEDDED = 500
"""So many characters of a message are read for its meaning."""


@dataclass(frozen=True)
class CommitHit(PastCommit):
    """A commit that a search found."""

    score: float
    """Comparable only within one search."""
    matched: list[str]
    """The words of its subject, reason and paths that match, as they are spelled there."""


class _Term(NamedTuple):
    phrase: Phrase
    needle: str
    weight: float


def room_beside(hits: Sequence[Hit], limit: int) -> int:
    """How many commits follow these pages: a few if a search found little, else none."""
    most = min(limit, _FEW)
    return most if sum(not hit.via for hit in hits) < most else 0


def search(
    index: CommitIndex, text: str, limit: int, model: Meaning | None, mask: Mask
) -> list[CommitHit]:
    asked, limit = query.parse(text), min(limit, 1_000_000)
    sense = _sense(index, model, text, limit) if model else Near[str]()

    def find(tables: CommitTables) -> list[CommitHit]:
        terms = _terms(tables, asked, text)
        scores = _scores(tables, asked, terms, max(_POOL, limit))
        if model:
            scores = _with_meaning(tables, asked, terms, scores, sense)
        if not scores and index.wait and not asked.required:
            terms = _terms(tables, _respelled(tables, asked), "")
            if scores := _scores(tables, asked, terms, max(_POOL, limit)):
                index.notes.append("no commit has these words, so similar spellings were searched")
        best = sorted(scores, key=lambda c: (scores[c], c.time, c.id), reverse=True)[:limit]
        reverts = Reverts(index.repo, index.tip, tables.reverts())
        return [_hit(mask.data(reverts.shown(commit)), scores[commit], terms) for commit in best]

    return index.run(find)


def _terms(tables: CommitTables, asked: Query, text: str) -> list[_Term]:
    """What to look for, the most telling first. `fooBar` is also looked for part by part."""
    analyser = words.Analyser()
    analyser.learn(typed := words.split(words.composed(text)))
    shares: dict[Phrase, float] = {
        (part,): _PART for word in typed for part in analyser.parts(word)
    }
    shares |= dict.fromkeys((one + two for one, two in pairwise(asked.phrases)), _TOGETHER)
    shares |= asked.extras | dict.fromkeys(asked.phrases, 1.0)
    total, _ = tables.totals()
    terms = []
    for phrase, share in shares.items():
        if found := tables.count(phrase_pattern(phrase)):
            rarity = math.log(1 + (total - found + 0.5) / (found + 0.5))
            terms.append(_Term(phrase, words.padded(phrase), share * rarity))
    return sorted(terms, key=lambda term: -term.weight)[:_MAX_TERMS]


def _respelled(tables: CommitTables, asked: Query) -> Query:
    """The query with the words that were probably meant, in place of those typed."""
    typed = [(word, term) for word, term in asked.typed if (term,) in asked.phrases]
    meant = (spelling.meant(tables, word, term) for word, term in typed[: spelling.MAX_TYPOS])
    return asked._replace(phrases=[(term,) for term in meant if term], extras={})


def _scores(
    tables: CommitTables, asked: Query, terms: list[_Term], count: int
) -> dict[StoredCommit, float]:
    """The score of each likely commit. All that decides the order of the hits is in here."""
    if not terms:
        return {}
    groups = [[phrase_pattern(phrase)] for phrase in asked.required]
    groups.append([phrase_pattern(term.phrase) for term in terms])
    _, usual = tables.totals()
    likely = tables.best(groups, _WEIGHTS, count)
    return {commit: _score(fields, terms, usual) for commit, fields in likely}


def _sense(index: CommitIndex, model: Meaning, text: str, count: int) -> Near[str]:
    """How near each commit's message is in meaning, by its id."""

    def read(ids: list[str]) -> list[list[str]]:
        found = {commit.id: commit for commit, _ in index.run(lambda tables: tables.with_ids(ids))}
        said = ("\n".join([found[id].subject, found[id].reason, found[id].merge]) for id in ids)
        return [[message[:_EMBEDDED]] for message in said]

    ids = index.run(CommitTables.ids)
    return model.near(text, "commits", {id: id for id in ids}, read, count)


def _with_meaning(
    tables: CommitTables,
    asked: Query,
    terms: list[_Term],
    scores: dict[StoredCommit, float],
    sense: Near[str],
) -> dict[StoredCommit, float]:
    """The scores with what meaning adds, and those of the commits that only meaning finds."""
    _, usual = tables.totals()
    related = [] if asked.required else tables.with_ids(sense.related)
    scores = {commit: _score(fields, terms, usual) for commit, fields in related} | scores
    worth = _MEANING * (max(scores.values(), default=0) or 1)
    return {commit: score + worth * sense.gain(commit.id) for commit, score in scores.items()}


def _score(fields: Fields, terms: list[_Term], usual_sizes: list[float]) -> float:
    worths = [
        (text, weight / (1 - length + length * len(text) / usual))
        for text, weight, length, usual in zip(fields, _WEIGHTS, _LENGTH, usual_sizes, strict=True)
    ]
    score = 0.0
    for term in terms:
        mentions = sum(worth * text.count(term.needle) for text, worth in worths)
        score += term.weight * mentions / (_K1 + mentions)
    return score


def _hit(commit: PastCommit, score: float, terms: list[_Term]) -> CommitHit:
    wanted = {word for term in terms for word in term.phrase}
    text = words.composed("\n".join([commit.subject, commit.reason, *commit.paths]))
    spelled, analyser = list(dict.fromkeys(words.split(text))), words.Analyser()
    matched = [
        word
        for word, term in zip(spelled, analyser.terms(spelled), strict=True)
        if wanted.intersection([term, *analyser.parts(word)])
    ]
    return CommitHit(**vars(commit), score=round(score, 3), matched=matched)
