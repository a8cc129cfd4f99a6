import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("rename-page", "Pages")
@click.argument("old", shell_complete=options.complete_page)
@click.argument("new")
def command(brain: Brain, old: str, new: str) -> None:
    """Rename a page and the links to it.

    Links in timelines stay as they were written.
    """
    output.result(brain.pages.rename(old, new))
