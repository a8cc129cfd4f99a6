"""`ci`: every check, with annotations for GitHub's log and Markdown for the job's summary."""

import os
import re
import secrets
from pathlib import Path

import click

from brain_git.audit.ci import Run
from brain_git.audit.review import Review
from brain_git.brain import Brain
from brain_git.cli import doctor, options, output, review
from brain_git.findings import Finding
from brain_git.formats.text import one_line


@options.reader("ci", "Checks", past=False)
@click.option("--range", "commits", metavar="A..B", help="Verify these commits, not the event's.")
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@click.option(
    "--research-gate", metavar="LEVEL", help="Also fail on a risk of this level or above."
)
def ci(brain: Brain, commits: str | None, strict: bool, research_gate: str | None) -> int:
    """Run every check for a GitHub event.

    That is reindex --check, lint-links, doctor, and verify over the pushed or proposed commits. The
    event is read from GITHUB_EVENT_PATH; with none, everything since init is verified. A shallow
    checkout is deepened from origin.
    """
    event = os.environ.get("GITHUB_EVENT_PATH") or None
    run = brain.checks.ci(event, range=commits, strict=strict, research_gate=research_gate)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(output.mask().text(_job_summary(run)))
    if output.mode.json:
        beliefs = [output.renamed(belief, why="summaries") for belief in run.beliefs]
        output.json(doctor.examination_json(run) | {"beliefs": beliefs})
    elif event or os.environ.get("GITHUB_ACTIONS"):
        _print_on_github(run)
    else:
        _print(run)
    return 0 if run.ok else 1


def _print(run: Run) -> None:
    output.findings(run.findings)
    for step in run.checks:
        extent = f" ({run.range})" if step.check == "verify" and run.range else ""
        output.line(doctor.status_label(step), f"  {step.check}: {step.summary}{extent}")


def _print_on_github(run: Run) -> None:
    """Print annotations, then the report with workflow commands off, since it quotes pages."""
    for finding in sorted(run.findings, key=lambda finding: finding.severity):
        output.line(_annotation(finding))
    token = secrets.token_hex()
    output.line(f"::stop-commands::{token}")
    _print(run)
    output.line(f"::{token}::")


def _annotation(finding: Finding) -> str:
    properties = {
        "file": finding.path,
        "line": finding.line,
        "title": f"git brain: {finding.check}",
    }
    given = ",".join(f"{k}={_escape(str(v), ':,')}" for k, v in properties.items() if v)
    message = _escape(f"{one_line(finding.message)}\nhint: {one_line(finding.hint)}")
    return f"::{'error' if finding.severity == 'fail' else 'warning'} {given}::{message}"


def _job_summary(run: Run) -> str:
    lines = [f"## git brain: {'passed' if run.ok else 'failed'}", ""]
    lines += [f"Verified {review.escaped(run.range)}.", ""] if run.range else []
    steps = [(step.check, step.status.upper(), step.summary) for step in run.checks]
    lines += review.table("", ("Check", "Result", "Detail"), steps)
    worst_first = sorted(run.findings, key=lambda finding: finding.severity)
    found = [(item.severity.upper(), item.place, item.message, item.hint) for item in worst_first]
    lines += review.table("Findings", ("", "Where", "Problem", "Fix"), found)
    if run.range or run.beliefs or run.skills:
        lines += review.markdown(Review(None, run.beliefs, run.skills, run.covered))
    return "\n".join(lines) + "\n"


def _escape(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda match: f"%{ord(match[0]):02X}", text)
