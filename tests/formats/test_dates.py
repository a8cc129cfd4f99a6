from datetime import UTC, date

import pytest

from brain_git.errors import UsageError
from brain_git.formats.dates import parse_day, parse_time

MONDAY = date(2026, 6, 22)


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("Tomorrow", 23),
        ("friday", 26),
        ("next week", 29),
        ("mon", 29),
        ("+3d", 25),
        ("1 week ago", 15),
        ("2026/6/5", 5),
        ("25.06.2026", 25),
        ("June 5, 2026", 5),
    ],
)
def test_days_as_people_type_them(typed, day):
    assert parse_day(typed, MONDAY) == date(2026, 6, day)


def test_looking_back_a_weekday_is_the_last_one():
    assert parse_day("friday", MONDAY, past=True) == date(2026, 6, 19)


@pytest.mark.parametrize("typed", ["03/04", "03/04/2026", "03/04/2026 10:00"])
def test_an_ambiguous_day_names_both_readings(typed):
    with pytest.raises(UsageError, match="ambiguous") as caught:
        parse_day(typed, MONDAY)
    assert caught.value.hint == "write 2026-03-04 or 2026-04-03"


@pytest.mark.parametrize(
    "written",
    [
        "2026-06-22T09:05:00Z",
        "2026-06-22 9:05",
        "2026-06-22T11:05+02:00",
        "2026-06-22 11:05:00 +0200",
        "2026-06-22 09:05 UTC",
        "2026-06-22t09:05z",
        "22.06.2026 9:05",
        "6/22/2026, 9:05:00\u202fAM",
        "2026/06/22 2:35 PM +05:30",
        "2026-06-22 12:05 a.m. -09:00",
        "June 22nd, 2026 at 9:05",
        "Mon, 22 Jun 2026 09:05:00 GMT",
    ],
)
def test_times_in_files(written):
    assert parse_time(written, UTC).astimezone(UTC).isoformat() == "2026-06-22T09:05:00+00:00"


@pytest.mark.parametrize("written", ["03/04/2026 10:00", "2026-06-22 10:00 CST", "2026-02-30"])
def test_a_time_that_is_ambiguous_or_impossible_is_none(written):
    assert parse_time(written, UTC) is None
