"""Measure how often `search --commits` finds the commit that a changelog's entry tells of.

    python -m benchmarks.commit_recall CLONE... [--other PYTHON]

It compares this code with plain BM25 over commit messages, and with the git brain that is installed
for another PYTHON. Each repository is cloned, so nothing is written to it.
"""

import argparse
import json
import sqlite3
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks import changelogs
from brain_git import Brain

TOP = 3
ASK = f"""
import json, sys
from brain_git import Brain
search = Brain(".").recall.search_commits
found = [search(query, limit={TOP}) for query in json.load(sys.stdin)]
json.dump([[hit.commit for hit in hits] for hits in found], sys.stdout)
"""


def by_this_code(folder, queries):
    search = Brain(folder).recall.search_commits
    return [[hit.commit for hit in search(query, limit=TOP, whole=True)] for query in queries]


def by_other(python, folder, queries):
    asked = json.dumps(queries).encode()
    return json.loads(subprocess.check_output([python, "-I", "-c", ASK], cwd=folder, input=asked))


def by_messages(commits, queries):
    """SQLite's BM25, with stemming, over the messages of the commits that could be an answer."""
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE commits USING fts5(id UNINDEXED, text, tokenize=porter)")
    rows = [(commit.id, commit.message) for commit in commits.values() if commit.is_change]
    index.executemany("INSERT INTO commits VALUES (?, ?)", rows)
    found = []
    for query in queries:
        pattern = " OR ".join(f'"{word}"' for word in changelogs.plain_words(query))
        best = index.execute("SELECT id FROM commits(?) ORDER BY rank LIMIT ?", [pattern, TOP])
        found.append([id for (id,) in best])
    return found


def measure(source, folder, count, other):
    """For each way to search, whether it answered each question."""
    changelogs.git(folder, "clone", "-q", "--shared", "--no-checkout", source.resolve(), ".")
    commits = changelogs.history(folder)
    questions = changelogs.questions(folder, commits, count)
    changelogs.hide(folder, commits)
    queries = [question.query for question in questions]
    found = {"messages": by_messages(commits, queries), "this": by_this_code(folder, queries)}
    if other:
        found["other"] = by_other(other, folder, queries)
    answered = {}
    for way, results in found.items():
        pairs = zip(questions, results, strict=True)
        answered[way] = [not set(ids).isdisjoint(question.answers) for question, ids in pairs]
    return answered


def report(label, answered):
    """Print each way's recall, and how many questions this code wins and loses against it."""
    figures = [f"this {mean(answered['this']):.3f}"]
    for way in sorted(answered.keys() - {"this"}):
        pairs = list(zip(answered["this"], answered[way], strict=True))
        gains = f"+{pairs.count((True, False))} -{pairs.count((False, True))}"
        figures.append(f"{way} {mean(answered[way]):.3f} ({gains})")
    print(f"{label}: {len(answered['this'])} questions, recall@{TOP}:", *figures, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--other", metavar="PYTHON")
    parser.add_argument("--count", type=int, default=200, help="questions for each repository")
    asked = parser.parse_args()
    overall = {}
    for clone in asked.clones:
        with tempfile.TemporaryDirectory() as folder:
            answered = measure(clone, Path(folder), asked.count, asked.other)
        if not answered["this"]:
            parser.error(f"no question could be made of a changelog in {clone}")
        report(clone, answered)
        for way, results in answered.items():
            overall.setdefault(way, []).extend(results)
    report("all", overall)


if __name__ == "__main__":
    main()
