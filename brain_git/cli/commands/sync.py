import click

from brain_git.brain import Brain
from brain_git.cli import options
from brain_git.cli.render import history


@options.writer("sync", "History and teams")
@click.option("--branch", metavar="NAME", help="Push only the brain's changes, to this branch.")
def command(brain: Brain, branch: str | None) -> None:
    """Fetch, merge and push the brain.

    Uncommitted work in other files is no obstacle. It never forces, and it stops rather than
    publish your unpushed code.
    """
    history.synced(brain.history.sync(branch=branch))
