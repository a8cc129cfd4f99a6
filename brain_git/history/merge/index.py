"""Merging generated lists by page.

A driver cannot see the pages that a merge brings, so it works from the three lists alone, by the
rules that merge the pages' headers.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from brain_git.formats import listing
from brain_git.formats.categories import CATEGORIES, STATUSES
from brain_git.formats.text import clean
from brain_git.git.merge import agree
from brain_git.history.merge.page import firmer_status
from brain_git.history.merge.sequences import members

_ENTRY = re.compile(r"^- \[(?:\\.|[^\\\]])*\]\((\S+)\).*", re.M)
_SHOWN_STATUSES = STATUSES[1:]
_TAGS = "tags: "
_CONTENTS = listing.contents("").partition("\n")[0]


class IndexLine(NamedTuple):
    """A page's line in a list: `- [id](link) — title | category | status | tags | about`."""

    link: str
    title: str
    category: str
    status: str
    tags: str
    about: str


def is_generated(text: str) -> bool:
    """Whether a text is an index that we, or brain.md, generated as a whole."""
    return listing.document("", "").strip("# \n") in text or listing.is_foreign(text)


def merge_document(base: str, ours: str, theirs: str) -> str:
    """Merge a whole `index.md`, or one of its shards."""
    own = [side for side in (ours, theirs) if side and not listing.is_foreign(side)]
    if not own:
        own = [ours, theirs]
    headings = [side.partition("\n")[0] for side in own]
    title = max(headings).lstrip("# ")
    return listing.document(title, merge_list(base, ours, theirs))


def merge_list(base: str, ours: str, theirs: str) -> str:
    """Merge the lines of a generated list, page by page."""
    for side in (ours, theirs):
        if _CONTENTS in side:  # The pages have moved to shards.
            return side[side.index(_CONTENTS) :].strip()
    old, mine, other = map(_by_page, (base, ours, theirs))
    _follow_renames(old, mine, other)
    _follow_renames(old, other, mine)
    lines = []
    for page in sorted(members(list(old), list(mine), list(other))):
        lines.append(_line(old.get(page), mine.get(page), other.get(page)))
    return listing.body(lines)


def loses_an_edit(path: str, *sides: bytes) -> bool:
    """Whether one side edited a line of a shard, and the other moved that page to another."""
    if not re.search(r"(^|/)index/\d+\.md$", path):
        return False
    old, mine, other = (_by_page(clean(side.decode(errors="replace"))) for side in sides)
    on_one_side = old.keys() & (mine.keys() ^ other.keys())
    remaining = mine | other
    return any(remaining[page] != old[page] for page in on_one_side)


def _by_page(text: str) -> dict[str, str]:
    """The lines of a list, by the path that each links to."""
    return {unquote(line[1]): line[0] for line in _ENTRY.finditer(listing.unfolded(text))}


def _follow_renames(old: dict[str, str], side: dict[str, str], other: dict[str, str]) -> None:
    """Move the other side's edit of a line to the name that this side has given its page.

    It is a rename, since git stops at a page that one side deleted and the other edited.
    """
    added = sorted(side.keys() - old.keys() - other.keys())
    for page in sorted(old.keys() & other.keys() - side.keys()):
        if other[page] == old[page] or not added:
            continue
        facts = set(_split(old[page]).parts)
        new = max(added, key=lambda name: _likeness(facts, set(_split(side[name]).parts)))
        added.remove(new)
        link = _split(side[new]).link
        old[new] = _renamed(old[page], link)
        other[new] = _renamed(other[page], link)


def _likeness(first: set[str], second: set[str]) -> int:
    """How many parts two lines share, less those that only one has."""
    return len(first & second) - len(first ^ second)


def _renamed(line: str, link: str) -> str:
    """A line under another link. A title is left out only where it is the id."""
    old_link, parts = _split(line)
    if parts and _is_fact(parts[0]):
        parts.insert(0, _id_in(old_link))
    if parts and parts[0] == _id_in(link):
        parts.pop(0)
    return _join(link, parts)


def _id_in(link: str) -> str:
    """The `id` of `- [id](path)`."""
    return link[len("- [") : link.rindex("](")]


def _line(base: str | None, ours: str | None, theirs: str | None) -> str:
    """Merge one page's line, part by part if both sides changed it."""
    settled = [line for line in agree(base, ours, theirs) if line]
    if len(settled) == 1:
        return settled[0]
    sides = [_split(line) for line in (base or "", *settled)]
    # A title is left out where it is the id, and a leading summary then looks like one.
    titled = not any(_is_fact(side.parts[0]) for side in sides if side.parts)
    old, mine, other = (_read(side, titled=titled) for side in sides)
    link = max(agree(old.link, mine.link, other.link))
    title = max(agree(old.title, mine.title, other.title))
    category = max(agree(old.category, mine.category, other.category))
    about = max(agree(old.about, mine.about, other.about))
    status = firmer_status(*agree(old.status, mine.status, other.status))
    tags = members(_tags(old), _tags(mine), _tags(other))
    tags_part = _TAGS + ", ".join(tags) if tags else ""
    parts = [title, category, status, tags_part, about]
    return _join(link, [part for part in parts if part])


def _tags(line: IndexLine) -> list[str]:
    return line.tags.split(", ") if line.tags else []


class _Split(NamedTuple):
    link: str
    parts: list[str]


def _split(line: str) -> _Split:
    """Cut a line into its link and the parts after the dash."""
    link, _, rest = line.partition(" — ")
    return _Split(link, rest.split(" | ") if rest else [])


def _join(link: str, parts: list[str]) -> str:
    """Put together what `_split` cut."""
    rest = " | ".join(parts)
    return f"{link} — {rest}" if rest else link


def _is_fact(part: str) -> bool:
    """Whether a part of a line is a category, a status or the tags, and so no free text."""
    return part in CATEGORIES or part in _SHOWN_STATUSES or part.startswith(_TAGS)


def _read(line: _Split, *, titled: bool) -> IndexLine:
    """Name the parts of a line. If it has no fact, `titled` says whether the first is a title."""
    facts = [position for position, part in enumerate(line.parts) if _is_fact(part)]
    title_end = 1 if titled else 0
    if facts:
        title_end = facts[0]
    title = " | ".join(line.parts[:title_end])
    rest = line.parts[title_end:]
    category = status = tags = ""
    if rest and rest[0] in CATEGORIES:
        category = rest.pop(0)
    if rest and rest[0] in _SHOWN_STATUSES:
        status = rest.pop(0)
    if rest and rest[0].startswith(_TAGS) and rest[0] != _TAGS:
        tags = rest.pop(0).removeprefix(_TAGS)
    return IndexLine(line.link, title, category, status, tags, " | ".join(rest))
