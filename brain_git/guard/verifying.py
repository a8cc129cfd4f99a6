"""Holding a range of commits to the rules that the hook holds one commit to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from brain_git.checks import secrets, territory, timeline
from brain_git.findings import Finding, Report
from brain_git.formats.text import one_line, some
from brain_git.git import revisions
from brain_git.git.log import Commit
from brain_git.git.repository import EMPTY_TREE, Repository
from brain_git.git.snapshot import Snapshot
from brain_git.guard import debts, forced, ranges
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


def verify_named(workspace: Workspace, text: str | None) -> Verification:
    """Check the range that a user spelled, or the default one."""
    repo = workspace.repo
    if text is not None:
        return verify_range(workspace, ranges.parse(repo, text))
    workspace.view().require_brain()
    if not repo.head().commit:
        return Verification(range="all history")
    return verify_range(workspace, ranges.default(repo, workspace.layout.folders))


def verify_range(workspace: Workspace, span: Range) -> Verification:
    head = view_at(workspace, span.head)
    commits = debts.steps(head, span, territory.folders(head))
    owed = debts.outstanding(head, span, commits)
    mends = {first: _mend(head.repo, first) for first in {debt.commits[0].id for debt in owed}}
    findings = [found for debt in owed for found in _describe(debt, mends[debt.commits[0].id])]
    findings += [_blamed(found, [commit]) for found, commit in forced.past_the_gate(head, commits)]
    findings += _cut_short(head.repo, commits)
    findings = secrets.mask_findings(head, list(dict.fromkeys(findings)))
    return Verification(findings, span.name, len({commit.id for commit in commits}))


def view_at(workspace: Workspace, commit: str) -> View:
    tree = workspace.repo.resolve(commit, "tree") or EMPTY_TREE
    return workspace.view_of(Snapshot(workspace.repo, tree))


def _mend(repo: Repository, commit: str) -> str:
    """The command that mends a commit, whatever else is waiting to be committed."""
    pushed = repo.line("for-each-ref", "--count=1", "--contains", commit, "refs/remotes")
    return f"{timeline.MEND} --since {commit[:7]}~" if pushed else timeline.MEND


def _describe(debt: Debt, mend: str) -> Iterator[Finding]:
    for finding in timeline.describe(debt.breach, mend):
        if debt.override:
            hint = f"nothing to do: {debts.OVERRIDE} says {one_line(debt.override)!r}"
            yield _blamed(replace(finding, severity="warn", hint=hint), debt.commits)
        else:
            hint = f"{finding.hint}; if the commit was a mistake, `git revert` it"
            yield _blamed(replace(finding, hint=hint), debt.commits)


def _blamed(finding: Finding, commits: Sequence[Commit]) -> Finding:
    ids = some([commit.id[:7] for commit in commits], _NAME_UP_TO)
    noun = "commits" if commits[1:] else "commit"
    return replace(finding, message=f"{finding.message} ({noun} {ids})")


def _cut_short(repo: Repository, commits: Sequence[Commit]) -> Iterator[Finding]:
    """At the edge of a shallow clone a commit seems to add everything, and so to break no rule."""
    edges = revisions.shallow_edges(repo)
    for commit in commits:
        if commit.id in edges:
            message = f"this clone is shallow, so {commit.id[:7]} and older commits went unchecked"
            yield Finding(timeline.CHECK, "warn", None, None, message, "`git fetch --unshallow`")
