"""A branch's findings and lessons together, from one diff and one search of the history."""

from typing import NamedTuple

from brain_git.check import changes, lessons, rule, undoing, vanished
from brain_git.check.files import TooLargeError
from brain_git.check.lessons import Lesson
from brain_git.check.run import Finder, judge, unchecked
from brain_git.findings import Finding
from brain_git.write.workspace import Workspace


class BranchReview(NamedTuple):
    findings: list[Finding]
    lessons: list[Lesson]


def review(workspace: Workspace, fork: str, tip: str | None) -> BranchReview:
    """Judge a branch's code, and with no `tip` its uncommitted work. A huge change only warns."""
    try:
        work = changes.of_branch(workspace, fork, tip)
    except TooLargeError as error:
        return BranchReview([unchecked(error.message, error.hint)], [])
    undone = undoing.unannounced(work)
    checks: list[Finder] = [rule.find, vanished.find, lambda diff: undoing.warnings(diff, undone)]
    findings = list(judge(work, checks=checks))
    return BranchReview(findings, lessons.find(workspace, work, undone=undone))
