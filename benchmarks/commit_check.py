"""Time commits of five C files in a clone of curl, under 100 rules.

    python -m benchmarks.commit_check CLONE [--rounds 5]

The clone is not changed. Its history is left without an index, so every commit reads the log.

First the rules forbid calls that the code does not have. Then they forbid the functions that `lib/`
calls most, so that nearly each has old matches. Under those, the latest real commits of five files
are made again. A harder case re-indents three forbidden calls in each of the five largest files,
so that both versions of each are parsed.
"""

import argparse
import itertools
import re
import shutil
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks import generate, scratch, timing
from benchmarks.processes import brain, git, shell

RULES = 100
FILES = 5
PAGE = """\
---
id: rule-{number}
title: Rule {number}
category: decision
status: active
forbid: ["{pattern}"]
---

<!-- compiled_truth -->

There is a better way.

## Timeline
"""
CALL = re.compile(r"^  +(\w+_\w+)\(", re.M)
_edits = itertools.count()


def clone_with_brain(source, folder):
    scratch.clone(source, folder)
    git(folder, "config", "brain.checkSeconds", "600")  # A slow check must not look quick.
    brain(folder, "init")
    return folder


def add_rules(folder, patterns):
    """Commit a page for each pattern, which forbids it everywhere."""
    for number, pattern in enumerate(patterns):
        page = PAGE.format(number=number, pattern=pattern) + generate.entry("Decided")
        scratch.write_files(folder, {f"brain/pages/rule-{number}.md": page})
    brain(folder, "commit", "-m", "Add the rules")


def largest_first(files):
    return sorted(files, key=lambda file: file.stat().st_size, reverse=True)


def commit(folder, files, edit, flags="", *, is_cold=False, status=0):
    """Edit each file, and time the commit. A cold one starts with no caches."""
    for file in files:
        edit(file)
    git(folder, "add", "-u")
    if is_cold:
        shutil.rmtree(folder / ".git/brain", ignore_errors=True)
    return shell(folder, f"git commit -qm Edit {flags}", status=status)


def time_edits(label, folder, files, edit, rounds):
    """Print what a commit takes without the hook, with it, and with no caches."""
    size = sum(file.stat().st_size for file in files)
    print(f"{label}, {size // 1000} kB in {len(files)} files")
    job = partial(commit, folder, files, edit)
    print("  no caches:", timing.repeated(rounds, partial(job, is_cold=True)))
    bare, hooked = timing.in_turn(rounds, partial(job, "--no-verify"), job)
    print("  no hook:", bare)
    print("  hook:", hooked)


def add_call(name, file):
    number = next(_edits)
    scratch.append(file, f"static int added_{number}(void)\n{{\n  return {name}({number});\n}}\n")


def under_unmatched_rules(folder, rounds):
    add_rules(folder, [f"banned_{number}($$$)" for number in range(RULES)])
    files = largest_first(folder.rglob("*.c"))[10::10][:FILES]
    time_edits("rules that match nothing", folder, files, partial(add_call, "allowed"), rounds)
    stopped = partial(commit, folder, files, partial(add_call, "banned_7"), status=1)
    print("  stopped:", timing.repeated(rounds, stopped))


def commonest_calls(folder):
    calls = Counter()
    for file in sorted(folder.glob("lib/*.c")):
        calls.update(CALL.findall(file.read_text()))
    return [name for name, _ in calls.most_common(RULES)]


def pattern_for(number, name):
    """Of ten rules, eight are calls with wildcards, one is a name and one a regex."""
    if number % 10 == 8:
        return name
    if number % 10 == 9:
        return f"regex:{name} *[(]"
    return f"{name}($$$)"


def reindent(names, file):
    """Put one more space before three calls of these functions, spread over the file."""
    text = file.read_text()
    calls = [call for call in CALL.finditer(text) if call[1] in names]
    step = len(calls) // 3 + 1
    for call in reversed(calls[::step]):
        text = f"{text[: call.start()]} {text[call.start() :]}"
    file.write_text(text)


def real_commits(folder, count):
    """The latest commits that change five files, one of them or more in `lib/`."""
    options = ["--format=%x00%H", "--name-only", "--no-merges", "--full-diff", "-400"]
    found = []
    for record in git(folder, "log", *options, "rules", "--", "lib/*.c").split("\0")[1:]:
        id, *paths = record.split()
        if len(paths) == FILES:
            found.append(id)
    return found[:count]


def replay(folder, id):
    """Make a real commit again, on its parent and under the rules. It may be refused."""
    git(folder, "checkout", "-qf", "--detach", f"{id}^")
    git(folder, "checkout", "rules", "--", "brain")
    git(folder, "commit", "-qm", "Add the rules", "--no-verify")
    git(folder, "cherry-pick", "-n", id)
    return shell(folder, "git commit -qm Again", status=None)


def under_matching_rules(folder, rounds):
    names = commonest_calls(folder)
    add_rules(folder, [pattern_for(number, name) for number, name in enumerate(names)])
    git(folder, "branch", "rules")
    files = largest_first(folder.glob("lib/*.c"))[:FILES]
    time_edits(
        "rules with old matches, re-indented", folder, files, partial(reindent, names), rounds
    )
    commit(folder, files, partial(add_call, names[0]), status=1)  # The rules are in force.
    runs = [replay(folder, id) for id in real_commits(folder, 2 * rounds)]
    print(f"rules with old matches, {len(runs)} real commits: {timing.median(runs)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    for measure in (under_unmatched_rules, under_matching_rules):
        with scratch.folder() as top:
            measure(clone_with_brain(args.clone, top / "clone"), args.rounds)


if __name__ == "__main__":
    main()
