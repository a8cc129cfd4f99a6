"""Searching the Markdown on disk again and again, while reading only what has changed.

A private index lists the files that were read and did not match. Git tells which files are not in
it, or have been written since, and so sees commits, checkouts and edits by hand alike.
"""

import re
import time
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from brain_git.errors import GitError
from brain_git.git import entries, temporary
from brain_git.git.index import Index
from brain_git.git.repository import Repository

_WORTH_LISTING = 50
"""Up to so many files are quicker to read again than to enter in the index."""
_SETTLED_AFTER_NS = 2_000_000_000
"""A younger file may be written again with no change to its time."""


def is_on_disk(repo: Repository, pattern: str, folders: Sequence[str]) -> bool:
    """Whether any Markdown file in these folders matches a pattern, once it is in lower case.

    Untracked and ignored files count.
    """
    search = re.compile(pattern.encode(), re.MULTILINE).search
    cleared = Index.scratch(repo, repo.private_dir / f"grep-{zlib.crc32(pattern.encode()):08x}")
    settled_before = time.time_ns() - _SETTLED_AFTER_NS
    is_found = False
    stamps = {}
    for path in _unread(cleared, folders):
        file = repo.top / path
        stamp = entries.stamp(file)
        if search(_text(file)):
            is_found = True
        elif not stamp or stamp.time_ns < settled_before:
            stamps[path] = stamp
    if len(stamps) > _WORTH_LISTING:
        with suppress(OSError, GitError):  # Where nothing can be written, they are read again.
            _enter(repo, cleared, stamps)
    return is_found


def _unread(cleared: Index, folders: Sequence[str]) -> list[str]:
    """The Markdown files that the index does not have as they are now. A damaged one is deleted."""
    try:
        paths = cleared.unlike_disk(folders)
    except GitError:
        cleared.file.unlink(missing_ok=True)
        paths = cleared.unlike_disk(folders)
    return [path for path in paths if path.lower().endswith(".md")]


def _text(file: Path) -> bytes:
    """A file's bytes in lower case. One that is gone, or too large for a page, has none."""
    if entries.size_if_huge(file):
        return b""
    return (entries.read_disk(file) or b"").lower()


def _enter(
    repo: Repository, cleared: Index, stamps: Mapping[str, entries.FileStamp | None]
) -> None:
    """Enter files in the index, unless one has been written since it was read.

    `stamps` are from that time. The work is done in a copy, which then replaces the index.
    """
    repo.make_folder(repo.private_dir)
    with temporary.folder(inside=repo.private_dir) as scratch:
        copy = cleared.copy_to(scratch / "index").file
        Index.scratch(repo, copy, repo.filters.switched_off).add(list(stamps), store=False)
        if all(entries.stamp(repo.top / path) == stamp for path, stamp in stamps.items()):
            copy.replace(cleared.file)
