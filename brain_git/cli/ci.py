"""`ci`: every check, with annotations for GitHub's log and Markdown for the job's summary."""

import os
import re
import secrets
from collections.abc import Sequence
from pathlib import Path

import click

from brain_git.audit.ci import Run
from brain_git.brain import Brain
from brain_git.cli import doctor, options, output
from brain_git.findings import Finding
from brain_git.formats.text import one_line

# GitHub drops a summary of over 1 MiB.
_ROWS, _CELL = 100, 300
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#:!]|(?<=www)\.")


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
            file.write(_job_summary(run))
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
    lines += [f"Verified {_text(run.range)}.", ""] if run.range else []
    steps = [(step.check, step.status.upper(), step.summary) for step in run.checks]
    lines += _table("", ("Check", "Result", "Detail"), steps)
    worst_first = sorted(run.findings, key=lambda finding: finding.severity)
    found = [(item.severity.upper(), item.place, item.message, item.hint) for item in worst_first]
    lines += _table("Findings", ("", "Where", "Problem", "Fix"), found)
    beliefs = [(item.id, item.change, "; ".join(item.why)) for item in run.beliefs]
    lines += _table("Beliefs that changed", ("Page", "Change", "Why"), beliefs)
    lines += _table("Skills that changed", ("Skill", "Change", "From", "To"), run.skills)
    covered = [
        (page.id, ", ".join(page.files), "may be out of date" if page.stale else "")
        for page in run.covered
    ]
    lines += _table("Pages that cover the changed code", ("Page", "Files", "State"), covered)
    if run.range and not (run.beliefs or run.skills):
        lines += ["No belief or skill changed.", ""]
    return "\n".join(lines) + "\n"


def _table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    if not rows:
        return []
    cells = [heads, ["---"] * len(heads), *(list(map(_text, row)) for row in rows[:_ROWS])]
    return [
        *([f"### {title}", ""] if title else []),
        *(f"| {' | '.join(row)} |" for row in cells),
        "",
        *([f"And {len(rows) - _ROWS:,} more.", ""] if rows[_ROWS:] else []),
    ]


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text, _CELL))


def _escape(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda match: f"%{ord(match[0]):02X}", text)
