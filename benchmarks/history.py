"""Time `why` and `search --commits` on a history that has no index yet.

    python -m benchmarks.history CLONE FILE... [--query WORDS] [--rounds 3]

The clone is not changed.
"""

import argparse
import shlex
import shutil
from functools import partial
from pathlib import Path

from benchmarks import scratch, timing
from benchmarks.processes import shell


def without_caches(folder, *args):
    shutil.rmtree(folder / ".git/brain", ignore_errors=True)
    return shell(folder, shlex.join(["git", "brain", *args]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--query", default="connection reuse timeout")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    commands = [["why", file] for file in args.files]
    commands.append(["search", "--commits", args.query])
    with scratch.folder() as top:
        folder = scratch.clone(args.clone, top / "clone")
        scratch.age(folder)
        for command in commands:
            cost = timing.repeated(args.rounds, partial(without_caches, folder, *command))
            print(f"{shlex.join(command)}: {cost}")


if __name__ == "__main__":
    main()
