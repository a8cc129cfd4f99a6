import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.render import diary

command = options.Group(
    "diary",
    "Diary and wiki",
    """Keep dated notes and tasks.

    ID is an entry's file name without its date, or a path. DATE is like 2026-06-22, tomorrow,
    friday or +3d.
    """,
)


@options.writer("add")
@click.argument("title")
@click.option("--project", required=True, help="The project that it belongs to.")
@click.option("--due", metavar="DATE", help="Make it a task, to look at on that day.")
@click.option("--on", metavar="DATE", help="The day that a note is about, if not today.")
@click.option("--body", metavar="TEXT|-", help="Its text; - reads standard input.")
@click.option("--tags", metavar="A,B", help="Its tags.")
def add(
    brain: Brain,
    title: str,
    project: str,
    due: str | None,
    on: str | None,
    body: str | None,
    tags: str | None,
) -> None:
    """Note what happened, or with --due add a task."""
    text, tag_list = options.text_or_stdin(body, "body") or "", options.commas(tags)
    added = brain.diary.add(title, project=project, due=due, on=on, body=text, tags=tag_list)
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
        diary.history(entries)
    else:
        output.line("(no entries match)" if state or project else "(no entries yet)")


for subcommand in (add, postpone, done, drop, list_entries):
    command.add_command(subcommand)
