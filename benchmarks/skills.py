"""Time installs and updates beside another installer, with git served over loopback.

    python -m benchmarks.skills REGISTRY --peer "node node_modules/skills/bin/cli.mjs"

REGISTRY is a clone of a repository of skills. The peer is npm's `skills`; give its command with
absolute paths. Every install starts with an empty cache. `--many N` adds a made-up registry of N
skills, for git brain alone.

The peer's update has two costs, and each gets its rows. It clones the registry and compares a hash
of each skill with its lock: that is all when nothing is new. Then, for each skill whose hash
differs, it starts itself again and clones again. That is slow, so those rows are from one run.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import timing
from tests.support.servers import Server

GIT_CONFIG = "[user]\nname = Benchmark\nemail = benchmark@example.invalid\n"


class Cost(NamedTuple):
    seconds: float
    cpu: float


class Installer:
    """One program, with a home and a project that each install makes anew."""

    def __init__(self, folder, program):
        self.home, self.project = folder / "home", folder / "project"
        self.program = program

    def install(self, args, expected):
        shutil.rmtree(self.home.parent, ignore_errors=True)
        self.home.mkdir(parents=True)
        (self.home / ".gitconfig").write_text(GIT_CONFIG)
        git("init", "-q", self.project)
        sample = self.run(args)
        found = len(list(self.project.glob(".claude/skills/*/SKILL.md")))
        if found < expected:
            raise SystemExit(f"{self.program} installed {found} skills, not {expected}")
        self.installed = found
        return sample

    def update(self, args, line, expected):
        sample = self.run(args)
        files = self.project.glob(".claude/skills/*/SKILL.md")
        found = sum(line in file.read_text() for file in files)
        if found != expected:
            raise SystemExit(f"{self.program} updated {found} skills, not {expected}")
        return sample

    def run(self, args):
        quiet = "DISABLE_TELEMETRY=1 DO_NOT_TRACK=1"
        homes = f"HOME={self.home} XDG_CACHE_HOME={self.home}/.cache"
        file = self.home / "times"
        command = f"{homes} {quiet} time -o {file} -f '%U %S' {self.program} {args}"
        sample = timing.measure(command, self.project)
        return Cost(sample.seconds, sum(map(float, file.read_text().split())))


def git(*args):
    subprocess.run(["git", *map(str, args)], check=True)


def commit(registry):
    git("-C", registry, "add", "-A")
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    git("-C", registry, *author, "commit", "-qm", "Change")


def publish(registry, pattern, line):
    """Add a line to the skills in the folders that match."""
    for file in registry.glob(f"**/{pattern}/SKILL.md"):
        file.write_text(f"{file.read_text()}\n{line}\n")
    commit(registry)


def row(label, rounds, contestants):
    """The contestants take turns, so that drift hits all alike."""
    runs = [[contestant() for contestant in contestants] for _ in range(rounds)]
    mine, *theirs = (
        [statistics.median(values) for values in zip(*column, strict=True)]
        for column in zip(*runs, strict=True)
    )
    cells = [f"{wall:.2f} ({cpu:.2f})" for wall, cpu in (mine, *theirs)]
    cells += (
        [f"{theirs[0][0] / mine[0]:.1f} ({theirs[0][1] / mine[1]:.1f})"] if theirs else ["", ""]
    )
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def compare(scratch, url, options):
    ours = Installer(scratch / "ours", "git brain")
    peer = options.peer and Installer(scratch / "peer", options.peer)
    add = f"add {url} -y -a claude-code --skill"
    jobs = {
        "Install one": (
            lambda: ours.install(f"install {options.skill} --from {url}", 1),
            lambda: peer.install(f"{add} {options.skill}", 1),
        ),
        "Install all": (
            lambda: ours.install(f"install --all --from {url}", 2),
            lambda: peer.install(f"{add} '*'", 2),
        ),
        "Update, nothing new": (lambda: ours.run("update"), lambda: peer.run("update -p -y")),
        "List": (lambda: ours.run("list"), lambda: peer.run("list")),
    }
    print("| Seconds (CPU) | git brain | peer | Times as fast |\n|---|---|---|---|")
    for label, contestants in jobs.items():
        row(label, options.rounds, contestants[: 2 if peer else 1])
    for which, pattern in (("one", options.skill), ("all", "*")):
        line = f"A change to {which}."
        publish(scratch / "served/registry.git", pattern, line)
        # The two do not offer the same skills: the peer installs a registry's template too.
        contestants = [
            partial(side.update, args, line, 1 if which == "one" else side.installed)
            for side, args in ((ours, "update"), (peer, "update -p -y"))
            if side
        ]
        row(f"Update, {which} changed", 1, contestants)
    print(f"\nSkills installed: {ours.installed}", f"and {peer.installed}" if peer else "")


def at_scale(scratch, url, count):
    registry = scratch / "served/many"
    for number in range(count):
        folder = registry / f"skills/skill-{number}"
        folder.mkdir(parents=True)
        header = f"---\nname: skill-{number}\ndescription: Job {number}\n---\n"
        for name in ("SKILL.md", "reference.md", "examples.md", "run.py"):
            (folder / name).write_text(header + f"A line of {name}.\n" * 100)
    git("init", "-q", registry)
    commit(registry)
    ours = Installer(scratch / "ours", "git brain")
    times = {"install --all": ours.install(f"install --all --from {url}", count)}
    times["update, nothing new"] = ours.run("update")
    (registry / "skills/skill-0/run.py").write_text("changed\n")
    commit(registry)
    for args in ("diff", "update", "list", "info skill-1", "uninstall skill-1", "install"):
        times[args] = ours.run(args)
    print(f"\n| {count} skills | Seconds |\n|---|---|")
    for label, sample in times.items():
        print(f"| {label} | {sample.seconds:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("--peer", help="the command that runs npm's skills")
    parser.add_argument("--skill", default="pdf", help="the one to install alone")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--many", type=int, metavar="N")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        git("clone", "-q", options.registry.resolve().as_uri(), scratch / "served/registry.git")
        with Server(scratch / "served", git=True) as server:
            if options.rounds:
                compare(scratch, f"{server.url}/registry.git", options)
            if options.many:
                at_scale(scratch, f"{server.url}/many", options.many)


if __name__ == "__main__":
    main()
