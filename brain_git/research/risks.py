"""The risks that reports and runs record, and which of them are still open."""

from collections.abc import Sequence
from typing import NamedTuple

from brain_git.git.snapshot import Snapshot
from brain_git.research import report, runs
from brain_git.research.newest import newest_reports, newest_runs
from brain_git.research.report import Published, ReportedComponent, ReportedRisk
from brain_git.research.runs import Run
from brain_git.research.settled import RiskKey, Settlement


class RecordedRisk(NamedTuple):
    """A risk, with the file that records it and its component's name and version."""

    path: str
    component: str
    version: str
    risk: ReportedRisk

    @property
    def key(self) -> RiskKey:
        return RiskKey.of(self.component, self.version, self.risk.severity, self.risk.title)


def _risks_of(path: str, components: Sequence[ReportedComponent]) -> list[RecordedRisk]:
    """The risks of these components, which the file at `path` records."""
    risks = []
    for component in components:
        for risk in component.risks:
            risks.append(RecordedRisk(path, component.name, component.version, risk))
    return risks


def reported_risks(published: Published) -> list[RecordedRisk]:
    """The risks in a report."""
    return _risks_of(published.path, published.report.components)


def risks_in(run: Run) -> list[RecordedRisk]:
    """The risks that a run has recorded so far."""
    return _risks_of(f"{run.folder}/run.json", as_reported(run))


def gained_since(run: Run, published: Published) -> list[RecordedRisk]:
    """The risks of a run that its report lacks, at whatever version of their component."""

    def summary(each: RecordedRisk) -> tuple[str, str, str]:
        return each.component, each.risk.severity, each.risk.title

    known = set(map(summary, reported_risks(published)))
    return [each for each in risks_in(run) if summary(each) not in known]


def current_risks(snapshot: Snapshot) -> list[RecordedRisk]:
    """The risks of each requirements file's newest report, and of its newest run."""
    risks = []
    if report.latest(snapshot):
        for published in newest_reports(snapshot):
            risks += reported_risks(published)
    for id in newest_runs(snapshot, report.runs(snapshot)):
        run = runs.read(snapshot, f"{report.RUNS}/{id}")
        if run:
            risks += risks_in(run)
    return risks


def open_risks(risks: list[RecordedRisk], settlements: Sequence[Settlement]) -> list[RecordedRisk]:
    """The risks that have been neither accepted nor mitigated."""
    closed = {settlement.key for settlement in settlements}
    return [risk for risk in risks if risk.key not in closed]


def as_reported(run: Run) -> tuple[ReportedComponent, ...]:
    """A run's components as a report written now would have them."""
    reported = []
    for each in run.components:
        noted = each.notes.risks if each.notes else ()
        risks = tuple(ReportedRisk(risk.severity, risk.title, risk.detail) for risk in noted)
        reported.append(ReportedComponent(risks, each.name, each.type, each.version, each.status))
    return tuple(reported)
