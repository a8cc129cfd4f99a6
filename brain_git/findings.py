"""What a check has to say. Text, JSON and annotations are renderings of this."""

from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["fail", "warn"]


@dataclass(frozen=True)
class Finding:
    """One problem, with its place and its fix.

    The message leaves out the path and line, so a problem that only moved is still the same one.
    """

    check: str
    severity: Severity
    path: str | None
    line: int | None
    message: str
    hint: str

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.path and self.line else self.path or ""


@dataclass(frozen=True)
class Report:
    """The outcome of a check. A warning alone leaves it `ok`."""

    findings: list[Finding] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return all(finding.severity != "fail" for finding in self.findings)


@dataclass(frozen=True)
class Verdict(Report):
    """What a hook made of a commit."""

    rewritten: list[str] = field(default_factory=list)
    """The indexes that it made anew."""
