"""Count the lessons in real changes that are asked for, and the requests that are not wanted.

python -m benchmarks.lessons click CLONE [--show]
python -m benchmarks.lessons hono CLONE [--show]

Each of the 60 changes of `benchmarks/interruptions.py` is judged as `review` judges a branch, in a
repository with no pages. Nothing is asked for twice, as if each request had got its page. A request
counts as unwanted unless questions/lessons.yaml lists a lesson for its change.
"""

import argparse
import tempfile
from pathlib import Path

import yaml

from benchmarks.interruptions import CHANGES, QUESTIONS, git
from benchmarks.stress import seal
from brain_git.check import lessons
from brain_git.check.run import of_range
from brain_git.write.workspace import Options, Workspace


def replay(folder, setting, show):
    """The short ids of the changes that get a request."""
    span = f"{setting['base']}..HEAD"
    commits = git(folder, "rev-list", "--first-parent", "--reverse", span, "--", setting["source"])
    asked = set()
    stopped = []
    for commit in commits.split()[:CHANGES]:
        workspace = Workspace(folder, Options())
        found = lessons.find(workspace, of_range(workspace, f"{commit}^!"))
        new = [lesson for lesson in found if lesson.about not in asked]
        asked.update(lesson.about for lesson in new)
        if new:
            stopped.append(commit[:8])
        for lesson in new if show else ():
            print(commit[:8], lesson.message)
    return stopped


def main():
    settings = yaml.safe_load((QUESTIONS / "pages.yaml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=list(settings))
    parser.add_argument("clone", type=Path)
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    listed = yaml.load((QUESTIONS / "lessons.yaml").read_text(), yaml.BaseLoader)[args.name]
    with tempfile.TemporaryDirectory() as scratch:
        seal(Path(scratch))
        git(scratch, "clone", "-q", "--shared", args.clone.absolute(), "repository")
        stopped = set(replay(Path(scratch) / "repository", settings[args.name], args.show))
    missed = [lesson for lesson, commits in listed.items() if stopped.isdisjoint(commits)]
    unwanted = stopped.difference(*listed.values())
    if args.show:
        print("missed:", missed, "\nunwanted:", sorted(unwanted))
    print(f"{len(listed) - len(missed)} of {len(listed)} lessons asked for")
    print(f"{len(stopped)} of {CHANGES} changes got a request, {len(unwanted)} an unwanted one")


if __name__ == "__main__":
    main()
