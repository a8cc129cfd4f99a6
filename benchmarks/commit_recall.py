"""Measure how often `search --commits` finds the commit that a changelog's entry tells of.

    python -m benchmarks.commit_recall CLONE... [--count 200]

It is compared with plain BM25 over commit messages. The clones are not changed.
"""

import argparse
import sqlite3
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import changelogs, scratch
from brain_git import Brain

TOP = 3


class Outcome(NamedTuple):
    """Whether each search answered a question."""

    ours: bool
    bm25: bool


def index_of_messages(commits):
    """An index, with stemming, of the messages of the commits that could be an answer."""
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE commits USING fts5(id UNINDEXED, text, tokenize=porter)")
    rows = [(commit.id, commit.message) for commit in commits.values() if commit.is_change]
    index.executemany("INSERT INTO commits VALUES (?, ?)", rows)
    return index


def best_messages(index, query):
    pattern = " OR ".join(f'"{word}"' for word in changelogs.plain_words(query))
    best = index.execute("SELECT id FROM commits(?) ORDER BY rank LIMIT ?", [pattern, TOP])
    return [id for (id,) in best]


def measure(folder, count):
    """The outcome of each question that the repository's changelog gives."""
    commits = changelogs.history(folder)
    questions = changelogs.questions(folder, commits, count)
    changelogs.hide(folder, commits)
    index = index_of_messages(commits)
    search = partial(Brain(folder).recall.search_commits, limit=TOP, whole=True)
    outcomes = []
    for question in questions:
        ours = any(hit.commit in question.answers for hit in search(question.query))
        bm25 = any(id in question.answers for id in best_messages(index, question.query))
        outcomes.append(Outcome(ours, bm25))
    return outcomes


def report(label, outcomes):
    """Print each search's recall, and how many questions it alone answered."""
    ours = mean(outcome.ours for outcome in outcomes)
    bm25 = mean(outcome.bm25 for outcome in outcomes)
    won = outcomes.count(Outcome(ours=True, bm25=False))
    lost = outcomes.count(Outcome(ours=False, bm25=True))
    print(
        f"{label}: {len(outcomes)} questions, recall@{TOP} {ours:.3f}, "
        f"BM25 {bm25:.3f} ({won} won, {lost} lost)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=200, help="questions for each repository")
    args = parser.parse_args()
    overall = []
    for source in args.clones:
        with scratch.folder() as top:
            outcomes = measure(scratch.clone(source, top / "clone", "--no-checkout"), args.count)
        if not outcomes:
            parser.error(f"no question could be made of a changelog in {source}")
        report(source.name, outcomes)
        overall += outcomes
    report("all", overall)


if __name__ == "__main__":
    main()
