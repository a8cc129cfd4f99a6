"""`research gate`: whether a report lets the work go ahead, and what has changed since."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from brain_git.errors import BrainError, NotFoundError, one_of
from brain_git.findings import Finding, Report
from brain_git.formats.text import one_line
from brain_git.git.snapshot import Snapshot
from brain_git.research import report, runs, settled
from brain_git.research.drift import CHECK, drift
from brain_git.research.newest import newest_reports, newest_runs
from brain_git.research.report import SEVERITIES, VERDICTS, Counts, Published
from brain_git.research.risks import (
    RecordedRisk,
    as_reported,
    gained_since,
    open_risks,
    reported_risks,
    risks_in,
)
from brain_git.research.runs import Run
from brain_git.research.settled import Settlement


@dataclass(frozen=True, kw_only=True)
class Decision(Report):
    """The gate's answer. `ok` is whether it passes, and each reason against is a finding."""

    report: str
    verdict: str
    fail_on: str
    totals: Counts
    settled: list[Settlement]
    """Those of the risks that were accepted or mitigated. They count in `totals`, and pass."""


def threshold(fail_on: str) -> str:
    """The severity that `--fail-on` names, in any letter case."""
    return one_of("level", fail_on, SEVERITIES)


def read_named(snapshot: Snapshot, file: Path) -> Published:
    """The report at a path: as the snapshot has it, if the path is in the repository."""
    file = file.resolve()
    top = snapshot.repo.top
    if not file.is_relative_to(top):
        return read_file(file)
    for candidate in (file, file / report.FILE):
        path = candidate.relative_to(top).as_posix()
        content = snapshot.read(path)
        if content is not None:
            return report.read(content, path)
    raise NotFoundError(f"there is no report at {file.relative_to(top)}", "check the path")


def read_file(file: Path) -> Published:
    """The report in a file, or in a run's folder."""
    file = file / report.FILE if file.is_dir() else file
    try:
        return report.read(file.read_bytes(), file.as_posix())
    except OSError as error:
        raise NotFoundError(f"{file}: {error.strerror}", "give the path of a report") from None


def judge(
    published: Published,
    fail_on: str,
    *,
    strict: bool,
    warnings: Sequence[Finding] = (),
    run: Run | None = None,
    settlements: Sequence[Settlement] = (),
) -> Decision:
    """Decide whether a report passes: by an auditor's `checks` if it has them, else by its risks.

    A risk that the report's run has gained since counts at once. One that it has lost counts until
    the report is written again.
    """
    content = published.report
    level = threshold(fail_on)
    risks = reported_risks(published)
    if run and _is_amended(run, published):
        risks += gained_since(run, published)
        warnings = [_amendment(run, strict=strict), *warnings]
    if content.checks is None:
        findings = list(_failing_risks(open_risks(risks, settlements), _gating(level)))
    else:
        findings = list(_checks(published, _gating(level), strict=strict))
    if content.summary.verdict == "blocked":
        hint = "settle what blocks the work and research again, or delete the runs of dropped work"
        findings.append(
            Finding(CHECK, "fail", published.path, None, "the verdict is blocked", hint)
        )
    present = {risk.key for risk in risks}
    return Decision(
        [*findings, *_off_schema(published), *warnings],
        report=published.path,
        verdict=content.summary.verdict,
        fail_on=level,
        totals=Counts.of(each.risk.severity for each in risks),
        settled=[each for each in settlements if each.key in present],
    )


def _amendment(run: Run, *, strict: bool) -> Finding:
    """The finding that a run has changed since its report. It fails only if `strict`."""
    message = "the run was amended after its report was written"
    hint = f"write it again with `git brain research finish --run {run.id}`"
    path = f"{run.folder}/run.json"
    return Finding(CHECK, "fail" if strict else "warn", path, None, message, hint)


def judge_in(snapshot: Snapshot, published: Published, fail_on: str, *, strict: bool) -> Decision:
    """Judge a report, together with its run and with what has changed in the repository since."""
    run, warnings = _run_of(snapshot, published)
    warnings = warnings or drift(snapshot, published, run)
    settlements = settled.read_all(snapshot)
    return judge(
        published, fail_on, strict=strict, warnings=warnings, run=run, settlements=settlements
    )


def judge_newest(snapshot: Snapshot, fail_on: str, *, strict: bool) -> Decision:
    """Judge the newest report of each requirements file, and the risks of any run begun since.

    The answer names the newest report that fails, or else the newest. It has the worst verdict.
    """
    reports = newest_reports(snapshot)
    decisions = [judge_in(snapshot, each, fail_on, strict=strict) for each in reports]
    findings = [finding for decision in decisions for finding in decision.findings]
    for id in newest_runs(snapshot, report.runs(snapshot)):
        if not report.is_finished(snapshot, id):
            findings += _unfinished(snapshot, id, fail_on)
    failed = [decision for decision in decisions if not decision.ok]
    settlements: list[Settlement] = []
    for decision in decisions:
        settlements += decision.settled
    return Decision(
        list(dict.fromkeys(findings)),
        report=(failed or decisions)[0].report,
        verdict=max((decision.verdict for decision in decisions), key=VERDICTS.index),
        fail_on=threshold(fail_on),
        totals=_added_up([decision.totals for decision in decisions]),
        settled=list(dict.fromkeys(settlements)),
    )


def _added_up(counts: Sequence[Counts]) -> Counts:
    """The sum for each severity."""
    by_severity = zip(*map(astuple, counts), strict=True)
    return Counts(*map(sum, by_severity))


def _unfinished(snapshot: Snapshot, id: str, fail_on: str) -> list[Finding]:
    """Warn that a run has no report. The risks that it has recorded so far count already."""
    folder = f"{report.RUNS}/{id}"
    hint = f"end it with `git brain research finish --run {id}`, or delete its folder"
    warning = Finding(CHECK, "warn", folder, None, "the newest run has no report", hint)
    try:
        run = runs.read(snapshot, folder)
    except BrainError:
        return [warning]
    if not run:
        return [warning]
    risks = open_risks(risks_in(run), settled.read_all(snapshot))
    return [*_failing_risks(risks, _gating(fail_on)), warning]


def _gating(fail_on: str) -> Sequence[str]:
    """The severities that fail the gate."""
    return SEVERITIES[: SEVERITIES.index(threshold(fail_on)) + 1]


def is_out_of_date(snapshot: Snapshot, run: Run) -> bool:
    """Whether a finished run's report needs writing again."""
    try:
        return _is_amended(run, read_named(snapshot, snapshot.repo.top / run.folder))
    except BrainError:
        return True


def _is_amended(run: Run, published: Published) -> bool:
    """Whether a run no longer has the components and risks of its report."""
    return as_reported(run) != published.report.components


def _failing_risks(risks: list[RecordedRisk], gating: Sequence[str]) -> Iterator[Finding]:
    """A failure for each risk of a gating severity, the worst first."""
    for severity in gating:
        for path, name, _, risk in risks:
            if risk.severity == severity:
                hint = one_line(risk.detail, 300) or "deal with it, then research again"
                message = f"{severity} risk in {name}: {risk.title}"
                yield Finding(CHECK, "fail", path, None, message, hint)


def _checks(published: Published, gating: Sequence[str], *, strict: bool) -> Iterator[Finding]:
    """A finding for each of an auditor's checks that has a gating severity and did not pass."""
    for check in published.report.checks or ():
        if check.severity not in gating or check.result == "pass":
            continue
        path = check.file or published.path
        line = check.line if check.file else None
        if check.result == "fail":
            message = f"{check.severity} check failed: {check.title}"
            yield Finding(CHECK, "fail", path, line, message, "fix the code and audit again")
        else:
            message = f"{check.severity} check is undecided: {check.title}"
            hint = "check it by hand; --strict fails on it"
            yield Finding(CHECK, "fail" if strict else "warn", path, line, message, hint)


def _off_schema(published: Published) -> list[Finding]:
    """Warn if the report breaks the schema. The fields that the gate needs are checked already."""
    from jsonschema import Draft7Validator

    errors = list(Draft7Validator(report.schema()).iter_errors(published.data))
    if not errors:
        return []
    message = f"off the schema at {errors[0].json_path}: {one_line(errors[0].message, 120)}"
    if len(errors) > 1:
        message += f" (and {len(errors) - 1} more)"
    hint = "`git brain research schema` prints the schema"
    return [Finding(CHECK, "warn", published.path, None, message, hint)]


def _run_of(snapshot: Snapshot, published: Published) -> tuple[Run | None, list[Finding]]:
    """The run that a report was made from, if it is ours; or a warning that it cannot be read."""
    folder = posixpath.dirname(published.path)
    if posixpath.dirname(folder) != report.RUNS:
        return None, []
    try:
        return runs.read(snapshot, folder), []
    except BrainError as error:
        message = f"versions were not compared: {error.message}"
        return None, [Finding(CHECK, "warn", published.path, None, message, error.hint)]
