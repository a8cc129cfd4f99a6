"""`search --commits`: the commits that best match some words.

The index picks a few hundred likely ones. Each is then scored by BM25 with fields.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, pairwise

from brain_git.formats import bm25, words
from brain_git.formats.words import Phrase
from brain_git.search import query
from brain_git.search.commit_index import CommitIndex
from brain_git.search.commit_tables import CommitTables, StoredCommit
from brain_git.search.commits import PastCommit, Reverts
from brain_git.search.fts import phrase_pattern
from brain_git.search.meaning import Meaning, Near
from brain_git.search.query import Query

_FIELDS = (
    bm25.Field(4.0, length_discount=0.5),  # The subject.
    bm25.Field(1.0, length_discount=0.6),  # The reason.
    bm25.Field(2.0, length_discount=0.5),  # The merge and the discussion.
    bm25.Field(1.5, length_discount=0.75),  # The paths.
    bm25.Field(0.4, length_discount=0.75),  # The names in the changed lines.
    bm25.Field(0.3, length_discount=0.75),  # Their compounds.
    bm25.Field(0.3, length_discount=0.75),  # Their sentences.
)
_IN_CODE = 0.2
"""How much a commit that has a word only in its changed lines adds to the word's commonness."""
_TOGETHER = 0.3
_PART = 0.3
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


Weights = dict[Phrase, float]
"""What is looked for, and what each phrase weighs."""


def search(index: CommitIndex, text: str, limit: int, model: Meaning | None) -> list[CommitHit]:
    """The commits that best match a query. If none has its words, similar spellings are tried."""
    parsed = query.parse(text)
    limit = min(limit, query.MAX_RESULTS)
    pool = max(_POOL, limit)
    near = _near_in_meaning(index, model, text, limit) if model else None

    def find(tables: CommitTables) -> list[CommitHit]:
        weights = _weights(tables, parsed, text)
        scores = _scores(tables, parsed, weights, pool)
        if near:
            scores = _with_meaning(tables, parsed, weights, scores, near)
        if not scores and index.wait and not parsed.required:
            weights = _weights(tables, _respelled(tables, parsed), "")
            scores = _scores(tables, parsed, weights, pool)
            if scores:
                index.notes.append("no commit has these words, so similar spellings were searched")
        ranked = sorted(scores, key=lambda commit: (scores[commit], commit.time, commit.id))
        reverts = Reverts(index.repo, index.tip, tables.reverts())
        hits = []
        for commit in reversed(ranked[-limit:]):
            shown = index.mask.data(reverts.shown(commit))
            hits.append(_hit(shown, scores[commit], weights))
        return hits

    return index.run(find)


def _weights(tables: CommitTables, parsed: Query, text: str) -> Weights:
    """The phrases to look for, the most telling first.

    Beside the query's own, these are the parts of `fooBar`, and each two neighbouring words.
    """
    typed = words.split(words.composed(text))
    analyser = words.Analyser()
    analyser.learn(typed)
    shares: dict[Phrase, float] = {}
    for word in typed:
        for part in analyser.parts(word):
            shares[(part,)] = _PART
    for first, second in pairwise(parsed.phrases):
        shares[first + second] = _TOGETHER
    shares |= parsed.extras
    shares |= dict.fromkeys(parsed.phrases, 1.0)

    total = tables.history.commit_count
    weights = {}
    for phrase, share in shares.items():
        pattern = phrase_pattern(phrase)
        holders = tables.count(pattern)
        if holders:
            described = tables.count_described(pattern)
            commonness = described + _IN_CODE * (holders - described)
            weights[phrase] = share * bm25.rarity(round(commonness), total)
    heaviest = sorted(weights, key=weights.__getitem__, reverse=True)[:_MAX_TERMS]
    return {phrase: weights[phrase] for phrase in heaviest}


def _respelled(tables: CommitTables, parsed: Query) -> Query:
    """The query with the words that were probably meant, in place of those typed."""
    from brain_git.search import spelling

    topical = [typed for typed in parsed.typed if (typed.term,) in parsed.phrases]
    phrases: list[Phrase] = []
    for word, term in topical[: spelling.MAX_TYPOS]:
        meant = spelling.meant(tables, word, term)
        if meant:
            phrases.append((meant,))
    return parsed._replace(phrases=phrases, extras={})


def _scorer(tables: CommitTables, weights: Weights) -> bm25.Scorer:
    """The scorer of commits' fields against these phrases."""
    by_needle = {words.padded(phrase): weight for phrase, weight in weights.items()}
    return bm25.Scorer(by_needle, _FIELDS, tables.history.usual_sizes)


def _scores(
    tables: CommitTables, parsed: Query, weights: Weights, count: int
) -> dict[StoredCommit, float]:
    """The score by words of each of so many likely commits. They all have the quoted phrases."""
    if not weights:
        return {}
    groups = [[phrase_pattern(phrase)] for phrase in parsed.required]
    groups.append([phrase_pattern(phrase) for phrase in weights])
    likely = tables.best(groups, [field.weight for field in _FIELDS], count)
    scorer = _scorer(tables, weights)
    return {commit: scorer.score(fields) for commit, fields in likely}


def _near_in_meaning(index: CommitIndex, model: Meaning, text: str, count: int) -> Near[str]:
    """How near each commit's message is in meaning, by its id."""

    def read(ids: list[str]) -> list[list[str]]:
        messages = {}
        for commit, _ in index.run(lambda tables: tables.with_ids(ids)):
            messages[commit.id] = f"{commit.subject}\n{commit.reason}\n{commit.searched_merge}"
        return [[messages[id][:_EMBEDDED]] for id in ids]

    ids = index.run(CommitTables.ids)
    return model.near(text, "commits", {id: id for id in ids}, read, count)


def _with_meaning(
    tables: CommitTables,
    parsed: Query,
    weights: Weights,
    scores: dict[StoredCommit, float],
    near: Near[str],
) -> dict[StoredCommit, float]:
    """The scores with what meaning adds, and those of the commits that only meaning finds."""
    scores = dict(scores)
    if not parsed.required:
        scorer = _scorer(tables, weights)
        for commit, fields in tables.with_ids(near.related):
            scores.setdefault(commit, scorer.score(fields))
    worth = _MEANING * (max(scores.values(), default=0) or 1)
    return {commit: score + worth * near.gain(commit.id) for commit, score in scores.items()}


def _hit(commit: PastCommit, score: float, phrases: Iterable[Phrase]) -> CommitHit:
    """A commit as a result, with those of its words that are in one of the phrases."""
    wanted = set(chain.from_iterable(phrases))
    text = words.composed("\n".join([commit.subject, commit.reason, *commit.paths]))
    spellings = list(dict.fromkeys(words.split(text)))
    analyser = words.Analyser()
    matched = []
    for word, term in zip(spellings, analyser.terms(spellings), strict=True):
        if term in wanted or wanted.intersection(analyser.parts(word)):
            matched.append(word)
    return CommitHit(**vars(commit), score=round(score, 3), matched=matched)
