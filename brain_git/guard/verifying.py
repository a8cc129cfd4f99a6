"""Holding a range of commits to the rules that the hook holds one commit to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from brain_git.checks import timeline
from brain_git.findings import Finding, Report
from brain_git.formats.text import one_line
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot
from brain_git.guard import debts, ranges
from brain_git.guard.debts import Debt
from brain_git.guard.ranges import Range
from brain_git.view import View
from brain_git.workspace import Workspace

_NAME_UP_TO = 3


@dataclass(frozen=True)
class Verification(Report):
    range: str = ""
    commits: int = 0
    """How many commits of the range touch the brain."""


def verify(workspace: Workspace, base: str | None, head: str = "HEAD") -> Verification:
    """Check what `head` has and `base` lacks; with no base, everything since `init`."""
    repo = workspace.repo
    span = ranges.between(repo, base, head) if base else ranges.since_init(repo, head)
    return verify_range(workspace, span)


def verify_range(workspace: Workspace, span: Range) -> Verification:
    repo = workspace.repo
    head = workspace.view_of(Snapshot(repo, repo.resolve(span.head, "tree") or span.head))
    commits = debts.steps(head, span, head.layout.folders)
    owed = debts.outstanding(head, span, commits)
    findings = [finding for debt in owed for finding in _describe(head, debt)]
    findings += _cut_short(repo, commits)
    return Verification(list(dict.fromkeys(findings)), span.name, len({c.id for c in commits}))


def _describe(view: View, debt: Debt) -> Iterator[Finding]:
    first = debt.commits[0].id
    pushed = view.repo.line("for-each-ref", "--count=1", "--contains", first, "refs/remotes")
    mend = f"{timeline.MEND} --since {first[:7]}~" if pushed else timeline.MEND
    for finding in timeline.describe(debt.breach, mend):
        message = f"{finding.message} in {_names(debt.commits)}"
        if debt.override:
            hint = f"nothing to do: {debts.OVERRIDE} says {one_line(debt.override, 200)!r}"
            yield replace(finding, severity="warn", message=message, hint=hint)
        else:
            hint = f"{finding.hint}; if the commit was a mistake, `git revert` it"
            yield replace(finding, message=message, hint=hint)


def _names(commits: Sequence[Commit]) -> str:
    more = f" and {len(commits) - _NAME_UP_TO} more" if commits[_NAME_UP_TO:] else ""
    return ", ".join(commit.id[:7] for commit in commits[:_NAME_UP_TO]) + more


def _cut_short(repo: Repository, commits: Sequence[Commit]) -> Iterator[Finding]:
    """At the edge of a shallow clone a commit seems to add everything, and so to break no rule."""
    edges = repo.common_dir / "shallow"
    for commit in commits if edges.exists() else ():
        if not commit.parents and commit.id in edges.read_text():
            message = f"this clone is shallow, so {commit.id[:7]} and older commits went unchecked"
            yield Finding(timeline.CHECK, "warn", None, None, message, "`git fetch --unshallow`")
