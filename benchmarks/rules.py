"""What a commit of five files waits for under 100 rules, with the caches and without.

python -m benchmarks.rules CLONE_OF_CURL [--rounds 5]

The rules forbid the functions that `lib/` calls most, so nearly each has old matches in the files.
It replays the latest real commits of five files that touch `lib/`. As a worst case, it re-indents
three forbidden calls in each of the five largest files, so that both versions of each are parsed.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import program
from benchmarks.generate import git
from benchmarks.timing import ENV, measure

RULES = 100
PAGE = """\
---
id: rule-{number}
title: Rule {number}
category: decision
status: active
covers: [lib]
forbid: ["{pattern}"]
---

<!-- compiled_truth -->

There is a better way.

## Timeline

- time: 2026-01-01T12:00:00
  kind: decision
  summary: Decided
"""
CALL = re.compile(r"^  +(\w+_\w+)\(", re.M)


def write_rules(folder):
    """Eight rules in ten are calls with wildcards. The others are names, and regexes."""
    calls = Counter()
    for file in folder.glob("lib/*.c"):
        calls.update(CALL.findall(file.read_text()))
    names = [name for name, _ in calls.most_common(RULES)]
    for number, name in enumerate(names):
        forms = {8: name, 9: f"regex:{name} *[(]"}
        pattern = forms.get(number % 10, f"{name}($$$)")
        page = PAGE.format(number=number, pattern=pattern)
        (folder / f"brain/pages/rule-{number}.md").write_text(page)
    return names


def reindent(file, names):
    text = file.read_text()
    calls = [call for call in CALL.finditer(text) if call[1] in names]
    for call in reversed(calls[:: len(calls) // 3 + 1]):
        text = f"{text[: call.start()]} {text[call.start() :]}"
    file.write_text(text)


def commit(folder, files, names, flags="", *, is_cold=False):
    """Time one commit of the worst case."""
    for file in files:
        reindent(file, names)
    git(folder, "add", "-u")
    if is_cold:
        shutil.rmtree(folder / ".git/brain", ignore_errors=True)
    return timed(folder, f"git commit -qm Indent {flags}")


def real_commits(folder, count):
    """The latest commits that change five files, one of them or more in `lib/`."""
    options = ["--format=%x00%H", "--name-only", "--no-merges", "--full-diff", "-400"]
    log = git(folder, "log", *options, "rules", "--", "lib/*.c", text=True).stdout
    commits = [entry.split() for entry in log.split("\0")[1:]]
    return [commit for commit, *paths in commits if len(paths) == 5][:count]


def replay(folder, commit):
    """Make a real commit again, on its parent and under the rules. It may be refused."""
    git(folder, "checkout", "-qf", "--detach", f"{commit}^")
    git(folder, "checkout", "rules", "--", "brain")
    git(folder, "commit", "-qm", "Add the rules", "--no-verify")
    git(folder, "cherry-pick", "-n", commit)
    return timed(folder, "git commit -qm Again || true")


def timed(folder, command):
    """The seconds, the CPU seconds and the MiB of a command."""
    cpu = program.children_cpu()
    sample = measure(command, folder)
    return sample.seconds, program.children_cpu() - cpu, sample.mebibytes


def report(name, samples):
    columns = list(zip(*samples, strict=True))
    figures = [f"{statistics.median(column):.2f} ({max(column):.2f})" for column in columns]
    print(f"{name:22}", *figures, sep="  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "curl"
        git(scratch, "clone", "-q", "--shared", arguments.clone.resolve(), folder)
        git(folder, "config", "user.name", "Benchmark")
        git(folder, "config", "user.email", "benchmark@example.invalid")
        git(folder, "config", "brain.checkSeconds", "60")  # A slow check must not look quick.
        program.run(folder, "init")
        (folder / "brain/pages").mkdir(exist_ok=True)
        names = write_rules(folder)
        program.run(folder, "commit", "-m", "Add the rules")
        git(folder, "branch", "rules")
        files = sorted(folder.glob("lib/*.c"), key=lambda file: file.stat().st_size)[-5:]
        size = sum(file.stat().st_size for file in files)
        print(f"{len(names)} rules, {size // 1000} kB in five files; median (most) s, CPU s, MiB")
        ways = {"no hook": ("--no-verify", False), "warm": ("", False), "no caches": ("", True)}
        for way, (flags, is_cold) in ways.items():
            rounds = range(arguments.rounds)
            samples = [commit(folder, files, names, flags, is_cold=is_cold) for _ in rounds]
            report(f"worst case, {way}", samples)
        print("catalog built by a commit:", any(folder.glob(".git/brain/catalog*")))
        with files[0].open("a") as file:
            file.write(f"void added(void) {{ {names[0]}(1); }}\n")
        command = ["git", "commit", "-qam", "Break a rule"]
        done = subprocess.run(command, cwd=folder, env=ENV, capture_output=True)
        print("a new breach is refused:", done.returncode != 0)
        commits = real_commits(folder, 2 * arguments.rounds)
        report(f"{len(commits)} real commits", [replay(folder, commit) for commit in commits])


if __name__ == "__main__":
    main()
