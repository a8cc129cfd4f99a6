"""Holding a range of commits to the rules that the hook holds one commit to."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from brain_git.checks import claims, secrets, territory, timeline
from brain_git.checks.gate import Check
from brain_git.findings import Finding, Report
from brain_git.formats.text import one_line
from brain_git.git.log import Commit
from brain_git.git.repository import EMPTY_TREE, Repository
from brain_git.git.snapshot import Snapshot
from brain_git.guard import debts, ranges
from brain_git.guard.debts import Debt
from brain_git.guard.ranges import Range
from brain_git.view import View
from brain_git.workspace import Workspace

Judge = Callable[[View, View, Collection[str]], list[Finding]]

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
    head = _at(workspace.view_of(Snapshot(workspace.repo, EMPTY_TREE)), span.head)
    commits = debts.steps(head, span, territory.folders(head))
    owed = debts.outstanding(head, span, commits)
    findings = [finding for debt in owed for finding in _describe(head, debt)]
    findings += _forced_in(head, commits, secrets.check, secrets.judge)
    findings += _forced_in(head, commits, claims.check, claims.judge)
    findings += _cut_short(head.repo, commits)
    findings = secrets.mask_findings(head, list(dict.fromkeys(findings)))
    return Verification(findings, span.name, len({commit.id for commit in commits}))


def _forced_in(
    head: View, commits: Sequence[Commit], check: Check, judge: Judge
) -> Iterator[Finding]:
    """What a check finds at the head, if the gate would have refused a commit for bringing it."""
    standing = check(head, {path for commit in commits for path in commit.changes})
    for commit in commits:
        if not any(finding.path in commit.changes for finding in standing):
            continue
        after = _at(head, commit.id)
        sides = [_at(head, parent) for parent in commit.parents or [EMPTY_TREE]]
        refused = set.intersection(*(_refusals(judge, side, after) for side in sides))
        for finding in (f for f in standing if (f.path, f.message) in refused):
            yield replace(
                finding, severity="fail", message=f"{finding.message} ({_names([commit])})"
            )
        standing = [f for f in standing if (f.path, f.message) not in refused]


def _refusals(judge: Judge, before: View, after: View) -> set[tuple[str | None, str]]:
    changed = after.snapshot.changes_since(before.snapshot, *territory.folders(after))
    return {(f.path, f.message) for f in judge(before, after, changed) if f.severity == "fail"}


def _at(view: View, commit: str) -> View:
    return view.of(Snapshot(view.repo, view.repo.resolve(commit, "tree") or EMPTY_TREE))


def _describe(view: View, debt: Debt) -> Iterator[Finding]:
    first = debt.commits[0].id
    pushed = view.repo.line("for-each-ref", "--count=1", "--contains", first, "refs/remotes")
    mend = f"{timeline.MEND} --since {first[:7]}~" if pushed else timeline.MEND
    for finding in timeline.describe(debt.breach, mend):
        message = f"{finding.message} ({_names(debt.commits)})"
        if debt.override:
            hint = f"nothing to do: {debts.OVERRIDE} says {one_line(debt.override, 200)!r}"
            yield replace(finding, severity="warn", message=message, hint=hint)
        else:
            hint = f"{finding.hint}; if the commit was a mistake, `git revert` it"
            yield replace(finding, message=message, hint=hint)


def _names(commits: Sequence[Commit]) -> str:
    more = f" and {len(commits) - _NAME_UP_TO} more" if commits[_NAME_UP_TO:] else ""
    ids = ", ".join(commit.id[:7] for commit in commits[:_NAME_UP_TO])
    return f"commit{'s' if commits[1:] else ''} {ids}{more}"


def _cut_short(repo: Repository, commits: Sequence[Commit]) -> Iterator[Finding]:
    """At the edge of a shallow clone a commit seems to add everything, and so to break no rule."""
    edges = repo.common_dir / "shallow"
    for commit in commits if edges.exists() else ():
        if not commit.parents and commit.id in edges.read_text():
            message = f"this clone is shallow, so {commit.id[:7]} and older commits went unchecked"
            yield Finding(timeline.CHECK, "warn", None, None, message, "`git fetch --unshallow`")
