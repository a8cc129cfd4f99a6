"""The reports and runs that count: the newest of each requirements file."""

from brain_git.errors import BrainError, NotFoundError
from brain_git.git.snapshot import Snapshot
from brain_git.research import report, runs
from brain_git.research.report import Published


def newest_reports(snapshot: Snapshot) -> list[Published]:
    """The newest report of each requirements file, newest first. Raises if there is none.

    If an audit is newer than the newest run's report, it takes that report's place.
    """
    latest = report.latest(snapshot)
    if not latest:
        raise NotFoundError(
            f"there is no report in {report.FOLDER}",
            "give the path of one, or begin with `git brain research start`",
        )
    reports = [latest]
    run_ids = newest_runs(snapshot, report.finished_runs(snapshot))
    for id in run_ids[1:]:  # `latest` stands for the first.
        path = f"{report.RUNS}/{id}/{report.FILE}"
        reports.append(report.read(snapshot.read(path) or b"", path))
    return reports


def newest_runs(snapshot: Snapshot, ids: list[str]) -> list[str]:
    """The newest of these runs for each requirements file, newest first.

    Another program's runs name no file, so they count as being about one and the same.
    """
    newest: dict[str | None, str] = {}
    for id in report.newest_first(ids):
        try:
            run = runs.read(snapshot, f"{report.RUNS}/{id}")
        except BrainError:
            newest[id] = id  # Nothing shows that a later run has replaced it.
            continue
        newest.setdefault(run.requirements if run else None, id)
    return list(newest.values())
