"""Time `verify` over many commits, and a write to a page with a very long timeline.

    python -m benchmarks.verify [--pages 10000] [--commits 1000] [--entries 10000]

One commit in ten is a merge. One in a hundred edits a truth with no entry, and the run fails unless
`verify` names exactly those.
"""

import argparse
import json
import random
import sys
from functools import partial

from benchmarks import generate, scratch, timing
from benchmarks.processes import brain, git

RUNS = 3


def entry(rng, number):
    return generate.entry(f"{generate.words(rng, 8)} {number}")


def with_sentence(rng, text):
    """A page with one more sentence in its truth."""
    sentence = generate.words(rng, 9).capitalize()
    return text.replace("\n\n## Timeline", f" {sentence}.\n\n## Timeline")


def commit(number, path, text, parent, merged=None):
    """The text that has `git fast-import` make a commit of one file, and mark it `:NUMBER`."""
    lines = ["commit refs/heads/main", f"mark :{number}"]
    lines.append(f"committer B <> {1767225600 + number} +0000")
    lines += ["data 4", "Edit", f"from {parent}"]
    if merged:
        lines.append(f"merge {merged}")
    lines += [f"M 644 inline {path}", f"data {len(text)}", text, ""]
    return "\n".join(lines)


def add_history(folder, pages, commits):
    """Add the commits, and return the pages whose truth was edited with no entry.

    Of every ten commits, the eighth and the ninth have one parent, and the tenth merges them.
    """
    rng = random.Random(commits)
    paths = [generate.page_path(number) for number in range(pages)]
    texts = {path: (folder / path).read_text() for path in paths}
    marks = ["refs/heads/main^0"] + [f":{number}" for number in range(1, commits + 1)]
    edited = {}
    unlogged = set()
    stream = []
    for number in range(1, commits + 1):
        parent = marks[number - 1]
        if number % 10 == 0:
            path = edited[number - 2]
            stream.append(commit(number, path, texts[path], parent, marks[number - 2]))
            continue
        if number % 10 == 9:
            parent = marks[number - 2]
        # The sides of a merge edit different pages.
        path = rng.choice([path for path in paths if path != edited.get(number - 1)])
        edited[number] = path
        texts[path] = with_sentence(rng, texts[path])
        if number % 100 == 1:
            unlogged.add(path)
            paths.remove(path)
        else:
            texts[path] += entry(rng, number)
        stream.append(commit(number, path, texts[path], parent))
    git(folder, "fast-import", "--quiet", stdin="".join(stream))
    git(folder, "reset", "-q", "--hard")
    return unlogged


def time_verify(folder, pages, commits):
    generate.generate(folder, pages)
    unlogged = add_history(folder, pages, commits)
    runs = [brain(folder, "verify", "--json", status=1) for _ in range(RUNS)]
    findings = json.loads(runs[0].output)["findings"]
    if {finding["path"] for finding in findings} != unlogged:
        sys.exit("verify did not name the planted edits")
    print(f"verify, {commits:,} commits on {pages:,} pages: {timing.median(runs)}")
    brain(folder, "commit", "-m", "Mend the planted edits")
    brain(folder, "verify")


def time_long_page(folder, entries):
    generate.generate(folder, 10)
    rng = random.Random(entries)
    page = generate.page_id(0)
    timeline = "".join(entry(rng, number) for number in range(entries))
    scratch.append(folder / generate.page_path(0), timeline)
    git(folder, "commit", "-qam", "A long timeline")
    brain(folder, "reindex")

    def update_truth():
        return brain(folder, "update-truth", "--id", page, stdin=generate.words(rng, 50))

    jobs = {"update-truth": update_truth, "read-page": partial(brain, folder, "read-page", page)}
    for label, job in jobs.items():
        print(f"{label}, {entries:,} entries: {timing.repeated(RUNS, job)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--commits", type=int, default=1000)
    parser.add_argument("--entries", type=int, default=10_000)
    args = parser.parse_args()
    with scratch.folder() as top:
        time_verify(top / "many", args.pages, args.commits)
        time_long_page(top / "long", args.entries)


if __name__ == "__main__":
    main()
