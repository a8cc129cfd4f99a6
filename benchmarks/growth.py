"""Measure what many writes do to a repository's size.

python -m benchmarks.growth [--pages 10000] [--writes 1000]
"""

import argparse
import random
import time
from typing import NamedTuple

from benchmarks import generate, scratch
from benchmarks.processes import brain, git
from brain_git import Brain

REPACK_SECONDS = 20
"""How long to wait for the last repack, which runs in the background."""


class Megabytes(NamedTuple):
    loose: float
    packed: float


def stored(folder):
    lines = git(folder, "count-objects", "-v").splitlines()
    kibibytes = dict(line.split(": ") for line in lines)
    return Megabytes(int(kibibytes["size"]) * 1.024e-3, int(kibibytes["size-pack"]) * 1.024e-3)


def measure(folder, pages, writes):
    rng = random.Random(0)
    library = Brain(folder)
    start = stored(folder)
    most_loose = 0
    for number in range(writes):
        page = generate.page_id(rng.randrange(pages))
        library.pages.update_truth(page, generate.truth(rng, pages), summary=f"Write {number}")
        most_loose = max(most_loose, stored(folder).loose)
    time.sleep(REPACK_SECONDS)
    end = stored(folder)
    print(f"{writes:,} writes to {pages:,} pages: packs grew by {end.packed - start.packed:.1f} MB")
    print(f"loose objects: {most_loose:.1f} MB at most, {end.loose:.1f} MB at the end")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--writes", type=int, default=1000)
    args = parser.parse_args()
    with scratch.folder() as top:
        folder = generate.generate(top / "repo", args.pages)
        brain(folder, "init")
        git(folder, "gc", "-q")
        measure(folder, args.pages, args.writes)


if __name__ == "__main__":
    main()
