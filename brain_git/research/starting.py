"""Beginning a run."""

import os
import re
from datetime import datetime, timedelta

from brain_git.findings import Finding
from brain_git.formats.yaml_read import as_bool
from brain_git.research import proposing, report
from brain_git.research import run as runs
from brain_git.research.dependencies import Dependencies
from brain_git.research.requirements import Requirements
from brain_git.research.run import Run
from brain_git.store.change import Change
from brain_git.store.view import View

_ID = "%Y%m%d-%H%M%S"
_TIME = re.compile(r"[12]\d{7}-\d{6}")


def switched_on(name: str, flag: bool) -> bool:
    """A flag, or its variable in the environment."""
    return flag or as_bool(os.environ.get(f"BRAINBLAST_{name}", ""))


def start(
    view: View, requirements: Requirements, *, fresh: bool, ci: bool
) -> tuple[Change, Run, list[Finding]]:
    earlier, dependencies = report.runs(view.snapshot), Dependencies(view.snapshot)
    run = Run(
        id=_free_id(view.now, earlier),
        date=view.now.date().isoformat(),
        requirements=requirements.path,
        fresh=fresh,
        ci=ci,
        proposals=proposing.propose(requirements.text, dependencies.direct),
    )
    change = Change(f"start research {run.id}")
    change.write(f"{run.folder}/requirements.md", requirements.text)
    runs.save(run, change)
    if earlier and not report.is_finished(view.snapshot, earlier[-1]):
        change.notes.append(f"run {earlier[-1]} was never finished; what it cached still counts")
    if not requirements.inside or view.repo.ignored([requirements.path]):
        change.notes.append(f"git does not hold {requirements.path}, but `finish` commits a copy")
    return change, run, dependencies.unreadable


def _free_id(now: datetime, earlier: list[str]) -> str:
    """The time, unless a run from another time zone, or the same second, is not before it."""
    id, last = now.strftime(_ID), max(filter(_TIME.fullmatch, earlier), default="")
    if id > last:
        return id
    try:
        return (datetime.strptime(last, _ID) + timedelta(seconds=1)).strftime(_ID)
    except ValueError:
        return _free_id(now, [each for each in earlier if each != last])
