"""Dates as search compares them.

A date becomes a few marks, since a question spells it in words and a timeline in numbers.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH = "|".join([*_MONTHS, "sept", *(name[:3] for name in _MONTHS)])
_NUMBER = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = (
    r"\b(\d{4})[-/](\d\d)(?:[-/](\d\d))?(?!\d)"
    rf"|\b(?:(in|during|last|early|late|mid)[ -]|{_NUMBER} (?:of )?)?({_MONTH})\b\.?"
    rf"(?: {_NUMBER}\b(?!:))?(?:,? (\d{{4}})\b)?"
)


class Date(NamedTuple):
    """A month, with its year and its day where they are given."""

    year: str
    month: str
    day: str

    def spellings(self) -> list[tuple[str, ...]]:
        """The date as terms in a row: the `2026 06` of `2026-06-22`, and the whole of it."""
        if not self.year:
            return []
        if not self.day:
            return [(self.year, self.month)]
        return [(self.year, self.month), (self.year, self.month, self.day)]

    def marks(self) -> list[str]:
        """Terms for the month and the day. No word or number looks like one."""
        month = f"0on{self.year}m{self.month}"
        return [month, f"{month}d{self.day}"] if self.day else [month]


def dates_in(text: str) -> Iterator[Date]:
    """The dates in a text. A month's name alone may be a verb or a person, so it is none."""
    for groups in re.findall(_DATE, text.lower()):
        year, month, day, lead_in, day_before, month_name, day_after, year_after = groups
        if year:
            yield Date(year, month, day)
        elif day_before or day_after:
            day = day_before or day_after
            yield Date(year_after, _month_number(month_name), day.zfill(2))
        elif lead_in or year_after:
            yield Date(year_after, _month_number(month_name), "")


def _month_number(name: str) -> str:
    """The two digits of a month, given its name or the start of it."""
    short_names = [month[:3] for month in _MONTHS]
    return f"{short_names.index(name[:3]) + 1:02d}"


def day_marks(*texts: str) -> list[str]:
    """The marks of a document's own day, which is the first whole date in these texts."""
    for text in texts:
        if not re.search(r"\d{4}", text):
            continue
        for date in dates_in(text):
            if date.year and date.day:
                return date.marks() + date._replace(year="").marks()
    return []
