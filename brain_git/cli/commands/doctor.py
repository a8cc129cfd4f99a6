from itertools import islice

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.doctor.examination import Examination
from brain_git.findings import Finding
from brain_git.formats.text import count, one_line

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "skip": "dim"}
_SHOWN = 10


@options.writer("doctor")
@click.option("--offline", is_flag=True, help="Do not try to reach the registries.")
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@click.option("--all", "everything", is_flag=True, help=f"List over {_SHOWN} findings of a check.")
@click.option("--at", metavar="REV|DATE", help="Read the brain as it was then.")
def _doctor(brain: Brain, offline: bool, strict: bool, everything: bool) -> int:
    """Check the health of the brain and of this clone.

    FAIL means broken and exits 1. WARN means worth mending.
    """
    result = brain.checks.doctor(offline=offline, strict=strict)
    if output.mode.json:
        output.json(result)
    else:
        _print(result, None if everything else _SHOWN)
    return 0 if result.ok else 1


def _print(result: Examination, limit: int | None) -> None:
    for outcome in result.checks:
        output.line(
            Styled(outcome.status.upper(), _COLOURS[outcome.status]), f"  {outcome.summary}"
        )
        found = [finding for finding in result.findings if finding.check == outcome.check]
        shown = list(islice(sorted(found, key=lambda finding: finding.severity), limit))
        _print_findings(shown)
        if rest := len(found) - len(shown):
            output.line(Styled(f"      and {rest:,} more; --all lists them", "dim"))
    passed, total, warnings = result.score
    output.line()
    output.line(f"Score: {passed}/{total} checks, {count(warnings, 'warning')}")


def _print_findings(found: list[Finding]) -> None:
    """Neighbours with one fix share its line."""
    for finding, following in zip(found, [*found[1:], None], strict=False):
        place = f"{one_line(finding.place)}: " if finding.place else ""
        output.line("      - ", Styled(place, "bold"), one_line(finding.message))
        if not following or following.hint != finding.hint:
            output.line(Styled(f"        fix: {one_line(finding.hint)}", "dim"))


@click.pass_context
def _unless_subcommand(ctx: click.Context, /, **values: object) -> object:
    return None if ctx.invoked_subcommand else ctx.invoke(_doctor, **values)


command = options.Group("doctor", "Checks", _doctor.help or "")
command.params, command.callback = _doctor.params, _unless_subcommand
command.invoke_without_command, command.no_args_is_help = True, False
command.subcommand_metavar = "[semantic]"
