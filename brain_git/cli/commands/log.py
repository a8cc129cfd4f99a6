import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.render import history


@options.reader("log", "History and teams")
@click.argument("name", metavar="[PAGE|SKILL]", required=False)
@click.option("-n", "--limit", type=int, metavar="N", help="Only the last N.")
def command(brain: Brain, name: str | None, limit: int | None) -> None:
    """Show the brain's history, or a page's or a skill's.

    Commits made by hand are included, and a page is followed through its renames.
    """
    records = brain.history.log(name, limit=limit)
    if output.mode.json:
        output.json(records)
    else:
        history.log(records)
