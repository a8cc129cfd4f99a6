"""An examination as PASS, WARN and FAIL lines and a score."""

from typing import Any

from brain_git.audit.examination import Examination, Outcome
from brain_git.cli import output
from brain_git.cli.output import Styled
from brain_git.findings import Finding
from brain_git.formats.text import count, one_line

_STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "skip": "dim"}


def status(outcome: Outcome) -> Styled:
    return Styled(outcome.status.upper(), _STYLES[outcome.status])


def data(result: Examination) -> dict[str, Any]:
    return output.renamed(result, score="check_counts")


def examination(result: Examination, limit: int | None) -> None:
    for outcome in result.checks:
        output.line(status(outcome), f"  {outcome.summary}")
        found = [finding for finding in result.findings if finding.check == outcome.check]
        shown = sorted(found, key=lambda finding: finding.severity)[:limit]
        _findings(shown)
        if rest := len(found) - len(shown):
            output.line(Styled(f"      and {rest:,} more; --all lists them", "dim"))
    passed, total, warnings = result.score
    output.line()
    output.line(f"Score: {passed}/{total} checks, {count(warnings, 'warning')}")


def _findings(found: list[Finding]) -> None:
    """Neighbours with one fix share its line."""
    for finding, following in zip(found, [*found[1:], None], strict=False):
        place = f"{one_line(finding.place)}: " if finding.place else ""
        output.line("      - ", Styled(place, "bold"), one_line(finding.message))
        if not following or following.hint != finding.hint:
            output.line(Styled(f"        fix: {one_line(output.runnable(finding.hint))}", "dim"))
