"""Running the checks on a change."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from brain_git.check import changes, rule, undoing, vanished
from brain_git.check.diff import Diff
from brain_git.check.files import TooLargeError
from brain_git.errors import NotFoundError, UsageError
from brain_git.findings import Finding, Report
from brain_git.git import log, revisions
from brain_git.git.repository import Repository
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

Finder = Callable[[Diff], list[Finding]]

WARNINGS: tuple[Finder, ...] = (vanished.find, undoing.find)
"""The checks that never fail a change, the quicker first."""
CHECKS: tuple[Finder, ...] = (rule.find, *WARNINGS)
UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Check(Report):
    """What `check` made of a change."""

    change: str = ""
    """What was judged: `uncommitted work`, `staged work`, or the range as it was given."""
    file_count: int = 0
    """How many files of code it changes."""
    strict: bool = False
    """Whether a warning counts against `ok`."""

    @property
    def ok(self) -> bool:
        return not self.findings if self.strict else super().ok


def check(
    workspace: Workspace, range: str | None = None, *, staged: bool = False, strict: bool = False
) -> Check:
    """Judge a change to code against the history, the pages' rules and the names that they use.

    By default that is the uncommitted work, new files included. It needs no brain. The rules of
    the user's global brain count too.

    Args:
        range: `A..B` is what B has changed since it left A, and `A^!` is one commit. `A` alone is
            what this branch has changed since it left A, with the uncommitted work.
        staged: Judge what the next commit would hold.
        strict: A warning makes the result not `ok`.
    """
    if range is not None and staged:
        raise UsageError("a range and --staged exclude each other", "give one")
    if workspace.options.at is not None:
        raise UsageError("a check reads the brain as its change leaves it", "leave out `at`")
    workspace = workspace.with_code()
    workspace.home.forget_config()
    checks = (*rule_checks(workspace), *WARNINGS)
    if range is not None:
        diff = of_range(workspace, range.strip())
        return Check(list(judge(diff, checks=checks)), range.strip(), len(diff.files), strict)
    make_diff = partial(changes.staged if staged else changes.uncommitted, workspace)
    diff = make_diff()
    findings = judge(diff, lambda: map(make_diff, workspace.home.merge_heads()), checks)
    return Check(list(findings), f"{diff.kind} work", len(diff.files), strict)


def rule_checks(workspace: Workspace) -> list[Finder]:
    """The checks of the project's rules and of the global brain's. `ci` leaves out the second."""
    return [rule.find, partial(rule.find_global, workspace)]


def judge(
    diff: Diff,
    other_sides: Callable[[], Iterable[Diff]] = list,
    checks: Sequence[Finder] = CHECKS,
) -> Iterator[Finding]:
    """What each check finds in a change, in the order of its files and lines.

    `other_sides` gives the same work as a change from other commits, such as the other parent of a
    merge. A finding counts only if it holds against each of them too.
    """
    if not diff.files:
        return
    if diff.brain.is_visiting:  # The project's own check has the history and the instructions.
        checks = [find for find in checks if find is rule.find]
    sides = cache(lambda: list(other_sides()))
    for find in checks:
        findings = find(diff)
        if not findings:
            continue
        for side in sides():
            places = {finding.place for finding in find(side)}
            findings = [finding for finding in findings if finding.place in places]
        yield from sorted(findings, key=lambda finding: (finding.path or "", finding.line or 0))


def judge_branch(
    workspace: Workspace, fork: str | None, tip: str | None, brain: View | None = None
) -> list[Finding]:
    """Judge a branch for `ci`, where a change that is too large is only a warning.

    With no `tip`, the uncommitted work counts too. `brain` has the pages, if not the branch itself.
    """
    try:
        diff = changes.of_branch(workspace, fork, tip)
    except TooLargeError as error:
        return [unchecked(error.message, error.hint)]
    return list(judge(replace(diff, brain=brain or diff.brain)))


def unchecked(reason: str, hint: str) -> Finding:
    """The warning that a change was let through without a verdict."""
    return Finding(UNCHECKED, "warn", None, None, reason, hint)


def of_range(workspace: Workspace, text: str) -> Diff:
    """The change that a range names, as it was typed."""
    repo = workspace.home
    if not text:
        raise UsageError("the range is empty", "leave it out, or name one such as main..HEAD")
    if text.endswith("^!"):
        commit = log.read(repo, _commit(repo, text.removesuffix("^!")))
        if commit.id in revisions.shallow_edges(repo):
            raise NotFoundError(f"this clone lacks the parent of {commit.id[:7]}", revisions.DEEPEN)
        return changes.between(workspace, commit.first_parent, commit.id)
    start, dots, end = re.sub(r"\.{2,3}", "..", text, count=1).partition("..")
    start = start or "HEAD"
    end = end or "HEAD"
    tip = _commit(repo, end)
    fork = revisions.merge_base(repo, tip, _commit(repo, start))
    if not fork:
        hint = revisions.DEEPEN if revisions.is_shallow(repo) else "name another start"
        raise NotFoundError(f"{end} shares no commit with {start}", hint)
    if dots:
        return changes.between(workspace, fork, tip)
    return changes.uncommitted(workspace, fork)


def _commit(repo: Repository, revision: str) -> str:
    """The id of the commit that a revision names. Raises if it names none."""
    commit = repo.resolve(revision)
    if not commit:
        raise revisions.unknown(repo, revision, "a commit", "a range such as main..HEAD")
    return commit
