"""`git blame`: the commits that lines came from. Nothing here fetches."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import GitError
from brain_git.git import process, temporary
from brain_git.git.process import OFFLINE
from brain_git.git.repository import Repository

_IGNORE_REVS = ".git-blame-ignore-revs"
# Left to itself, git keeps hundreds of megabytes of a long history in memory.
_BLAME_SETTINGS = {
    "core.deltaBaseCacheLimit": "32m",
    "core.packedGitLimit": "64m",
    "core.packedGitWindowSize": "8m",
    "core.quotePath": "false",
}
_BLAMED = rb"(?m)^([0-9a-f]{40,64}) (\d+) \d+ (\d+)$(?s:.*?)^filename (.+)$"


class Stretch(NamedTuple):
    """Lines as they stood in the commit that wrote them."""

    commit: str
    path: str
    first: int
    length: int


class Blame(NamedTuple):
    stretches: list[Stretch]
    paths: list[str]
    """The files that they were written in, also under the names that they had just before."""


def ignored_revisions(repo: Repository) -> set[str]:
    """The commits that `.git-blame-ignore-revs` or `blame.ignoreRevsFile` tells blame to skip."""
    names = {_IGNORE_REVS, repo.config.get("blame.ignorerevsfile") or _IGNORE_REVS}
    files = (repo.top / Path(name).expanduser() for name in names)
    text = "\n".join(file.read_text("utf-8-sig", "replace") for file in files if file.is_file())
    commits = set()
    for id in set(re.findall(r"^\s*([0-9a-f]{7,64})\b", text.lower(), re.M)):
        is_whole = len(id) == len(repo.empty_tree)
        commit = id if is_whole else repo.resolve(id)
        if commit:
            commits.add(commit)
    return commits


def blame(
    repo: Repository,
    path: str,
    commit: str | None,
    spans: Sequence[tuple[int, int]],
    ignored: Collection[str],
    thorough: bool,
) -> Blame | None:
    """Where these lines, or all of the file's, come from. None if git cannot tell.

    `commit` may be a range. Without one, or with only `^OLD`, the lines are those on disk.

    `thorough` looks past white space and past moves within a file and between files, at three
    times the cost.
    """
    args = [*process.settings(_BLAME_SETTINGS), "blame", "--incremental"]
    args += [f"-L{first},{last}" for first, last in spans]
    if thorough:
        args += ["-w", "-C"]
    # Git would refuse a list that is missing, or has a BOM or a short id, so it gets a clean one.
    with temporary.folder() as folder:
        listing = folder / "ignored"
        listing.write_bytes("".join(f"{id}\n" for id in ignored).encode())
        args += ["--no-ignore-revs-file", f"--ignore-revs-file={listing}", "--no-textconv"]
        if commit:
            args.append(commit)
        try:
            output = repo.git(*args, "--", path, env=OFFLINE)
        except GitError:
            return None
    return _parse_blame(output)


def _parse_blame(output: bytes) -> Blame:
    """Read the output of `git blame --incremental`, without the lines that are not committed."""
    stretches = []
    for id, first, length, name in re.findall(_BLAMED, output):
        is_committed = id.strip(b"0")  # Else the id is all zeros.
        if is_committed:
            stretches.append(Stretch(id.decode(), os.fsdecode(name), int(first), int(length)))
    paths = set(re.findall(rb"^(?:filename|previous \w+) (.+)$", output, re.M))
    return Blame(stretches, sorted(map(os.fsdecode, paths)))
