"""What the native hook adds to a commit, and what `doctor` takes.

python -m benchmarks.hook [--pages 10000] [--rounds 15]
"""

import argparse
import itertools
import re
import tempfile
from pathlib import Path

from benchmarks import generate
from benchmarks.timing import in_turn, measure

ENTRY = "\n- time: 2026-02-01T12:00:00\n  kind: note\n  summary: Edit {}\n"
_edits = itertools.count()


def edit_code(folder):
    (folder / "src/app.py").write_text(f"print({next(_edits)})\n")


def add_an_entry(folder):
    with (folder / f"brain/pages/{generate.page_id(0)}.md").open("a") as file:
        file.write(ENTRY.format(next(_edits)))


def change_a_truth(folder):
    """Its first sentence is in the index, so the hook has to fold that in too."""
    file, number = folder / f"brain/pages/{generate.page_id(1)}.md", next(_edits)
    text = re.sub(r"(?<=compiled_truth -->\n\n)[^.]*", f"Belief {number}", file.read_text())
    file.write_text(text + ENTRY.format(number))


def commit(folder, edit, flags):
    edit(folder)
    generate.git(folder, "add", "-u")
    return measure(f"git commit -q -m Edit {flags}", folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "brain"
        generate.generate(folder, arguments.pages)
        measure("git brain init", folder)
        print(f"{arguments.pages:,} pages, median seconds: without the hook, with it, added")
        for edit in (edit_code, add_an_entry, change_a_truth):
            bare, hooked = in_turn(
                arguments.rounds,
                lambda e=edit: commit(folder, e, "--no-verify"),
                lambda e=edit: commit(folder, e, ""),
            )
            times = (bare.seconds, hooked.seconds, hooked.seconds - bare.seconds)
            print(f"{edit.__name__.replace('_', ' '):16}", *(f"{time:.3f}" for time in times))
        # The commits without the hook skipped the index; this shows that those with it mended it.
        [sample] = in_turn(3, lambda: measure("git brain doctor --offline", folder))
        print(f"doctor: {sample.seconds:.2f} s, {sample.mebibytes:.0f} MiB")


if __name__ == "__main__":
    main()
