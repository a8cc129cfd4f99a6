import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("commit", "Pages")
@click.option("-m", "--message", "why", metavar="WHY", required=True, help="Why the edit was made.")
@options.source
@click.option("--since", metavar="REV", help="Also mend the commits after this one, pushed or not.")
@options.reinstate
@click.argument("paths", nargs=-1, metavar="[PATH]...")
def command(brain: Brain, why: str, paths: tuple[str, ...], **details: str | None) -> None:
    """Commit hand edits, with the entries that they owe.

    A changed truth gets a timeline entry that says WHY, and a dropped or altered entry is restored.
    Unpushed commits that broke those rules are mended the same way, in one new commit.

    A PATH is a file, a folder or a page's id. With none, all of the brain is committed.
    """
    output.result(brain.guard.commit(why, paths, **details), "nothing to commit or mend")
