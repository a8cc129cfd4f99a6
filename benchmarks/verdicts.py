"""Counting findings by the verdicts in `questions/verdicts.yaml`."""

from collections import Counter

from benchmarks import corpus


def report(benchmark, findings):
    """Print each finding with its verdict, then the counts.

    `findings` has the text of each finding by its key. One with no verdict yet is `UNLABELLED`:
    judge it, and add its key to the file.
    """
    labelled = corpus.read_yaml("verdicts.yaml")[benchmark]
    counts = Counter()
    for key, text in findings.items():
        if key in labelled["right"]:
            verdict = "right"
        elif key in labelled["wrong"]:
            verdict = "wrong"
        else:
            verdict = "UNLABELLED"
        counts[verdict] += 1
        print(f"{verdict}: {key}\n    {text}")
    print(
        f"{len(findings)} findings: {counts['right']} right, {counts['wrong']} wrong, "
        f"{counts['UNLABELLED']} with no verdict"
    )
