"""Time what the native hook adds to a commit, and `doctor`.

python -m benchmarks.hook [--pages 10000] [--rounds 15]
"""

import argparse
import itertools
import re
from functools import partial

from benchmarks import generate, scratch, timing
from benchmarks.processes import brain, git, shell

_edits = itertools.count()


def edit_code(folder):
    (folder / "src/app.py").write_text(f"print({next(_edits)})\n")


def add_an_entry(folder):
    scratch.append(folder / generate.page_path(0), generate.entry(f"Edit {next(_edits)}"))


def change_a_truth(folder):
    """Replace a page's first sentence. It is in the index, which the hook then writes too."""
    file = folder / generate.page_path(1)
    number = next(_edits)
    text = re.sub(r"(?<=compiled_truth -->\n\n)[^.]*", f"Belief {number}", file.read_text())
    file.write_text(text + generate.entry(f"Edit {number}"))


def commit(folder, edit, flags=""):
    edit(folder)
    git(folder, "add", "-u")
    return shell(folder, f"git commit -q -m Edit {flags}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    edits = {"edit code": edit_code, "add an entry": add_an_entry, "change a truth": change_a_truth}
    with scratch.folder() as top:
        folder = generate.generate(top / "repo", args.pages)
        brain(folder, "init")
        scratch.age(folder)
        print(f"{args.pages:,} pages")
        for label, edit in edits.items():
            job = partial(commit, folder, edit)
            bare, hooked = timing.in_turn(args.rounds, partial(job, "--no-verify"), job)
            added = hooked.seconds - bare.seconds
            print(f"{label}: the hook adds {added:.3f} s to {bare.seconds:.3f} s")
        # Commits without the hook left the index behind. Doctor fails unless the hook mended it.
        print("doctor:", timing.repeated(3, lambda: shell(folder, "git brain doctor --offline")))


if __name__ == "__main__":
    main()
