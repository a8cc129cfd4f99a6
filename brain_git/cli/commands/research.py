from pathlib import Path

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.errors import BrainError, NotFoundError
from brain_git.formats import shapes
from brain_git.research import gate, report

command = options.Group("research", "Research", "Research before coding, and gate on its risks.")


@options.plain("gate")
@click.argument("file", metavar="[REPORT]", required=False)
@click.option(
    "--fail-on", default="critical", metavar="LEVEL", help="critical, high, medium or low."
)
@click.option("--strict", is_flag=True, help="Fail on an auditor's undecided checks too.")
@click.option("--quiet", "-q", is_flag=True, help="Print errors only.")
@click.option("--at", metavar="REV|DATE", help="Judge the report that was the newest then.")
def run_gate(file: str | None, fail_on: str, strict: bool, quiet: bool, at: str | None) -> int:
    """Pass or fail on a report's risks.

    Exits 0 to pass; 1 for a risk at LEVEL (by default, critical) or above, or a blocked verdict;
    2 if there is no usable report. REPORT is by default the newest in .agent-research.
    """
    try:
        decision = _decide(file, fail_on, strict, at)
    except BrainError as error:
        output.error(error)
        return 2
    if output.mode.json:
        output.json(decision)
    elif not quiet:
        output.findings(decision.findings)
        output.line(
            "research gate: ",
            Styled("PASS", "green") if decision.ok else Styled("FAIL", "red"),
            f" at {decision.fail_on} (verdict {decision.verdict}; {decision.totals})",
        )
    return 0 if decision.ok else 1


def _decide(file: str | None, fail_on: str, strict: bool, at: str | None) -> gate.Decision:
    try:
        brain = Brain(at=at)
    except NotFoundError:
        if file is None or at:
            raise
        # A pipeline may hand the report to a job that has no checkout.
        return gate.judge(gate.read_file(Path(file), file), fail_on, strict=strict)
    return brain.research.gate(file, fail_on=fail_on, strict=strict)


@options.plain("schema")
def schema() -> None:
    """Print the JSON Schema of report.json."""
    output.document(shapes.render(report.schema()))


for subcommand in (run_gate, schema):
    command.add_command(subcommand)
