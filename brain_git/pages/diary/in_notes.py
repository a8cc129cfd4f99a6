"""The diary entries that are lines of a vault's notes, and are read and changed where they stand.

Such an entry is a checkbox with a date, or an item of a daily note that names a project.
"""

import textwrap
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple

from brain_git.errors import BrainError, FormatError, NotFoundError
from brain_git.formats import diary, list_items, notes
from brain_git.formats.links import Link
from brain_git.formats.list_items import ListItem
from brain_git.formats.page import Page, trim
from brain_git.formats.text import clean, in_style_of, legible, some, with_paragraph
from brain_git.formats.trailers import Record
from brain_git.pages import edit
from brain_git.pages.diary import habits
from brain_git.pages.diary.entries import PENDING, DiaryEntry, open_state
from brain_git.pages.diary.habits import DailyNotes, TaskStyle
from brain_git.store.change import Change
from brain_git.store.rows import Row, is_project
from brain_git.store.view import View

_MOST_NAMED = 5


class NewEntry(NamedTuple):
    title: str
    project: str
    """As a link names it. Empty for none."""
    due: date | None
    body: str
    tags: Sequence[str]


def entries(view: View, problems: list[str]) -> list[DiaryEntry]:
    """The entries in all current notes. `problems` gains a line for what cannot be read."""
    problems += _unreadable_notes(view)
    rows = view.catalog.pages_with_fields_in_lists()
    if not rows:
        return []
    try:
        style = habits.task_style(view)
        daily = habits.daily_notes(view)
    except FormatError as error:
        problems.append(f"{error.message}, so its defaults are used")
        style = habits.PLAIN_TASKS
        daily = None
    found: list[DiaryEntry] = []
    unclear = []
    for row, page in zip(rows, view.catalog.read_pages(rows), strict=True):
        day_of_note = daily.day(row.path) if daily else None
        items = list(list_items.with_fields(page))
        found += _in_note(view, row, items, style, day_of_note)
        for item in items:
            is_open_task = item.mark and item.mark not in style.closed
            if is_open_task and item.unclear_day:
                unclear.append(f"{item.unclear_day} in {row.path}:{item.line}")
    if unclear:
        problems.append(
            "a task's date is ambiguous or does not exist, and was not read: "
            f"{some(unclear, _MOST_NAMED)}; write it like 2026-06-22"
        )
    return found


def _unreadable_notes(view: View) -> Iterator[str]:
    """A line for each note that cannot be read, and seems to have tasks."""
    for path in view.catalog.broken_paths():
        try:
            view.page(path)
        except FormatError as error:
            if notes.may_have_list_fields(Page(legible(view.snapshot.read(path) or b""))):
                yield f"{error.message}, so its tasks are left out; {error.hint}"


def _in_note(
    view: View, row: Row, items: list[ListItem], style: TaskStyle, day_of_note: date | None
) -> Iterator[DiaryEntry]:
    """The entries in one note."""
    project = row.id if is_project(view.layout, row) else diary.project(row.fields)
    for item in items:
        day = item.day(item.planned_by)
        if item.mark and day:
            state = style.closed.get(item.mark, open_state(day, view.now.date()))
        elif day_of_note and item.get("project") and not item.mark:
            day = day_of_note
            state = "done"
        else:
            continue
        if not state:  # The plugin's settings say that this mark is no task.
            continue
        if state not in PENDING:
            day = item.day("completion") or item.day("cancelled") or day
        title = item.words.removeprefix(f"{style.required_word} ")
        yield DiaryEntry(
            id=_id(title),
            path=row.path,
            date=day,
            project=diary.project({"project": item.get("project")}) or project or None,
            state=state,
            postponed=0,
            title=title,
            created_at=item.day("created") or day_of_note,
            line=item.line,
        )


def _id(title: str) -> str:
    """The id of an entry with these words. Its tags are no part of it."""
    words = [word for word in title.split() if not word.startswith("#")]
    return edit.slug_of(" ".join(words)) or "entry"


def add(view: View, daily: DailyNotes, day: date, new: NewEntry) -> Change:
    """Add an entry to the daily note of a day, which is made from its template if need be."""
    path = daily.path(day)
    item = _first_line(habits.task_style(view), new)
    if new.body.strip():
        item += textwrap.indent(trim(new.body), "  ") + "\n"
    name = _id(new.title)
    change = Change(f"diary: add {name}", record=Record("diary add", pages=[name]))
    text = view.text(path)
    if text is None:
        text = _from_template(view, daily, day, change)
    elif f"\n{item}" in f"\n{clean(text)}":
        return Change()  # Agents retry. The same entry again records nothing.
    change.write(path, _appended(text, item, path))
    return change


def _first_line(style: TaskStyle, new: NewEntry) -> str:
    """The line for a new entry. The Tasks plugin looks for a date only at the end."""
    parts = ["-"]
    if new.due:
        parts += ["[ ]", style.required_word]
    parts.append(new.title)
    parts += ["#" + "-".join(tag.removeprefix("#").split()) for tag in new.tags]
    if new.project:
        parts.append(f"[project:: [[{new.project}]]]")
    if new.due:
        parts.append(f"[due:: {new.due}]" if style.uses_fields else f"📅 {new.due}")
    return " ".join(filter(None, parts)) + "\n"


def _from_template(view: View, daily: DailyNotes, day: date, change: Change) -> str:
    """The text that a new daily note starts with. The change is told what could not be done."""
    if not daily.template:
        return ""
    rows = view.resolver.resolve("", Link(daily.template, wiki=True, start=0, end=0))
    if not rows:
        change.notes.append(f"the template for daily notes, {daily.template}, does not exist")
        return ""
    template = view.text(rows[0].path) or ""
    if "<%" in template:
        change.notes.append(f"Templater's commands in {rows[0].path} were copied, and not run")
    return daily.filled(template, datetime.combine(day, view.now.time()))


def _appended(text: str, item: str, path: str) -> str:
    """A note's text with an item at its end. Refuses if that would be in code or a comment."""
    last_line = text.removesuffix("\n").rpartition("\n")[2]
    if last_line.startswith("- ") and text.endswith("\n"):
        appended = text + in_style_of(text, item)
    else:
        appended = with_paragraph(text, item)
    # Blanking puts NULs for code and comments. A dot at the end shows whether one is still open.
    if notes.blanked(Page(f"{appended}.")).endswith("\0"):
        raise BrainError(
            f"{path} would end in a comment or a code block that is never closed",
            "close it, in the note or in the entry's text, and try again",
        )
    return appended


def with_mark(view: View, entry: DiaryEntry, mark: str) -> str:
    """The text of an entry's note, with this mark in the entry's checkbox."""
    page, item = _note_and_item(view, entry)
    if item.get("repeat"):
        raise BrainError(
            f"{entry.id} repeats, and closing it here would end the series",
            f"tick it in Obsidian, at {entry.place}, so that Tasks adds the next one",
        )
    return list_items.with_mark(page.text, item, mark)


def with_day(view: View, entry: DiaryEntry, day: date) -> str:
    """The text of an entry's note, with the entry planned for another day."""
    page, item = _note_and_item(view, entry)
    return list_items.with_day(page.text, item, day)


def _note_and_item(view: View, entry: DiaryEntry) -> tuple[Page, ListItem]:
    """An entry's note, and its item there."""
    page = view.page(entry.path)
    for item in list_items.with_fields(page):
        if item.line == entry.line:
            return page, item
    raise NotFoundError(f"{entry.path} has just changed", "try again")
