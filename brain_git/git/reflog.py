"""The steps by which HEAD has lately moved in one work tree."""

from typing import NamedTuple

from brain_git.git import process
from brain_git.git.repository import Repository

_MOST_STEPS = 200


class ReflogEntry(NamedTuple):
    commit: str
    time: int
    action: str
    """As git words it: `commit: SUBJECT`, `checkout: moving from A to B`, and so on."""


def since(repo: Repository, time: int) -> list[ReflogEntry]:
    """The steps from this second on, the latest first. An unborn branch has none."""
    options = ["--date=unix", "--format=%H %gd %gs", "--no-show-signature", f"-{_MOST_STEPS}"]
    output = repo.git("log", "--walk-reflogs", "-z", *options, "HEAD", "--", ok=(0, 128))
    steps = []
    for line in process.fields(output):
        commit, selector, action = line.split(" ", 2)
        seconds = selector.removeprefix("HEAD@{").removesuffix("}")
        step = ReflogEntry(commit, int(seconds), action)
        if step.time >= time:
            steps.append(step)
    return steps


def paths(repo: Repository, step: ReflogEntry) -> list[str]:
    """The paths that a step's commit changes."""
    options = ["-r", "-z", "--root", "--name-only", "--no-commit-id"]
    return process.fields(repo.git("diff-tree", *options, step.commit))
