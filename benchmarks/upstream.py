"""Count the skills of six months ago that update in one step, with an appended rule kept.

    python -m benchmarks.upstream REGISTRY

REGISTRY is a clone of a repository of skills, which is not changed. Everything that it offered 183
days before its tip is installed, and a rule is appended to each skill that git can trace to the
tip. Then one `update --allow-run` runs with an empty cache. The tracing here is git's alone: the
renames in `git log -M`, played from the oldest commit to the newest.
"""

import argparse
import json
import posixpath
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from benchmarks import program

DAY = 24 * 3600
RULE = "Always answer in the words of our glossary."
GIT_CONFIG = """[user]
name = Benchmark
email = benchmark@example.invalid
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
"""


def git(folder, *args):
    command = ["git", "-c", "core.quotePath=false", *args]
    return subprocess.check_output(command, cwd=folder, env=program.ENV, text=True).strip()


def brain(folder, *args):
    """The JSON of a command, which may have failed for some skills."""
    command = [*program.COMMAND, *args, "--json"]
    done = subprocess.run(command, cwd=folder, env=program.ENV, capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def skill_files(registry, commit):
    paths = git(registry, "ls-tree", "-r", "--name-only", commit).splitlines()
    return {path for path in paths if posixpath.basename(path) == "SKILL.md"}


def traced(registry, old, tip):
    """The path at the tip of each old `SKILL.md` that is still there, or was renamed."""
    at_tip = skill_files(registry, tip)
    now = {path: path for path in skill_files(registry, old)}
    options = ["--reverse", "--topo-order", "-M", "--diff-filter=R", "--name-status", "--format="]
    for line in git(registry, "log", *options, f"{old}..{tip}", "--", "*SKILL.md").splitlines():
        if line:
            _, before, after = line.split("\t")
            for first, path in now.items():
                if path == before and first not in at_tip:
                    now[first] = after
    return {first: path for first, path in now.items() if path in at_tip}


def installed_files(project):
    """For each installed `SKILL.md`, by its path upstream: its skill's name and the file."""
    lock = yaml.safe_load((project / "brain/wiki/skills/index.yaml").read_text())
    found = {}
    for name, entry in lock["installed"].items():
        folder = project / ".claude/skills" / name
        for file in folder.rglob("SKILL.md"):
            found[posixpath.normpath(f"{entry['path']}/{file.relative_to(folder)}")] = name, file
    return found


def is_updated(file, upstream_text):
    """Whether a file is upstream's new text and the rule, blank lines aside."""
    lines = [line for line in file.read_text().splitlines() if line.strip()]
    if lines.count(RULE) != 1:
        return False
    lines.remove(RULE)
    return "\n".join(lines).split() == upstream_text.split()


def measure(source, scratch, days=183):
    registry, project, home = scratch / "registry.git", scratch / "project", scratch / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(GIT_CONFIG)
    program.ENV.update(HOME=str(home), XDG_CACHE_HOME=str(home / "cache"))
    program.ENV.update(GIT_CONFIG_GLOBAL=str(home / ".gitconfig"), GIT_ALLOW_PROTOCOL="file")
    git(scratch, "clone", "-q", "--bare", "--shared", source, registry)
    git(scratch, "init", "-q", project)
    tip, time = git(registry, "log", "-1", "--format=%H %ct").split()
    old = git(
        registry, "rev-list", "-1", "--first-parent", f"--until={int(time) - days * DAY}", tip
    )
    if not old:
        raise SystemExit(f"this registry is not {days} days old; lower --days")
    git(registry, "update-ref", "HEAD", old)
    brain(project, "install", "--all", "--from", registry.as_uri())
    before = installed_files(project)
    wanted = {first: path for first, path in traced(registry, old, tip).items() if first in before}
    for first in wanted:
        with before[first][1].open("a") as file:
            file.write(f"\n{RULE}\n")
    git(project, "commit", "-qam", "Add our rule")
    git(registry, "update-ref", "HEAD", tip)
    shutil.rmtree(home / "cache")
    cpu = program.children_cpu()
    result = brain(project, "update", "--allow-run")
    cpu = program.children_cpu() - cpu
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
    print(f"{good} of {len(wanted)} updated with the rule kept, in {cpu:.1f} s of CPU")
    return good == len(wanted)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("registry", type=Path)
    parser.add_argument("--days", type=int, default=183)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(0 if measure(args.registry.resolve(), Path(scratch), args.days) else 1)


if __name__ == "__main__":
    main()
