import click

from brain_git.brain import Brain
from brain_git.cli import options, output, semantic
from brain_git.cli.render import doctor as render
from brain_git.errors import UsageError
from brain_git.formats.plain import plain_data

_SHOWN = 10


@options.writer("doctor")
@click.option("--offline", is_flag=True, help="Do not try to reach the registries.")
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@click.option("--fix", is_flag=True, help="First repair what needs no judgement, in one commit.")
@click.option("--all", "everything", is_flag=True, help=f"List over {_SHOWN} findings of a check.")
@click.option("--at", metavar="REV|DATE", help="Read the brain as it was then.")
def _doctor(brain: Brain, offline: bool, strict: bool, fix: bool, everything: bool) -> int:
    """Check the health of the brain and of this clone.

    FAIL means broken, and exits 1. WARN means worth mending.
    """
    fixed = brain.checks.fix() if fix else None
    result = brain.checks.doctor(offline=offline, strict=strict)
    if output.mode.json:
        output.json((plain_data(fixed) or {}) | render.data(result))
    else:
        if fixed:
            output.result(fixed, nothing="no file needs a mechanical repair")
            output.line()
        render.examination(result, None if everything else _SHOWN)
    return 0 if result.ok else 1


@click.pass_context
def _unless_subcommand(ctx: click.Context, /, **values: object) -> object:
    if not (name := ctx.invoked_subcommand):
        return ctx.invoke(_doctor, **values)
    # Dropping a --dry-run in silence would let the subcommand write.
    if any(values.values()):
        raise UsageError(
            f"a flag comes before `{name}`", f"put it after: `git brain doctor {name} …`"
        )
    return None


command = options.Group("doctor", "Checks", _doctor.help or "")
command.params, command.callback = _doctor.params, _unless_subcommand
command.invoke_without_command = True
command.subcommand_metavar = "[semantic]"
command.add_command(semantic.command)
