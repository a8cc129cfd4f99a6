"""Merging generated lists by page.

A driver cannot see the pages that a merge brings, so it works from the three lists alone, by the
rules that merge the pages' headers.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from brain_git.formats import listing
from brain_git.formats.page import CATEGORIES
from brain_git.formats.text import clean
from brain_git.git.merge import agree
from brain_git.history.merge.page import firmer_status
from brain_git.history.merge.sequences import members

_ENTRY = re.compile(r"^- \[(?:\\.|[^\\\]])*\]\((\S+)\).*", re.M)
_FACT = re.compile(rf"({'|'.join(CATEGORIES)})|(draft|archived)|tags: (.*)")
_CONTENTS = listing.contents("").partition("\n")[0]


class Line(NamedTuple):
    link: str
    title: str
    category: str
    status: str
    tags: str
    about: str


def is_generated(text: str) -> bool:
    return listing.document("", "").strip("# \n") in text or listing.is_foreign(text)


def merge_document(base: str, ours: str, theirs: str) -> str:
    """A whole `index.md`, or one of its shards."""
    own = [side for side in (ours, theirs) if side and not listing.is_foreign(side)]
    title = max(side.partition("\n")[0] for side in own or (ours, theirs)).lstrip("# ")
    return listing.document(title, merge_list(base, ours, theirs))


def merge_list(base: str, ours: str, theirs: str) -> str:
    for side in (ours, theirs):
        if _CONTENTS in side:  # The pages have moved to shards.
            return side[side.index(_CONTENTS) :].strip()
    old, mine, other = map(_by_page, (base, ours, theirs))
    _follow_renames(old, mine, other)
    _follow_renames(old, other, mine)
    return listing.body(
        _line(old.get(page), mine.get(page), other.get(page))
        for page in sorted(members(list(old), list(mine), list(other)))
    )


def loses_an_edit(path: str, *sides: bytes) -> bool:
    """Whether one side edited a line of a shard, and the other moved that page to another."""
    if not re.search(r"(^|/)index/\d+\.md$", path):
        return False
    old, mine, other = (_by_page(clean(side.decode(errors="replace"))) for side in sides)
    left = old.keys() & (mine.keys() ^ other.keys())
    return any((mine.get(page) or other[page]) != old[page] for page in left)


def _by_page(text: str) -> dict[str, str]:
    return {unquote(line[1]): line[0] for line in _ENTRY.finditer(text)}


def _follow_renames(old: dict[str, str], side: dict[str, str], other: dict[str, str]) -> None:
    """Move the other side's edit of a line to the name that this side has given its page.

    It is a rename, since git stops at a page that one side deleted and the other edited.
    """
    added = sorted(side.keys() - old.keys() - other.keys())
    for page in sorted(old.keys() & other.keys() - side.keys()):
        if other[page] == old[page] or not added:
            continue
        facts = set(_split(old[page])[1])
        new = max(added, key=lambda name: _likeness(facts, set(_split(side[name])[1])))
        added.remove(new)
        link = _split(side[new])[0]
        old[new], other[new] = (_renamed(lines[page], link) for lines in (old, other))


def _likeness(first: set[str], second: set[str]) -> int:
    return len(first & second) - len(first ^ second)


def _renamed(line: str, link: str) -> str:
    """A line under another link. A title is left out only where it is the id."""
    old_link, parts = _split(line)
    old_name, name = (text[3 : text.rindex("](")] for text in (old_link, link))
    if parts and _FACT.fullmatch(parts[0]):
        parts.insert(0, old_name)
    return " — ".join(filter(None, (link, " | ".join(parts[1:] if parts[:1] == [name] else parts))))


def _line(base: str | None, ours: str | None, theirs: str | None) -> str:
    settled = [line for line in agree(base, ours, theirs) if line]
    if len(settled) == 1:
        return settled[0]
    sides = [_split(line) for line in (base or "", *settled)]
    # A title is left out where it is the id, and a leading summary then looks like one.
    titled = not any(_FACT.fullmatch(parts[0]) for _, parts in sides if parts)
    old, mine, other = (_read(link, parts, titled=titled) for link, parts in sides)
    merged = Line(*(max(agree(*values)) for values in zip(old, mine, other, strict=True)))
    tags = members(*(line.tags.split(", ") if line.tags else [] for line in (old, mine, other)))
    parts = (
        merged.title,
        merged.category,
        firmer_status(*agree(old.status, mine.status, other.status)),
        f"tags: {', '.join(tags)}" if tags else "",
        merged.about,
    )
    return " — ".join(filter(None, (merged.link, " | ".join(filter(None, parts)))))


def _split(line: str) -> tuple[str, list[str]]:
    link, _, rest = line.partition(" — ")
    return link, rest.split(" | ") if rest else []


def _read(link: str, parts: list[str], *, titled: bool) -> Line:
    facts = ["", "", ""]
    first = next((n for n, part in enumerate(parts) if _FACT.fullmatch(part)), int(titled))
    rest = parts[first:]
    for slot in range(len(facts)):
        if rest and (fact := _FACT.fullmatch(rest[0])) and fact[slot + 1]:
            facts[slot], rest = fact[slot + 1], rest[1:]
    category, status, tags = facts
    return Line(link, " | ".join(parts[:first]), category, status, tags, " | ".join(rest))
