"""`uninit`: taking the program out of a repository."""

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.errors import BrainError


def _confirm(context: click.Context, _param: click.Parameter, yes: bool) -> None:
    if yes or context.params.get("dry_run") or context.resilient_parsing:
        return
    question = "Take git brain out of this repository? The pages stay."
    if not (options.can_ask() and click.confirm(question, err=True)):
        raise BrainError("nothing was removed", "pass --yes, or --dry-run to see what would be")


@options.writer("uninit", "Set-up")
@click.option("--yes", "-y", is_flag=True, expose_value=False, callback=_confirm, help="Don't ask.")
def uninit(brain: Brain) -> None:
    """Take git brain out, and leave the pages.

    One commit gives back your files as they were before init, wire and install-hooks, with any
    edits that you have made since. This clone's hook, merge driver, settings and caches go too.
    """
    output.result(brain.setup.uninit(), nothing="nothing to commit")
