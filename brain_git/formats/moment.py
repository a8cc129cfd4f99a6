"""Dates in the formats of Moment.js, such as `YYYY/MM/Do`, which Obsidian's settings use."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

_TOKEN = (
    r"\[[^\]]*\]|YYYY|YY|GGGG|gggg|M{1,4}|Do|D{1,4}|d{1,4}|WW?|ww?|HH?|hh?|mm?|ss?|[QEeAa]|(?s:.)"
)
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_PATTERNS = {
    "YYYY": r"\d{4}",
    "YY": r"\d\d",
    "MMMM": "[A-Za-z]+",
    "MMM": "[A-Za-z]{3}",
    "MM": r"\d\d",
    "M": r"\d\d?",
    "DD": r"\d\d",
    "Do": r"\d\d?[a-z]{2}",
    "D": r"\d\d?",
}
"""What the tokens look like that tell which day is meant."""


def spell(time: datetime, form: str) -> str:
    """A time in a format, with English names. Text in square brackets stands for itself."""
    values = _values(time)
    pieces = []
    for token in re.findall(_TOKEN, form):
        pieces.append(values.get(token, token.strip("[]")))
    return "".join(pieces)


def day_in(text: str, form: str) -> date | None:
    """The day that a text spells in a format. None if it spells none."""
    tokens = re.findall(_TOKEN, form)
    match = re.fullmatch(_pattern(tokens), text)
    if not match:
        return None
    by_letter = {}
    for token, spelled in zip(tokens, match.groups(), strict=True):
        if token in _PATTERNS:
            by_letter[token[0]] = spelled
    with suppress(KeyError, ValueError):
        year = by_letter["Y"]
        if len(year) == 2:
            year = f"20{year}"
        day = by_letter["D"].rstrip("stndrh")  # The letters of `1st`, `2nd`, `3rd` and `4th`.
        return date(int(year), _month(by_letter["M"]), int(day))
    return None


def _pattern(tokens: list[str]) -> str:
    """The regular expression for what a format's tokens spell, with a group for each."""
    all_tokens = _values(datetime(2000, 1, 1)).keys()  # Any time has them all.
    pattern = ""
    for token in tokens:
        if token in _PATTERNS:
            part = _PATTERNS[token]
        elif token in all_tokens:
            part = r"\w+?"
        else:
            part = re.escape(token.strip("[]"))
        pattern += f"({part})"
    return pattern


def _month(spelled: str) -> int:
    """The number of a month that is given in figures or by name."""
    for number, name in enumerate(_MONTHS, 1):
        if name.startswith(spelled):
            return number
    return int(spelled)


def _values(time: datetime) -> dict[str, str]:
    """What each token stands for at a time."""
    weekday = time.isoweekday() % 7
    iso = time.isocalendar()
    # An English week starts on Sunday, and belongs to the year in which it ends.
    saturday = time + timedelta(6 - weekday)
    day_of_year = time.timetuple().tm_yday
    values = {
        "YYYY": f"{time.year:04d}",
        "YY": f"{time.year % 100:02d}",
        "GGGG": str(iso.year),
        "gggg": str(saturday.year),
        "Q": str((time.month + 2) // 3),
        "MMMM": _MONTHS[time.month - 1],
        "MMM": _MONTHS[time.month - 1][:3],
        "DDDD": f"{day_of_year:03d}",
        "DDD": str(day_of_year),
        "Do": _ordinal(time.day),
        "dddd": _WEEKDAYS[weekday],
        "ddd": _WEEKDAYS[weekday][:3],
        "dd": _WEEKDAYS[weekday][:2],
        "d": str(weekday),
        "e": str(weekday),
        "E": str(iso.weekday),
        "A": "AM" if time.hour < 12 else "PM",
    }
    values["a"] = values["A"].lower()
    numbers = {
        "M": time.month,
        "D": time.day,
        "W": iso.week,
        "w": (saturday.timetuple().tm_yday + 6) // 7,
        "H": time.hour,
        "h": time.hour % 12 or 12,
        "m": time.minute,
        "s": time.second,
    }
    for letter, number in numbers.items():
        values[letter] = str(number)
        values[letter * 2] = f"{number:02d}"
    return values


def _ordinal(day: int) -> str:
    """A day of the month as `1st`, `2nd` and so on."""
    if 11 <= day <= 13:
        return f"{day}th"
    return str(day) + {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
