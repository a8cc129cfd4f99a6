"""`wiki`: kinds and their entities."""

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.errors import UsageError
from brain_git.formats.text import count

wiki = options.Group("wiki", "Diary and wiki", "Define kinds, and reshape their entities.")


@options.writer("add-kind")
@click.argument("kind")
@click.option("--description", required=True, help="What belongs there.")
@click.option("--fields", metavar="A,B", help="The fields that each entity should have.")
def add_kind(brain: Brain, kind: str, description: str, fields: str | None) -> None:
    """Make a kind of entity, or describe one anew."""
    wanted = None if fields is None else options.commas(fields)
    output.result(brain.wiki.add_kind(kind, description, fields=wanted))


@options.reader("kinds")
def kinds(brain: Brain) -> None:
    """List the kinds."""
    all_kinds = brain.wiki.kinds()
    if output.mode.json:
        output.json(all_kinds)
        return
    if not all_kinds:
        output.line("(no kinds yet)")
    rows = []
    for kind in all_kinds:
        description = kind.description
        if kind.fields:
            description += f" Fields: {', '.join(kind.fields)}"
        rows.append([kind.name, count(kind.entity_count, "entity", "entities"), description])
    output.table(rows)


@options.writer("promote")
@click.argument("id")
def promote(brain: Brain, id: str) -> None:
    """Turn a file into a folder with an index.md."""
    output.result(brain.wiki.promote(id), "it is a folder already")


@options.writer("move")
@click.argument("id")
@click.argument("kind")
def move(brain: Brain, id: str, kind: str) -> None:
    """File a page under another kind."""
    output.result(brain.wiki.move(id, kind), "it is there already")


@options.writer("merge")
@click.argument("source")
@click.argument("target")
def merge(brain: Brain, source: str, target: str) -> None:
    """Fold one page into another, keeping all of both."""
    output.result(brain.wiki.merge(source, target))


@options.writer("set")
@click.argument("id")
@click.argument("pairs", metavar="FIELD=VALUE...", nargs=-1, required=True)
def set_fields(brain: Brain, id: str, pairs: tuple[str, ...]) -> None:
    """Set header fields. An empty value removes one.

    A status must be one that the page's kind knows, and a date is like 2026-06-22 or friday.
    """
    fields = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"{pair!r} has no value", f"write it as {pair}=VALUE")
        fields[name] = value
    output.result(brain.wiki.set(id, fields))


for subcommand in (add_kind, kinds, promote, move, merge, set_fields):
    wiki.add_command(subcommand)
