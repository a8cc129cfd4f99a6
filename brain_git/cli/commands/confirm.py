import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("confirm", "Recall")
@click.argument("id")
@click.option("--summary", help="What you checked.")
@options.source
@options.covers
def command(
    brain: Brain, id: str, summary: str | None, source: str | None, covers: tuple[str, ...]
) -> None:
    """Record that a page still holds.

    It is no longer stale until the code that it covers changes again. --covers replaces its globs,
    as after a rename.
    """
    done = brain.recall.confirm(id, summary=summary, source=source, covers=covers or None)
    output.result(done, nothing="nothing to change: the page is already confirmed as things stand")
