"""Days and times as people write them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo

from brain_git.errors import UsageError

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR = {"yesterday": -1, "today": 0, "tomorrow": 1, "last week": -7, "next week": 7}
_UNITS = {"d": 1, "w": 7}
_OFFSET = re.compile(r"(\+|-|in )?(\d{1,5}) ?(d|w)(?:ays?|eeks?)?( ago)?")
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)[/.-](\d\d?)(?:[/.-](\d{4}))?")
_WITH_MONTH_NAME = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")
_ORNAMENT = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|[,.]"
_CLOCK = (
    r"(?:T|,?\s+(?:at )?)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*"
    r"(?:(?P<half>[ap])\.?m\.?\s*)?(?P<utc>Z|UTC|GMT)?\s*(?P<offset>[+-]\d\d(?::?\d\d)?)?$"
)
_LONGEST = 80


def parse_day(text: str, today: date, *, past: bool = False) -> date:
    """A day that a user typed. A weekday is the next one, or with `past` the last one."""
    words = " ".join(text.lower().split())
    if words in _NEAR:
        return today + timedelta(_NEAR[words])
    for number, name in enumerate(_WEEKDAYS):
        if words in (name, name[:3]):
            step = -1 if past else 1
            return today + timedelta(step * ((step * (number - today.weekday()) - 1) % 7 + 1))
    if offset := _OFFSET.fullmatch(words):
        back = offset[1] == "-" or offset[4] or (past and not offset[1])
        return today + timedelta(int(offset[2]) * _UNITS[offset[3]] * (-1 if back else 1))
    if time := parse_time(text):
        return time.date()
    parts = _YEAR_LAST.fullmatch(_split_clock(words)[0])
    if parts and len(days := _readings(parts, today.year)) > 1:
        raise UsageError(
            f"{text!r} is ambiguous", f"write {' or '.join(map(date.isoformat, sorted(days)))}"
        )
    examples = "yesterday, friday or 3d" if past else "tomorrow, friday or +3d"
    raise UsageError(f"{text!r} is not a date", f"write it like 2026-06-22, {examples}")


def parse_time(text: str, zone: tzinfo | None = None) -> datetime | None:
    """A time in a file, or None if it is none or ambiguous. Without an offset it is in `zone`."""
    text = text.strip()
    time = _iso(text) or (_spelled(text) if len(text) <= _LONGEST else None)
    return time.replace(tzinfo=zone) if time and not time.tzinfo else time


def _iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _spelled(text: str) -> datetime | None:
    written, clock = _split_clock(text)
    day = _day(written)
    return _iso(day.isoformat() + clock) if day else None


def _split_clock(text: str) -> tuple[str, str]:
    """The day as it was written, and the time of day as ISO 8601 has it."""
    if not (clock := re.search(_CLOCK, text, re.I)):
        return text, ""
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    offset = clock["offset"] or ("Z" if clock["utc"] else "")
    return text[: clock.start()], f"T{hour:02d}{clock['rest']}{offset}"


def _day(text: str) -> date | None:
    if parts := _YEAR_FIRST.fullmatch(text):
        with suppress(ValueError):
            return date(*map(int, parts.groups()))
    if (parts := _YEAR_LAST.fullmatch(text)) and parts[3]:
        days = _readings(parts, 0)
        return days.pop() if len(days) == 1 else None
    bare = " ".join(re.sub(_ORNAMENT, " ", text, flags=re.I).split())
    for form in _WITH_MONTH_NAME:
        with suppress(ValueError):
            return datetime.strptime(bare, form).date()
    return None


def _readings(parts: re.Match[str], default_year: int) -> set[date]:
    """The days that `03/04` can mean, day first or month first."""
    first, second, days = int(parts[1]), int(parts[2]), set()
    for month, day in ((first, second), (second, first)):
        with suppress(ValueError):
            days.add(date(int(parts[3] or default_year), month, day))
    return days
