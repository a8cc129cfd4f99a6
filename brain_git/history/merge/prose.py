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


class Text(NamedTuple):
    text: str
    conflict: str | None = None


def lines(sides: list[str], markers: Markers) -> Text:
    """Git's merge of a base, ours and theirs."""
    base, ours, theirs = (side.encode() for side in sides)
    merged = merge_text(base, ours, theirs, markers)
    return Text(merged.data.decode(), merged.conflict)


def merge(sides: list[str], markers: Markers, deliberate: Collection[str]) -> Text:
    """Merge a base, ours and theirs. `deliberate` has those that came with a timeline entry."""
    base, *edited = sides
    if len(agree(*sides)) > 1:
        # A redaction or a rename changes no belief, so it is made to the other versions too.
        first, second = sorted(edited)
        for side, other in ((first, second), (second, first)):
            renames = None if side in deliberate else _renames(base, side, other)
            if rewrite := _redaction(base, side) or renames:
                sides = list(map(rewrite, sides))
    merged = lines(sides, markers)
    return (merged.conflict and _line_by_line(sides)) or merged


def _redaction(base: str, side: str) -> Rewrite | None:
    """The redaction that accounts for all that a side did, if there is one."""
    if not (REDACTED in side and (secrets := taken_out(side, base))):
        return None
    pattern = re.compile("|".join(map(re.escape, sorted(secrets, key=len, reverse=True))))
    redact = partial(pattern.sub, REDACTED)
    return redact if redact(base) == side else None


def _renames(base: str, side: str, other: str) -> Rewrite | None:
    """The link renames that account for all that a side did, if the other side has those links."""
    pairs = zip(links.candidates(base), links.candidates(side), strict=False)
    renamed = {old.target: new.target for old, new in pairs if old.target != new.target}

    def relink(text: str) -> str:
        return links.rewrite(text, links.find(text), lambda link: renamed.get(link.target))

    kept = renamed and renamed.keys() <= {link.target for link in links.candidates(other)}
    return relink if kept and relink(base) == side else None


def _line_by_line(sides: list[str]) -> Text | None:
    """Git takes edits to neighbouring lines for a conflict. Between list items they are not."""
    split = [side.split("\n") for side in sides]
    if len(set(map(len, split))) > 1:
        return None
    merged = []
    for versions in zip(*split, strict=True):
        line, *rival = agree(*versions)
        if rival or (line != versions[0] and not all(map(_STANDS_ALONE.match, versions))):
            return None
        merged.append(line)
    return Text("\n".join(merged))
