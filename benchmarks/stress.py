"""Stress the write path and `sync`, in throwaway repositories on this machine.

    python -m benchmarks.stress [fleet] [race] [kill] [term] [--scale 0.25] [--seed 1]

fleet  8 clones make 25 writes each to shared pages, and sync after each through one bare repository
race   16 writers make 10 writes each while a user runs `git commit -a` in a loop
kill   1,000 writes, installs and syncs get SIGKILL at random moments
term   the same with SIGTERM, after each of which plain git must work at once

It signals only processes that it started, and each of git brain's has a time limit. It exits 1 if
any promise is broken. The seed fixes what is done, though not how the system schedules it.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks import generate, processes, scratch
from benchmarks.processes import git, run

LIMIT_SECONDS = 600
PAGES = [f"shared-{number}" for number in range(4)]
CLONES = 8
WRITERS = 16
SKILL_FILES = 30

brain = partial(processes.brain, timeout=LIMIT_SECONDS)


def require(condition, problem):
    if not condition:
        raise SystemExit(f"FAILED: {problem}")


def scaled(count, scale):
    return max(1, round(count * scale))


def append(page, summary):
    return "append-timeline", "--id", page, "--kind", "note", "--summary", summary


def create(page):
    return "create-page", "--id", page, "--category", "concept", "--title", page, "--truth", "So."


def new_brain(folder):
    scratch.write_files(folder, {"app.txt": "0\n"})
    scratch.commit_all(folder, "Start")
    brain(folder, "init")
    for page in PAGES:
        brain(folder, *create(page))
    return folder


def require_entries(folder, summaries):
    """Require that HEAD has an entry with each summary, exactly once."""
    found = git(folder, "grep", "-h", "^  summary: ", "HEAD", "--", "brain/pages")
    times = Counter(line.removeprefix("  summary: ").strip('"') for line in found.splitlines())
    wrong = {summary: times[summary] for summary in summaries if times[summary] != 1}
    require(not wrong, f"entries lost or doubled: {wrong}")


def require_sound(folder):
    """Require that the history passes, git's objects are whole, and nothing is half written."""
    first = git(folder, "rev-list", "--max-parents=0", "HEAD")
    brain(folder, "verify", f"{first}..HEAD")
    brain(folder, "reindex", "--check")
    git(folder, "fsck", "--full", "--strict")
    status = git(folder, "status", "--porcelain")
    require(not status, f"not clean:\n{status}")


def in_parallel(work, count):
    """Call `work` with each number below `count`, all at once. Raises if a call does."""
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(work, range(count)))


def fleet(top, seed, scale):
    writes = scaled(25, scale)
    git(top, "clone", "-q", "--bare", new_brain(top / "first"), "shared.git")
    clones = [top / f"clone-{number}" for number in range(CLONES)]
    summaries = []
    rounds = []

    def work(number):
        rng = random.Random(f"{seed} {number}")
        clone = clones[number]
        git(top, "clone", "-q", "shared.git", clone)
        for write in range(writes):
            summary = f"clone {number} write {write}"
            brain(clone, *append(rng.choice(PAGES), summary))
            summaries.append(summary)
            rounds.append(json.loads(brain(clone, "sync", "--json").output)["rounds"])

    in_parallel(work, CLONES)
    for clone in clones:
        brain(clone, "sync")
    trees = {git(clone, "rev-parse", "HEAD^{tree}") for clone in clones}
    require(len(trees) == 1, "the clones differ")
    require_entries(top / "shared.git", summaries)
    require_sound(clones[0])
    return (
        f"{len(summaries)} of {CLONES * writes} entries arrived from {CLONES} clones; "
        f"a sync took {sum(rounds) / len(rounds):.1f} rounds on average, {max(rounds)} at most"
    )


def race(top, seed, scale):
    writes = scaled(10, scale)
    repo = new_brain(top / "repo")
    is_over = threading.Event()
    commits = Counter()
    summaries = []

    def user():
        while not is_over.is_set():
            (repo / "app.txt").write_text(f"{commits.total() + 1}\n")
            done = run(repo, "git", "commit", "-qam", "Work", status=None, timeout=LIMIT_SECONDS)
            commits["refused" if done.status else "made"] += 1
            time.sleep(0.01)

    def work(number):
        rng = random.Random(f"{seed} {number}")
        for write in range(writes):
            name = f"writer-{number}-{write}"
            if rng.random() < 0.3:
                brain(repo, *create(name))
                summaries.append(f"Created this page: {name}")
            else:
                brain(repo, *append(rng.choice(PAGES), name))
                summaries.append(name)

    thread = threading.Thread(target=user)
    thread.start()
    try:
        in_parallel(work, WRITERS)
    finally:
        is_over.set()
        thread.join()
    git(repo, "commit", "--allow-empty", "-qam", "Work")
    require_entries(repo, summaries)
    touched = git(repo, "log", "--oneline", "--grep=^Work$", "--", "brain")
    require(not touched, f"the user's commits changed the brain:\n{touched}")
    require_sound(repo)
    return (
        f"{len(summaries)} of {WRITERS * writes} writes kept from {WRITERS} writers; "
        f"the user made {commits['made']} commits, none touching the brain, "
        f"and git refused {commits['refused']}"
    )


def new_skill(registry, name):
    """Write a skill, and return the arguments that install it."""
    files = {"SKILL.md": f"---\nname: {name}\ndescription: A skill\n---\n\nDo it.\n"}
    for number in range(SKILL_FILES - 1):
        files[f"part-{number}.md"] = f"Part {number} of {name}\n"
    scratch.write_files(registry / name, files)
    return "install", name, "--from", str(registry / name)


class Victim:
    """A clone whose commands get a signal. It has a teammate, and staged and unstaged work."""

    def __init__(self, top, seed, signal_number):
        self.rng = random.Random(seed)
        self.signal_number = signal_number
        self.registry = top / "registry"
        self.mate = top / "mate"
        self.repo = new_brain(top / "repo")
        self.write_seconds = 0.3
        """What the last undisturbed write took."""
        self.acknowledged = []
        """The summaries of the entries that must be kept."""
        self.stopped = Counter()
        """How often the signal stopped each command."""
        self.recoveries = 0
        brain(self.repo, *new_skill(self.registry, "first"))
        git(top, "clone", "-q", "--bare", self.repo, "shared.git")
        git(top, "clone", "-q", "shared.git", self.mate)
        git(self.repo, "remote", "add", "origin", top / "shared.git")
        git(self.repo, "push", "-qu", "origin", "main")
        (self.repo / "notes.txt").write_text("staged\n")
        git(self.repo, "add", "notes.txt")
        (self.repo / "app.txt").write_text("unstaged\n")
        self.users_work = git(self.repo, "status", "--porcelain")

    def stop_a_write(self, name):
        if self.run_and_signal(append(self.rng.choice(PAGES), name), self.write_seconds):
            self.acknowledged.append(name)
        self.write_again(name)

    def stop_an_install(self, name):
        self.run_and_signal(new_skill(self.registry, name), 1.5 * self.write_seconds)
        self.write_again(name)
        files = len(list((self.repo / ".claude/skills" / name).glob("*")))
        if f"  {name}:" in (self.repo / "brain/wiki/skills/index.yaml").read_text():
            require(files == SKILL_FILES, f"{name} is in the lock, but has {files} files")
        else:
            require(not files, f"{name} is not in the lock, but has {files} files")

    def stop_a_sync(self, name):
        self.push_from_mate(name)
        self.run_and_signal(["sync"], 1.5 * self.write_seconds)
        if self.signal_number == signal.SIGKILL:
            # A killed `git fetch` leaves its own lock, which git asks the user to delete.
            for lock in (self.repo / ".git/refs/remotes").rglob("*.lock"):
                lock.unlink()
        self.run_next("sync")

    def push_from_mate(self, name):
        """Have the teammate push code and an entry, on top of what this clone has."""
        git(self.repo, "push", "-q", "origin", "main")
        git(self.mate, "pull", "-q", "--ff-only")
        for number in range(10):
            (self.mate / f"code-{number}.txt").write_text(f"{name}\n")
        scratch.append(self.mate / f"brain/pages/{PAGES[0]}.md", generate.entry(name))
        scratch.commit_all(self.mate, name)
        git(self.mate, "push", "-q")
        self.acknowledged.append(name)

    def run_and_signal(self, args, seconds):
        """Send the signal to a command that takes about so long. True if it finished first."""
        child = subprocess.Popen(
            ["git-brain", *args],
            cwd=self.repo,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        if self.rng.random() < 0.5:
            self.wait_for_journal(child)
            seconds *= 0.2
        time.sleep(self.rng.uniform(0, seconds))
        # The whole group, as a closed terminal would; or the process alone, as the OOM killer.
        send = self.rng.choice([os.killpg, os.kill])
        if child.poll() is None:
            with suppress(ProcessLookupError):
                send(child.pid, self.signal_number)
        errors = child.communicate(timeout=LIMIT_SECONDS)[1].decode()
        require(child.returncode in (0, -self.signal_number), f"{args} failed:\n{errors}")
        if child.returncode:
            self.stopped[args[0]] += 1
        if self.signal_number == signal.SIGTERM:
            git(self.repo, "add", "notes.txt")
            self.require_users_work(f"right after {args} was stopped")
        return child.returncode == 0

    def wait_for_journal(self, child):
        """Wait until a command starts to change the repository, or ends."""
        journal = self.repo / ".git/brain/pending"
        deadline = time.monotonic() + LIMIT_SECONDS
        while child.poll() is None and not journal.exists() and time.monotonic() < deadline:
            time.sleep(0.001)

    def write_again(self, name):
        recoveries = self.recoveries
        done = self.run_next(*append(self.rng.choice(PAGES), f"after {name}"))
        self.acknowledged.append(f"after {name}")
        if self.recoveries == recoveries:
            self.write_seconds = done.seconds

    def run_next(self, *args):
        """Run the command after a stopped one. It must work, and leave nothing half written."""
        done = brain(self.repo, *args)
        if "finished an interrupted write" in done.errors:
            self.recoveries += 1
        self.require_users_work(f"after {args}")
        return done

    def require_users_work(self, when):
        status = git(self.repo, "status", "--porcelain")
        require(status == self.users_work, f"{when}:\n{status}")


def interrupt(signal_number, top, seed, scale):
    wanted = scaled(1000, scale)
    victim = Victim(top, seed, signal_number)
    stops = [victim.stop_a_write, victim.stop_an_install, victim.stop_a_sync]
    for turn in range(wanted * 3):
        [stop] = victim.rng.choices(stops, weights=[3, 1, 1])
        stop(f"victim-{turn}")
        if victim.stopped.total() == wanted:
            break
    stopped = victim.stopped
    require(stopped.total() == wanted, "too few commands were still running when the signal came")
    git(victim.repo, "commit", "-qam", "Work")
    require_entries(victim.repo, victim.acknowledged)
    require_sound(victim.repo)
    return (
        f"{wanted} signals, in {stopped['append-timeline']} writes, {stopped['install']} installs "
        f"and {stopped['sync']} syncs; the next command worked every time, finishing "
        f"{victim.recoveries} interrupted writes; {len(victim.acknowledged)} entries kept"
    )


def main():
    scenarios = {
        "fleet": fleet,
        "race": race,
        "kill": partial(interrupt, signal.SIGKILL),
        "term": partial(interrupt, signal.SIGTERM),
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="by default, all four")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full size, up to 5")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="make the repositories here")
    args = parser.parse_args()
    if not (0 < args.scale <= 5 and set(args.scenarios) <= scenarios.keys()):
        parser.error("the scenarios are fleet, race, kill and term; the scale is above 0, up to 5")
    for name in args.scenarios or scenarios:
        with scratch.folder() as temporary:
            top = (args.keep or temporary).absolute() / name
            top.mkdir(parents=True)
            print(f"{name}: {scenarios[name](top, args.seed, args.scale)}")


if __name__ == "__main__":
    main()
