"""The lines that commits changed, and the commits that lines came from. Nothing here fetches."""

import os
import re
import tempfile
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import GitError
from brain_git.git import log, process
from brain_git.git.entries import SUBMODULE, within
from brain_git.git.log import Commit, FileChange
from brain_git.git.repository import Repository
from brain_git.git.revisions import lacks_trees

AT_ONCE = 500
"""How many commits `read` takes. More ids would not fit in a command line everywhere."""

MAX_FILES = 100
"""The lines of a commit that changes more files than this are not read."""

_MAX_BYTES = 200_000
"""Of one commit's changed lines, no more than this is kept."""
_IGNORE_REVS = ".git-blame-ignore-revs"
# A partial clone would fetch each missing file by itself. Older gits know only the second setting.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_BLAMED = re.compile(rb"^([0-9a-f]{40,64}) (\d+) \d+ (\d+)$(?s:.*?)^filename (.+)$", re.M)


class Hunk(NamedTuple):
    place: bytes
    """The line that opens the function or class around the change, as git guesses it."""
    removed: list[bytes]
    added: list[bytes]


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


def graph(repo: Repository, tip: str, limit: int) -> dict[str, list[str]]:
    """The latest commits, each with its parents."""
    lines = repo.line("rev-list", "--parents", f"--max-count={limit}", tip, "--").splitlines()
    return {id: parents for id, *parents in map(str.split, lines)}


def read(repo: Repository, ids: Sequence[str], *, changes: bool = True) -> list[Commit]:
    """These commits, with their files if the clone can tell them."""
    changes = changes and not lacks_trees(repo)
    found = log.commits(repo, *ids, changes=changes, options=["--no-walk=unsorted"])
    return list(found) if ids else []


def that_say(repo: Repository, tip: str, word: str, since: datetime) -> Iterator[Commit]:
    """The commits with this word in their message."""
    options = ["--regexp-ignore-case", "--fixed-strings", f"--grep={word}"]
    return log.commits(repo, tip, since=since, changes=False, options=options)


def holds(repo: Repository, tip: str, id: str) -> bool:
    """Whether the commit whose id starts this way is `tip` or one of its ancestors."""
    return repo.line("merge-base", id, tip, env=_OFFLINE, ok=(0, 1, 128)).startswith(id)


def patches(
    repo: Repository, commits: Sequence[Commit], paths: Sequence[str] = ()
) -> Iterator[tuple[str, list[Hunk]]]:
    """Each commit's id and hunks, unless it is huge or the clone lacks one of its files."""
    changed = {
        commit.id: [
            step for path, step in commit.changes.items() if not paths or within(path, paths)
        ]
        for commit in commits
    }
    blobs = {id: _blobs(steps) for id, steps in changed.items() if 0 < len(steps) <= MAX_FILES}
    here = _present(repo, set().union(*blobs.values()))
    args = [*process.settings({"core.bigFileThreshold": "512k"}), "diff-tree", "--stdin", "--root"]
    args += ["--always", "-r", "-U0", "-M", "--irreversible-delete", "--format=%x01%H"]
    args += ["--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules"]
    args += ["--output-indicator-new=>", "--output-indicator-old=<", "--", *paths]
    with tempfile.TemporaryFile() as ids:
        ids.write("".join(f"{id}\n" for id, own in blobs.items() if own <= here).encode())
        ids.seek(0)
        with repo.start(args, _OFFLINE, stdin=ids) as child:
            assert child.stdout and child.stderr
            yield from _parse(iter(child.stdout))
            errors = child.stderr.read()
    if child.returncode:
        raise process.failure(args, errors)


def _blobs(steps: list[FileChange]) -> set[str]:
    entries = (entry for step in steps for entry in step if entry)
    return {entry.oid for entry in entries if entry.mode != SUBMODULE}


def _present(repo: Repository, blobs: set[str]) -> set[str]:
    """`cat-file` would fetch a missing blob, or die of it."""
    args = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing"]
    asked = "".join(f"{blob}\n" for blob in blobs).encode()
    return set(repo.git(*args, "--stdin", stdin=asked, env=_OFFLINE).decode().split())


def _parse(lines: Iterator[bytes]) -> Iterator[tuple[str, list[Hunk]]]:
    id, hunks, room = "", list[Hunk](), 0
    for line in lines:
        mark = line[:1]
        if mark == b"\x01":
            if id:
                yield id, hunks
            id, hunks, room = line[1:].strip().decode(), [], _MAX_BYTES
        elif mark == b"@" and room > 0:
            hunks.append(Hunk(line.split(b"@@", 2)[-1], [], []))
        elif mark in b"<>" and room > 0:
            (hunks[-1].added if mark == b">" else hunks[-1].removed).append(line[1:])
            room -= len(line)
    if id:
        yield id, hunks


def ignored_revisions(repo: Repository) -> set[str]:
    """The commits that the team has listed as not worth blame."""
    names = {_IGNORE_REVS, repo.config.get("blame.ignorerevsfile") or _IGNORE_REVS}
    files = (repo.top / Path(name).expanduser() for name in names)
    text = "\n".join(file.read_text("utf-8-sig", "replace") for file in files if file.is_file())
    listed = re.findall(r"^\s*([0-9a-f]{7,64})\b", text.lower(), re.M)
    whole = {id for id in listed if len(id) == len(repo.empty_tree)}
    return whole.union(filter(None, map(repo.resolve, set(listed) - whole)))


def blame(
    repo: Repository,
    path: str,
    commit: str | None,
    spans: Sequence[tuple[int, int]],
    ignored: Collection[str],
    thorough: bool,
) -> Blame | None:
    """Where these lines, or all of the file's, come from. None if git cannot tell.

    Without `commit` the lines are those on disk. `thorough` looks past white space and past moves
    within a file and between files, at three times the cost.
    """
    flags = [f"-L{first},{last}" for first, last in spans] + (["-w", "-C"] if thorough else [])
    # Git would refuse a list that is missing, or has a BOM or a short id, so it gets a clean one.
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "ignored")
        listing.write_bytes("".join(f"{id}\n" for id in ignored).encode())
        flags += ["--no-ignore-revs-file", f"--ignore-revs-file={listing}", "--no-textconv"]
        try:
            args = ["blame", "--incremental", *flags, *([commit] if commit else []), "--", path]
            output = repo.git(*process.settings({"core.quotePath": "false"}), *args, env=_OFFLINE)
        except GitError:
            return None
    stretches = [
        Stretch(id.decode(), os.fsdecode(name), int(first), int(length))
        for id, first, length, name in _BLAMED.findall(output)
        if id.strip(b"0")
    ]
    paths = set(re.findall(rb"^(?:filename|previous \w+) (.+)$", output, re.M))
    return Blame(stretches, sorted(map(os.fsdecode, paths)))
