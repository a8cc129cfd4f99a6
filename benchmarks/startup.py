"""Time the commands that an agent waits for, as a share of what another release takes.

    python -m benchmarks.startup OLD/bin/git-brain NEW/bin/git-brain [--registry CLONE]

The two programs take turns, each on its own brain of 100 pages. With `--registry`, a clone of a
repository of skills is served over loopback, and `install --all` of it is timed too.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import generate, timing
from benchmarks.file_event import HOOK
from benchmarks.program import Run, children_cpu
from benchmarks.skills import GIT_CONFIG
from tests.support.servers import Server

PAGES = 100
PAGE = generate.page_id(PAGES // 2)


class Contestant:
    """One installed program, with a home and a brain of its own."""

    def __init__(self, program, folder):
        self.program = program.absolute()
        self.home = folder / "home"
        self.brain = folder / "brain"
        self.project = folder / "project"
        self.rng = random.Random(0)
        self.home.mkdir(parents=True)
        (self.home / ".gitconfig").write_text(GIT_CONFIG)
        generate.generate(self.brain, PAGES)
        self.run(self.brain, "init")

    def run(self, folder, *args, stdin=""):
        env = timing.ENV | {"HOME": str(self.home), "XDG_CACHE_HOME": str(self.home / ".cache")}
        command = [self.program, *args]
        started = time.perf_counter()
        cpu_before = children_cpu()
        done = subprocess.run(
            command, cwd=folder, env=env, input=stdin, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{self.program} {' '.join(args)} failed:\n{done.stderr}")
        return Run(done.stdout, time.perf_counter() - started, children_cpu() - cpu_before)

    def read_page(self):
        run = self.run(self.brain, "read-page", PAGE)
        assert f"id: {PAGE}" in run.output
        return run

    def search(self):
        run = self.run(self.brain, "search", *generate.WORDS[100:102])
        assert "page-0000" in run.output
        return run

    def silent_file_event(self):
        event = {"session_id": "s", "tool_name": "Read", "tool_input": {"file_path": "src/app.py"}}
        run = self.run(self.brain, *HOOK, stdin=json.dumps(event))
        assert not run.output
        return run

    def update_truth(self):
        truth = generate.truth(self.rng, PAGES)
        return self.run(self.brain, "update-truth", "--id", PAGE, "--summary", "New", stdin=truth)

    def install_all(self, url):
        """Install every skill of a registry into a new repository, with an empty cache."""
        for folder in (self.project, self.home / ".cache"):
            shutil.rmtree(folder, ignore_errors=True)
        self.project.mkdir()
        generate.git(self.project, "init", "-q")
        run = self.run(self.project, "install", "--all", "--from", url)
        assert any(self.project.glob(".claude/skills/*/SKILL.md"))
        return run


def compare(label, job, old, new, rounds):
    """Print a row with the median times of a job. A first round fills the caches."""
    job(old)
    job(new)
    old_runs = []
    new_runs = []
    for _ in range(rounds):
        old_runs.append(job(old))
        new_runs.append(job(new))
    cells = [label]
    for kind in ("seconds", "cpu"):
        before = statistics.median(getattr(run, kind) for run in old_runs)
        after = statistics.median(getattr(run, kind) for run in new_runs)
        cells += [f"{before:.3f}", f"{after:.3f}", f"{after / before:.2f}"]
    print("|", " | ".join(cells), "|", flush=True)


def compare_installs(registry, scratch, old, new, rounds):
    served = scratch / "served"
    generate.git(scratch, "clone", "-q", registry.absolute(), served / "registry.git")
    with Server(served, git=True) as server:
        job = partial(Contestant.install_all, url=f"{server.url}/registry.git")
        compare("install --all", job, old, new, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--registry", type=Path)
    parser.add_argument("--rounds", type=int, default=21)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        old = Contestant(arguments.old, scratch / "old")
        new = Contestant(arguments.new, scratch / "new")
        # Files as young as the index are compared by content, until it is written again.
        time.sleep(1)
        generate.git(old.brain, "status")
        generate.git(new.brain, "status")
        print("| Command | Old, s | New, s | Share | Old CPU, s | New CPU, s | Share of CPU |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        jobs = {
            "read-page": Contestant.read_page,
            "search": Contestant.search,
            "a file event with nothing to say": Contestant.silent_file_event,
            "update-truth": Contestant.update_truth,
        }
        for label, job in jobs.items():
            compare(label, job, old, new, arguments.rounds)
        if arguments.registry:
            compare_installs(arguments.registry, scratch, old, new, arguments.rounds)


if __name__ == "__main__":
    main()
