"""The lists of documents: one for each group, split into screens."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from brain_git.formats.categories import CATEGORIES
from brain_git.formats.text import fold
from brain_git.site.documents import Document, addresses

PAGE_LENGTH = 200
_COLOURS = 8
_GREY = ("foundation", "guide", "other")


class Group(NamedTuple):
    """The documents that are listed together."""

    name: str
    stem: str
    colour: int
    """One of the style sheet's tones; 0 is grey."""
    documents: list[Document]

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


def everything(documents: list[Document]) -> Group:
    """The list of all documents, by title, with the retired ones last."""
    ordered = sorted(documents, key=lambda one: (one.row.retired, fold(one.title)))
    return Group("all", "_all", 0, ordered)


def by_group(documents: list[Document]) -> dict[str, Group]:
    """Sort documents into their groups: the standard categories, then the largest other ones.

    Each keeps the order given, except the diary, which has its latest date first.
    """
    members = defaultdict(list)
    for document in documents:
        members[document.group].append(document)
    if "diary" in members:
        members["diary"].sort(key=lambda one: one.task.date if one.task else date.min, reverse=True)

    def rank(name: str) -> tuple[bool, bool, int, str]:
        return name in _GREY, name not in CATEGORIES, -len(members[name]), name

    names = sorted(members, key=rank)
    stems = addresses(names, names)
    groups = {}
    for place, name in enumerate(names):
        colour = 0 if name in _GREY else place % _COLOURS + 1
        groups[name] = Group(name, stems[place], colour, members[name])
    return groups
