"""Measure the `undoing` check on repositories' own histories.

    python -m benchmarks.undoing CLONE... [--ordinary 500] [--seed 2] [--misses]

A plain revert names one commit, and has exactly the inverse of its changes to source files. It is
judged with its message hidden. Then the reverted change is applied again, as late in the history as
it still applies: alone, and together with an ordinary commit.

Ordinary commits are a random sample of those whose message speaks of no revert. A warning on one is
judged in questions/verdicts.yaml. The clones are not changed, and each history is indexed first.
"""

import argparse
import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks import scratch, verdicts
from benchmarks.processes import git, run
from brain_git.check import changes, undoing
from brain_git.code import undo_index
from brain_git.search.commits import is_source
from brain_git.write.workspace import Options, Workspace

MOST_INDEXED = 50_000
NEIGHBOURS = 10
"""How many commits in a row are tried as the other work beside a change."""


class Change(NamedTuple):
    base: str
    tip: str

    @classmethod
    def of(cls, commit):
        return cls(f"{commit}^", commit)

    def backwards(self):
        return Change(self.tip, self.base)


class History:
    """A scratch clone with its index built."""

    def __init__(self, folder):
        self.folder = folder
        self.workspace = Workspace(folder, Options())
        self.main_line = git(folder, "rev-list", "--first-parent", "HEAD").split()
        (folder / ".git/brain").mkdir()
        undo_index.build(self.workspace.home, self.main_line[0], MOST_INDEXED)

    def succeeds(self, *args, stdin=""):
        return run(self.folder, "git", *args, stdin=stdin, status=None).status == 0

    def source_lines(self, change):
        """The lines of source files that a change adds and removes, with their signs."""
        names = git(self.folder, "diff-tree", "-r", "-z", "--name-only", *change).split("\0")
        paths = [path for path in names if path and is_source(path)]
        if not paths:
            return Counter()
        patch = git(self.folder, "diff-tree", "-p", "-U0", *change, "--", *paths)
        return Counter(re.findall(r"(?m)^(?!\+\+\+ |--- )[-+].*", patch))

    def plain_reverts(self):
        """Each plain revert of source code, with the commit that it takes back."""
        options = ["-z", "--no-merges", "--format=%H %B", "--grep=This reverts commit"]
        for record in git(self.folder, "log", *options).split("\0"):
            revert, _, message = record.partition(" ")
            named = re.findall(r"This reverts commit ([0-9a-f]{40})", message)
            if len(named) != 1:
                continue
            [original] = named
            if not self.succeeds("merge-base", "--is-ancestor", original, revert):
                continue
            lines = self.source_lines(Change.of(original))
            if lines and lines == self.source_lines(Change.of(revert).backwards()):
                yield revert, original

    def with_patch(self, commit, patch):
        """Make a child of a commit by applying a patch. None if it does not apply."""
        git(self.folder, "read-tree", commit)
        if not self.succeeds("apply", "--cached", "-", stdin=patch):
            return None
        tree = git(self.folder, "write-tree")
        return git(self.folder, "commit-tree", "-m", "work", "-p", commit, tree)

    def brought_back(self, revert):
        """The reverted change applied again: alone, and beside other work if that can be done."""
        alone = Change.of(revert).backwards()
        patch = run(self.folder, "git", "diff-tree", "-p", "--binary", *alone).stdout
        count = int(git(self.folder, "rev-list", "--count", "--first-parent", f"{revert}.."))
        later = self.main_line[:count][::-1]  # The oldest comes first.
        distance = count
        while distance:
            base = later[distance - 1]
            tip = self.with_patch(base, patch)
            if tip:
                alone = Change(base, tip)
                break
            distance //= 4
        near_base = later[1:distance][::-1][:NEIGHBOURS]
        near_revert = later[1:][:NEIGHBOURS]
        return alone, self.beside_other_work(patch, near_base + near_revert)

    def beside_other_work(self, patch, commits):
        """The first of these commits that changes source and takes the patch, with the patch."""
        for commit in commits:
            if self.source_lines(Change.of(commit)):
                tip = self.with_patch(commit, patch)
                if tip:
                    return Change(f"{commit}^", tip)
        return None

    def warnings(self, change):
        """What the check says of a change whose messages are hidden."""
        base, tip = git(self.folder, "rev-parse", *change).split()
        diff = changes.between(self.workspace, base, tip)
        findings = undoing.find(replace(diff, commits=[], messages=[]))
        return [f"{finding.place}: {finding.message}" for finding in findings]


def judge_reverts(history, show_misses):
    """Print how often the check names the commit that a change undoes."""
    results = {"plain reverts": [], "brought back": [], "beside other work": []}
    for revert, original in history.plain_reverts():
        alone, beside = history.brought_back(revert)
        trials = [("plain reverts", Change.of(revert), original), ("brought back", alone, revert)]
        if beside:
            trials.append(("beside other work", beside, revert))
        for kind, change, wanted in trials:
            is_named = any(wanted[:7] in warning for warning in history.warnings(change))
            results[kind].append(is_named)
            if show_misses and not is_named:
                print(f"  missed, {kind}: {revert[:8]}")
    for kind, named in results.items():
        print(f"  {kind}: {sum(named)} of {len(named)} named")


def judge_ordinary(name, history, count, seed):
    """Print how many ordinary commits get a warning, and return the text of each by its key."""
    silent_on_reverts = ["-i", "-E", "--grep=revert|undo|back out|roll ?back", "--invert-grep"]
    options = ["--no-merges", "--min-parents=1", *silent_on_reverts]
    ordinary = git(history.folder, "rev-list", *options, "HEAD").split()
    sample = random.Random(seed).sample(ordinary, min(count, len(ordinary)))
    warned = {}
    for commit in sample:
        warnings = history.warnings(Change.of(commit))
        if warnings:
            subject = git(history.folder, "log", "-1", "--format=%s", commit)
            warned[f"{name} {commit[:8]}"] = "\n    ".join([subject, *warnings])
    print(f"  ordinary commits: {len(warned)} of {len(sample)} warned")
    return warned


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--ordinary", type=int, default=500, help="the size of each sample")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--misses", action="store_true", help="print each revert that is missed")
    args = parser.parse_args()
    warned = {}
    for source in args.clones:
        print(source.name)
        with scratch.folder() as top:
            history = History(scratch.clone(source, top / "clone", "--no-checkout"))
            judge_reverts(history, args.misses)
            warned |= judge_ordinary(source.name, history, args.ordinary, args.seed)
    verdicts.report("undoing", warned)


if __name__ == "__main__":
    main()
