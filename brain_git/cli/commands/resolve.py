import click

from brain_git.brain import Brain
from brain_git.cli import options
from brain_git.cli.render import history
from brain_git.errors import UsageError


@options.writer("resolve", "History and teams")
@click.option("--ours", is_flag=True, help="Settle real disagreements for the first marked side.")
@click.option("--theirs", is_flag=True, help="Settle them for the second.")
def command(brain: Brain, ours: bool, theirs: bool) -> int:
    """Finish a merge that git stopped in the brain's files.

    It merges timelines, headers, indexes, logs and the lock. If nothing is left, it commits the
    merge or continues the rebase; with --no-commit it only stages the files.
    """
    if ours and theirs:
        raise UsageError("--ours and --theirs exclude each other", "give one")
    done = brain.history.resolve(prefer="ours" if ours else "theirs" if theirs else None)
    history.resolution(done)
    return 1 if done.conflicts else 0
