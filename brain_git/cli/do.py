"""`do`: a request in plain words, run as a command."""

import shlex

import click

from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.errors import BrainError
from brain_git.formats.text import one_line
from brain_git.skills.api import Skills


@options.plain("do", "Set-up")
@click.argument("words", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Run a command that writes, without asking.")
@click.option("--dry-run", is_flag=True, help="Only print the command.")
@click.option("--available", is_flag=True, hidden=True)
@options.global_flag
def do(words: tuple[str, ...], yes: bool, dry_run: bool, available: bool) -> int | None:
    """Turn plain English or Italian into a command, and run it.

    For example "install pdf", "what's new?" or "aggiorna tutto". One that writes needs a yes.
    """
    intent = Skills.interpret(" ".join(words) + " --available" * available)
    spelled = one_line(shlex.join(["git", "brain", *["-g"] * output.mode.is_global, *intent.args]))
    if dry_run and output.mode.json:
        output.json({"command": spelled, **intent._asdict()})
    else:
        output.line(Styled(spelled, "bold"), err=output.mode.json)
    if dry_run:
        return None
    if intent.writes and not (yes or (options.can_ask() and click.confirm("Run it?", err=True))):
        raise BrainError(f"`{spelled}` writes, and was not run", "pass --yes to run it")
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    name, chosen, args = root.command.resolve_command(root, intent.args)
    assert chosen
    with chosen.make_context(name, args, parent=root) as context:
        status: int | None = chosen.invoke(context)
    return status
