"""`ci`: every check, with annotations for GitHub's log and Markdown for the job's summary."""

import os
import re
import secrets
from pathlib import Path

import click

from brain_git.audit.ci import CiRun
from brain_git.audit.review import Review
from brain_git.brain import Brain
from brain_git.cli import doctor, options, output, review
from brain_git.cli.review_markdown import escaped, findings_table, markdown, table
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

    That is reindex --check, lint-links and doctor, then verify and check on the new commits. The
    event is read from GITHUB_EVENT_PATH; with none, everything since init is verified. A shallow
    checkout is deepened from origin.
    """
    event = os.environ.get("GITHUB_EVENT_PATH") or None
    run = brain.checks.ci(event, range=commits, strict=strict, research_gate=research_gate)
    summary_file = os.environ.get("GITHUB_STEP_SUMMARY")
    if summary_file:
        with Path(summary_file).open("a", encoding="utf-8") as file:
            file.write(output.mask().text(_job_summary(run)))
    if output.mode.json:
        output.json(doctor.examination_json(run) | {"beliefs": review.beliefs_json(run.beliefs)})
    elif event or os.environ.get("GITHUB_ACTIONS"):
        _print_on_github(run)
    else:
        _print_run(run)
    return 0 if run.ok else 1


def _print_run(run: CiRun) -> None:
    """Print the findings, then a line for each check."""
    output.findings(run.findings)
    for step in run.checks:
        text = f"  {step.check}: {step.summary}"
        if step.check == "verify" and run.range:
            text += f" ({run.range})"
        output.line(doctor.status_label(step), text)


def _print_on_github(run: CiRun) -> None:
    """Print annotations, then the report with workflow commands off, since it quotes pages."""
    for finding in sorted(run.findings, key=lambda finding: finding.severity):
        output.line(_annotation(finding))
    token = secrets.token_hex()
    output.line(f"::stop-commands::{token}")
    _print_run(run)
    output.line(f"::{token}::")


def _annotation(finding: Finding) -> str:
    """The workflow command that makes GitHub show a finding at its file and line."""
    properties = {
        "file": finding.path,
        "line": finding.line,
        "title": f"git brain: {finding.check}",
    }
    pairs = []
    for name, value in properties.items():
        if value:
            pairs.append(f"{name}={_percent_encoded(str(value), also=':,')}")
    level = "error" if finding.severity == "fail" else "warning"
    message = _percent_encoded(f"{one_line(finding.message)}\nhint: {one_line(finding.hint)}")
    return f"::{level} {','.join(pairs)}::{message}"


def _job_summary(run: CiRun) -> str:
    """The Markdown for the job's page: the checks, the findings, and what changed."""
    verdict = "passed" if run.ok else "failed"
    lines = [f"## git brain: {verdict}", ""]
    if run.range:
        lines += [f"Verified {escaped(run.range)}.", ""]
    steps = [(step.check, step.status.upper(), step.summary) for step in run.checks]
    lines += table("", ("Check", "Result", "Detail"), steps)
    lines += findings_table(run.findings)
    if run.range or run.beliefs or run.skills:
        lines += markdown(Review(None, run.beliefs, run.skills, run.covered))
    return "\n".join(lines) + "\n"


def _percent_encoded(text: str, also: str = "") -> str:
    """Text for a workflow command: `%`, line ends and the characters of `also` become `%XX`."""
    return re.sub(f"[%\r\n{also}]", lambda match: f"%{ord(match[0]):02X}", text)
