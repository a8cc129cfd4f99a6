import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("archive-page", "Pages")
@options.page_id
@click.option("--reversal-summary", help="Why it no longer holds.")
def command(brain: Brain, id: str, reversal_summary: str | None) -> None:
    """Retire a page. Nothing is deleted."""
    output.result(brain.pages.archive(id, reversal_summary=reversal_summary))
