"""The lines that commits changed, and the commits that lines came from. Nothing here fetches."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from brain_git.errors import GitError
from brain_git.git import log, process
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.git.revisions import lacks_trees

MAX_FILES = 100
"""The lines of a commit that changes more files than this are not read."""

_MAX_LINES = 5000
_IGNORE_REVS = ".git-blame-ignore-revs"
_GITLINK = 0o160000
# A partial clone would fetch each missing file by itself. Older gits know only the second setting.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_BLAMED = re.compile(rb"^([0-9a-f]{40,64}) \d+ \d+ (\d+)$", re.M)


class Patch(NamedTuple):
    added: list[bytes]
    removed: list[bytes]
    places: list[bytes]
    """The line that opens the function or class around each change, as git guesses it."""


def graph(repo: Repository, tip: str, limit: int) -> dict[str, list[str]]:
    """The latest commits, each with its parents."""
    lines = repo.line("rev-list", "--parents", f"--max-count={limit}", tip, "--").splitlines()
    return {id: parents for id, *parents in map(str.split, lines)}


def read(repo: Repository, ids: Sequence[str], *, changes: bool = True) -> list[Commit]:
    """A few hundred commits at most, with their files if the clone can tell them."""
    changes = changes and not lacks_trees(repo)
    found = log.commits(repo, *ids, changes=changes, options=["--no-walk=unsorted"])
    return list(found) if ids else []


def that_say(repo: Repository, tip: str, word: str) -> Iterator[Commit]:
    """The commits with this word in their message."""
    options = ["--regexp-ignore-case", "--fixed-strings", f"--grep={word}"]
    return log.commits(repo, tip, changes=False, options=options)


def holds(repo: Repository, tip: str, id: str) -> bool:
    """Whether the commit whose id starts this way is `tip` or one of its ancestors."""
    return repo.line("merge-base", id, tip, env=_OFFLINE, ok=(0, 1, 128)).startswith(id)


def patches(repo: Repository, commits: Sequence[Commit]) -> Iterator[tuple[str, Patch]]:
    """Each commit's id and changed lines, unless it is huge or the clone lacks one of its files."""
    blobs = {c.id: _blobs(c) for c in commits if 0 < len(c.changes) <= MAX_FILES}
    here = _present(repo, set().union(*blobs.values()))
    args = [*process.settings({"core.bigFileThreshold": "512k"}), "diff-tree", "--stdin", "--root"]
    args += ["--always", "-r", "-U0", "-M", "--irreversible-delete", "--format=%x01%H"]
    args += ["--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules"]
    args += ["--output-indicator-new=>", "--output-indicator-old=<"]
    with tempfile.TemporaryFile() as ids:
        ids.write("".join(f"{id}\n" for id, own in blobs.items() if own <= here).encode())
        ids.seek(0)
        with repo.start(args, _OFFLINE, stdin=ids) as child:
            assert child.stdout and child.stderr
            yield from _parse(iter(child.stdout))
            errors = child.stderr.read()
    if child.returncode:
        raise process.failure(args, errors)


def _blobs(commit: Commit) -> set[str]:
    entries = (entry for step in commit.changes.values() for entry in step if entry)
    return {entry.oid for entry in entries if entry.mode != _GITLINK}


def _present(repo: Repository, blobs: set[str]) -> set[str]:
    """`cat-file` would fetch a missing blob, or die of it."""
    args = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing"]
    asked = "".join(f"{blob}\n" for blob in blobs).encode()
    return set(repo.git(*args, "--stdin", stdin=asked, env=_OFFLINE).decode().split())


def _parse(lines: Iterator[bytes]) -> Iterator[tuple[str, Patch]]:
    id, patch = "", Patch([], [], [])
    for line in lines:
        mark = line[:1]
        if mark in b"><":
            side = patch.added if mark == b">" else patch.removed
            if len(side) < _MAX_LINES:
                side.append(line[1:])
        elif mark == b"@":
            patch.places.append(line.split(b"@@", 2)[-1])
        elif mark == b"\x01":
            if id:
                yield id, patch
            id, patch = line[1:].strip().decode(), Patch([], [], [])
    if id:
        yield id, patch


def ignored_revisions(repo: Repository) -> set[str]:
    """The commits that the team has listed as not worth blame."""
    names = {_IGNORE_REVS, repo.config.get("blame.ignorerevsfile") or _IGNORE_REVS}
    files = (repo.top / os.path.expanduser(name) for name in names)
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
    *,
    thorough: bool,
) -> Counter[str] | None:
    """How many of these lines, or of all, each commit wrote. None if git cannot tell.

    Without `commit` the lines are those on disk. `thorough` looks past white space and past moves
    within a file and between files, at three times the cost.
    """
    flags = [f"-L{first},{last}" for first, last in spans] + (["-w", "-C"] if thorough else [])
    # Git would refuse a list that is missing, or has a BOM or a short id, so it gets a clean one.
    with tempfile.TemporaryDirectory() as folder:
        with open(listing := os.path.join(folder, "ignored"), "w", encoding="ascii") as file:
            file.writelines(f"{id}\n" for id in ignored)
        flags += ["--no-ignore-revs-file", "--ignore-revs-file", listing, "--no-textconv"]
        try:
            args = ["blame", "--incremental", *flags, *([commit] if commit else []), "--", path]
            output = repo.git(*args, env=_OFFLINE)
        except GitError:
            return None
    lines = Counter[str]()
    for id, count in _BLAMED.findall(output):
        if id.strip(b"0"):
            lines[id.decode()] += int(count)
    return lines
