"""Diary entries as tables."""

from collections.abc import Sequence
from datetime import date

from brain_git.cli import output
from brain_git.cli.output import Piece, Styled
from brain_git.formats.text import count, one_line
from brain_git.knowledge.diary.entries import DiaryEntry

STYLES = {"late": "red", "open": "yellow", "coming": "cyan", "done": "green", "dropped": "dim"}
_TITLE_WIDTH = 60


def history(entries: Sequence[DiaryEntry], *, indent: bool = False, project: bool = True) -> None:
    """Entries of any state, each with its date."""
    output.table(
        [
            *([""] if indent else []),
            entry.date.isoformat(),
            Styled(entry.state, STYLES[entry.state]),
            *([entry.project or "-"] if project else []),
            *_what(entry),
        ]
        for entry in entries
    )


def schedule(groups: dict[str, list[DiaryEntry]], today: date, *, project: bool) -> None:
    """Open entries under headings, each with how far off it is."""
    for number, (heading, entries) in enumerate(item for item in groups.items() if item[1]):
        output.line("\n" * bool(number), Styled(one_line(heading), "bold"))
        output.table(
            [
                "",
                f"{entry.date:%a} {entry.date}",
                Styled(_distance((entry.date - today).days), STYLES[entry.state]),
                *([entry.project or "-"] if project else []),
                *_what(entry),
            ]
            for entry in entries
        )


def _what(entry: DiaryEntry) -> list[Piece]:
    moved = f", postponed {count(entry.postponed, 'time')}" if entry.postponed else ""
    return [one_line(entry.title, _TITLE_WIDTH), Styled(f"({entry.id}{moved})", "dim")]


def _distance(days: int) -> str:
    if days < 0:
        return f"{count(-days, 'day')} late"
    return ("today", "tomorrow")[days] if days < 2 else f"in {days:,} days"
