"""Time the everyday commands beside a peer that has brain.md's command line.

python -m benchmarks.pages --peer "node PATH/brain.mjs" [--sizes 100,1000]
"""

import argparse
import random
import shutil
import tempfile
from pathlib import Path

from benchmarks import generate
from benchmarks.timing import in_turn, measure

# What brain.md's own hook does.
PEER_HOOK = "#!/bin/sh\nset -e\n{peer} reindex\n{peer} lint-links\ngit add brain/index.md\n"


def prepare(folder, pages, peer):
    """Three copies of one brain: ours, the peer's, and one for plain git."""
    ours, theirs, plain = (folder / name for name in ("ours", "theirs", "plain"))
    for copy in (ours, theirs, plain):
        if copy is ours:
            generate.generate(ours, pages)
        else:
            generate.git(
                folder, "clone", "-q", "-c", "user.name=B", "-c", "user.email=b", ours, copy
            )
    measure("git brain init", ours)
    measure(f"{peer} reindex && git add brain && git commit -qm Index", theirs)
    hook = theirs / ".git/hooks/pre-commit"
    hook.write_text(PEER_HOOK.format(peer=peer))
    hook.chmod(0o755)
    for copy in (ours, theirs, plain):
        # Files as young as the index are compared by content, until it is written again.
        measure("sleep 1; git status", copy)
    return ours, theirs, plain


def compare(folder, pages, peer):
    ours, theirs, plain = prepare(folder, pages, peer)
    rng, rounds = random.Random(0), 31 if pages <= 10_000 else 5
    page = generate.page_id(pages // 2)
    update = f"update-truth --id {page} --summary Measured"
    commit = "git add brain && git commit -qm Measured"

    def write(command, where):
        return lambda: measure(command, where, generate.truth(rng, pages))

    def read(command, before=""):
        def own():
            measure(before or "true", ours)
            return measure(f"git brain {command}", ours)

        return in_turn(rounds, own, lambda: measure(f"{peer} {command}", theirs))

    yield (
        "record a change",
        in_turn(
            rounds,
            write(f"git brain {update}", ours),
            write(f"{peer} {update} && {commit}", theirs),
            write(f"cat >> brain/pages/{page}.md && {commit}", plain),
        ),
    )
    yield "lint-links, no cache", read("lint-links", before="rm -f .git/brain/catalog*")
    for command in ("list-pages", "lint-links", f"read-page {page}"):
        yield command.split()[0], read(command)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", required=True, metavar="COMMAND")
    parser.add_argument("--sizes", default="100,1000,10000,100000")
    arguments = parser.parse_args()
    print("| Pages | Command | Ours, s | Peer, s | Peer ÷ ours | Our MiB | Plain git, s |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for pages in map(int, arguments.sizes.split(",")):
        folder = Path(tempfile.mkdtemp())
        try:
            for name, (own, other, *floor) in compare(folder, pages, arguments.peer):
                cells = [f"{pages:,}", name, f"{own.seconds:.3f}", f"{other.seconds:.3f}"]
                cells += [f"{other.seconds / own.seconds:.2f}", f"{own.mebibytes:.0f}"]
                cells += [f"{floor[0].seconds:.3f}" if floor else ""]
                print("|", " | ".join(cells), "|", flush=True)
        finally:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
