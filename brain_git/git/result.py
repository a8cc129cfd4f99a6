"""What every writer returns."""

from dataclasses import dataclass, field

from brain_git.findings import Finding


@dataclass(frozen=True)
class Result:
    """What a write did."""

    commit: str | None = None
    tags: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    """Every file that changed, committed or not. Empty if there was nothing to do."""
    subject: str = ""
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The checks' warnings."""
    diff: str | None = None
    """The patch of a dry run."""
