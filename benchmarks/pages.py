"""Time the everyday commands beside a peer that has brain.md's command line.

python -m benchmarks.pages --peer "node PATH/brain.mjs" [--sizes 100,1000] [--rounds 21]
"""

import argparse
import random

from benchmarks import generate, scratch, timing
from benchmarks.processes import brain, git, shell

# What brain.md's own hook does.
PEER_HOOK = "#!/bin/sh\nset -e\n{peer} reindex\n{peer} lint-links\ngit add brain/index.md\n"
COMMIT = "git add brain && git commit -qm Measured"


class Comparison:
    """Three copies of one brain: ours, the peer's, and one for plain git."""

    def __init__(self, top, pages, peer, rounds):
        self.pages = pages
        self.peer = peer
        self.rounds = rounds
        self.ours = generate.generate(top / "ours", pages)
        self.theirs = top / "theirs"
        self.plain = top / "plain"
        git(top, "clone", "-q", self.ours, self.theirs)
        git(top, "clone", "-q", self.ours, self.plain)
        brain(self.ours, "init")
        shell(self.theirs, f"{peer} reindex && {COMMIT}")
        hook = self.theirs / ".git/hooks/pre-commit"
        hook.write_text(PEER_HOOK.format(peer=peer))
        hook.chmod(0o755)
        scratch.age(self.ours, self.theirs, self.plain)

    def write(self, number):
        """Time a change to one page's truth, up to its commit."""
        rng = random.Random(0)
        update = f"update-truth --id {generate.page_id(number)} --summary Measured"

        def with_new_truth(folder, command):
            return shell(folder, command, stdin=generate.truth(rng, self.pages))

        ours, theirs, plain = timing.in_turn(
            self.rounds,
            lambda: with_new_truth(self.ours, f"git brain {update}"),
            lambda: with_new_truth(self.theirs, f"{self.peer} {update} && {COMMIT}"),
            lambda: with_new_truth(self.plain, f"cat >> {generate.page_path(number)} && {COMMIT}"),
        )
        self.print_row("record a change", ours, theirs, f"{plain.seconds:.3f}")

    def read(self, label, command, *, is_cold=False):
        """Time a command that only reads. A cold one starts with no catalog."""

        def run_ours():
            if is_cold:
                shell(self.ours, "rm -f .git/brain/catalog*")
            return shell(self.ours, f"git brain {command}")

        def run_theirs():
            return shell(self.theirs, f"{self.peer} {command}")

        self.print_row(label, *timing.in_turn(self.rounds, run_ours, run_theirs))

    def print_row(self, label, ours, theirs, plain=""):
        timing.print_row(
            f"{self.pages:,}",
            label,
            f"{ours.seconds:.3f}",
            f"{theirs.seconds:.3f}",
            f"{theirs.seconds / ours.seconds:.2f}",
            f"{ours.mebibytes:.0f}",
            plain,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", required=True, metavar="COMMAND")
    parser.add_argument("--sizes", default="100,1000,10000")
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    print("| Pages | Command | Ours, s | Peer, s | Peer ÷ ours | Our MiB | Plain git, s |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for pages in map(int, args.sizes.split(",")):
        with scratch.folder() as top:
            comparison = Comparison(top, pages, args.peer, args.rounds)
            comparison.write(pages // 2)
            comparison.read("lint-links, no cache", "lint-links", is_cold=True)
            comparison.read("list-pages", "list-pages")
            comparison.read("lint-links", "lint-links")
            comparison.read("read-page", f"read-page {generate.page_id(pages // 2)}")


if __name__ == "__main__":
    main()
