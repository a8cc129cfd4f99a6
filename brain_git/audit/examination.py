"""What `doctor` returns."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from brain_git.findings import Finding, Report
from brain_git.rules import opaque

LOCK = "lock"


class CheckResult(NamedTuple):
    """How one check went. Its findings carry its name."""

    check: str
    status: Literal["pass", "warn", "fail", "skip"]
    summary: str


class Score(NamedTuple):
    passed: int
    """The checks that found nothing broken."""
    total: int
    """The checks that ran."""
    warnings: int
    """The checks that passed with a warning."""


@dataclass(frozen=True)
class Examination(Report):
    checks: list[CheckResult] = field(default_factory=list)
    score: Score = field(default=Score(0, 0, 0))
    strict: bool = False
    """Whether a warning counts against `ok`, except for edited skills and opaque files."""

    @property
    def ok(self) -> bool:
        if not self.strict:
            return super().ok
        return all(is_skill_edit(found) or found.check == opaque.CHECK for found in self.findings)


def is_skill_edit(finding: Finding) -> bool:
    """The warning that a skill was edited. It never fails a run: teams keep such edits."""
    return finding.check == LOCK and finding.severity == "warn"


def score(outcomes: list[CheckResult]) -> Score:
    statuses = [outcome.status for outcome in outcomes if outcome.status != "skip"]
    return Score(len(statuses) - statuses.count("fail"), len(statuses), statuses.count("warn"))
