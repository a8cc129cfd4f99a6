"""Measure which prompts bring up a page: those about one should, and the rest should not.

    python -m benchmarks.prompts CORPUS [--misses]

`benchmarks/corpus.py` describes the folder.
"""

import argparse
from pathlib import Path

from benchmarks import corpus, scratch
from benchmarks.corpus import Question


def report(label, brain, prompts, show_misses):
    """Print how many prompts bring up their page, or nothing if they have none."""
    results = []
    for prompt in prompts:
        found = [fit.id for fit in brain.recall.fitting(prompt.text)]
        if prompt.page:
            is_right = prompt.page in found
        else:
            is_right = not found
        results.append(is_right)
        if show_misses and not is_right:
            print(f"    {prompt.text[:90]!r} {found}")
    print(f"  {label}: {corpus.score(results)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--misses", action="store_true", help="show each wrong answer")
    args = parser.parse_args()
    prompts = corpus.questions("prompts.txt")
    everyday = [Question(None, prompt.text) for prompt in prompts["any"]]
    issues = corpus.read_json_lines(args.corpus / "leakcanary/questions.jsonl")
    titles = [Question(None, issue["query"]) for issue in issues]
    with scratch.folder() as top:
        for name in corpus.NAMES:
            print(name)
            brain = corpus.brain(args.corpus, name, top)
            brain.recall.search("build the index")
            report("the right page came up", brain, prompts[name], args.misses)
            report("silent on everyday prompts", brain, everyday, args.misses)
            report("silent on another project's issues", brain, titles, args.misses)


if __name__ == "__main__":
    main()
