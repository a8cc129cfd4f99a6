"""Dated notes and tasks: `diary`, `agenda` and `project`."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

import click

from brain_git.brain import Brain
from brain_git.cli import options, output, stdin
from brain_git.cli.output import Piece, Styled
from brain_git.formats import lists
from brain_git.formats.text import count, one_line
from brain_git.pages.diary.entries import DiaryEntry
from brain_git.pages.diary.projects import Project, ProjectInfo

_STYLES = {"late": "red", "open": "yellow", "coming": "cyan", "done": "green", "dropped": "dim"}
_TITLE_WIDTH = 60


diary = options.Group(
    "diary",
    "Diary and wiki",
    """Keep dated notes and tasks.

    ID is an entry's file name without its date, or a path. DATE is like 2026-06-22, tomorrow,
    friday or +3d. In a vault, dated checkboxes are entries too, and their ID may be PATH:LINE.
    """,
)


@options.writer("add")
@click.argument("title")
@click.option("--project", default="", help="The project that it belongs to. Optional in a vault.")
@click.option("--due", metavar="DATE", help="Make it a task, to look at on that day.")
@click.option("--on", metavar="DATE", help="The day that a note is about, if not today.")
@click.option("--body", metavar="TEXT|-", help="Its text; - reads standard input.")
@click.option("--tags", metavar="A,B", multiple=True, help="Its tags.")
def add(brain: Brain, title: str, body: str | None, tags: tuple[str, ...], **flags: Any) -> None:
    """Note what happened, or with --due add a task."""
    text = stdin.text(body, "--body") or ""
    added = brain.diary.add(title, body=text, tags=lists.items(tags), **flags)
    output.result(added, "that entry is there already")


@options.writer("postpone")
@click.argument("id")
@click.argument("date")
def postpone(brain: Brain, id: str, date: str) -> None:
    """Move an entry to another day, and record the move."""
    output.result(brain.diary.postpone(id, date), "it is on that day already")


@options.writer("done")
@click.argument("id")
def done(brain: Brain, id: str) -> None:
    """Tick an entry's boxes and move it to today."""
    output.result(brain.diary.done(id), "it is done already")


@options.writer("drop")
@click.argument("id")
def drop(brain: Brain, id: str) -> None:
    """Let an entry go without doing it."""
    output.result(brain.diary.drop(id), "it is dropped already")


@options.reader("list")
@click.option("--state", help="Only late, open, coming, done or dropped entries.")
@click.option("--project", help="Only this project's.")
def list_entries(brain: Brain, state: str | None, project: str | None) -> None:
    """List entries, oldest first."""
    entries = brain.diary.list(state=state, project=project)
    if output.mode.json:
        output.json(entries)
    elif entries:
        print_entries(entries)
    elif state or project:
        output.line("(no entries match)")
    else:
        output.line("(no entries yet)")


for subcommand in (add, postpone, done, drop, list_entries):
    diary.add_command(subcommand)


@options.reader("agenda", "Diary and wiki")
@click.option("--project", help="Only this project.")
@click.option("--by-project", is_flag=True, help="Group by project instead of by urgency.")
@click.option("--days", type=int, metavar="N", help="Look only N days ahead.")
def show_agenda(brain: Brain, project: str | None, by_project: bool, days: int | None) -> None:
    """Show what is late, due today and coming."""
    agenda = brain.diary.agenda(project=project, days=days)
    if output.mode.json:
        output.json(agenda)
        return
    groups = {"Late": agenda.late, "Today": agenda.today, "Coming": agenda.coming}
    if not any(groups.values()):
        output.line("(nothing is due)")
    if by_project:
        projects = defaultdict(list)
        for entry in (*agenda.late, *agenda.today, *agenda.coming):
            projects[entry.project or "(no project)"].append(entry)
        groups = dict(projects)
    _print_schedule(groups, agenda.date, project=not (by_project or project))
    if agenda.often_postponed:
        _print_often_postponed(agenda.often_postponed)


def _print_often_postponed(entries: Sequence[DiaryEntry]) -> None:
    """Print the entries that keep being postponed, with how often and since when."""
    output.line("\n", Styled("Keeps being postponed", "bold"), ": do it, shrink it or drop it")
    rows = []
    for entry in entries:
        how_often = f"{entry.postponed} times"
        if entry.created_at:
            how_often += f" since {entry.created_at}"
        rows.append(["", entry.id, how_often])
    output.table(rows)


@options.reader("project", "Diary and wiki")
@click.argument("id", required=False)
def show_project(brain: Brain, id: str | None) -> None:
    """Show a project with its entities and its diary.

    With no ID, list the projects.
    """
    if id is None:
        _print_projects(brain.diary.projects())
        return
    project = brain.diary.project(id)
    if output.mode.json:
        output.json(project.page._asdict() | {"entities": project.entities, "diary": project.diary})
    else:
        _print_project(project)


def _print_projects(projects: Sequence[ProjectInfo]) -> None:
    """Print the list of projects, each with its open tasks."""
    if output.mode.json:
        output.json(projects)
    elif projects:
        output.table([info.id, info.title, info.status, _open_tasks(info)] for info in projects)
    else:
        output.line("(no projects yet)")


def _open_tasks(info: ProjectInfo) -> str:
    """How many of a project's tasks are open, and when the next is due. Empty if none is."""
    if not info.open_count:
        return ""
    return f"{info.open_count} open, next on {info.next_date}"


def _print_project(project: Project) -> None:
    """Print a project's truth, its entities and its diary."""
    page = project.page
    output.line(
        Styled(one_line(page.title), "bold"), Styled(f"  {page.status}, {page.path}", "dim")
    )
    output.line("\n", page.truth)
    if project.entities:
        output.line("\n", Styled("Entities", "bold"))
        output.table(["", entity.category, entity.id, entity.title] for entity in project.entities)
    if project.diary:
        output.line("\n", Styled("Diary", "bold"))
        print_entries(project.diary, indent=True, project=False)


def print_entries(
    entries: Sequence[DiaryEntry], *, indent: bool = False, project: bool = True
) -> None:
    """Print a table of entries, each with its date and state, and with `project` its project."""
    rows = []
    for entry in entries:
        row: list[Piece] = [""] if indent else []
        row += [entry.date.isoformat(), Styled(entry.state, _STYLES[entry.state])]
        rows.append(row + _entry_cells(entry, project=project))
    output.table(rows)


def _print_schedule(groups: dict[str, list[DiaryEntry]], today: date, *, project: bool) -> None:
    """Print open entries under their headings, each with how far off it is."""
    headings = [heading for heading, entries in groups.items() if entries]
    for heading in headings:
        if heading != headings[0]:
            output.line()
        output.line(Styled(one_line(heading), "bold"))
        rows: list[list[Piece]] = []
        for entry in groups[heading]:
            day = f"{entry.date:%a} {entry.date}"
            distance = Styled(_distance((entry.date - today).days), _STYLES[entry.state])
            rows.append(["", day, distance, *_entry_cells(entry, project=project)])
        output.table(rows)


def _entry_cells(entry: DiaryEntry, *, project: bool) -> list[Piece]:
    """The last cells of an entry's row: its project if asked for, its title, and its id."""
    cells: list[Piece] = []
    if project:
        cells.append(entry.project or "-")
    remark = entry.id
    if entry.line:
        remark += f", {entry.place}"
    if entry.postponed:
        remark += f", postponed {count(entry.postponed, 'time')}"
    return [*cells, one_line(entry.title, _TITLE_WIDTH), Styled(f"({remark})", "dim")]


def _distance(days: int) -> str:
    """A number of days from today, in words."""
    if days < 0:
        return f"{count(-days, 'day')} late"
    if days == 0:
        return "today"
    if days == 1:
        return "tomorrow"
    return f"in {days:,} days"
