"""`doctor`: the checks, printed as PASS, WARN and FAIL lines and a score."""

from typing import Any

import click

from brain_git.audit.examination import CheckResult, Examination
from brain_git.brain import Brain
from brain_git.cli import options, output, semantic
from brain_git.cli.output import Styled
from brain_git.errors import UsageError
from brain_git.findings import Finding
from brain_git.formats.plain import plain_data
from brain_git.formats.text import count, one_line

_SHOWN = 10
_STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "skip": "dim"}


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
        output.json((plain_data(fixed) or {}) | examination_json(result))
    else:
        if fixed:
            output.result(fixed, nothing="no file needs a mechanical repair")
            output.line()
        _print_examination(result, None if everything else _SHOWN)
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


doctor = options.Group("doctor", "Checks", _doctor.help or "")
doctor.params, doctor.callback = _doctor.params, _unless_subcommand
doctor.invoke_without_command = True
doctor.subcommand_metavar = "[semantic]"
doctor.add_command(semantic.semantic)


def status_label(outcome: CheckResult) -> Styled:
    return Styled(outcome.status.upper(), _STYLES[outcome.status])


def examination_json(result: Examination) -> dict[str, Any]:
    return output.renamed(result, score="check_counts")


def _print_examination(result: Examination, limit: int | None) -> None:
    for outcome in result.checks:
        output.line(status_label(outcome), f"  {outcome.summary}")
        found = [finding for finding in result.findings if finding.check == outcome.check]
        shown = sorted(found, key=lambda finding: finding.severity)[:limit]
        _print_findings(shown)
        if rest := len(found) - len(shown):
            output.line(Styled(f"      and {rest:,} more; --all lists them", "dim"))
    passed, total, warnings = result.score
    output.line()
    output.line(f"Score: {passed}/{total} checks, {count(warnings, 'warning')}")


def _print_findings(found: list[Finding]) -> None:
    """Print findings. Consecutive ones that have the same fix show it once."""
    for finding, following in zip(found, [*found[1:], None], strict=False):
        place = f"{one_line(finding.place)}: " if finding.place else ""
        output.line("      - ", Styled(place, "bold"), one_line(finding.message))
        if not following or following.hint != finding.hint:
            output.line(Styled(f"        fix: {one_line(output.runnable(finding.hint))}", "dim"))
