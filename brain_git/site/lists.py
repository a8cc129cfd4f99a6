"""The lists of documents: a tree of categories and folders, each split into screens."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from brain_git.formats import words
from brain_git.formats.categories import CATEGORIES
from brain_git.site.documents import Document, addresses

PAGE_LENGTH = 200
_LETTERS_FROM = 30
"""A list of this length gets an index of initials."""
_COLOURS = 8
_SORTED_DIGITS = 12
_GREY = ("foundation", "guide", "other")


class Initial(NamedTuple):
    """A letter in the index of a long list."""

    letter: str
    url: str
    """The screen on which that letter starts."""


@dataclass(eq=False)
class PageGroup:
    """The documents that are listed together: a category, a folder, or all of them."""

    name: str
    stem: str
    colour: int = 0
    """One of the style sheet's tones; 0 is grey."""
    documents: list[Document] = field(default_factory=list)
    total: int = 0
    """How many documents it has, with those of the folders inside it."""
    above: list["PageGroup"] = field(default_factory=list)
    """The groups that it is in, from the top."""
    children: list["PageGroup"] = field(default_factory=list)

    def url(self, number: int = 1) -> str:
        """The address of one of the list's screens."""
        suffix = f"_{number}" if number > 1 else ""
        return f"lists/{self.stem}{suffix}.html"

    @property
    def length(self) -> int:
        """How many screens the list takes."""
        return max(1, math.ceil(len(self.documents) / PAGE_LENGTH))

    def screens(self) -> Iterator[tuple[int, list[Document]]]:
        """Each screen's number, from 1, with its documents."""
        for number in range(self.length):
            yield number + 1, self.documents[number * PAGE_LENGTH : (number + 1) * PAGE_LENGTH]

    def initials(self) -> dict[Document, Initial]:
        """The index of a long list, by the first document of each letter. A short one has none."""
        if len(self.documents) < _LETTERS_FROM or self.name == "diary":
            return {}
        initials = {}
        seen = set()
        for number, documents in self.screens():
            for document in documents:
                letter = _initial(document.title)
                if letter not in seen and not document.row.retired:
                    seen.add(letter)
                    initials[document] = Initial(letter, self.url(number))
        return initials


def everything(documents: list[Document]) -> PageGroup:
    """The list of all documents, by title, with the retired ones last."""
    ordered = sorted(documents, key=lambda one: (one.row.retired, _spelling(one.title)))
    # No slug has an underscore, and GitHub Pages hides a name that starts with one.
    return PageGroup("Pages", "all_pages", documents=ordered, total=len(ordered))


def tree(top: PageGroup) -> dict[tuple[str, ...], PageGroup]:
    """Sort the documents of `top` into groups, and return each under its folder's path.

    Each keeps the order given, except the diary, which has its latest date first.
    """
    totals = Counter[tuple[str, ...]]()
    for document in top.documents:
        totals.update(document.folder[: end + 1] for end in range(len(document.folder)))
    folders = _in_order(totals)
    stems = addresses([folder[-1] for folder in folders], ["/".join(folder) for folder in folders])
    groups: dict[tuple[str, ...], PageGroup] = {}
    for folder, stem in zip(folders, stems, strict=True):
        parent = groups.get(folder[:-1], top)
        colour = parent.colour
        if parent is top and folder[0] not in _GREY:
            colour = len(top.children) % _COLOURS + 1
        group = PageGroup(
            folder[-1], stem, colour, total=totals[folder], above=[*parent.above, parent]
        )
        parent.children.append(group)
        groups[folder] = group
    for document in top.documents:
        groups[document.folder].documents.append(document)
    diary = groups.get(("diary",))
    if diary:
        diary.documents.sort(key=_day, reverse=True)
    return groups


def _in_order(totals: Counter[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Sort the folders by depth, then the standard categories by size and the rest by name."""

    def rank(folder: tuple[str, ...]) -> tuple[int, bool, int, str]:
        name = folder[-1]
        if len(folder) > 1:
            return len(folder), False, 0, _spelling(name)
        size = totals[folder] if name in CATEGORIES else 0
        return 1, name in _GREY, -size, _spelling(name)

    return sorted(sorted(totals), key=rank)


def _day(document: Document) -> date:
    return document.task.date if document.task else date.min


def _spelling(title: str) -> str:
    """A title as it is sorted: without case, accents, signs or emoji, and with 2 before 10."""
    spelling = words.spelling(words.split(words.composed(title)))
    return re.sub(r"\d+", lambda number: number[0].zfill(_SORTED_DIGITS), spelling)


def _initial(title: str) -> str:
    """A title's first letter. Digits share `#`, and the scripts that have no capitals share `…`."""
    first = _spelling(title)[:1]
    if first.islower():
        return first.upper()
    return "…" if first.isalpha() else "#"
