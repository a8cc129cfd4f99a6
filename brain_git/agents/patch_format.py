"""Reading a patch in the form that OpenAI's models write for `apply_patch`."""

import re
from typing import NamedTuple

from brain_git.formats.text import clean

_SECTION = r"(?m)^\*\*\* (Add|Update|Delete) File:(.+)\n?"
_MOVE = r"\*\*\* Move to:(.+)\n?"
_HUNK = r"(?m)^@@(.*)\n?"


class PatchHunk(NamedTuple):
    """One replacement. It has no line numbers, and is found by its old lines."""

    landmark: str
    """A line from which to search, or an empty one."""
    old: list[str]
    new: list[str]
    is_at_end: bool


class FilePatch(NamedTuple):
    """What a patch does to one file."""

    verb: str
    """`Add`, `Update` or `Delete`."""
    path: str
    moved_to: str | None
    hunks: list[PatchHunk]


def parse(text: str) -> list[FilePatch]:
    """What the patches in a text do to each file. A shell command may stand around them."""
    _, *parts = re.split(_SECTION, clean(text))  # Three for each file: two groups, and the rest.
    files = []
    for verb, path, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        body = _before_end_of_patch(rest)
        move = re.match(_MOVE, body)
        moved_to = move[1].strip() if move else None
        files.append(FilePatch(verb, path.strip(), moved_to, _hunks(body)))
    return files


def _before_end_of_patch(text: str) -> str:
    """A text up to the line that ends a patch, which may be its first."""
    return f"\n{text}".partition("\n*** End Patch")[0].removeprefix("\n")


def _hunks(body: str) -> list[PatchHunk]:
    """The hunks of one file. The first may lack its `@@` line."""
    parts = ["", *re.split(_HUNK, body)]
    hunks = []
    for landmark, text in zip(parts[::2], parts[1::2], strict=True):
        is_at_end = "\n*** End of File" in text
        hunks.append(PatchHunk(landmark, _side(text, "-"), _side(text, "+"), is_at_end))
    return hunks


def _side(hunk: str, sign: str) -> list[str]:
    """A hunk's lines before the patch (`-`) or after it (`+`). A blank line may lack its space."""
    if not hunk.strip():
        return []
    lines = hunk.rstrip("\n").split("\n")
    return [line[1:] for line in lines if line[:1] in ("", " ", sign)]
