"""Comparing texts that git need not have stored: which was renamed, and which lines differ."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from brain_git.git import process, temporary

# Each of these overrides a setting with which the user may have changed what `git diff` prints.
_PLAIN = (
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-prefix",
    "--text",
    "--unified=0",
    "--inter-hunk-context=0",
    "--diff-algorithm=myers",
    "--find-renames",
    "-l1000",
)
_HEADER = rb"(?m)^diff --git (old|new)/(\d+) (old|new)/(\d+)$"
_PARTS_A_FILE = 5
"""The four groups of its header, and the text up to the next one."""
_HUNK = rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"


class Replaced(NamedTuple):
    """The numbers of some old lines, from 1, and of the new lines that stand in their place."""

    old: range
    new: range


class TextChange(NamedTuple):
    """A text's name before and after, and how it differs. None where it did not exist."""

    old: str | None
    new: str | None
    replaced: list[Replaced]


def compare(old: Mapping[str, str], new: Mapping[str, str]) -> list[TextChange]:
    """The texts that differ between two sets, each by name. Git finds those that were renamed."""
    names = sorted({*old, *new})
    if not names:
        return []
    with temporary.folder() as scratch:
        _write(scratch / "old", names, old)
        _write(scratch / "new", names, new)
        args = ["diff", "--no-index", *_PLAIN, "old", "new"]
        output = process.run(args, scratch, {"GIT_DIFF_OPTS": ""}, ok=(0, 1))
    return _parse(output, names)


def _write(folder: Path, names: list[str], texts: Mapping[str, str]) -> None:
    """Save each text under the number of its name, which no system refuses and git never quotes."""
    folder.mkdir()
    for number, name in enumerate(names):
        if name in texts:
            (folder / str(number)).write_bytes(texts[name].encode(errors="replace"))


def _parse(output: bytes, names: list[str]) -> list[TextChange]:
    """Read the patch. The header of a new or deleted file names the same side twice."""
    _, *parts = re.split(_HEADER, output)
    pairs = []
    for start in range(0, len(parts), _PARTS_A_FILE):
        first_side, first, second_side, second, body = parts[start : start + _PARTS_A_FILE]
        old = names[int(first)] if first_side == b"old" else None
        new = names[int(second)] if second_side == b"new" else None
        replaced = []
        for old_start, old_count, new_start, new_count in re.findall(_HUNK, body):
            replaced.append(Replaced(_lines(old_start, old_count), _lines(new_start, new_count)))
        pairs.append(TextChange(old, new, replaced))
    return pairs


def _lines(start: bytes, count: bytes) -> range:
    """One side of a hunk's header. An empty side starts at the line before the change."""
    return range(int(start), int(start) + int(count or 1))
