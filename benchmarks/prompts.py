"""Measure which prompts bring up a page: those about one should, and the rest should not.

    python -m benchmarks.prompts CORPUS [--part tuning|held-out|all] [--misses]

`benchmarks/corpus.py` describes the folder.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import corpus, recall


def share(label, results, show):
    """Print how many are right. A result is whether it is, the prompt, and the ids that it got."""
    right = sum(is_right for is_right, *_ in results)
    print(f"  {label:42} {right:3} of {len(results):3}  {right / len(results):4.0%}")
    for is_right, prompt, found in results:
        if show and not is_right:
            print(f"      {prompt[:90]!r} {found}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=("tuning", "held-out", "all"), default="all")
    parser.add_argument("--misses", action="store_true", help="show each wrong answer")
    args = parser.parse_args()
    prompts = corpus.questions("prompts.txt")
    issues = [
        (None, row["query"]) for row in recall.read(args.corpus / "leakcanary/questions.jsonl")
    ]
    with tempfile.TemporaryDirectory() as parent:
        for name in corpus.NAMES:
            print(name)
            brain = corpus.brain(args.corpus, name, Path(parent))
            brain.recall.search("build the index")
            for label, asked in (
                ("on-topic prompts that get their page", prompts[name]),
                ("everyday prompts that get nothing", [(None, text) for _, text in prompts["any"]]),
                ("another project's issues that get nothing", issues),
            ):
                results = []
                for page, prompt in corpus.part(asked, args.part):
                    found = [fit.id for fit in brain.recall.fitting(prompt)]
                    results.append((page in found if page else not found, prompt, found))
                share(label, results, args.misses)


if __name__ == "__main__":
    main()
