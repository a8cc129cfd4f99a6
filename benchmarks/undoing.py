"""Measure the `undoing` check on a repository's own history.

    python -m benchmarks.undoing REPOSITORY [--ordinary 300] [--commit ID] [--no-index] [--show]

A plain revert names one commit, and has exactly the inverse of its changes to source files. It is
judged with its message hidden. Then the reverted change is applied again, as late in the history as
it still applies: alone, and together with an ordinary commit. Ordinary commits are a random sample
of those whose message speaks of no revert. The repository is cloned, so nothing is written to it.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from brain_git.check import changes, undoing
from brain_git.code import undo_index
from brain_git.search.commits import is_source
from brain_git.write.workspace import Options, Workspace

NOBODY = {
    f"GIT_{role}_{key}": "bench" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
}


class Clone:
    def __init__(self, source, folder):
        self.folder = folder
        self.git("clone", "-q", "--shared", "--no-checkout", source.resolve(), ".")
        self.git("config", "maintenance.auto", "false")
        self.workspace = Workspace(folder, Options())
        self.line = self.words("rev-list", "--first-parent", "HEAD")

    def git(self, *args, stdin=None):
        env = os.environ | NOBODY
        run = subprocess.run(
            ["git", *args], cwd=self.folder, env=env, input=stdin, capture_output=True, check=True
        )
        return run.stdout

    def words(self, *args):
        return self.git(*args).decode().split()

    def index(self, source):
        """Build the index, unless the source has one to copy."""
        built = source / ".git/brain" / undo_index.FILE_NAME
        (self.folder / ".git/brain").mkdir(exist_ok=True)
        if built.exists():
            shutil.copy(built, self.folder / ".git/brain")
        undo_index.build(self.workspace.home, self.line[0], 50_000)

    def source_lines(self, old, new):
        """The lines of source files that come and go between two commits, with their signs."""
        names = self.git("diff-tree", "-r", "-z", "--name-only", old, new).decode().split("\0")
        paths = [path for path in names if path and is_source(path)]
        if not paths:
            return Counter()
        patch = self.git("diff-tree", "-p", "-U0", old, new, "--", *paths)
        return Counter(re.findall(rb"(?m)^(?!\+\+\+ |--- )[-+].*", patch))

    def plain_reverts(self):
        """Each plain revert of source code, with the commit that it takes back."""
        log = self.git("log", "-z", "--no-merges", "--format=%H %B", "--grep=This reverts commit")
        for entry in log.decode(errors="replace").split("\0"):
            named = re.findall(r"This reverts commit ([0-9a-f]{40})", entry)
            revert = entry[:40]
            if len(named) != 1:
                continue
            try:
                self.git("merge-base", "--is-ancestor", named[0], revert)
                lines = self.source_lines(f"{named[0]}^", named[0])
            except subprocess.CalledProcessError:
                continue
            if lines and lines == self.source_lines(revert, f"{revert}^"):
                yield revert, named[0]

    def with_patch(self, commit, patch):
        """A commit that is like this one with a patch applied. None if it does not apply."""
        self.git("read-tree", commit)
        try:
            self.git("apply", "--cached", "-", stdin=patch)
        except subprocess.CalledProcessError:
            return None
        return self.words("commit-tree", "-m", "work", "-p", commit, *self.words("write-tree"))[0]

    def brought_back(self, revert):
        """The base and tip of the reverted change applied again: alone, and beside other work."""
        patch = self.git("diff-tree", "-p", "--binary", revert, f"{revert}^")
        later = self.line[
            : int(self.words("rev-list", "--count", "--first-parent", f"{revert}..")[0])
        ]
        alone = (revert, f"{revert}^")
        distance = len(later)
        while distance:
            base = later[-distance]
            tip = self.with_patch(base, patch)
            if tip:
                alone = (base, tip)
                break
            distance //= 4
        for other in later[len(later) - max(distance, 1) :][:10] + later[-2::-1][:10]:
            if other != later[-1] and self.source_lines(f"{other}^", other):
                tip = self.with_patch(other, patch)
                if tip:
                    return alone, (f"{other}^", tip)
        return alone, None

    def findings(self, base, tip, seconds):
        """What the check says of a change whose messages are hidden."""
        base, tip = self.words("rev-parse", base, tip)
        diff = changes.between(self.workspace, base, tip)
        return undoing.find(replace(diff, commits=[], messages=[], history_seconds=seconds))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("--ordinary", type=int, default=300, help="the size of the sample")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--commit", action="append", help="judge only this commit")
    parser.add_argument("--no-index", action="store_true", help="as on the first run in a clone")
    parser.add_argument("--no-reverts", action="store_true", help="judge only ordinary commits")
    parser.add_argument("--seconds", type=float, default=10, help="the time for the log")
    parser.add_argument("--show", action="store_true", help="print each miss and each warning")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clone = Clone(options.repository, Path(folder))
        if not options.no_index:
            clone.index(options.repository)
        if options.commit:
            judge_commits(clone, options.commit, options)
            return
        if not options.no_reverts:
            judge_reverts(clone, options)
        talk = ["-i", "-E", "--grep=revert|undo|back out|roll ?back", "--invert-grep"]
        ordinary = clone.words("rev-list", "--no-merges", "--min-parents=1", *talk, "HEAD")
        sample = random.Random(options.seed).sample(ordinary, min(options.ordinary, len(ordinary)))
        judge_commits(clone, sample, options)


def judge_reverts(clone, options):
    tried = Counter()
    named = Counter()
    for revert, original in clone.plain_reverts():
        alone, beside = clone.brought_back(revert)
        trials = [
            ("plain reverts", (f"{revert}^", revert), original),
            ("brought back", alone, revert),
            ("beside other work", beside, revert),
        ]
        for title, change, wanted in trials:
            if not change:
                continue
            findings = clone.findings(*change, options.seconds)
            is_named = any(wanted[:7] in finding.message for finding in findings)
            tried[title] += 1
            named[title] += is_named
            if options.show and not is_named:
                print(f"missed, {title}: {revert[:9]}", *(f.message[:90] for f in findings))
    for title, count in tried.items():
        print(f"{title}: {named[title]} of {count} named")


def judge_commits(clone, commits, options):
    warned = 0
    for commit in commits:
        findings = clone.findings(f"{commit}^", commit, options.seconds)
        warned += bool(findings)
        if findings and (options.show or options.commit):
            print(clone.git("log", "-1", "--format=%h %as %s", commit).decode().strip())
            for finding in findings:
                print(f"    {finding.place}: {finding.message[:240]}")
    print(f"other commits: {warned} of {len(commits)} warned")


if __name__ == "__main__":
    main()
