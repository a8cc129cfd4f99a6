"""A CI run in GitHub's terms: annotations for the log, and Markdown for the job's summary."""

import re
from collections.abc import Sequence

from brain_git.audit.ci import Run
from brain_git.findings import Finding
from brain_git.formats.text import one_line

# GitHub drops a summary of over 1 MiB.
_ROWS, _CELL = 100, 300
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#:!]|(?<=www)\.")


def annotation(finding: Finding) -> str:
    properties = {
        "file": finding.path,
        "line": finding.line,
        "title": f"git brain: {finding.check}",
    }
    given = ",".join(f"{k}={_escape(str(v), ':,')}" for k, v in properties.items() if v)
    message = _escape(f"{one_line(finding.message)}\nhint: {one_line(finding.hint)}")
    return f"::{'error' if finding.severity == 'fail' else 'warning'} {given}::{message}"


def summary(run: Run) -> str:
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
