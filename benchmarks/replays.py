"""The real changes that `interruptions` and `lessons` replay, from `questions/pages.yaml`."""

import argparse
from pathlib import Path

from benchmarks import corpus
from benchmarks.processes import git

CHANGES = 60
PROJECTS = corpus.read_yaml("pages.yaml")


def arguments(description):
    """Parse the command line that both programs have."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("name", choices=list(PROJECTS))
    parser.add_argument("clone", type=Path)
    parser.add_argument("--changes", type=int, default=CHANGES, help="replay only the first few")
    parser.add_argument("--show", action="store_true", help="print each request, to judge it")
    return parser.parse_args()


def commits(clone, project, count):
    """The first commits after a project's base that change its source, the oldest first."""
    span = f"{project['base']}..HEAD"
    ids = git(clone, "rev-list", "--first-parent", "--reverse", span, "--", project["source"])
    return ids.split()[:count]
