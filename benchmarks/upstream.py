"""Count the skills of six months ago that update in one step, with an appended rule kept.

    python -m benchmarks.upstream REGISTRY [--days 183]

REGISTRY is a clone of a repository of skills, which is not changed. Everything that it offered 183
days before its tip is installed, and a rule is appended to each skill that git can trace to the
tip. Then one `update --allow-run` runs with an empty cache. The tracing here is git's alone: the
renames in `git log -M`, played from the oldest commit to the newest.
"""

import argparse
import os
import posixpath
import shutil
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks import scratch
from benchmarks.processes import brain_json, git

DAY = 24 * 3600
RULE = "Always answer in the words of our glossary."


class Installed(NamedTuple):
    """An installed `SKILL.md`, and the name of the skill or plugin that it belongs to."""

    name: str
    file: Path


def skill_files(registry, commit):
    paths = git(registry, "ls-tree", "-r", "--name-only", commit).splitlines()
    return {path for path in paths if posixpath.basename(path) == "SKILL.md"}


def traced(registry, old, tip):
    """The path at the tip of each old `SKILL.md` that is still there, or was renamed."""
    at_tip = skill_files(registry, tip)
    now = {path: path for path in skill_files(registry, old)}
    options = ["--reverse", "--topo-order", "-M", "--diff-filter=R", "--name-status", "--format="]
    renames = git(registry, "log", *options, f"{old}..{tip}", "--", "*SKILL.md")
    for line in filter(None, renames.splitlines()):
        _, before, after = line.split("\t")
        for first, path in now.items():
            if path == before and first not in at_tip:
                now[first] = after
    return {first: path for first, path in now.items() if path in at_tip}


def installed_files(project):
    """Each installed `SKILL.md`, by its path upstream."""
    lock = yaml.safe_load((project / "brain/wiki/skills/index.yaml").read_text())
    found = {}
    for name, entry in lock["installed"].items():
        folder = project / ".claude/skills" / name
        for file in folder.rglob("SKILL.md"):
            path = posixpath.normpath(f"{entry['path']}/{file.relative_to(folder)}")
            found[path] = Installed(name, file)
    return found


def is_updated(file, upstream_text):
    """Whether a file is upstream's new text and the rule, blank lines aside."""
    lines = [line for line in file.read_text().splitlines() if line.strip()]
    if lines.count(RULE) != 1:
        return False
    lines.remove(RULE)
    return "\n".join(lines).split() == upstream_text.split()


def commit_before(registry, days):
    """The last commit of the main line that is so many days older than the tip."""
    until = int(git(registry, "log", "-1", "--format=%ct")) - days * DAY
    commit = git(registry, "rev-list", "-1", "--first-parent", f"--until={until}", "HEAD")
    if not commit:
        raise SystemExit(f"this registry is not {days} days old; lower --days")
    return commit


def measure(registry, project, days):
    """Print the counts. Returns whether every traced skill was updated."""
    tip = git(registry, "rev-parse", "HEAD")
    old = commit_before(registry, days)
    git(registry, "update-ref", "HEAD", old)
    brain_json(project, "install", "--all", "--from", registry.as_uri())
    before = installed_files(project)
    wanted = {first: path for first, path in traced(registry, old, tip).items() if first in before}
    for first in wanted:
        scratch.append(before[first].file, f"\n{RULE}\n")
    git(project, "commit", "-qam", "Add our rule")

    git(registry, "update-ref", "HEAD", tip)
    shutil.rmtree(Path.home() / ".cache")
    result = brain_json(project, "update", "--allow-run")

    after = installed_files(project)
    reasons = {problem["name"]: problem["message"] for problem in result.get("skipped", [])}
    good = 0
    for first, path in wanted.items():
        name, file = after.get(path) or before[first]
        if file.exists() and is_updated(file, git(registry, "show", f"{tip}:{path}")):
            good += 1
        else:
            print(f"  missed {first}: {reasons.get(name) or result.get('error', 'wrong text')}")
    moved = sum(first != path for first, path in wanted.items())
    print(f"{old[:7]}..{tip[:7]}: {len(before)} installed, {len(wanted)} traced, {moved} moved")
    print(f"{good} of {len(wanted)} updated with the rule kept")
    return good == len(wanted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("--days", type=int, default=183)
    args = parser.parse_args()
    with scratch.folder() as top:
        os.environ["GIT_ALLOW_PROTOCOL"] = "file"  # A marketplace may name other hosts.
        registry = scratch.clone(args.registry, top / "registry.git", "--bare")
        git(registry, "config", "core.quotePath", "false")
        git(top, "init", "-q", "project")
        if not measure(registry, top / "project", args.days):
            raise SystemExit(1)


if __name__ == "__main__":
    main()
