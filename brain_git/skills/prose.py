"""Merging Markdown in which both sides added text at one place. Git calls that a conflict."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from typing import NamedTuple

from brain_git.formats import frontmatter, markdown
from brain_git.git.merge import Merged

Lines = list[bytes]
MergeText = Callable[[bytes, bytes, bytes], Merged]

_HEADING = rb"(?m)^#{1,6}[ \t]"


class _Insertion(NamedTuple):
    """Lines that one side added, and where they start in that side's text."""

    start: int
    lines: Lines

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + len(self.lines))


def is_prose(path: str) -> bool:
    """Whether a file is Markdown. Two additions to a script or to data may break each other."""
    return path.lower().endswith((".md", ".markdown"))


def merge(base: bytes, ours: bytes, theirs: bytes, merge_text: MergeText) -> Merged:
    """Merge three texts, keeping both additions wherever the two sides only added prose.

    What we added at the very end is kept even if they rewrote the lines before it.
    `merge_text` merges all the rest, such as additions to the header or to a block of code.
    """
    old = _lines(base)
    mine = _lines(ours)
    other = _lines(theirs)
    added_here = _additions(old, mine)
    added_there = _additions(old, other)

    our_ending: Lines = []  # It stays out of the merge, and is put back after it.
    end = len(old)
    if end in added_here and end not in added_there:
        start, our_ending = added_here[end]
        del mine[start:]

    # Once all three texts have both additions, git sees no change there.
    for place in sorted(added_here.keys() & added_there.keys(), reverse=True):
        here = added_here[place]
        there = added_there[place]
        if place == end or _takes_prose(old, place):
            both = _joined(here.lines, there.lines)
            old[place:place] = both
            mine[here.span] = both
            other[there.span] = both

    merged = merge_text(b"".join(old), b"".join(mine), b"".join(other))
    their_ending = other[-len(our_ending) :]
    if not our_ending or _holds(their_ending, our_ending):
        return merged
    return merged._replace(data=merged.data + b"".join(our_ending))


def _lines(text: bytes) -> Lines:
    """A text's lines, each with its line end, and without blank ones at the end."""
    lines = text.splitlines(keepends=True)
    while lines and not lines[-1].strip():
        lines.pop()
    if lines and not lines[-1].endswith(b"\n"):
        lines[-1] += b"\r\n" if b"\r\n" in text else b"\n"
    return lines


def _additions(old: Lines, new: Lines) -> dict[int, _Insertion]:
    """The lines that were added where none was removed, by the old line that they precede."""
    found = {}
    matcher = SequenceMatcher(a=old, b=new, autojunk=False)
    for kind, place, _, start, end in matcher.get_opcodes():
        if kind == "insert":
            found[place] = _Insertion(start, new[start:end])
    return found


def _takes_prose(lines: Lines, place: int) -> bool:
    """Whether the place before a line is below the header, and in no block of code."""
    text = b"".join(lines).decode(errors="replace")
    offset = len(b"".join(lines[:place]).decode(errors="replace"))
    body_start = frontmatter.parse(text).body_start
    if offset == 0:
        return False  # At the very top, each side may have added a header.
    if offset < body_start:
        return False
    blocks = markdown.literal_spans(text[body_start:], comments=False)
    return not any(start < offset - body_start < end for start, end in blocks)


def _joined(ours: Lines, theirs: Lines) -> Lines:
    """Put two additions in order: theirs, then ours. If one contains the other, only that one.

    Ours comes first if theirs starts a section, under whose heading ours does not belong.
    """
    if _holds(theirs, ours):
        return theirs
    if _holds(ours, theirs):
        return ours
    ours_is_a_section = re.match(_HEADING, b"".join(ours).lstrip())
    if re.search(_HEADING, b"".join(theirs)) and not ours_is_a_section:
        return ours + theirs
    return theirs + ours


def _holds(whole: Lines, part: Lines) -> bool:
    """Whether `whole` has the lines of `part` in a row, ignoring blank lines and line ends."""

    def text(lines: Lines) -> bytes:
        return b"".join(b"\n" + line.rstrip() for line in lines if line.strip()) + b"\n"

    return text(part) in text(whole)
