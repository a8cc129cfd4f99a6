"""Judge the `vanished` findings in clones that have instruction files.

    python -m benchmarks.vanished CLONE... [--commits 20]

It runs that check alone on the last commits that delete or move a file, and the doctor's on HEAD.
A finding is right if its sentence offers the name as this repository's now, and it is not there.
The clones are not changed.
"""

import argparse
import re
from pathlib import Path

from benchmarks import scratch, verdicts
from brain_git.audit import doctor_vanished
from brain_git.check import changes, vanished
from brain_git.errors import BrainError
from brain_git.git import log
from brain_git.write.workspace import Options, Workspace


def quoted_name(finding):
    """The name that a finding is about, which its message quotes first."""
    return re.search(r"`(.+?)`", finding.message)[1]


def in_commits(name, workspace, count):
    """The text of each finding of `check`, by its key."""
    found = {}
    how = {"merges": "as one change", "limit": count, "options": ["--diff-filter=D"]}
    for commit in list(log.commits(workspace.repo, **how)):
        try:
            findings = vanished.find(changes.between(workspace, commit.first_parent, commit.id))
        except BrainError as error:
            print(f"{name} {commit.id[:8]} was not checked: {error.message}")
            continue
        for finding in findings:
            key = f"{name} {commit.id[:8]} {quoted_name(finding)}"
            found[key] = f"{finding.place}: {finding.message}"
    return found


def at_head(name, workspace):
    """The text of each finding of `doctor`, by its key."""
    found = {}
    head = workspace.repo.head().commit
    view = changes.between(workspace, head, head).brain
    for finding in doctor_vanished.check(view):
        line = view.text(finding.path).split("\n")[finding.line - 1].strip()
        key = f"{name} {finding.path} {quoted_name(finding)}"
        found[key] = f"{finding.message}: {line[:200]}"
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=20)
    args = parser.parse_args()
    found = {}
    for source in args.clones:
        with scratch.folder() as top:
            workspace = Workspace(scratch.clone(source, top / "clone", "--no-checkout"), Options())
            found |= in_commits(source.name, workspace, args.commits)
            found |= at_head(source.name, workspace)
    verdicts.report("vanished", found)


if __name__ == "__main__":
    main()
