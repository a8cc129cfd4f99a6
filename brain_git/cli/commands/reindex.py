import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("reindex", "Checks")
@click.option("--check", is_flag=True, help="Change nothing; fail if an index is out of date.")
@click.option("--at", metavar="REV|DATE", help="With --check, the brain as it was then.")
def command(brain: Brain, check: bool) -> int:
    """Make the index of pages anew."""
    if check:
        return output.report("reindex", brain.checks.index())
    output.result(brain.pages.reindex(), nothing="the index is up to date")
    return 0
