"""Dates in search. A question spells them in words, a timeline in numbers, a chat in either."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.recall.language import MONTHS

_NAME = "|".join([*MONTHS, "sept", *(name[:3] for name in MONTHS)])
_NUMBER = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = (
    r"\b(\d{4})[-/](\d\d)(?:[-/](\d\d))?(?!\d)"
    rf"|\b(?:(in|during|last|early|late|mid)[ -]|{_NUMBER} (?:of )?)?({_NAME})\b\.?"
    rf"(?: {_NUMBER}\b(?!:))?(?:,? (\d{{4}})\b)?"
)


class Date(NamedTuple):
    """A month, with its year and its day where they are given."""

    year: str
    month: str
    day: str

    def spellings(self) -> list[tuple[str, ...]]:
        """As terms in a row: the month of `2026-06-22`, and the whole of it."""
        whole = [tuple(self)] if self.day else []
        return [(self.year, self.month), *whole] if self.year else []

    def marks(self) -> list[str]:
        """Terms for the month and the day. No word or number looks like one."""
        month = f"0on{self.year}m{self.month}"
        return [month, f"{month}d{self.day}"] if self.day else [month]


def named(text: str) -> Iterator[Date]:
    """The dates in a text. A month's name alone may be a verb or a person, so it is none."""
    for found in re.findall(_DATE, text.lower()):
        year, month, day, lead, before, name, after, named_year = found
        if year:
            yield Date(year, month, day)
        elif lead or before or after or named_year:
            number = next(n for n, full in enumerate(MONTHS, 1) if full.startswith(name))
            day = before or after
            yield Date(named_year, f"{number:02d}", day and day.zfill(2))


def marks_of(*texts: str) -> list[str]:
    """The marks of a document's own day, which is the first whole date in these texts."""
    dates = (date for text in texts if re.search(r"\d{4}", text) for date in named(text))
    own = next(filter(all, dates), None)
    return [*own.marks(), *own._replace(year="").marks()] if own else []
