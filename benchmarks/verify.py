"""Time `verify` over many commits, and the gate on a page with a very long timeline.

    python -m benchmarks.verify [--pages 1000] [--commits 1000] [--entries 10000]

One commit in ten is a merge. One in a hundred edits a truth with no entry, and the run fails unless
`verify` names exactly those.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks import program
from benchmarks.generate import generate, git, page_id, words

RUNS = 3


def entry(rng, number):
    return f"\n- time: 2026-02-01T12:00:00\n  kind: note\n  summary: {words(rng, 8)} {number}\n"


def with_sentence(rng, text):
    return text.replace("\n\n## Timeline", f" {words(rng, 9).capitalize()}.\n\n## Timeline")


def commit(number, parents, files):
    lines = [f"commit refs/heads/main\nmark :{number}\ncommitter B <> {1767225600 + number} +0000"]
    lines += ["data 4\nEdit", f"from {parents[0]}", *(f"merge {other}" for other in parents[1:])]
    lines += [f"M 644 inline {path}\ndata {len(text)}\n{text}" for path, text in files.items()]
    return "\n".join(lines) + "\n"


def add_history(folder, pages, commits):
    """Add the commits, and return the pages whose truth was edited with no entry."""
    rng = random.Random(commits)
    paths = [f"brain/pages/{page_id(number)}.md" for number in range(pages)]
    texts = {path: (folder / path).read_text() for path in paths}
    tip, fork, stream, forced, edits = "refs/heads/main^0", None, [], set(), {}
    for number in range(1, commits + 1):
        if number % 10 == 0:
            stream.append(commit(number, [tip, f":{number - 2}"], edits[number - 2]))
        else:
            # The two commits before a merge are its sides, and edit different pages.
            path = rng.choice([path for path in paths if path not in edits.get(number - 1, ())])
            texts[path] = with_sentence(rng, texts[path])
            if number % 100 == 1:
                forced.add(path)
                paths.remove(path)
            else:
                texts[path] += entry(rng, number)
            edits[number] = {path: texts[path]}
            stream.append(commit(number, [fork if number % 10 == 9 else tip], edits[number]))
        fork, tip = tip, f":{number}"
    git(folder, "fast-import", "--quiet", input="".join(stream).encode())
    git(folder, "reset", "-q", "--hard")
    return forced


def report(label, runs):
    wall = statistics.median(run.seconds for run in runs)
    cpu = statistics.median(run.cpu for run in runs)
    print(f"{label:<52}{wall:7.2f} s{cpu:7.2f} s CPU")


def time_verify(folder, pages, commits):
    generate(folder, pages)
    forced = add_history(folder, pages, commits)
    runs = [program.run(folder, "verify", "--json", status=1) for _ in range(RUNS)]
    if {finding["path"] for finding in json.loads(runs[0].output)["findings"]} != forced:
        sys.exit("verify did not name the planted edits")
    report(f"verify, {commits:,} commits on {pages:,} pages", runs)
    report("commit, mending them", [program.run(folder, "commit", "-m", "Mended")])
    program.run(folder, "verify")


def time_long_page(folder, entries):
    generate(folder, 10)
    rng, name = random.Random(entries), page_id(0)
    file = folder / f"brain/pages/{name}.md"
    file.write_text(file.read_text() + "".join(entry(rng, number) for number in range(entries)))
    git(folder, "commit", "-qam", "A long timeline")
    program.run(folder, "reindex")
    for flags in ([], ["--no-verify"]):
        update = ["update-truth", "--id", name, *flags]
        runs = [program.run(folder, *update, stdin=words(rng, 50)) for _ in range(RUNS)]
        report(f"{' '.join(['update-truth', *flags])}, {entries:,} entries", runs)
    runs = []
    for _ in range(RUNS):
        file.write_text(with_sentence(rng, file.read_text()))
        runs.append(program.run(folder, "commit", "-m", "By hand"))
    report(f"commit of a hand edit, {entries:,} entries", runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--commits", type=int, default=1000)
    parser.add_argument("--entries", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_verify(Path(scratch, "many"), arguments.pages, arguments.commits)
        time_long_page(Path(scratch, "long"), arguments.entries)
