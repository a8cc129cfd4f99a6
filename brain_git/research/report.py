"""Reading `report.json`, whichever program wrote it, and finding the newest."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from brain_git import bundled
from brain_git.errors import FormatError
from brain_git.formats import records
from brain_git.formats.text import decode
from brain_git.git.snapshot import Snapshot
from brain_git.store.layout import RESEARCH

FOLDER = RESEARCH
RUNS = f"{FOLDER}/runs"
FILE = "report.json"
SCHEMA_VERSION = "1.0"
UNVERSIONED = "unversioned"

Severity = Literal["critical", "high", "medium", "low"]
Verdict = Literal["ready", "caution", "blocked"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The worst first."""
VERDICTS: tuple[str, ...] = get_args(Verdict)
"""The worst last."""


@dataclass(frozen=True)
class Counts:
    critical: int
    high: int
    medium: int
    low: int

    @classmethod
    def of(cls, severities: Iterable[str]) -> "Counts":
        found = list(severities)
        return cls(*map(found.count, SEVERITIES))

    def __str__(self) -> str:
        return ", ".join(f"{getattr(self, severity)} {severity}" for severity in SEVERITIES)


@dataclass(frozen=True)
class ReportedRisk:
    severity: Severity
    title: str = "(untitled)"
    detail: str = ""


@dataclass(frozen=True)
class ReportedComponent:
    risks: tuple[ReportedRisk, ...] = ()
    name: str = "(unnamed)"
    type: str = "Other"
    version: str = UNVERSIONED
    status: str = ""

    @property
    def counts(self) -> Counts:
        """Its row of the heat map."""
        return Counts.of(risk.severity for risk in self.risks)


@dataclass(frozen=True)
class AuditorCheck:
    """The result of a rule that an auditor ran on the code."""

    severity: Severity
    result: Literal["pass", "fail", "cant_tell"]
    title: str = "(untitled)"
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Stamp:
    id: str = ""
    date: str = ""


@dataclass(frozen=True)
class Summary:
    verdict: Verdict
    building: str = ""


@dataclass(frozen=True)
class ReportContent:
    """What the gate and the heat map need of a report."""

    summary: Summary
    components: tuple[ReportedComponent, ...]
    risk_totals: Counts
    run: Stamp = Stamp()
    checks: tuple[AuditorCheck, ...] | None = None


class Published(NamedTuple):
    path: str
    report: ReportContent
    data: dict[str, Any]
    """The whole of the JSON."""


def schema() -> dict[str, Any]:
    return records.parse((bundled.FOLDER / "report.schema.json").read_text(encoding="utf-8"))


def read(content: bytes, path: str) -> Published:
    """Read a report, and refuse one whose totals disagree with what it lists."""
    data = records.parse(decode(content, path), path)
    version = str(data.get("schemaVersion", SCHEMA_VERSION))
    if version.partition(".")[0] != SCHEMA_VERSION.partition(".")[0]:
        raise FormatError(f"unknown schemaVersion {version!r}", "upgrade git-brain", path=path)
    report = records.load(ReportContent, data, "the report", path=path, lenient=True)
    records.refuse("the report", _miscounts(report, data.get("checkTotals")), path)
    return Published(path, report, data)


def latest(snapshot: Snapshot) -> Published | None:
    """The newest report, by run id: a checkout gives every file the same age."""
    paths = {_digits(run): f"{RUNS}/{run}/{FILE}" for run in finished_runs(snapshot)}
    content = snapshot.read(f"{FOLDER}/{FILE}")
    if content is not None:
        audit = read(content, f"{FOLDER}/{FILE}")
        if _digits(audit.report.run.id) >= max(paths, default=""):
            return audit
    if not paths:
        return None
    path = paths[max(paths)]
    return read(snapshot.read(path) or b"", path)


def runs(snapshot: Snapshot) -> list[str]:
    """The ids of all runs, oldest first."""
    below = (path.removeprefix(f"{RUNS}/") for path in snapshot.files(RUNS))
    return sorted({path.partition("/")[0] for path in below if "/" in path})


def newest_first(ids: list[str]) -> list[str]:
    return sorted(ids, key=lambda id: (_digits(id), id), reverse=True)


def finished_runs(snapshot: Snapshot) -> list[str]:
    return [run for run in runs(snapshot) if is_finished(snapshot, run)]


def is_finished(snapshot: Snapshot, run: str) -> bool:
    return snapshot.exists(f"{RUNS}/{run}/{FILE}")


def _digits(run: str) -> str:
    return re.sub(r"\D", "", run)


def _miscounts(report: ReportContent, check_totals: object) -> list[tuple[str, str]]:
    """A problem and its fix for each total that disagrees with what the report lists."""
    severities = []
    for component in report.components:
        severities += [risk.severity for risk in component.risks]
    totals = []
    for severity in SEVERITIES:
        stated = getattr(report.risk_totals, severity)
        totals.append((f"riskTotals.{severity}", stated, severities.count(severity)))
    if report.checks is not None and isinstance(check_totals, dict):
        results = [check.result for check in report.checks]
        for result, stated in check_totals.items():
            totals.append((f"checkTotals.{result}", stated, results.count(result)))
    fix = "correct the total, or write the report again"
    problems = []
    for name, stated, listed in totals:
        if stated != listed:
            problems.append((f"{name} is {stated!r}, but the report lists {listed}", fix))
    return problems
