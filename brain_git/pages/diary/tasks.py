"""Writing the diary. An entry's file moves to the next day on which it must be looked at."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import count, takewhile
from typing import Annotated

from brain_git.errors import BrainError, UsageError, errors_in
from brain_git.formats import dates, diary, frontmatter, markdown, yaml_write
from brain_git.formats.page import Page, trim
from brain_git.formats.text import clean, one_line
from brain_git.formats.trailers import Record
from brain_git.git.entries import check_path
from brain_git.pages import beliefs, edit, move, relink
from brain_git.pages.diary import entries, habits, in_notes, projects
from brain_git.pages.diary.agenda import OFTEN
from brain_git.pages.diary.entries import PENDING, DiaryEntry
from brain_git.parameters import About
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.rows import Row
from brain_git.store.view import View

Day = date | str
"""A date, or one as people type it: ISO, `tomorrow`, `friday`, `+3d`."""


def add(
    view: View,
    title: Annotated[str, About("What happened, or what is to be done.")],
    *,
    project: Annotated[str, About("The project that it belongs to. Optional in a vault.")] = "",
    due: Annotated[Day | None, About("2026-06-22, tomorrow, friday or +3d.")] = None,
    on: Day | None = None,
    body: Annotated[str, About("Details, in Markdown.")] = "",
    tags: Sequence[str] = (),
) -> Change:
    """Add a task that is `due` on a day, or else a note of today or of the day `on`."""
    title = one_line(edit.title(title))
    today = view.now.date()
    is_task = due is not None
    day = _day_of_new_entry(view, due, on)
    owner = _project_of_new_entry(view, project)
    tags = beliefs.clean_tags(tags)
    daily = habits.daily_notes(view)
    written_on = today if is_task else day
    if daily and view.layout.is_note(check_path(daily.path(written_on))):
        link = relink.shortest(view, "", owner.path) if owner else ""
        due_on = day if is_task else None
        line = in_notes.NewEntry(title, link, due_on, body, tags)
        change = in_notes.add(view, daily, written_on, line)
    else:
        change = _add_file(view, day, title, owner, body, tags, is_task=is_task)
    if is_task and change.edits:
        change.subject += f", due {day}"
        if day < today:
            change.notes.append(f"{day} is in the past, so the task is already late")
    return change


def _project_of_new_entry(view: View, name: str) -> Row | None:
    """The project that a name means. Only in a vault may there be no name."""
    if name:
        return projects.find(view, name)
    if view.layout.rules.any_page_is_a_project:
        return None
    raise UsageError("an entry needs a project", "give --project; `git brain project` lists them")


def _add_file(
    view: View,
    day: date,
    title: str,
    project: Row | None,
    body: str,
    tags: list[str],
    *,
    is_task: bool,
) -> Change:
    """Add an entry as a file of its own in the diary's folder."""
    fields: dict[str, yaml_write.Value] = {"title": title, "type": "diary"}
    if project:
        fields["project"] = project.id
    fields["created_at"] = view.now.date().isoformat()
    if tags:
        fields["tags"] = tags
    text = frontmatter.render(fields) + "\n" + _new_body(title, body, is_task=is_task)
    name = _slug(title)
    # Agents retry. The same entry again records nothing.
    namesakes = takewhile(view.snapshot.exists, _places(view, day, name))
    if any(clean(view.text(path) or "") == text for path in namesakes):
        return Change()
    change = Change()
    path = _free_path(view, day, name, change)
    _, name = diary.split_name(page_id(path))
    change.subject = f"diary: add {name}"
    change.record = Record("diary add", pages=[name])
    change.write(path, text)
    if not is_task and markdown.unticked(text):
        change.notes.append("its text has an unticked box, so it is a task and stays open")
    return change


def _day_of_new_entry(view: View, due: Day | None, on: Day | None) -> date:
    """The day on which a task is due, or the day that a note is of."""
    if due is not None and on is not None:
        raise UsageError("an entry is either a task or a note", "give --due or --on, not both")
    if due is not None:
        return _day(view, due)
    if on is not None:
        return _day(view, on, past=True)
    return view.now.date()


def _new_body(title: str, body: str, *, is_task: bool) -> str:
    """A new entry's text under its header. A task gets a box to tick, unless it has one."""
    parts = [f"# {title}"]
    if is_task and not markdown.unticked(f"# \n{body}"):
        parts.append(f"- [ ] {title}")
    if body.strip():
        parts.append(trim(body))
    return "\n\n".join(parts) + "\n"


def postpone(view: View, id: str, to: Day) -> Change:
    """Move an entry to another day, and record the move."""
    day = _day(view, to)
    entry = _find(view, id)
    _require_pending(entry, "postponed")
    if day < view.now.date():
        raise UsageError(f"{day} is in the past", "postpone it to today or later")
    if day == entry.date:
        return Change()
    change = _change("postpone", entry, f" to {day}")
    if entry.line:
        change.write(entry.path, in_notes.with_day(view, entry, day))
        return change
    if entry.postponed + 1 >= OFTEN:
        change.notes.append(
            f"postponed {entry.postponed + 1} times; `git brain diary drop {entry.id}` lets it go"
        )
    text = diary.with_move(_open(view, entry), view.now, day)
    return _write_and_move(view, entry, text, day, change)


def done(view: View, id: str) -> Change:
    """Tick an entry's boxes and move it to today."""
    entry = _find(view, id)
    if entry.state == "done":
        return Change()
    _require_pending(entry, "done")
    if entry.line:
        return _mark(view, entry, "x", _change("done", entry))
    text = markdown.tick(_open(view, entry).text)
    return _write_and_move(view, entry, text, view.now.date(), _change("done", entry))


def drop(view: View, id: str) -> Change:
    """Give an entry up: mark it as dropped and move it to today."""
    entry = _find(view, id)
    if entry.state == "dropped":
        return Change()
    _require_pending(entry, "dropped")
    if entry.line:
        return _mark(view, entry, "-", _change("drop", entry))
    text = diary.with_dropped(_open(view, entry))
    return _write_and_move(view, entry, text, view.now.date(), _change("drop", entry))


def _find(view: View, name: str) -> DiaryEntry:
    """The entry that a name means, among the diary's files and the lines of a vault's notes."""
    view.require_brain()
    return entries.find(view, name, in_notes.entries(view, []))


def _mark(view: View, entry: DiaryEntry, mark: str, change: Change) -> Change:
    """Put a mark in the checkbox of an entry that is a line of a note, as part of a change."""
    change.write(entry.path, in_notes.with_mark(view, entry, mark))
    return change


def path_for(view: View, day: date, name: str) -> str:
    """The path of the diary's file for an entry of this name on this day."""
    return f"{view.layout.diary}/{diary.relative_path(day, name)}"


def _places(view: View, day: date, name: str) -> Iterator[str]:
    """The paths that an entry may take on a day, without end: NAME, NAME-2, NAME-3 and so on."""
    yield path_for(view, day, name)
    for number in count(2):
        yield path_for(view, day, f"{name}-{number}")


def _slug(title: str) -> str:
    """The id for an entry with this title."""
    name = edit.slug_of(title)
    return "entry" if name in ("", "index") else name


def _day(view: View, day: Day, *, past: bool = False) -> date:
    """The date that was meant. With `past`, `friday` is the last one and not the next."""
    typed = day if isinstance(day, str) else day.isoformat()
    return dates.parse_day(typed, view.now.date(), past=past)


def _change(verb: str, entry: DiaryEntry, detail: str = "") -> Change:
    """An empty change with the message and trailers of a diary command on an entry."""
    record = Record(f"diary {verb}", pages=[entry.id])
    return Change(f"diary: {verb} {entry.id}{detail}", record=record)


def _open(view: View, entry: DiaryEntry) -> Page:
    """Open an entry and make sure that it has `created_at`, as a move changes its name's date."""
    page = edit.open_page(view, entry.path)
    if page.get("created_at"):
        return page
    created_at = min(entry.created_at or entry.date, view.now.date())
    with errors_in(entry.path):
        return page.with_fields(created_at=created_at.isoformat())


def _write_and_move(view: View, entry: DiaryEntry, text: str, day: date, change: Change) -> Change:
    """Add to a change the entry's new text, and its move to another day with the links to it."""
    change.write(entry.path, text)
    if day != entry.date:
        is_bare_date = diary.split_name(entry.id) == (entry.date, "")
        name = _slug(entry.title) if is_bare_date else entry.id
        target = _free_path(view, day, name, change)
        change.include(move.move_files(view.after(change), {entry.path: target}))
    return change


def _free_path(view: View, day: date, name: str, change: Change) -> str:
    """The path for an entry on that day, numbered if another entry has the name."""
    path = next(path for path in _places(view, day, name) if not move.is_taken(view, path))
    if path != path_for(view, day, name):
        change.notes.append(f"{day} already has an entry called {name}, so this one is {path}")
    return path


def _require_pending(entry: DiaryEntry, verb: str) -> None:
    """Refuse an entry that is closed. The error says that it cannot be `verb`."""
    if entry.state not in PENDING:
        raise BrainError(
            f"{entry.id} cannot be {verb}: it was {entry.state} on {entry.date}",
            "add a new task with `git brain diary add`, or reopen this one with `git brain undo`",
        )
