"""Files that are the user's own, such as CLAUDE.md, which is often a link to AGENTS.md."""

import os
import posixpath

from brain_git.errors import BrainError, FormatError
from brain_git.formats.blocks import Block
from brain_git.formats.text import decode
from brain_git.git.change import Change, Owner
from brain_git.git.entries import SYMLINK
from brain_git.git.snapshot import Snapshot

MAX_LINKS = 8


def follow(snapshot: Snapshot, path: str) -> str:
    """The file that a path leads to, which must be in the repository."""
    target = path
    for _ in range(MAX_LINKS):
        if not (entry := snapshot.entry(target)) or entry.mode != SYMLINK:
            return target
        link = os.fsdecode(snapshot.read(target) or b"")
        place = os.path.normpath(snapshot.repo.top / posixpath.dirname(target) / link)
        target = os.path.relpath(place, snapshot.repo.top).replace(os.sep, "/")
        if target.partition("/")[0] == "..":
            break
    raise BrainError(
        f"{path} is a link that leads to no file in the repository",
        "replace it with a file, or with a link to one that is here",
    )


def put_block(snapshot: Snapshot, change: Change, path: str, block: Block, body: str) -> str:
    """Add the file with this block in it to a change, and return the path that is written."""
    path = follow(snapshot, path)
    try:
        change.write(path, block.put(decode(snapshot.read(path) or b""), body), Owner.USER)
    except FormatError as error:
        raise error.at(path) from None
    return path
