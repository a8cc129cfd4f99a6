"""Whether a report lets the work go ahead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from brain_git.errors import NotFoundError, one_of
from brain_git.findings import Finding, Report
from brain_git.formats.text import one_line
from brain_git.git.snapshot import Snapshot
from brain_git.research import report
from brain_git.research.report import SEVERITIES, Counts, Published

CHECK = "research"


@dataclass(frozen=True, kw_only=True)
class Decision(Report):
    """The gate's answer. `ok` is whether it passes, and each reason against is a finding."""

    report: str
    verdict: str
    fail_on: str
    totals: Counts


def threshold(fail_on: str) -> str:
    return one_of("level", fail_on, SEVERITIES)


def read_named(snapshot: Snapshot, file: Path) -> Published:
    """The report at a path: as the snapshot has it, if the path is in the repository."""
    file, top = file.resolve(), snapshot.repo.top
    if not file.is_relative_to(top):
        return read_file(file)
    for path in (each.relative_to(top).as_posix() for each in (file, file / report.FILE)):
        if (content := snapshot.read(path)) is not None:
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
    published: Published, fail_on: str, *, strict: bool, warnings: Sequence[Finding] = ()
) -> Decision:
    """An auditor's `checks`, where a report has them, decide in place of its risks."""
    found, level = published.report, threshold(fail_on)
    gating = SEVERITIES[: [*map(str, SEVERITIES)].index(level) + 1]
    if found.checks is None:
        findings = list(_risks(published, gating))
    else:
        findings = list(_checks(published, gating, strict=strict))
    if found.summary.verdict == "blocked":
        hint = "settle what blocks the work, then research again"
        findings.append(
            Finding(CHECK, "fail", published.path, None, "the verdict is blocked", hint)
        )
    return Decision(
        [*findings, *_off_schema(published), *warnings],
        report=published.path,
        verdict=found.summary.verdict,
        fail_on=level,
        totals=found.risk_totals,
    )


def _risks(published: Published, gating: Sequence[str]) -> Iterator[Finding]:
    for severity in gating:
        for component in published.report.components:
            for risk in (risk for risk in component.risks if risk.severity == severity):
                message = f"{severity} risk in {component.name}: {risk.title}"
                hint = one_line(risk.detail, 300) or "deal with it, then research again"
                yield Finding(CHECK, "fail", published.path, None, message, hint)


def _checks(published: Published, gating: Sequence[str], *, strict: bool) -> Iterator[Finding]:
    for check in published.report.checks or ():
        if check.severity not in gating or check.result == "pass":
            continue
        failed = check.result == "fail"
        yield Finding(
            CHECK,
            "fail" if failed or strict else "warn",
            check.file or published.path,
            check.line if check.file else None,
            f"{check.severity} check {'failed' if failed else 'is undecided'}: {check.title}",
            "fix the code and audit again" if failed else "check it by hand; --strict fails on it",
        )


def _off_schema(published: Published) -> list[Finding]:
    """Only a warning: what the outcome rests on was checked when the report was read."""
    from jsonschema import Draft7Validator

    errors = list(Draft7Validator(report.schema()).iter_errors(published.data))
    if not errors:
        return []
    more = f" (and {len(errors) - 1} more)" if errors[1:] else ""
    message = f"off the schema at {errors[0].json_path}: {one_line(errors[0].message, 120)}{more}"
    hint = "`git brain research schema` prints the schema"
    return [Finding(CHECK, "warn", published.path, None, message, hint)]
