import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.errors import UsageError


@options.writer("uninstall", "Skills")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--keep-config", is_flag=True, help="Keep its parameters, without asking.")
@click.option("--purge", is_flag=True, help="Remove its parameters too.")
@click.option("--force", is_flag=True, help="Delete edits that were never committed.")
def command(
    brain: Brain, names: tuple[str, ...], keep_config: bool, purge: bool, force: bool
) -> None:
    """Remove skills, with their links and lock entries.

    With no terminal to ask on, the config is kept.
    """
    if keep_config and purge:
        raise UsageError("--keep-config and --purge exclude each other", "give one")
    asks = not (keep_config or purge) and options.can_ask()
    if asks and (configs := brain.skills.config_files(*names)):
        purge = not click.confirm(f"Keep the config in {', '.join(configs)}?", True, err=True)
    output.result(brain.skills.uninstall(*names, purge=purge, force=force))
