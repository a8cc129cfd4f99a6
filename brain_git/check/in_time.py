"""Checking from a hook, which must let the work go on if it cannot decide in time."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from threading import Thread

from brain_git.check.diff import Diff
from brain_git.check.run import unchecked
from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.git.repository import Repository
from brain_git.write.workspace import Workspace

SETTING = "brain.checkSeconds"
_USUAL_SECONDS = 4.0
_MOST_SECONDS = 3600.0
_HISTORY_SECONDS = 0.15
_BY_HAND = "`git brain check` has no time limit"


def in_time(workspace: Workspace, judge: Callable[[Workspace], Iterable[Finding]]) -> list[Finding]:
    """What `judge` has found when the time is up, with a warning if it did not finish or failed.

    It runs in a thread that ends with the process, on a workspace that nothing else uses.
    """
    findings: list[Finding] = []

    def collect() -> None:
        try:
            for finding in judge(workspace.reopened()):
                findings.append(finding)
        except BrainError as error:
            findings.append(unchecked(f"not checked: {error.message}", error.hint))
        except Exception as error:  # noqa: BLE001 - No fault of ours may stop the work.
            findings.append(unchecked(f"not checked: {error!r}", "run `git brain check`"))

    try:
        seconds = _seconds(workspace.home)
    except ValueError:
        problem = f"not checked: {SETTING} is not a number of seconds"
        return [unchecked(problem, f"run `git config --unset {SETTING}`")]
    if not seconds:
        return []
    thread = Thread(target=collect, daemon=True)
    thread.start()
    thread.join(seconds)
    if thread.is_alive():
        problem = f"the change was not checked to the end, as that took over {seconds:g} s"
        return [*findings, unchecked(problem, f"{_BY_HAND}; the hooks' limit is {SETTING}")]
    return findings


def hurried(diff: Diff) -> Diff:
    """The same change, for checks that someone is waiting for."""
    return replace(diff, history_seconds=_HISTORY_SECONDS)


def _seconds(repo: Repository) -> float:
    """How long a hook may check. With 0 it does not check at all."""
    seconds = float(repo.config.get(SETTING.lower(), _USUAL_SECONDS))
    if seconds < 0 or math.isnan(seconds):
        raise ValueError(seconds)
    return min(seconds, _MOST_SECONDS)
