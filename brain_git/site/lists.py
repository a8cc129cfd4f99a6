"""The lists of documents: one for each group, split into screens."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from brain_git.formats.page import CATEGORIES
from brain_git.formats.text import fold
from brain_git.site.documents import Document, addresses

PAGE_LENGTH = 200
_COLOURS = 8
_GREY = ("foundation", "guide", "other")


class Group(NamedTuple):
    name: str
    stem: str
    colour: int
    """One of the style sheet's tones; 0 is grey."""
    documents: list[Document]

    def url(self, number: int = 1) -> str:
        return f"lists/{self.stem}{f'_{number}' if number > 1 else ''}.html"

    @property
    def length(self) -> int:
        """How many screens the list takes."""
        return max(1, math.ceil(len(self.documents) / PAGE_LENGTH))

    def screens(self) -> Iterator[tuple[int, list[Document]]]:
        for number in range(self.length):
            yield number + 1, self.documents[number * PAGE_LENGTH : (number + 1) * PAGE_LENGTH]


def everything(documents: list[Document]) -> Group:
    ordered = sorted(documents, key=lambda one: (one.row.retired, fold(one.title)))
    return Group("all", "_all", 0, ordered)


def by_group(documents: list[Document]) -> dict[str, Group]:
    """The standard categories come first, then the wiki's kinds, the largest first.

    Each is in the order of its titles, except the diary, which has its latest date first.
    """
    members = defaultdict(list)
    for document in documents:
        members[document.group].append(document)
    if "diary" in members:
        members["diary"].sort(key=lambda one: one.task.date if one.task else date.min, reverse=True)
    names = sorted(members, key=lambda n: (n in _GREY, n not in CATEGORIES, -len(members[n]), n))
    return {
        name: Group(name, stem, 0 if name in _GREY else place % _COLOURS + 1, members[name])
        for place, (name, stem) in enumerate(zip(names, addresses(names, names), strict=True))
    }
