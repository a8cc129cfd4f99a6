import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("set-tags", "Pages")
@options.page_id
@click.option("--tags", metavar="A,B", required=True, help="All its tags; '' for none.")
def command(brain: Brain, id: str, tags: str) -> None:
    """Replace a page's tags."""
    output.result(brain.pages.set_tags(id, options.commas(tags)))
