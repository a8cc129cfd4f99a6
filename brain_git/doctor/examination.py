"""What `doctor` returns."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from brain_git.findings import Report


class Outcome(NamedTuple):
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
    checks: list[Outcome] = field(default_factory=list)
    score: Score = field(default=Score(0, 0, 0))
    strict: bool = False
    """Whether a warning counts against `ok`."""

    @property
    def ok(self) -> bool:
        return not self.findings if self.strict else super().ok


def score(outcomes: list[Outcome]) -> Score:
    statuses = [outcome.status for outcome in outcomes if outcome.status != "skip"]
    return Score(len(statuses) - statuses.count("fail"), len(statuses), statuses.count("warn"))
