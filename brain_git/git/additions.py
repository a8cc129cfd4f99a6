"""The files that a commit wrote, each with the lines that it added. Nothing here fetches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_git.formats.text import is_binary
from brain_git.git.entries import EXECUTABLE, FILE
from brain_git.git.log import Commit, FileChange, blobs_of
from brain_git.git.repository import Repository

_MAX_BYTES = 500_000


class Addition(NamedTuple):
    path: str
    text: str
    """The whole file, as the commit left it."""
    lines: set[int]
    """Counted from 1. A line whose spacing alone changed is not among them."""


def additions(repo: Repository, commit: Commit, paths: Sequence[str]) -> Iterator[Addition]:
    """What a commit added to each of these files, if it is text and the clone has both versions."""
    import pygit2

    readable = _readable(repo, [commit.changes[path] for path in paths])
    for path in paths:
        old, new = commit.changes[path]
        if not new or new.mode not in (FILE, EXECUTABLE) or new.oid not in readable:
            continue
        if old and old.oid not in readable:
            continue
        after = repo.objects.read(new.oid)
        if is_binary(after):
            continue
        before = repo.objects.read(old.oid) if old else b""
        flag = pygit2.enums.DiffOption.IGNORE_WHITESPACE
        patch = pygit2.Patch.create_from(before, after, flag=flag, context_lines=0)
        lines: set[int] = set()
        for hunk in patch.hunks:
            lines.update(range(hunk.new_start, hunk.new_start + hunk.new_lines))
        if lines:
            yield Addition(path, after.decode("utf-8-sig", "replace").replace("\r\n", "\n"), lines)


def _readable(repo: Repository, changes: list[FileChange]) -> set[str]:
    """The ids of the blobs on either side of these changes that the clone has, and are small."""
    present = sorted(repo.objects.present(blobs_of(changes)))
    sizes = repo.objects.sizes(present)
    return {oid for oid, size in zip(present, sizes, strict=True) if size <= _MAX_BYTES}
