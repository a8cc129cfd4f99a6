"""The diary as data. An entry's state is derived from its date and its boxes, never stored."""

import datetime
from typing import NamedTuple

from brain_git import progress
from brain_git.errors import AmbiguousError, FormatError, NotFoundError, suggest
from brain_git.formats import diary, links, markdown
from brain_git.formats.page import Page
from brain_git.formats.text import fold
from brain_git.store.rows import Row
from brain_git.store.view import View

STATES = ("late", "open", "coming", "done", "dropped")
PENDING = STATES[:3]
_LISTED_UP_TO = 8


class DiaryEntry(NamedTuple):
    """A note or a task."""

    id: str
    """The file's name without its date."""
    path: str
    date: datetime.date
    """The next day to look at it, or the day on which it closed."""
    project: str | None
    state: str
    """`late`, `open` (due today), `coming`, `done` or `dropped`."""
    postponed: int
    """How many times."""
    title: str
    created_at: datetime.date | None


def entries(view: View, notes: list[str] | None = None) -> list[DiaryEntry]:
    """Every entry, oldest first. `notes` gains a line for each file that had to be left out."""
    return _read(view, view.catalog.with_role(["diary"]), [] if notes is None else notes)


def find(view: View, name: str) -> DiaryEntry:
    """The entry with this id, dated name or path. Of several, the one that is still open."""
    view.require_brain()
    wanted = links.stem(name.strip().removeprefix("[[").removesuffix("]]")).lstrip("./")
    rows = view.catalog.with_role(["diary"])
    named = [row for row in rows if _id(row) and fold(_id(row)) == links.name(wanted)]
    exact = [row for row in rows if links.ends_in(row.path, wanted)]
    problems: list[str] = []
    found = _read(view, exact or named, problems)
    # A dated name that no file has any more finds only an entry that once had that date.
    if not exact and (day := diary.split_name(wanted.rpartition("/")[2])[0]):
        found = [entry for entry in found if day in _former_days(view, entry)]
    pending = [entry for entry in found if entry.state in PENDING]
    if len(pending or found) == 1:
        return (pending or found)[0]
    if found:
        paths = [entry.path for entry in pending or found][-_LISTED_UP_TO:]
        raise AmbiguousError(
            f"several entries are called {name!r}", f"say which: {' or '.join(paths)}"
        )
    if problems:
        raise NotFoundError(problems[0], "mend that file, then try again")
    hint = suggest(wanted, map(_id, rows), "see `git brain diary list`")
    raise NotFoundError(f"there is no diary entry {name!r}", hint)


def _former_days(view: View, entry: DiaryEntry) -> set[datetime.date | None]:
    moves = diary.moves(view.page(entry.path))
    return {entry.created_at, *(diary.split_name(move.rpartition("-")[2])[0] for move in moves)}


def _id(row: Row) -> str:
    return diary.split_name(row.id)[1] or row.id


def _read(view: View, rows: list[Row], notes: list[str]) -> list[DiaryEntry]:
    found, today = [], view.now.date()
    for row in progress.track(rows, "Reading the diary", len(rows)):
        try:
            page = Page.from_bytes(view.snapshot.content(row.path, row.blob), row.path)
        except FormatError as error:
            notes.append(error.message)
            continue
        if page.header.error:
            notes.append(page.header.error.at(row.path).message)
        born = diary.born(page)
        if not (day := diary.split_name(row.id)[0] or born):
            notes.append(f"{row.path} is left out: its name does not start with a date")
            continue
        project = diary.project(page.header.fields) or None
        state, postponed = _state(page, day, today), len(diary.moves(page))
        name = _id(row)
        title = page.title or name
        found.append(DiaryEntry(name, row.path, day, project, state, postponed, title, born))
    return sorted(found, key=lambda entry: (entry.date, entry.path))


def _state(page: Page, day: datetime.date, today: datetime.date) -> str:
    if diary.is_dropped(page):
        return "dropped"
    if day > today:
        return "coming"
    if not markdown.unticked(page.text):
        return "done"
    return "late" if day < today else "open"
