"""Measure `search --commits` and `why` on a repository's history.

    python -m benchmarks.commits REPOSITORY [--at REV] [--questions FILE]
    python -m benchmarks.commits --generate 3000 30000

FILE has a JSON object on each line: a `query`, and the start of the id of the `commit` that answers
it. The repository is cloned, so nothing is written to it. `--generate` makes histories of these
lengths instead, to show how the cost grows.
"""

import argparse
import json
import random
import shlex
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks import program, timing
from brain_git import Brain


def git(folder, *args, **how):
    return subprocess.check_output(["git", *args], cwd=folder, text=True, **how).strip()


def clone(source, revision, folder):
    """A file that the source lacks is only missing from the work tree."""
    git(folder, "clone", "-q", "--shared", "--no-checkout", source.resolve(), ".")
    git(folder, "reset", "-q", revision)
    subprocess.run(["git", "checkout-index", "-au"], cwd=folder, capture_output=True, check=False)


def generate(count, folder):
    """Each commit has a message of 40 words, and rewrites a few lines in two of 400 files."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abdeiklmnoprstu", k=7)) for _ in range(5000)]

    def text(length):
        return " ".join(words[int(len(words) ** chance.random()) - 1] for _ in range(length))

    files = {f"src/{words[n % 20]}/{words[n]}.py": [""] * 100 for n in range(400)}
    git(folder, "init", "-q", "-b", "main")
    with tempfile.TemporaryFile("w+") as stream:
        for number in range(count):
            stream.write(f"commit refs/heads/main\ncommitter A <a> {10**9 + number} +0000\n")
            stream.write(f"data <<END\n{text(6)}\n\n{text(34)}\nEND\n")
            for path in chance.sample(list(files), 2):
                start = chance.randrange(90)
                files[path][start : start + 10] = [f"{text(6)}\n" for _ in range(10)]
                stream.write(f"M 644 inline {path}\ndata <<END\n{''.join(files[path])}END\n")
        stream.seek(0)
        git(folder, "fast-import", "--quiet", stdin=stream)
    git(folder, "reset", "-q", "--hard")


def report(folder, *args, label="", rounds=3):
    command = shlex.join(
        ["env", f"PYTHONPATH={program.ENV['PYTHONPATH']}", *program.COMMAND, *args]
    )
    before = program.children_cpu()
    [sample] = timing.in_turn(rounds, lambda: timing.measure(command, folder))
    cpu = (program.children_cpu() - before) / rounds
    figures = f"{sample.seconds:6.2f} s {cpu:6.2f} s of CPU {sample.mebibytes:4.0f} MiB"
    print(f"{figures}  {label or shlex.join(args)}", flush=True)


def time_commands(folder):
    leads = Brain(folder).recall.leads()
    busiest = leads.uncovered[0].path
    search = ["search", "--commits", leads.explained[0].subject]
    report(folder, *search, label="first search", rounds=1)
    report(folder, *search, "--whole", label="the rest of the index", rounds=1)
    report(folder, *search, label="later search")
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.invalid"]
    more = ["commit-tree", "-p", "HEAD", "-m", "One more", "HEAD^{tree}"]
    git(folder, "update-ref", "HEAD", git(folder, *identity, *more))
    report(folder, *search, label="search after a commit", rounds=1)
    middle = len((folder / busiest).read_bytes().splitlines()) // 2
    for target in (busiest, f"{busiest}:{middle}"):
        report(folder, "why", target)


def measure_recall(folder, file):
    recall, ranks = Brain(folder).recall, []
    for question in map(json.loads, filter(None, file.read_text("utf-8").splitlines())):
        hits = enumerate(recall.search_commits(question["query"], whole=True), 1)
        ranks.append(next((n for n, hit in hits if hit.commit.startswith(question["commit"])), 0))
    shares = [f"recall@{top} {mean(0 < rank <= top for rank in ranks):.3f}" for top in (1, 3, 10)]
    print(f"{len(ranks)} questions: {'  '.join(shares)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository", type=Path, nargs="?")
    parser.add_argument("--at", default="HEAD")
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--generate", type=int, nargs="+", default=[])
    asked = parser.parse_args()
    if not (asked.repository or asked.generate):
        parser.error("give a repository, or --generate")
    for count in asked.generate:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{count:,} generated commits")
            generate(count, Path(folder))
            time_commands(Path(folder))
    if asked.repository:
        with tempfile.TemporaryDirectory() as folder:
            clone(asked.repository, asked.at, Path(folder))
            time_commands(Path(folder))
            if asked.questions:
                measure_recall(Path(folder), asked.questions)


if __name__ == "__main__":
    main()
