"""Measure what search by meaning adds to search by words.

    python -m benchmarks.meaning CORPUS MODEL [--part tuning|held-out|all] [--keep FOLDER]

`benchmarks/corpus.py` describes the corpus. With `--keep`, the brains and their vectors stay in
that folder, and the next run does not make them again. It needs the `embeddings` extra.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks import corpus, recall
from benchmarks.generate import git

TOP = 3


def reworded(brain, questions):
    """The share of questions whose page is in the top few."""
    return mean(
        page in [hit.id for hit in brain.recall.search(text, limit=TOP)] for page, text in questions
    )


def compare(label, folder, model, measure, *args):
    figures = []
    for setting in ("", model):
        git(folder, "config", "brain.embeddings", setting)
        figures.append(measure(*args))
    print(f"{label:58} {figures[0]:.3f}    {figures[1]:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model")
    parser.add_argument("--part", choices=("tuning", "held-out", "all"), default="all")
    parser.add_argument("--keep", type=Path)
    args = parser.parse_args()
    print(f"{'':58} words    with meaning")
    with tempfile.TemporaryDirectory() as scratch:
        parent = args.keep or Path(scratch)
        for name, questions in corpus.questions("reworded.txt").items():
            brain, asked = (
                corpus.brain(args.corpus, name, parent),
                corpus.part(questions, args.part),
            )
            label = f"{name}, {len(asked)} reworded questions, recall@{TOP}"
            compare(label, parent / name, args.model, reworded, brain, asked)
        queries = corpus.part(recall.read(args.corpus / "brainbench/queries.jsonl"), args.part)

        def own(history):
            return recall.measure(brain, queries, history)[0]

        label = f"brainbench, its {len(queries)} queries, recall@{recall.TOP}"
        compare(label, parent / "brainbench", args.model, own, False)
        compare(f"{label}, --history", parent / "brainbench", args.model, own, True)
        failed = [note for note in brain.take_notes() if "by words alone" in note]
        if failed:
            raise SystemExit(failed[0])


if __name__ == "__main__":
    main()
