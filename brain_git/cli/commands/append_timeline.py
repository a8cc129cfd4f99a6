import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("append-timeline", "Pages")
@options.page_id
@click.option("--kind", required=True, help="decision, evidence, reversal or note.")
@click.option("--summary", required=True, help="What happened.")
@options.source
@click.option("--affects", metavar="A,B", help="Pages or files that it bears on.")
@options.reverses
def command(
    brain: Brain, id: str, kind: str, summary: str, affects: str | None, **details: str | None
) -> None:
    """Add an entry to a page's timeline."""
    done = brain.pages.append_timeline(
        id, kind=kind, summary=summary, affects=options.commas(affects), **details
    )
    output.result(done, nothing="nothing to change: the last entry says the same")
