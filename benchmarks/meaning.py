"""Measure what search by meaning adds to search by words.

    python -m benchmarks.meaning CORPUS MODEL

`benchmarks/corpus.py` describes the corpus. MODEL is a value for `brain.embeddings`; one that is
no folder is downloaded at each run. It needs the `embeddings` extra.
"""

import argparse
from pathlib import Path

from benchmarks import corpus, recall, scratch
from benchmarks.processes import git

TOP = 3


def score(brain, questions):
    """Say for how many questions the right page is among the first results."""
    results = []
    for question in questions:
        hits = brain.recall.search(question.text, limit=TOP)
        results.append(any(hit.id == question.page for hit in hits))
    return corpus.score(results)


def require_meaning(notes):
    """End the benchmark if a search says that it went without the model."""
    for note in notes:
        if "by words alone" in note:
            raise SystemExit(note)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model")
    args = parser.parse_args()
    with scratch.folder() as top:
        for name, questions in corpus.questions("reworded.txt").items():
            brain = corpus.brain(args.corpus, name, top)
            by_words = score(brain, questions)
            git(top / name, "config", "brain.embeddings", args.model)
            with_meaning = score(brain, questions)
            require_meaning(brain.take_notes())
            print(f"{name}: by words {by_words}, with meaning {with_meaning}")
            if name == "brainbench":
                print("its own queries, with meaning:")
                recall.report(brain, args.corpus)


if __name__ == "__main__":
    main()
