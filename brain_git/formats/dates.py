"""Days and times as people write them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo

from brain_git.errors import UsageError

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR = {"yesterday": -1, "today": 0, "tomorrow": 1, "last week": -7, "next week": 7}
_UNITS = {"d": 1, "w": 7}
_OFFSET = r"(\+|-|in )?(\d{1,5}) ?(d|w)(?:ays?|eeks?)?( ago)?"
_YEAR_FIRST = r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)"
_YEAR_LAST = r"(\d\d?)[/.-](\d\d?)(?:[/.-](\d{4}))?"
_WITH_MONTH_NAME = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")
_ORNAMENT = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|[,.]"
_CLOCK = (
    r"(?:T|,?\s+(?:at )?)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*"
    r"(?:(?P<half>[ap])\.?m\.?\s*)?(?P<utc>Z|UTC|GMT)?\s*(?P<offset>[+-]\d\d(?::?\d\d)?)?$"
)
_LONGEST = 80


class AmbiguousDateError(UsageError):
    """A date can be read with its day or with its month first."""


def parse_day(text: str, today: date, *, past: bool = False) -> date:
    """A day that a user typed. A weekday is the next one, or with `past` the last one."""
    words = " ".join(text.lower().split())
    days = _days_from(today, words, past=past)
    if days is not None:
        return today + timedelta(days)
    time = parse_time(text)
    if time:
        return time.date()
    written, _ = _split_clock(words)
    parts = re.fullmatch(_YEAR_LAST, written)
    readings = _readings(parts, today.year) if parts else set()
    if len(readings) > 1:
        choices = " or ".join(day.isoformat() for day in sorted(readings))
        raise AmbiguousDateError(f"{text!r} is ambiguous", f"write {choices}")
    examples = "yesterday, friday or 3d" if past else "tomorrow, friday or +3d"
    raise UsageError(f"{text!r} is not a date", f"write it like 2026-06-22, {examples}")


def _days_from(today: date, words: str, *, past: bool) -> int | None:
    """How many days away `tomorrow`, `friday` or `3d ago` is. None for other words."""
    if words in _NEAR:
        return _NEAR[words]
    for number, name in enumerate(_WEEKDAYS):
        if words in (name, name[:3]):
            ahead = (number - today.weekday()) % 7
            if past:
                return ahead - 7
            return ahead or 7
    offset = re.fullmatch(_OFFSET, words)
    if not offset:
        return None
    sign, amount, unit, ago = offset.groups()
    days = int(amount) * _UNITS[unit]
    if sign == "-" or ago or (past and not sign):
        return -days
    return days


def parse_time(text: str, zone: tzinfo | None = None) -> datetime | None:
    """Read a time as files have it. None if the text is no time, or an ambiguous one.

    A time without an offset is in `zone`.
    """
    text = text.strip()
    time = _iso(text)
    if not time and len(text) <= _LONGEST:
        time = _spelled(text)
    if time and not time.tzinfo:
        return time.replace(tzinfo=zone)
    return time


def _iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _spelled(text: str) -> datetime | None:
    """Read a time that is not in ISO 8601, such as `June 22, 2026 at 3:00 pm`."""
    written, clock = _split_clock(text)
    day = _day(written)
    return _iso(day.isoformat() + clock) if day else None


def _split_clock(text: str) -> tuple[str, str]:
    """Split a text into the day as it was written, and the time of day as ISO 8601 has it."""
    clock = re.search(_CLOCK, text, re.I)
    if not clock:
        return text, ""
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour %= 12
        if clock["half"].lower() == "p":
            hour += 12
    offset = clock["offset"] or ""
    if clock["utc"] and not offset:
        offset = "Z"
    return text[: clock.start()], f"T{hour:02d}{clock['rest']}{offset}"


def _day(text: str) -> date | None:
    """Read a day in figures or with its month's name. None if it is none, or ambiguous."""
    year_first = re.fullmatch(_YEAR_FIRST, text)
    if year_first:
        with suppress(ValueError):
            return date(*map(int, year_first.groups()))
    year_last = re.fullmatch(_YEAR_LAST, text)
    if year_last and year_last[3]:
        days = _readings(year_last, 0)
        return days.pop() if len(days) == 1 else None
    bare = " ".join(re.sub(_ORNAMENT, " ", text, flags=re.I).split())
    for form in _WITH_MONTH_NAME:
        with suppress(ValueError):
            return datetime.strptime(bare, form).date()
    return None


def _readings(parts: re.Match[str], default_year: int) -> set[date]:
    """The days that `03/04` can mean, day first or month first."""
    first = int(parts[1])
    second = int(parts[2])
    year = int(parts[3] or default_year)
    days = set()
    for month, day in ((first, second), (second, first)):
        with suppress(ValueError):
            days.add(date(year, month, day))
    return days
