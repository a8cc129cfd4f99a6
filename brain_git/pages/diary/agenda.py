"""The agenda: the diary entries that are late, due today or coming."""

import datetime
from collections import defaultdict
from typing import NamedTuple

from brain_git.pages.diary import entries, projects
from brain_git.pages.diary.entries import PENDING, DiaryEntry
from brain_git.store.view import View

OFTEN = 3
"""Postponed this many times, a task is more likely avoided than scheduled."""


class Agenda(NamedTuple):
    """The entries that are not closed, each list by date and then by project."""

    date: datetime.date
    late: list[DiaryEntry]
    today: list[DiaryEntry]
    coming: list[DiaryEntry]
    often_postponed: list[DiaryEntry]
    """Those of the others that keep being postponed, the most often first."""


def everything(view: View, notes: list[str] | None = None) -> list[DiaryEntry]:
    """The diary's files and the entries in a vault's notes, oldest first."""
    found = entries.entries(view, notes)
    if view.layout.rules.has_tasks_in_notes:
        from brain_git.pages.diary import in_notes

        found += in_notes.entries(view, [] if notes is None else notes)
    return sorted(found, key=lambda entry: (entry.date, entry.path))


def agenda(
    view: View, project: str | None = None, days: int | None = None, notes: list[str] | None = None
) -> Agenda:
    """The open work of every project or of one. `days` bounds how far ahead `coming` looks."""
    today = view.now.date()
    selected = projects.select(view, everything(view, notes), project)
    pending = [entry for entry in selected if entry.state in PENDING]
    pending.sort(key=lambda entry: (entry.date, entry.project or ""))
    by_state = defaultdict(list)
    for entry in pending:
        if days is None or (entry.date - today).days <= days:
            by_state[entry.state].append(entry)
    often = [entry for entry in pending if entry.postponed >= OFTEN]
    often.sort(key=lambda entry: -entry.postponed)
    return Agenda(today, by_state["late"], by_state["open"], by_state["coming"], often)
