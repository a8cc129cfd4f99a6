"""Time the commands that an agent waits for, as a share of what another release takes.

    python -m benchmarks.startup OLD/bin/git-brain NEW/bin/git-brain [--registry CLONE]

The two programs take turns, each on its own brain of 100 pages. With `--registry`, a clone of a
repository of skills is served over loopback, and `install --all` of it is timed too.
"""

import argparse
import random
import shutil
from functools import partial
from pathlib import Path

from benchmarks import file_event, generate, processes, scratch, timing
from benchmarks.processes import git
from tests.support.servers import Server

PAGES = 100
PAGE = generate.page_id(PAGES // 2)


class Contestant:
    """One installed program, with a home and a brain of its own."""

    def __init__(self, program, folder):
        self.program = program.absolute()
        self.home = scratch.new_home(folder / "home")
        self.brain = generate.generate(folder / "brain", PAGES)
        self.project = folder / "project"
        self.rng = random.Random(0)
        self.run(self.brain, "init")

    def run(self, folder, *args, stdin=""):
        return processes.run(folder, self.program, *args, stdin=stdin, env={"HOME": str(self.home)})

    def read_page(self):
        run = self.run(self.brain, "read-page", PAGE)
        assert f"id: {PAGE}" in run.output
        return run

    def search(self):
        run = self.run(self.brain, "search", *generate.WORDS[100:102])
        assert "page-0000" in run.output
        return run

    def silent_file_event(self):
        run = self.run(self.brain, *file_event.HOOK, stdin=file_event.event("s", "src/app.py"))
        assert not run.output
        return run

    def update_truth(self):
        truth = generate.truth(self.rng, PAGES)
        return self.run(self.brain, "update-truth", "--id", PAGE, "--summary", "New", stdin=truth)

    def install_all(self, url):
        """Install every skill of a registry into a new repository, with an empty cache."""
        for folder in (self.project, self.home / ".cache"):
            shutil.rmtree(folder, ignore_errors=True)
        git(self.home, "init", "-q", self.project)
        run = self.run(self.project, "install", "--all", "--from", url)
        assert any(self.project.glob(".claude/skills/*/SKILL.md"))
        return run


def compare(label, job, old, new, rounds):
    """Print a row with the median times of a job. A first round fills the caches."""
    job(old)
    job(new)
    before, after = timing.in_turn(rounds, partial(job, old), partial(job, new))
    timing.print_row(
        label,
        f"{before.seconds:.3f}",
        f"{after.seconds:.3f}",
        f"{after.seconds / before.seconds:.2f}",
        f"{after.cpu / before.cpu:.2f}",
    )


def compare_installs(registry, served, old, new, rounds):
    git(served.parent, "clone", "-q", registry.absolute(), served / "registry.git")
    with Server(served, git=True) as server:
        job = partial(Contestant.install_all, url=f"{server.url}/registry.git")
        compare("install --all", job, old, new, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--registry", type=Path)
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    jobs = {
        "read-page": Contestant.read_page,
        "search": Contestant.search,
        "a file event with nothing to say": Contestant.silent_file_event,
        "update-truth": Contestant.update_truth,
    }
    with scratch.folder() as top:
        old = Contestant(args.old, top / "old")
        new = Contestant(args.new, top / "new")
        scratch.age(old.brain, new.brain)
        print("| Command | Old, s | New, s | Share | Share of CPU |")
        print("|---|--:|--:|--:|--:|")
        for label, job in jobs.items():
            compare(label, job, old, new, args.rounds)
        if args.registry:
            compare_installs(args.registry, top / "served", old, new, args.rounds)


if __name__ == "__main__":
    main()
