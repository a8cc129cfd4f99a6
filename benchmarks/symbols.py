"""Measure pages that cover symbols.

python -m benchmarks.symbols alarms CLONE A..B   a page on each Python function, at each merge
python -m benchmarks.symbols pairs [PAIRS]       branches that confirm, merged by plain git
python -m benchmarks.symbols speed [ANCHORS]     `stale` with its cache filled
"""

import argparse
import ast
import itertools
import json
import math
import random
from collections import Counter, defaultdict
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import scratch, timing
from benchmarks.processes import brain, git, run
from brain_git import Brain
from brain_git.code import symbols
from brain_git.code.code_tokens import fingerprint

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
FUNCTIONS_IN_A_FILE = 20


class Version(NamedTuple):
    """The functions of one version of a file, by name."""

    trees: dict[str, list[str]]
    """As Python's own parser has them."""
    digests: dict[str, str]
    """As `stale` compares them."""


class Branch(NamedTuple):
    edited: str
    """The anchor of the function that it edits."""
    tip: str
    confirmed: set[Path]
    """The folders of its confirmations, one for each page."""


def syntax_trees(data):
    """Each function's syntax tree without docstrings, by its qualified name."""
    tree = ast.parse(data)
    for node in ast.walk(tree):
        if isinstance(node, DEFINITIONS) and ast.get_docstring(node) is not None:
            del node.body[0]
    found = defaultdict(list)

    def visit(node, scope):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, FUNCTIONS):
                found[scope + child.name].append(ast.dump(child))
            if isinstance(child, DEFINITIONS):
                visit(child, f"{scope}{child.name}.")
            else:
                visit(child, scope)

    visit(tree, "")
    return dict(found)


@cache
def version(clone, path, blob):
    """The functions of a blob. An id of zeros stands for a file that is not there."""
    data = b""
    if blob.strip("0"):
        data = run(clone, "git", "cat-file", "blob", blob).stdout
    trees = syntax_trees(data)
    source = symbols.parse(path, data)
    return Version(trees, {name: fingerprint(source, name) for name in trees})


def alarms(clone, span):
    """Compare the digest that decides `stale` with Python's verdict, commit by commit."""
    merges = git(clone, "rev-list", "--first-parent", span).split()
    in_changed_files = 0
    real = set()
    flagged = set()
    for merge in merges:
        changes = git(clone, "diff-tree", "-r", f"{merge}^", merge, "--", "src/*.py")
        for line in changes.splitlines():
            _, _, old_blob, new_blob, _, path = line.split(maxsplit=5)
            old = version(clone, path, old_blob)
            new = version(clone, path, new_blob)
            in_changed_files += len(old.trees)
            for name in old.trees:
                place = f"{merge[:8]} {path}::{name}"
                if old.trees[name] != new.trees.get(name):
                    real.add(place)
                if old.digests[name] != new.digests.get(name):
                    flagged.add(place)
    print(f"{len(merges)} merges, {len(real)} real changes")
    print(f"by symbol: {len(flagged)} alarms")
    print("  missed:", sorted(real - flagged))
    print("  false:", sorted(flagged - real))
    print(f"by file: {in_changed_files} alarms, {in_changed_files - len(real)} false")


def source_file(values):
    """A module with a function for each value: `f0`, `f1` and so on."""
    functions = [f"def f{n}(a):\n    return a + {value}\n" for n, value in enumerate(values)]
    return "\n\n".join(functions)


def new_brain(folder, files, functions, pages):
    """Make a repository of so many modules, with a page for each list of anchors."""
    for number in range(files):
        scratch.write_files(folder, {f"src/m{number}.py": source_file([0] * functions)})
    scratch.commit_all(folder, "Code")
    brain(folder, "init")
    fields = {"op": "create-page", "category": "concept", "truth": "It holds."}
    lines = []
    for number, anchors in enumerate(pages):
        lines.append(json.dumps(fields | {"title": f"Page {number}", "covers": anchors}))
    brain(folder, "batch", stdin="\n".join(lines))
    return folder


def new_branch(clone, rng, value):
    """Edit one function of the main branch, and confirm the pages that cover it."""
    git(clone, "switch", "-q", "--detach", "origin/main")
    path = f"src/m{rng.randrange(2)}.py"
    function = rng.randrange(4)
    values = [0, 0, 0, 0]
    values[function] = value
    (clone / path).write_text(source_file(values))
    git(clone, "commit", "-qam", "Edit")
    written = Brain(clone).recall.confirm(all=True).paths
    confirmed = {Path(file).parent for file in written}
    return Branch(f"{path}::f{function}", git(clone, "rev-parse", "HEAD"), confirmed)


def pairs(top, count):
    """Merge pairs of branches that edit different functions, of which many share a page."""
    rng = random.Random(1)
    anchors = [f"src/m{file}.py::f{function}" for file in range(2) for function in range(4)]
    origin = new_brain(top / "origin", 2, 4, [rng.sample(anchors, 4) for _ in range(6)])
    clone = scratch.clone(origin, top / "clone")  # A clone has no merge driver.
    branches = [new_branch(clone, rng, n + 1) for n in range(math.ceil(2 * math.sqrt(count)))]
    apart = [(a, b) for a, b in itertools.combinations(branches, 2) if a.edited != b.edited]
    tally = Counter()
    for one, other in rng.sample(apart, count):
        merge = run(clone, "git", "merge-tree", "--write-tree", one.tip, other.tip, status=None)
        tree = merge.output.split()[0]
        merged = git(clone, "commit-tree", "-m", "Merge", "-p", one.tip, "-p", other.tip, tree)
        tally["confirmed a page on both sides"] += bool(one.confirmed & other.confirmed)
        tally["conflicted"] += bool(merge.status)
        tally["left a page stale"] += bool(Brain(clone, at=merged).recall.stale())
    for outcome, times in tally.items():
        print(f"{times} of {count} pairs {outcome}")


def speed(top, count):
    """Time `stale` with no page stale, and then with those of one file."""
    pages = []
    for number in range(count):
        file, function = divmod(number, FUNCTIONS_IN_A_FILE)
        pages.append([f"src/m{file}.py::f{function}"])
    files = math.ceil(count / FUNCTIONS_IN_A_FILE)
    folder = new_brain(top / "repo", files, FUNCTIONS_IN_A_FILE, pages)
    stale = partial(brain, folder, "stale")
    print(f"{count:,} anchors, none stale: {timing.repeated(5, stale)}")
    (folder / "src/m0.py").write_text(source_file([1] * FUNCTIONS_IN_A_FILE))
    print(f"{count:,} anchors, {FUNCTIONS_IN_A_FILE} stale: {timing.repeated(5, stale)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    measures = parser.add_subparsers(dest="measure", required=True)
    on_history = measures.add_parser("alarms")
    on_history.add_argument("clone", type=Path)
    on_history.add_argument("span")
    measures.add_parser("pairs").add_argument("count", type=int, nargs="?", default=200)
    measures.add_parser("speed").add_argument("count", type=int, nargs="?", default=1000)
    args = parser.parse_args()
    with scratch.folder() as top:
        if args.measure == "alarms":
            alarms(args.clone, args.span)
        elif args.measure == "pairs":
            pairs(top, args.count)
        else:
            speed(top, args.count)


if __name__ == "__main__":
    main()
