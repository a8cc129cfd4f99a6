"""Checking from a hook, which must let the work go on if it cannot decide in time.

Rules come first and have a longer limit of their own, so a busy machine lets no breach through.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from threading import Event, Thread
from typing import TypeVar

from brain_git.check.diff import Diff
from brain_git.check.run import unchecked
from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.git.repository import Repository
from brain_git.write.workspace import Workspace

T = TypeVar("T")
Judge = Callable[[Workspace], Iterable[T]]

SETTING = "brain.checkSeconds"
_USUAL_SECONDS = 4.0
_MOST_SECONDS = 3600.0
_AGENT_RULE_SECONDS = 10.0
"""An agent gives a hook up after 15 seconds, without a word."""
_HISTORY_SECONDS = 0.15
_BY_HAND = f"`git brain check` has no time limit; the hooks' limit is {SETTING}"


def _nothing(workspace: Workspace) -> list[T]:
    """A check that finds nothing."""
    return []


def in_time(
    workspace: Workspace,
    judge: Judge[T] = _nothing,
    *,
    rules: Judge[T] = _nothing,
    rule_seconds: float | None = None,
) -> list[T | Finding]:
    """What `rules` and then `judge` find in time, with a warning if either failed or was late.

    `judge` has the seconds of the setting, once the rules are decided. `rules` has as many, or
    `rule_seconds` if that is more: by default, as long as an agent will wait. Both run in a thread
    that ends with the process, on a workspace that nothing else uses.
    """
    findings: list[T | Finding] = []
    decided = Event()

    def collect() -> None:
        """Run both checks, and turn any error into a warning."""
        try:
            own = workspace.reopened()
            findings.extend(rules(own))
            decided.set()
            for finding in judge(own):  # One by one, so that what is found in time counts.
                findings.append(finding)
        except BrainError as error:
            findings.append(unchecked(f"not checked: {error.message}", error.hint))
        except Exception as error:  # noqa: BLE001 - No fault of ours may stop the work.
            findings.append(unchecked(f"not checked: {error!r}", "run `git brain check`"))
        finally:
            decided.set()

    try:
        seconds = _seconds(workspace.home)
    except ValueError:
        seconds = _USUAL_SECONDS
        problem = f"{SETTING} is not a number of seconds, and was taken as {seconds:g}"
        findings.append(unchecked(problem, f"run `git config --unset {SETTING}`"))
    if not seconds:
        return []
    thread = Thread(target=collect, daemon=True)
    thread.start()
    rule_seconds = max(seconds, rule_seconds or _AGENT_RULE_SECONDS)
    if not decided.wait(rule_seconds):
        problem = f"the change was not checked, as its rules took over {rule_seconds:g} s"
        return [*findings, unchecked(problem, _BY_HAND)]
    if judge is not _nothing:
        thread.join(seconds)
        if thread.is_alive():
            problem = f"the change was not checked to the end, as that took over {seconds:g} s"
            return [*findings, unchecked(problem, _BY_HAND)]
    return findings


def hurried(diff: Diff) -> Diff:
    """The same change, with only a moment for reading the log, since a hook is waiting."""
    return replace(diff, history_seconds=_HISTORY_SECONDS)


def _seconds(repo: Repository) -> float:
    """How long a hook may check; 0 turns checking off. Raises `ValueError` for a bad setting."""
    seconds = float(repo.config.get(SETTING.lower(), _USUAL_SECONDS))
    if seconds < 0 or math.isnan(seconds):
        raise ValueError(seconds)
    return min(seconds, _MOST_SECONDS)
