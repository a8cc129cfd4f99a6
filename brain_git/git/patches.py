"""Finding commits, and reading the lines that they changed. Nothing here fetches."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from brain_git.git import log, process
from brain_git.git.entries import within
from brain_git.git.log import Commit
from brain_git.git.process import OFFLINE
from brain_git.git.repository import Repository
from brain_git.git.revisions import lacks_trees

AT_ONCE = 500
"""How many commits `read` takes. More ids would not fit in a command line everywhere."""

MAX_FILES = 100
"""The lines of a commit that changes more files than this are not read."""

_MAX_BYTES = 200_000
"""Of one commit's changed lines, no more than this is kept."""


class CommitHunk(NamedTuple):
    place: bytes
    """The line that opens the function or class around the change, as git guesses it."""
    removed: list[bytes]
    added: list[bytes]


def graph(repo: Repository, tip: str, limit: int) -> dict[str, list[str]]:
    """The latest commits, each with its parents."""
    lines = repo.line("rev-list", "--parents", f"--max-count={limit}", tip, "--").splitlines()
    return {id: parents for id, *parents in map(str.split, lines)}


def read(repo: Repository, ids: Sequence[str], *, changes: bool = True) -> list[Commit]:
    """These commits, with their files if the clone can tell them."""
    if not ids:
        return []
    changes = changes and not lacks_trees(repo)
    return list(log.commits(repo, *ids, changes=changes, options=["--no-walk=unsorted"]))


def that_say(repo: Repository, tip: str, word: str, since: datetime) -> Iterator[Commit]:
    """The commits since a time whose message has this word, in any letter case."""
    options = ["--regexp-ignore-case", "--fixed-strings", f"--grep={word}"]
    return log.commits(repo, tip, since=since, changes=False, options=options)


def of_lines(
    repo: Repository, tip: str, path: str, span: tuple[int, int], since: datetime
) -> list[Commit]:
    """The commits since a time that changed these lines of a file, newest first.

    Git would fetch what a partial clone lacks, so it is not for those.
    """
    first, last = span
    options = [f"-L{first},{last}:{path}", "--no-patch"]
    return list(log.commits(repo, tip, since=since, merges="skip", changes=False, options=options))


def holds(repo: Repository, tip: str, id: str) -> bool:
    """Whether the commit whose id starts this way is `tip` or one of its ancestors."""
    return repo.line("merge-base", id, tip, env=OFFLINE, ok=(0, 1, 128)).startswith(id)


def patches(
    repo: Repository, commits: Sequence[Commit], paths: Sequence[str] = ()
) -> Iterator[tuple[str, list[CommitHunk]]]:
    """Each commit's id and hunks, unless it is huge or the clone lacks one of its files."""
    args = [*process.settings({"core.bigFileThreshold": "512k"}), "diff-tree", "--stdin", "--root"]
    args += ["--always", "-r", "-U0", "-M", "--irreversible-delete", "--format=%x01%H"]
    args += ["--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules"]
    args += ["--output-indicator-new=>", "--output-indicator-old=<", "--", *paths]
    yield from _parse(repo.stream(args, readable(repo, commits, paths), OFFLINE))


def readable(
    repo: Repository, commits: Sequence[Commit], paths: Sequence[str] = (), most: int = MAX_FILES
) -> list[str]:
    """The ids of the commits that change a few files in these paths, all of which the clone has."""
    blobs_by_commit = {}
    for commit in commits:
        changes = [change for path, change in commit.changes.items() if within(path, paths)]
        if 0 < len(changes) <= most:
            blobs_by_commit[commit.id] = log.blobs_of(changes)
    present = repo.objects.present(set().union(*blobs_by_commit.values()))
    return [id for id, blobs in blobs_by_commit.items() if blobs <= present]


def _parse(lines: Iterator[bytes]) -> Iterator[tuple[str, list[CommitHunk]]]:
    """Each commit's id and hunks, from the output of the command in `patches`.

    A line starts with byte 1 for a commit, `@` for a hunk, `<` if it went and `>` if it came.
    """
    id = ""
    hunks: list[CommitHunk] = []
    room = 0
    for line in lines:
        mark = line[:1]
        if mark == b"\x01":
            if id:
                yield id, hunks
            id = line[1:].strip().decode()
            hunks = []
            room = _MAX_BYTES
        elif mark == b"@" and room > 0:
            hunks.append(CommitHunk(line.split(b"@@", 2)[-1], [], []))
        elif mark == b"<" and room > 0:
            hunks[-1].removed.append(line[1:])
            room -= len(line)
        elif mark == b">" and room > 0:
            hunks[-1].added.append(line[1:])
            room -= len(line)
    if id:
        yield id, hunks
