"""Days and times as people write them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo

from brain_git.errors import UsageError

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR = {"yesterday": -1, "today": 0, "tomorrow": 1, "last week": -7, "next week": 7}
_UNITS = {"d": 1, "w": 7}
_OFFSET = re.compile(r"(\+|-|in )?(\d{1,5}) ?(d|w)(?:ays?|eeks?)?( ago)?")
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?:[ T]+(\d\d?):(.*))?", re.I)
_YEAR_LAST = re.compile(r"(\d\d?)[/.-](\d\d?)(?:[/.-](\d{4}))?")
_WITH_MONTH_NAME = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")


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
    if (parts := _YEAR_LAST.fullmatch(words)) and len(days := _readings(parts, today.year)) > 1:
        raise UsageError(
            f"{text!r} is ambiguous", f"write {' or '.join(map(date.isoformat, sorted(days)))}"
        )
    examples = "yesterday, friday or 3d" if past else "tomorrow, friday or +3d"
    raise UsageError(f"{text!r} is not a date", f"write it like 2026-06-22, {examples}")


def parse_time(text: str, zone: tzinfo | None = None) -> datetime | None:
    """A time in a file, or None if it is none or ambiguous. Without an offset it is in `zone`."""
    text = text.strip()
    if parts := _YEAR_FIRST.fullmatch(text):
        clock = f"T{int(parts[4]):02d}:{parts[5].replace(' ', '').upper()}" if parts[4] else ""
        text = f"{parts[1]}-{int(parts[2]):02d}-{int(parts[3]):02d}{clock}"
    elif (parts := _YEAR_LAST.fullmatch(text)) and parts[3]:
        days = _readings(parts, 0)
        text = days.pop().isoformat() if len(days) == 1 else ""
    time = _strict(text)
    return time.replace(tzinfo=zone) if time and not time.tzinfo else time


def _strict(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    for form in _WITH_MONTH_NAME:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), form)
    return None


def _readings(parts: re.Match[str], default_year: int) -> set[date]:
    """The days that `03/04` can mean, day first or month first."""
    first, second, days = int(parts[1]), int(parts[2]), set()
    for month, day in ((first, second), (second, first)):
        with suppress(ValueError):
            days.add(date(int(parts[3] or default_year), month, day))
    return days
