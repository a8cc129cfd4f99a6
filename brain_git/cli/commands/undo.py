import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("undo", "History and teams")
@click.argument("commit", required=False)
def command(brain: Brain, commit: str | None) -> None:
    """Take back an operation with a new commit.

    With no COMMIT it takes the last one, and each repeat goes further back. No timeline entry is
    removed: a page gets its text back with a reversal, and a new page is archived.
    """
    output.result(brain.history.undo(commit), nothing="nothing to change: its effect is gone")
