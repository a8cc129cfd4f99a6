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
    request = " ".join(words)
    if available:
        request += " --available"
    intent = Skills.interpret(request)
    command_line = one_line(f"{output.mode.reach.command} {shlex.join(intent.args)}")
    if dry_run and output.mode.json:
        output.json({"command": command_line, **intent._asdict()})
    else:
        output.line(Styled(command_line, "bold"), err=output.mode.json)
    if dry_run:
        return None
    if intent.writes and not yes and not _user_agrees():
        raise BrainError(f"`{command_line}` writes, and was not run", "pass --yes to run it")
    return _run(intent.args)


def _user_agrees() -> bool:
    return options.can_ask() and click.confirm("Run it?", err=True)


def _run(arguments: list[str]) -> int | None:
    """Run another of our commands in this process, and return its exit status."""
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    name, command, rest = root.command.resolve_command(root, arguments)
    assert command
    with command.make_context(name, rest, parent=root) as context:
        status: int | None = command.invoke(context)
    return status
