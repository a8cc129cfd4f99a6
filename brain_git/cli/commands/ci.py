import os
import secrets
from pathlib import Path

import click

from brain_git.audit.ci import Run
from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.render import doctor, github


@options.reader("ci", "Checks", past=False)
@click.option("--range", "commits", metavar="A..B", help="Verify these commits, not the event's.")
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@click.option(
    "--research-gate", metavar="LEVEL", help="Also fail on a risk of this level or above."
)
def command(brain: Brain, commits: str | None, strict: bool, research_gate: str | None) -> int:
    """Run every check for a GitHub event.

    That is reindex --check, lint-links, doctor, and verify over the pushed or proposed commits. The
    event is read from GITHUB_EVENT_PATH; with none, everything since init is verified. A shallow
    checkout is deepened from origin.
    """
    event = os.environ.get("GITHUB_EVENT_PATH") or None
    run = brain.checks.ci(event, range=commits, strict=strict, research_gate=research_gate)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(github.summary(run))
    if output.mode.json:
        beliefs = [output.renamed(belief, why="summaries") for belief in run.beliefs]
        output.json(doctor.data(run) | {"beliefs": beliefs})
    elif event or os.environ.get("GITHUB_ACTIONS"):
        _print_on_github(run)
    else:
        _print(run)
    return 0 if run.ok else 1


def _print(run: Run) -> None:
    output.findings(run.findings)
    for step in run.checks:
        extent = f" ({run.range})" if step.check == "verify" and run.range else ""
        output.line(doctor.status(step), f"  {step.check}: {step.summary}{extent}")


def _print_on_github(run: Run) -> None:
    """The runner obeys commands anywhere in the log, and findings quote the brain's text."""
    for finding in sorted(run.findings, key=lambda finding: finding.severity):
        output.line(github.annotation(finding))
    token = secrets.token_hex()
    output.line(f"::stop-commands::{token}")
    _print(run)
    output.line(f"::{token}::")
