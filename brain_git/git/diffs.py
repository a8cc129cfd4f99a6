"""The diffs of many commits, file by file, read until a deadline. Nothing here fetches."""

import codecs
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from brain_git.git import patches, process
from brain_git.git.log import Commit
from brain_git.git.process import OFFLINE
from brain_git.git.repository import Repository

_SETTINGS = {
    "core.bigFileThreshold": "1m",
    "core.deltaBaseCacheLimit": "24m",
    "core.packedGitLimit": "48m",
    "core.packedGitWindowSize": "8m",
    "core.quotePath": "false",
    "diff.relative": "false",
    "diff.suppressBlankEmpty": "false",
    "log.follow": "false",
    "log.showSignature": "false",
}
_PATCH = (
    *("-p", "-M", "-l100", "--root", "--format=%x01%H", "--no-prefix", "--inter-hunk-context=0"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules"),
    *("--output-indicator-new=>", "--output-indicator-old=<"),
)
_MAX_FILES = 400
_MAX_BYTES = 2_000_000
"""Of one commit's lines, no more than this is kept."""


class FileDiff(NamedTuple):
    old_path: str | None
    path: str
    """The old name, if the file was deleted."""
    hunks: list[list[bytes]]
    """Each line starts with `<` if it went, `>` if it came, and a space if it stayed."""


class CommitDiff(NamedTuple):
    id: str
    files: list[FileDiff]


def tips(repo: Repository, patterns: Sequence[str]) -> set[str]:
    """The commits of the refs that match these patterns."""
    return set(repo.line("for-each-ref", "--format=%(objectname)", *patterns).split())


def touching(
    repo: Repository, revisions: Sequence[str], paths: Collection[str], deadline: float
) -> Iterator[CommitDiff]:
    """What each commit did to these files, newest first. `deadline` is by `time.monotonic`."""
    args = ["log", "--no-merges", "--ignore-missing", "-U0", *_PATCH, "--stdin"]
    named = [path for path in paths if "\n" not in path]
    return _read(repo, args, [*revisions, "--", *named], deadline)


def of_readable(repo: Repository, commits: Sequence[Commit], context: int) -> Iterator[CommitDiff]:
    """The whole diff of each commit, unless it is huge or the clone lacks one of its files."""
    return of_commits(repo, patches.readable(repo, commits, most=_MAX_FILES), context)


def of_commits(repo: Repository, ids: Iterable[str], context: int) -> Iterator[CommitDiff]:
    """The whole diff of each commit, with so many unchanged lines around each hunk."""
    return _read(repo, ["diff-tree", "--stdin", "-r", f"-U{context}", *_PATCH], ids, None)


def renamed(repo: Repository, old: str, new: str, paths: Collection[str] = ()) -> dict[str, str]:
    """The files that have another name in the commit `new`, from old name to new."""
    args = ["diff-tree", "-r", "-z", "-M30%", "-l200", "--name-status", "--diff-filter=R"]
    items = process.fields(repo.git(*args, old, new, "--", *paths, env=OFFLINE, ok=(0, 128)))
    # Each rename is three fields: its status, the old name and the new.
    return dict(zip(items[1::3], items[2::3], strict=True))


def generated(repo: Repository, paths: Sequence[str]) -> set[str]:
    """Those of the files that `.gitattributes` marks as generated or vendored."""
    args = ["check-attr", "-z", "--stdin", "linguist-generated", "linguist-vendored"]
    items = process.fields(repo.git(*args, stdin=process.listing(paths), env=OFFLINE))
    # Each answer is three fields: the path, the attribute and its value.
    values = zip(items[::3], items[2::3], strict=True)
    return {path for path, value in values if value in ("set", "true")}


def _read(
    repo: Repository, args: list[str], asked: Iterable[str], deadline: float | None
) -> Iterator[CommitDiff]:
    """Run a command that prints patches, and read them until the deadline."""
    args = [*process.settings(_SETTINGS), *args]
    return _parse(repo.stream(args, asked, OFFLINE, deadline))


def _parse(lines: Iterator[bytes]) -> Iterator[CommitDiff]:
    """Read the patches that `_PATCH` asks for.

    A line starts with byte 1 for a commit, `---` and `+++` for a file, and `@` for a hunk.
    """
    commit = None
    old_path = None
    hunk: list[bytes] = []
    room = 0
    for line in lines:
        mark = line[:1]
        if mark in b"<> ":
            room -= len(line)
            if room > 0:
                hunk.append(line)
        elif mark == b"\x01":
            if commit:
                yield commit
            commit = CommitDiff(line[1:].strip().decode(), [])
            room = _MAX_BYTES
        elif line.startswith(b"--- "):
            old_path = _path(line)
        elif line.startswith(b"+++ ") and commit:
            commit.files.append(FileDiff(old_path, _path(line) or old_path or "", []))
        elif mark == b"@" and commit:
            hunk = []
            commit.files[-1].hunks.append(hunk)
    if commit:
        yield commit


def _path(header: bytes) -> str | None:
    """The path in a `---` or `+++` line. None for the side on which the file does not exist."""
    name = header[4:].rstrip(b"\t\n")
    if name == b"/dev/null":
        return None
    if name.startswith(b'"') and name.endswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)
