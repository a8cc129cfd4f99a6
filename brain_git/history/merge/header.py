"""Merging a page's header field by field. Markers would break its YAML, so it never conflicts."""

import re
from typing import Any, NamedTuple

from brain_git.formats import frontmatter, yaml_read
from brain_git.formats.page import Page
from brain_git.git.merge import agree
from brain_git.history.merge.sequences import instant, members

_KEY = re.compile(r"""^["']?([^\s#"':-][^\n"':]*?)["']?[ \t]*:(?=\s)""", re.M)
_SETS = ("tags", "covers", "aliases")
_STATUS_RANKS = {"draft": 1, "archived": 2}


class Field(NamedTuple):
    text: str
    """Its lines, with the comments below them."""
    value: Any


def merge(base: Page, ours: Page, theirs: Page, overruled: list[str]) -> str:
    """The merged header with its fences. Fields that both sides set go into `overruled`."""
    pages = base, ours, theirs
    if len(settled := agree(*(page.text[: page.header.body_start] for page in pages))) == 1:
        return settled[0]
    old, mine, other = map(_fields, pages)
    texts = {
        key: text
        for key in sorted({*mine, *other})
        if (text := _field(key, old.get(key), mine.get(key), other.get(key), overruled))
    }
    order, *rival = agree(*([key for key in side if key in texts] for side in (old, mine, other)))
    if rival or len(order) < len(texts):
        order = [key for key in dict.fromkeys(["", *old, *texts]) if key in texts]
    return f"---\n{''.join(texts[key] for key in order)}---\n"


def firmer_status(*statuses: str) -> str:
    """Of two new statuses, the one that claims less: archived, then draft, then active."""
    return max(statuses, key=lambda status: (_STATUS_RANKS.get(status.lower(), 0), status))


def _fields(page: Page) -> dict[str, Field]:
    """By key. Comments above the first field are under the empty key."""
    source = page.text[slice(*page.header.span)] if page.header.span else ""
    values = page.header.fields
    starts = [("", 0)]
    starts += [(key[1].lower(), key.start()) for key in _KEY.finditer(source)]
    starts = [(key, start) for key, start in starts if not key or key in values]
    ends = [start for _, start in starts[1:]] + [len(source)]
    return {
        key: Field(source[start:end], values.get(key))
        for (key, start), end in zip(starts, ends, strict=True)
    }


def _field(
    key: str, base: Field | None, ours: Field | None, theirs: Field | None, overruled: list[str]
) -> str:
    sides = base, ours, theirs
    if len(settled := agree(*sides)) == 1:
        return settled[0].text if settled[0] else ""
    present = [side for side in (ours, theirs) if side]
    if len(values := agree(*(side and side.value for side in sides))) == 1:
        # They differ only in spelling or comments.
        return max((side.text for side in present if side.value == values[0]), default="")
    if key in _SETS:
        return _as_set(key, *sides)
    if key in ("updated", "created", "created_at"):
        pick = max if key == "updated" else min
        return pick((instant(yaml_read.as_text(s.value)), s.text) for s in present)[1]
    overruled.append(key)
    if key == "status":
        status = firmer_status(*(str(side.value) for side in present))
        return next(side.text for side in present if str(side.value) == status)
    # Any rule would do that needs nothing but the two values: the index must reach the same.
    return max((str(side.value), side.text) for side in present)[1]


def _as_set(key: str, *sides: Field | None) -> str:
    items = members(*(yaml_read.as_list(side and side.value) for side in sides))
    text = max(side.text for side in sides[1:] if side)
    return frontmatter.update(f"---\n{text}---\n", {key: items or None})[4:-4]
