import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("redact", "Pages")
@click.option("-m", "--message", "why", metavar="WHY", help="Why, for the timeline.")
@click.option("--found", is_flag=True, help="Redact every secret that `doctor` reports.")
def command(brain: Brain, why: str | None, found: bool) -> None:
    """Replace a secret by [REDACTED], timelines included.

    The text comes from standard input, which keeps it out of the shell's history. Git's history
    still holds it, so revoke a credential all the same.
    """
    if found:
        output.result(brain.guard.redact_found(why=why), "no secret was found")
    else:
        output.result(brain.guard.redact(options.read_stdin("text to redact"), why=why))
