"""Measure how often `search --commits` finds the commit that closed an issue, from its title.

    python -m benchmarks.issue_titles CLONE QUESTIONS

QUESTIONS has a JSON object on each line: a `query`, and the start of the id of the `commit` that
answers it. The clone is not changed.
"""

import argparse
from pathlib import Path
from statistics import mean

from benchmarks import corpus, scratch
from brain_git import Brain


def is_among(hits, question):
    return any(hit.commit.startswith(question["commit"]) for hit in hits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("questions", type=Path)
    args = parser.parse_args()
    questions = corpus.read_json_lines(args.questions)
    results = {1: [], 3: [], 10: []}
    with scratch.folder() as top:
        brain = Brain(scratch.clone(args.clone, top / "clone", "--no-checkout"))
        for question in questions:
            hits = brain.recall.search_commits(question["query"], limit=max(results), whole=True)
            for count, found in results.items():
                found.append(is_among(hits[:count], question))
    for count, found in results.items():
        print(f"{len(questions)} questions, recall@{count}: {mean(found):.3f}")


if __name__ == "__main__":
    main()
