"""What many writes do to a repository's size, and what a very long timeline costs.

python -m benchmarks.growth [--pages 10000] [--writes 1000]
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from benchmarks import generate
from benchmarks.timing import in_turn, measure
from brain_git import Brain

LONG_TIMELINE = 10_000


def stored(folder):
    """Megabytes of loose objects, and of packs."""
    lines = generate.git(folder, "count-objects", "-v", text=True).stdout.splitlines()
    counts = dict(line.split(": ") for line in lines)
    return int(counts["size"]) * 1.024e-3, int(counts["size-pack"]) * 1.024e-3


def many_writes(folder, pages, writes):
    rng, brain = random.Random(0), Brain(folder)
    generate.git(folder, "gc", "-q")
    (_, start), most_loose = stored(folder), 0
    for number in range(writes):
        page = generate.page_id(rng.randrange(pages))
        brain.pages.update_truth(page, generate.truth(rng, pages), summary=f"Write {number}")
        most_loose = max(most_loose, stored(folder)[0])
    time.sleep(20)  # The last repack runs in the background.
    loose, packed = stored(folder)
    print(f"{writes:,} writes to {pages:,} pages: packs grew by {packed - start:.1f} MB")
    print(f"loose objects: {most_loose:.1f} MB at most, {loose:.1f} MB at the end")


def long_timeline(folder):
    page = generate.page_id(0)
    entry = "\n- time: 2026-02-01T12:00:00\n  kind: note\n  summary: Entry {}\n"
    with (folder / f"brain/pages/{page}.md").open("a") as file:
        file.writelines(map(entry.format, range(LONG_TIMELINE)))
    generate.git(folder, "commit", "-qam", "A long timeline")
    for command in (f"update-truth --id {page}", f"read-page {page}", f"timeline {page}"):
        [sample] = in_turn(5, lambda c=command: measure(f"git brain {c}", folder, str(time.time())))
        print(f"{command.split()[0]} with {LONG_TIMELINE:,} entries: {sample.seconds:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--writes", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "brain"
        generate.generate(folder, arguments.pages)
        measure("git brain init", folder)
        many_writes(folder, arguments.pages, arguments.writes)
        long_timeline(folder)


if __name__ == "__main__":
    main()
