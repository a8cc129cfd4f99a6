"""Measure pages that cover symbols.

python -m benchmarks.symbols alarms REPOSITORY A..B  each merge, a page on each Python function
python -m benchmarks.symbols pairs [PAIRS]           branches that confirm, merged by plain git
python -m benchmarks.symbols speed [ANCHORS]         `stale` when warm
"""

import argparse
import ast
import json
import random
import subprocess
import tempfile
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from benchmarks import program
from benchmarks.stress import seal
from brain_git import Brain
from brain_git.code import symbols
from brain_git.code.code_tokens import fingerprint

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def git(folder, *args, check=True):
    return subprocess.run(["git", *args], cwd=folder, capture_output=True, check=check)


def by_python(data):
    """Each function's syntax tree without docstrings, as Python's own parser has it."""
    tree, found = ast.parse(data), defaultdict(list)
    for node in ast.walk(tree):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and ast.get_docstring(node) is not None:
            del node.body[0]

    def visit(node, scope):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, FUNCTIONS):
                found[scope + child.name].append(ast.dump(child))
            is_named = isinstance(child, (*FUNCTIONS, ast.ClassDef))
            visit(child, f"{scope}{child.name}." if is_named else scope)

    visit(tree, "")
    return dict(found)


def alarms(repository, commits):
    """Compare the digest that decides `stale` with Python's verdict, commit by commit."""

    @cache
    def version(path, blob):
        data = git(repository, "cat-file", "blob", blob).stdout if blob.strip("0") else b""
        expected, source = by_python(data), symbols.parse(path, data)
        return expected, {name: fingerprint(source, name) for name in expected}

    merges = git(repository, "rev-list", "--first-parent", commits).stdout.split()
    tally = Counter()
    for merge in map(bytes.decode, merges):
        changes = git(repository, "diff-tree", "-r", f"{merge}^", merge, "--", "src/*.py").stdout
        for line in changes.decode().splitlines():
            _, _, old, new, _, path = line.split(maxsplit=5)
            (was, before), (now, after) = version(path, old), version(path, new)
            for name in was:
                is_real, is_flagged = was[name] != now.get(name), before[name] != after.get(name)
                tally[is_real, is_flagged] += 1
                if is_real != is_flagged or not before[name]:
                    print("missed" if is_real else "false", merge[:8], f"{path}::{name}")
    real, flagged = tally[True, True] + tally[True, False], tally[True, True] + tally[False, True]
    print(f"{len(merges)} merges, {real} real changes, {tally[True, False]} missed")
    print(f"by symbol: {flagged} alarms, {tally[False, True]} false")
    print(f"by file: {tally.total()} alarms, {tally.total() - real} false")


def source_file(values):
    return "\n\n".join(f"def f{n}(a):\n    return a + {v}\n" for n, v in enumerate(values))


def new_brain(folder, files, functions, pages):
    """A repository with these pages, given as their anchors."""
    (folder / "src").mkdir(parents=True)
    git(folder, "init", "-qb", "main")
    for number in range(files):
        (folder / f"src/m{number}.py").write_text(source_file([0] * functions))
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Code")
    program.run(folder, "init")
    fields = {"op": "create-page", "category": "concept", "truth": "It holds."}
    lines = [fields | {"title": f"Page {n}", "covers": own} for n, own in enumerate(pages)]
    program.run(folder, "batch", stdin="\n".join(map(json.dumps, lines)))


def pairs(top, count):
    """Pages share the code, so most pairs confirm some page on both sides."""
    chance = random.Random(1)
    anchors = [f"src/m{file}.py::f{n}" for file in range(2) for n in range(4)]
    new_brain(top / "origin", 2, 4, [chance.sample(anchors, 4) for _ in range(6)])
    git(top, "clone", "-q", "origin", "clone")  # A clone has no merge driver.
    clone, branches = top / "clone", []
    while len(branches) < 2 * count**0.5:
        git(clone, "switch", "-q", "--detach", "origin/main")
        file, function = chance.randrange(2), chance.randrange(4)
        values = [(len(branches) + 1) * (n == function) for n in range(4)]
        (clone / f"src/m{file}.py").write_text(source_file(values))
        git(clone, "commit", "-qam", "Edit")
        done = Brain(clone).recall.confirm(all=True)
        tip = git(clone, "rev-parse", "HEAD").stdout.decode().strip()
        branches.append(((file, function), tip, {Path(path).parent for path in done.paths}))
    apart = [(a, b) for n, a in enumerate(branches) for b in branches[:n] if a[0] != b[0]]
    tally = Counter()
    for one, other in chance.sample(apart, count):
        merge = git(clone, "merge-tree", "--write-tree", one[1], other[1], check=False)
        tally["confirmed a page on both sides"] += bool(one[2] & other[2])
        tally["conflicted"] += bool(merge.returncode)
        tree = merge.stdout.split()[0].decode()
        merged = git(clone, "commit-tree", "-m", "Merge", "-p", one[1], "-p", other[1], tree)
        at = merged.stdout.decode().strip()
        tally["left a page stale"] += bool(Brain(clone, at=at).recall.stale())
    print(f"{count} pairs of {len(branches)} branches:", *(f"{n} {w};" for w, n in tally.items()))


def speed(top, count):
    pages = [[f"src/m{n // 20}.py::f{n % 20}"] for n in range(count)]
    new_brain(top / "repo", -(-count // 20), 20, pages)
    for state in ("none stale", "20 stale"):
        best = min((program.run(top / "repo", "stale") for _ in range(4)), key=lambda r: r.seconds)
        print(f"{count:,} anchors, {state}: {best.seconds:.2f} s, {best.cpu:.2f} s of CPU")
        (top / "repo/src/m0.py").write_text(source_file([1] * 20))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["alarms", "pairs", "speed"])
    parser.add_argument("values", nargs="*")
    args = parser.parse_args()
    if args.what == "alarms":
        alarms(*args.values)
    else:
        measure, default = (pairs, 200) if args.what == "pairs" else (speed, 1000)
        with tempfile.TemporaryDirectory() as folder:
            seal(Path(folder))
            measure(Path(folder), int(args.values[0]) if args.values else default)
