"""Count the questions of `questions/reasons.yaml` whose true answer comes on screen.

    python -m benchmarks.reasons CLONES

CLONES is a folder with clones named `click` and `hono`, which are not changed. A question counts as
answered if the first three commits show the words of its `evidence`. The others are printed with
their screens: if one does give the reason, make those words its evidence.
"""

import argparse
from pathlib import Path

from benchmarks import corpus, scratch
from benchmarks.processes import brain, git


def is_answered(folder, question):
    screen = brain(folder, *question["typed"].split(), "-n", "3").output
    evidence = question.get("evidence")
    if evidence and evidence in " ".join(screen.split()):
        return True
    print(f"=== {folder.name}: {question['typed']}\n=== true: {question['answer']}\n{screen}")
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    args = parser.parse_args()
    results = {"tuning": [], "held-out": []}
    for name, project in corpus.read_yaml("reasons.yaml").items():
        with scratch.folder() as top:
            folder = scratch.clone(args.clones / name, top / name)
            git(folder, "reset", "-q", "--hard", project["at"])
            brain(folder, "search", "--commits", "--whole", "index")
            for question in project["questions"]:
                results[question["half"]].append(is_answered(folder, question))
    for half, answered in results.items():
        print(f"{half}: the reason is on screen for {sum(answered)} of {len(answered)}")


if __name__ == "__main__":
    main()
