import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("update-truth", "Pages")
@options.page_id
@click.option("--summary", help="Why the belief changed.")
@click.option("--truth", metavar="TEXT|-", default="-", help="The new truth, if not piped in.")
@options.source
@click.option("--kind", help="decision (the default), evidence, reversal or note.")
@click.option("--expect", metavar="BLOB", help="Refuse unless `read-page --json` still gives this.")
@options.covers
@options.reverses
@options.reinstate
def command(
    brain: Brain, id: str, truth: str, covers: tuple[str, ...], **details: str | None
) -> None:
    """Replace what a page believes, and record why.

    The new truth comes from standard input. It lands in one commit with its timeline entry and the
    index.
    """
    truth = options.read_stdin("new truth") if truth == "-" else truth
    output.result(brain.pages.update_truth(id, truth, covers=covers or None, **details))
