"""Merging a truth as text. Redactions, renamed links and neighbouring items do not conflict."""

import re
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from brain_git.formats import links
from brain_git.formats.redaction import taken_out
from brain_git.formats.sameness import REDACTED
from brain_git.git.merge import Markers, agree, merge_text

Rewrite = Callable[[str], str]

_STANDS_ALONE = re.compile(r"\s*(?:[-*+|#]|\d+[.)] )|.*[.!?。！？]\s*$")


class MergedText(NamedTuple):
    text: str
    conflict: str | None = None


def lines(sides: list[str], markers: Markers) -> MergedText:
    """Git's merge of a base, ours and theirs."""
    base, ours, theirs = (side.encode() for side in sides)
    merged = merge_text(base, ours, theirs, markers)
    return MergedText(merged.data.decode(), merged.conflict)


def merge(sides: list[str], markers: Markers, deliberate: Collection[str]) -> MergedText:
    """Merge a base, ours and theirs. `deliberate` has those that came with a timeline entry."""
    base, *edited = sides
    if len(agree(*sides)) > 1:
        # A redaction or a rename changes no belief, so it is made to the other versions too.
        first, second = sorted(edited)
        for side, other in ((first, second), (second, first)):
            renames = None if side in deliberate else _renames(base, side, other)
            rewrite = _redaction(base, side) or renames
            if rewrite:
                sides = list(map(rewrite, sides))
    merged = lines(sides, markers)
    if not merged.conflict:
        return merged
    return _line_by_line(sides) or merged


def _redaction(base: str, side: str) -> Rewrite | None:
    """If a side only redacted some text, a function that does the same to another text."""
    if REDACTED not in side:
        return None
    secrets = taken_out(side, base)
    if not secrets:
        return None
    pattern = re.compile("|".join(map(re.escape, sorted(secrets, key=len, reverse=True))))
    redact = partial(pattern.sub, REDACTED)
    return redact if redact(base) == side else None


def _renames(base: str, side: str, other: str) -> Rewrite | None:
    """If a side only renamed links that the other side has too, a function that renames them."""
    pairs = zip(links.candidates(base), links.candidates(side), strict=False)
    renamed = {old.target: new.target for old, new in pairs if old.target != new.target}

    def relink(text: str) -> str:
        return links.rewrite(text, links.find(text), lambda link: renamed.get(link.target))

    if not renamed:
        return None
    other_targets = {link.target for link in links.candidates(other)}
    if renamed.keys() <= other_targets and relink(base) == side:
        return relink
    return None


def _line_by_line(sides: list[str]) -> MergedText | None:
    """Merge edits to neighbouring list items or sentences, which git takes for a conflict.

    None if a side added or removed lines, or changed one that does not stand alone.
    """
    base, ours, theirs = (side.split("\n") for side in sides)
    if not len(base) == len(ours) == len(theirs):
        return None
    merged = []
    for old, mine, other in zip(base, ours, theirs, strict=True):
        settled = agree(old, mine, other)
        if len(settled) > 1:
            return None
        line = settled[0]
        if line != old and not all(map(_STANDS_ALONE.match, (old, mine, other))):
            return None
        merged.append(line)
    return MergedText("\n".join(merged))
