"""Time `doctor semantic` on a personal brain, and on one ten times its size.

    python -m benchmarks.semantic [--notes FOLDER] [--pages N]

With --notes, the Markdown in that folder is the wiki. The large brain holds it ten times, each copy
under a different cipher of its letters: the same shape and links, and no duplicates across copies.
Without it, the pages are generated.
"""

import argparse
import json
import random
import re
import string
import tempfile
from pathlib import Path

from benchmarks import generate, program

FACTOR = 10
KEPT = ("md", "index", "title", "type", "tags", "http", "https")


def generated(pages):
    rng = random.Random(pages)
    return {
        f"things/{generate.page_id(number)}.md": generate.page(rng, number, pages)
        for number in range(pages)
    }


def enciphered(notes, shift):
    """The notes with their letters rotated, but for the words that give a file its structure."""
    lower, upper = string.ascii_lowercase, string.ascii_uppercase
    rotated = "".join(letters[shift:] + letters[:shift] for letters in (lower, upper))
    table = str.maketrans(lower + upper, rotated)
    kept = re.compile(rf"\b({'|'.join(KEPT)})\b")

    def cipher(text):
        parts = kept.split(text)
        return "".join(part if odd % 2 else part.translate(table) for odd, part in enumerate(parts))

    return {cipher(path): cipher(text) for path, text in notes.items()}


def make_brain(folder, notes):
    files = {f"wiki/{path}": text for path, text in notes.items()} | {"boot/brain.md": "# Brain\n"}
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    generate.git(folder, "init", "-q")
    generate.git(folder, "add", "-A")
    generate.git(folder, *identity, "-c", "gc.auto=0", "commit", "-qm", "Notes")


def measure(notes):
    """One whole process, with no catalog to start from."""
    with tempfile.TemporaryDirectory() as folder:
        make_brain(Path(folder), notes)
        output, wall, cpu = program.run(folder, "doctor", "semantic", "--json")
    findings = len(json.loads(output)["findings"])
    print(f"{len(notes):>7,} pages  {wall:6.2f} s  {cpu:6.2f} s CPU  {findings:>6,} findings")
    return cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--notes", type=Path, help="a folder of Markdown files")
    parser.add_argument("--pages", type=int, default=1600, help="how many to generate")
    arguments = parser.parse_args()
    root = arguments.notes
    if root:
        paths = sorted(root.rglob("*.md"))
        small = {path.relative_to(root).as_posix(): path.read_bytes().decode() for path in paths}
        copies = (enciphered(small, shift) for shift in range(FACTOR))
        large = {path: text for copy in copies for path, text in copy.items()}
    else:
        small, large = generated(arguments.pages), generated(arguments.pages * FACTOR)
    first, second = measure(small), measure(large)
    print(f"{second / first:.1f} times the CPU for {len(large) / len(small):.1f} times the pages")


if __name__ == "__main__":
    main()
