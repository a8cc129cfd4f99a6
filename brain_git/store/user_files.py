"""Small edits to files that are the user's own."""

import os
from collections.abc import Sequence
from pathlib import Path

from brain_git.errors import BrainError, errors_in
from brain_git.formats.markdown import Block
from brain_git.formats.text import clean, with_paragraph
from brain_git.git.entries import SYMLINK
from brain_git.store.change import Change, Owner
from brain_git.store.view import View

CLAUDE_MD = "CLAUDE.md"
AGENTS_MD = "AGENTS.md"
_MAX_LINKS = 40
_NO_LINK = "replace the link with a file, or pass --no-wire or --agent to `init`"


def real_path(view: View, path: str) -> str:
    """The file behind any links in a path. CLAUDE.md and AGENTS.md are often one file."""
    top = view.repo.top
    target = top / path
    for _ in range(_MAX_LINKS):
        target = Path(os.path.realpath(target))
        if not target.is_relative_to(top):
            raise BrainError(f"{path} is a link to {target}, outside the repository", _NO_LINK)
        inside = target.relative_to(top)
        followed = _follow_text_link(view, inside)
        if followed is None:
            return inside.as_posix()
        target = top / followed
    raise BrainError(f"{path} is in a loop of links", _NO_LINK)


def is_text_link(view: View, path: str) -> bool:
    """Whether git has checked out a link in this path as a text file, which no agent follows."""
    if view.repo.flag("core.symlinks", True):
        return False
    for place in [Path(path), *Path(path).parents[:-1]]:
        entry = view.snapshot.entry(place.as_posix())
        if entry and entry.mode == SYMLINK and not (view.repo.top / place).is_symlink():
            return True
    return False


def _follow_text_link(view: View, path: Path) -> Path | None:
    """Follow the first link in a path. Without `core.symlinks`, git checks one out as text."""
    for link in reversed([path, *path.parents[:-1]]):
        entry = view.snapshot.entry(link.as_posix())
        if entry and entry.mode == SYMLINK:
            target = clean(view.text(link.as_posix()) or "").strip()
            if not target or not target.isprintable():
                raise BrainError(
                    f"git has {link.as_posix()} as a link, but the file no longer names a target",
                    "move its text to the file that it linked to, then `git restore` it",
                )
            return link.parent / target / path.relative_to(link)
    return None


def put_block(view: View, change: Change, path: str, block: Block, body: str) -> None:
    """Put a generated block in an agent's instruction file."""
    path = real_path(view, path)
    with errors_in(path):
        change.write(path, block.put(view.text(path) or "", body), Owner.USER)


def add_lines(view: View, path: str, comment: str, lines: Sequence[str]) -> Change:
    """Append the lines that a file does not have yet, unless it negates them."""
    change = Change()
    text = view.text(path) or ""
    present = {" ".join(line.split()) for line in clean(text).splitlines()}
    missing = [line for line in lines if line not in present and f"!{line}" not in present]
    if missing:
        addition = "\n".join([f"# {comment}", *missing]) + "\n"
        change.write(path, with_paragraph(text, addition), Owner.USER)
    return change
