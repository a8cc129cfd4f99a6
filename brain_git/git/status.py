"""`git status`: how the work tree differs from HEAD."""

from collections.abc import Sequence
from typing import NamedTuple

from brain_git.git import process

_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1, "!": 1}
"""For each kind of item in `--porcelain=v2`: changed, unmerged, untracked and ignored."""


class WorkTreeStatus(NamedTuple):
    commit: str | None
    """What git compared with. None on an unborn branch."""
    paths: list[str]
    """Every file that differs, be it tracked or not."""
    untracked: list[str]
    ignored: list[str]


def read(git: process.Git, folders: Sequence[str], *, with_ignored: bool) -> WorkTreeStatus:
    """The status of these folders, or of the whole work tree."""
    options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall"]
    options.append("--ignore-submodules=all")
    if with_ignored:
        options.append("--ignored")
    items = process.fields(git.git("status", *options, "--", *folders))
    paths = []
    for item in items:
        if item[0] in _FIELDS_BEFORE_PATH and not item.endswith("/"):
            paths.append(item.split(" ", _FIELDS_BEFORE_PATH[item[0]])[-1])
    commit = items[0].removeprefix("# branch.oid ")
    return WorkTreeStatus(
        commit=None if commit == "(initial)" else commit,
        paths=paths,
        untracked=[item[2:] for item in items if item.startswith("?")],
        ignored=[item[2:] for item in items if item.startswith("!")],
    )
