import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled


@options.reader("links", "Recall")
@click.argument("id")
def command(brain: Brain, id: str) -> None:
    """Show what a page links to, and what links to it."""
    found = brain.recall.links(id)
    if output.mode.json:
        output.json(found)
    elif not (found.outgoing or found.incoming):
        output.line("(no links out or in)")
    else:
        output.table(
            (way, Styled(end.id, "cyan"), end.title, Styled(_mark(end.status), "yellow"))
            for way, ends in (("out", found.outgoing), ("in", found.incoming))
            for end in ends
        )


def _mark(status: str) -> str:
    return "" if status in ("active", "") else f"[{status}]"
