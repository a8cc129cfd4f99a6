"""The diary as data. An entry's state is derived from its date and its boxes, never stored."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from brain_git import progress
from brain_git.errors import AmbiguousError, FormatError, NotFoundError, suggest
from brain_git.formats import diary, links, markdown
from brain_git.formats.page import Page
from brain_git.formats.text import fold
from brain_git.store.rows import Row
from brain_git.store.view import View

PENDING = ("late", "open", "coming")
STATES = (*PENDING, "done", "dropped")
_LISTED_UP_TO = 8


class DiaryEntry(NamedTuple):
    """A note or a task."""

    id: str
    """The file's name without its date, or the slug of a line's words."""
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
    line: int | None = None
    """Where it stands, if it is a line of a vault's note and not a file of its own."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


def entries(view: View, notes: list[str] | None = None) -> list[DiaryEntry]:
    """The diary's files, oldest first. `notes` gains a line for each that had to be left out."""
    return _read(view, view.catalog.with_role(["diary"]), [] if notes is None else notes)


def find(view: View, name: str, in_notes: Sequence[DiaryEntry] = ()) -> DiaryEntry:
    """The entry with this id, dated name or place. Of several, the one that is still open."""
    view.require_brain()
    wanted = links.stem(name.strip().removeprefix("[[").removesuffix("]]")).lstrip("./")
    rows = view.catalog.with_role(["diary"])
    problems: list[str] = []
    matches = _called(view, rows, wanted, problems)
    matches += [entry for entry in in_notes if entry.id == wanted or entry.place == name]
    pending = [entry for entry in matches if entry.state in PENDING]
    candidates = pending or matches
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        paths = [entry.place for entry in candidates[-_LISTED_UP_TO:]]
        raise AmbiguousError(
            f"several entries are called {name!r}", f"say which: {' or '.join(paths)}"
        )
    if problems:
        raise NotFoundError(problems[0], "mend that file, then try again")
    ids = [*map(_id, rows), *(entry.id for entry in in_notes)]
    hint = suggest(wanted, ids, "see `git brain diary list`")
    raise NotFoundError(f"there is no diary entry {name!r}", hint)


def _called(view: View, rows: list[Row], name: str, notes: list[str]) -> list[DiaryEntry]:
    """The entries whose path ends in a name, or else those with its id."""
    exact = [row for row in rows if links.ends_in(row.path, name)]
    if exact:
        return _read(view, exact, notes)
    same_id = [row for row in rows if _id(row) and fold(_id(row)) == links.name(name)]
    namesakes = _read(view, same_id, notes)
    day, _ = diary.split_name(name.rpartition("/")[2])
    if day:
        # A dated name that no file has any more finds only an entry that once had that date.
        return [entry for entry in namesakes if day in _former_days(view, entry)]
    return namesakes


def _former_days(view: View, entry: DiaryEntry) -> set[datetime.date | None]:
    """The day on which an entry was made, and each day that it was postponed to."""
    days = {entry.created_at}
    for move in diary.moves(view.page(entry.path)):
        day, _ = diary.split_name(move.rpartition("-")[2])
        days.add(day)
    return days


def _id(row: Row) -> str:
    """An entry's id: its file's name without the date, unless that is all of it."""
    _, name = diary.split_name(row.id)
    return name or row.id


def _read(view: View, rows: list[Row], notes: list[str]) -> list[DiaryEntry]:
    """The entries in these files, oldest first. `notes` gains a line for each faulty file."""
    readable = []
    for row in progress.track(rows, "Reading the diary", len(rows)):
        try:
            page = Page.from_bytes(view.snapshot.content(row.path, row.blob), row.path)
        except FormatError as error:
            notes.append(error.message)
            continue
        if page.header.error:
            notes.append(page.header.error.at(row.path).message)
        created_at = diary.born(page)
        day = diary.split_name(row.id)[0] or created_at
        if not day:
            notes.append(f"{row.path} is left out: its name does not start with a date")
            continue
        entry = DiaryEntry(
            id=_id(row),
            path=row.path,
            date=day,
            project=diary.project(page.header.fields) or None,
            state=_state(page, day, view.now.date()),
            postponed=len(diary.moves(page)),
            title=page.title or _id(row),
            created_at=created_at,
        )
        readable.append(entry)
    return sorted(readable, key=lambda entry: (entry.date, entry.path))


def _state(page: Page, day: datetime.date, today: datetime.date) -> str:
    """Which of `STATES` an entry that is dated `day` is in today."""
    if diary.is_dropped(page):
        return "dropped"
    if day <= today and not markdown.unticked(page.text):
        return "done"
    return open_state(day, today)


def open_state(day: datetime.date, today: datetime.date) -> str:
    """Which of `PENDING` an entry is in today, if it is planned for `day` and is not closed."""
    if day > today:
        return "coming"
    return "late" if day < today else "open"
