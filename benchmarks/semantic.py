"""Time `doctor semantic` on a personal brain, and on one ten times its size.

    python -m benchmarks.semantic FOLDER [--copies 10]

The Markdown in FOLDER is the wiki. The large brain holds each copy under a different cipher of its
letters, so that it has the same shape and links, and no duplicates across copies.
"""

import argparse
import json
import re
import string
from pathlib import Path

from benchmarks import scratch, timing
from benchmarks.processes import brain

STRUCTURE = re.compile(r"\b(md|index|title|type|tags|https?)\b")
"""The words that give a file its structure."""


def enciphered(text, shift):
    """Rotate the letters of a text, except in the words that give a file its structure."""
    table = {}
    for letters in (string.ascii_lowercase, string.ascii_uppercase):
        table |= str.maketrans(letters, letters[shift:] + letters[:shift])
    pieces = STRUCTURE.split(text)
    # The words that it was split at are at the odd places.
    pieces[::2] = [piece.translate(table) for piece in pieces[::2]]
    return "".join(pieces)


def measure(notes, copies):
    """Time one whole process, with no catalog to start from."""
    files = {}
    for shift in range(copies):
        for path, text in notes.items():
            files[f"wiki/{enciphered(path, shift)}"] = enciphered(text, shift)
    with scratch.folder() as top:
        scratch.write_files(top / "repo", files | {"boot/brain.md": "# Brain\n"})
        scratch.commit_all(top / "repo", "Notes")
        scratch.age(top / "repo")
        run = brain(top / "repo", "doctor", "semantic", "--json")
    findings = json.loads(run.output)["findings"]
    print(f"{len(files):,} pages, {len(findings):,} findings: {timing.median([run])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=10, choices=range(2, 27), metavar="N")
    args = parser.parse_args()
    notes = {}
    for file in sorted(args.folder.rglob("*.md")):
        notes[file.relative_to(args.folder).as_posix()] = file.read_bytes().decode()
    measure(notes, 1)
    measure(notes, args.copies)


if __name__ == "__main__":
    main()
