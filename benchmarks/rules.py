"""What a commit of five files waits for under 100 rules, with the caches and without.

python -m benchmarks.rules CLONE_OF_CURL [--rounds 5]

The rules forbid the functions that `lib/` calls most, so nearly each has old matches in the files.
Each commit re-indents three such calls in each of the five largest files. It must pass, and a last
commit that adds a call must not.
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
    """The seconds, the CPU seconds and the MiB of one commit."""
    for file in files:
        reindent(file, names)
    git(folder, "add", "-u")
    if is_cold:
        shutil.rmtree(folder / ".git/brain", ignore_errors=True)
    cpu = program.children_cpu()
    sample = measure(f"git commit -q -m Indent {flags}", folder)
    return sample.seconds, program.children_cpu() - cpu, sample.mebibytes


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
        program.run(folder, "init")
        (folder / "brain/pages").mkdir(exist_ok=True)
        names = write_rules(folder)
        program.run(folder, "commit", "-m", "Add the rules")
        files = sorted(folder.glob("lib/*.c"), key=lambda file: file.stat().st_size)[-5:]
        size = sum(file.stat().st_size for file in files)
        print(f"{len(names)} rules, {size // 1000} kB in five files; median s, CPU s, MiB")
        ways = {"no hook": ("--no-verify", False), "warm": ("", False), "no caches": ("", True)}
        for way, (flags, is_cold) in ways.items():
            rounds = range(arguments.rounds)
            samples = [commit(folder, files, names, flags, is_cold=is_cold) for _ in rounds]
            medians = map(statistics.median, zip(*samples, strict=True))
            print(f"{way:10}", *(f"{median:.2f}" for median in medians))
        print("catalog built by a commit:", any(folder.glob(".git/brain/catalog*")))
        with files[0].open("a") as file:
            file.write(f"void added(void) {{ {names[0]}(1); }}\n")
        command = ["git", "commit", "-qam", "Break a rule"]
        done = subprocess.run(command, cwd=folder, env=ENV, capture_output=True)
        print("a new breach is refused:", done.returncode != 0)


if __name__ == "__main__":
    main()
