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
from functools import partial
from pathlib import Path

from benchmarks import scratch, timing
from benchmarks.processes import git, shell
from tests.support.servers import Server

NO_TELEMETRY = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


class Installer:
    """One program, with a home and a project that each install makes anew."""

    def __init__(self, folder, program):
        self.folder = folder
        self.home = folder / "home"
        self.project = folder / "project"
        self.program = program

    def skills(self):
        return list(self.project.glob(".claude/skills/*/SKILL.md"))

    def run(self, args):
        env = NO_TELEMETRY | {"HOME": str(self.home)}
        return shell(self.project, f"{self.program} {args}", env=env)

    def install(self, args, at_least):
        shutil.rmtree(self.folder, ignore_errors=True)
        scratch.new_home(self.home)
        git(self.folder, "init", "-q", self.project)
        run = self.run(args)
        if len(self.skills()) < at_least:
            raise SystemExit(f"{self.program} installed only {len(self.skills())} skills")
        return run

    def update(self, args, line, expected):
        """Run an update, after which so many skills must have this line."""
        run = self.run(args)
        found = sum(line in file.read_text() for file in self.skills())
        if found != expected:
            raise SystemExit(f"{self.program} updated {found} skills, not {expected}")
        return run


def publish(registry, folders, line):
    """Commit a new line in each skill whose folder matches a glob."""
    for file in registry.glob(f"**/{folders}/SKILL.md"):
        scratch.append(file, f"\n{line}\n")
    scratch.commit_all(registry, "Change")


def compare(label, rounds, our_job, their_job):
    ours, theirs = timing.in_turn(rounds, our_job, their_job)
    ratio = theirs.seconds / ours.seconds
    timing.print_row(label, f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}", f"{ratio:.1f}")


def beside_peer(ours, peer, registry, url, skill, rounds):
    add = f"add {url} -y -a claude-code --skill"
    update = "update -p -y"
    print("| Job | git brain | Peer | Peer ÷ ours |\n|---|--:|--:|--:|")
    compare(
        "Install one",
        rounds,
        partial(ours.install, f"install {skill} --from {url}", 1),
        partial(peer.install, f"{add} {skill}", 1),
    )
    compare(
        "Install all",
        rounds,
        partial(ours.install, f"install --all --from {url}", 2),
        partial(peer.install, f"{add} '*'", 2),
    )
    compare("Update, nothing new", rounds, partial(ours.run, "update"), partial(peer.run, update))
    compare("List", rounds, partial(ours.run, "list"), partial(peer.run, "list"))
    line = "A change to one."
    publish(registry, skill, line)
    compare(
        "Update, one changed",
        1,
        partial(ours.update, "update", line, 1),
        partial(peer.update, update, line, 1),
    )
    line = "A change to all."
    publish(registry, "*", line)
    compare(
        "Update, all changed",
        1,
        partial(ours.update, "update", line, len(ours.skills())),
        partial(peer.update, update, line, len(peer.skills())),
    )
    # The peer also installs a registry's template.
    print(f"Skills installed: {len(ours.skills())}, and by the peer {len(peer.skills())}")


def at_scale(ours, registry, url, count):
    """Time single runs on a made-up registry of many skills."""
    for number in range(count):
        header = f"---\nname: skill-{number}\ndescription: Job {number}\n---\n"
        for name in ("SKILL.md", "reference.md", "examples.md", "run.py"):
            text = header + f"A line of {name}.\n" * 100
            scratch.write_files(registry, {f"skills/skill-{number}/{name}": text})
    scratch.commit_all(registry, "Skills")
    runs = {"install --all": ours.install(f"install --all --from {url}", count)}
    runs["update, nothing new"] = ours.run("update")
    publish(registry, "skill-0", "A change.")
    runs["update, one changed"] = ours.update("update", "A change.", 1)
    runs["list"] = ours.run("list")
    for label, run in runs.items():
        print(f"{count} skills, {label}: {run.seconds:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("--peer", required=True, help="the command that runs npm's skills")
    parser.add_argument("--skill", default="pdf", help="the one to install alone")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--many", type=int, metavar="N")
    args = parser.parse_args()
    with scratch.folder() as top:
        ours = Installer(top / "ours", "git brain")
        peer = Installer(top / "peer", args.peer)
        registry = top / "served/registry.git"
        git(top, "clone", "-q", args.registry.resolve().as_uri(), registry)
        with Server(top / "served", git=True) as server:
            beside_peer(ours, peer, registry, f"{server.url}/registry.git", args.skill, args.rounds)
            if args.many:
                at_scale(ours, top / "served/many", f"{server.url}/many", args.many)


if __name__ == "__main__":
    main()
