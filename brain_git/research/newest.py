"""The reports and runs that count: the newest of each requirements file."""

from brain_git.errors import BrainError, NotFoundError
from brain_git.git.snapshot import Snapshot
from brain_git.research import report, runs
from brain_git.research.report import (
    Published,
)


def newest_reports(snapshot: Snapshot) -> list[Published]:
    """The newest report of each requirements file, newest first. Raises if there is none.

    A later audit stands in for the newest run.
    """
    latest = report.latest(snapshot)
    if not latest:
        raise NotFoundError(
            f"there is no report in {report.FOLDER}",
            "give the path of one, or begin with `git brain research start`",
        )
    others = newest_runs(snapshot, report.finished_runs(snapshot))[1:]
    paths = [f"{report.RUNS}/{id}/{report.FILE}" for id in others]
    return [latest, *(report.read(snapshot.read(path) or b"", path) for path in paths)]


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
