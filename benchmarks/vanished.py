"""List the `vanished` findings in clones that have instruction files, for labelling.

python -m benchmarks.vanished doctor CLONE...   what is out of date at HEAD
python -m benchmarks.vanished check CLONE...    the last commits that delete or move a file
python -m benchmarks.vanished claims CLONE...   what would be called made up, were they pages

A finding is true if the sentence offers the name as this repository's now, and it is not there.
"""

import argparse
import time
from pathlib import Path

from brain_git import Brain
from brain_git.audit import doctor_vanished
from brain_git.check import changes, vanished
from brain_git.code import prose
from brain_git.code.names import Names
from brain_git.errors import BrainError
from brain_git.git import log


def at_head(workspace):
    return changes.between(workspace, workspace.repo.head().commit, workspace.repo.head().commit)


def doctor(workspace, _):
    view = at_head(workspace).brain
    for finding in doctor_vanished.check(view):
        line = view.text(finding.path).split("\n")[finding.line - 1].strip()
        print(f"  {finding.place}: {finding.message}\n      {line[:200]}")


def check(workspace, limit):
    how = {"merges": "as one change", "limit": limit, "options": ["--diff-filter=D"]}
    for commit in list(log.commits(workspace.repo, **how)):
        try:
            findings = vanished.find(changes.between(workspace, commit.first_parent, commit.id))
        except BrainError as error:
            print(f"  {commit.id[:8]} not checked: {error.message}")
            continue
        for finding in findings:
            print(f"  {commit.id[:8]} {finding.place}: {finding.message}")


def claims(workspace, _):
    view = at_head(workspace).brain
    code = Names(view.code, view.layout)
    mentions = []
    for text in prose.instructions(code):
        mentions += text.mentions()
    missing = code.missing({mention.name for mention in mentions})
    print(f"  {len(mentions)} mentions, {len(missing)} missing names")
    for mention in mentions:
        if mention.name in missing and doctor_vanished.is_claim(code, mention, is_anchored=True):
            print(f"  {mention.name}: {mention.sentence[:200]}")


def main():
    modes = {"doctor": doctor, "check": check, "claims": claims}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=30)
    options = parser.parse_args()
    for clone in options.clones:
        print(clone.name)
        start = time.perf_counter()
        modes[options.mode](Brain(clone)._workspace, options.commits)
        print(f"  ({time.perf_counter() - start:.1f} s)", flush=True)


if __name__ == "__main__":
    main()
