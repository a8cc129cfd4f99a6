"""What `doctor` returns."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from brain_git.findings import Finding, Report
from brain_git.rules import opaque

LOCK = "lock"

Status = Literal["pass", "warn", "fail", "skip"]


class CheckResult(NamedTuple):
    """How one check went. Its findings carry its name."""

    check: str
    status: Status
    summary: str


class Score(NamedTuple):
    passed: int
    """The checks that found nothing broken."""
    total: int
    """The checks that ran."""
    warnings: int
    """The checks that passed with a warning."""


class StartText(NamedTuple):
    """The characters of ours that an agent is given as a conversation starts."""

    agent: str
    instruction_characters: int
    """Our block in its instructions, with the files that this imports."""
    briefing_characters: int
    """0 if it has no hooks."""


@dataclass(frozen=True)
class Examination(Report):
    checks: list[CheckResult] = field(default_factory=list)
    score: Score = field(default=Score(0, 0, 0))
    strict: bool = False
    """Whether a warning counts against `ok`, except for edited skills and opaque files."""
    start_texts: list[StartText] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        if not self.strict:
            return super().ok
        return all(is_skill_edit(found) or found.check == opaque.CHECK for found in self.findings)


def is_skill_edit(finding: Finding) -> bool:
    """Whether this is the warning that a skill was edited. Teams keep such edits, so it is ok."""
    return finding.check == LOCK and finding.severity == "warn"


def status_of(findings: list[Finding]) -> Status:
    """How a check went that found these."""
    if any(finding.severity == "fail" for finding in findings):
        return "fail"
    return "warn" if findings else "pass"


def score(outcomes: list[CheckResult]) -> Score:
    """Count the checks that ran, those that passed, and those that warned."""
    statuses = [outcome.status for outcome in outcomes if outcome.status != "skip"]
    return Score(len(statuses) - statuses.count("fail"), len(statuses), statuses.count("warn"))
