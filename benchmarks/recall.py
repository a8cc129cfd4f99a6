"""Measure how well search ranks the pages of `world-v1` for that set's own queries.

    python -m benchmarks.recall CORPUS

`benchmarks/corpus.py` describes the folder.
"""

import argparse
from pathlib import Path
from statistics import mean

from benchmarks import corpus, scratch

TOP = 5


def measure(brain, queries, *, history):
    """The mean share of a query's relevant pages that are among its first results."""
    shares = []
    for query in queries:
        relevant = {f"wiki/{slug}.md" for slug in query["relevant"]}
        hits = brain.recall.search(query["query"], history=history)
        found = relevant.intersection(hit.path for hit in hits[:TOP])
        shares.append(len(found) / len(relevant))
    return mean(shares)


def report(brain, corpus_folder):
    queries = corpus.read_json_lines(corpus_folder / "brainbench/queries.jsonl")
    for label, history in (("with --history", True), ("without --history", False)):
        recall = measure(brain, queries, history=history)
        print(f"{len(queries)} queries, {label}: recall@{TOP} {recall:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    args = parser.parse_args()
    with scratch.folder() as top:
        report(corpus.brain(args.corpus, "brainbench", top), args.corpus)


if __name__ == "__main__":
    main()
