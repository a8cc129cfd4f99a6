"""`verify`: hold a range of commits to the rules that the hook holds one commit to."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from brain_git.audit import debts
from brain_git.audit.debts import Debt
from brain_git.findings import Finding, Report
from brain_git.formats.text import one_line, some
from brain_git.formats.trailers import Key
from brain_git.git import ranges, revisions
from brain_git.git.log import Commit
from brain_git.git.ranges import Range
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot
from brain_git.rules import append_only, claims, opaque, secrets
from brain_git.store import places
from brain_git.store.view import View, around
from brain_git.write.workspace import Workspace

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
    head = view_at(workspace, span.head)
    commits = span.steps(head.repo, places.folders(head))
    owed = debts.outstanding(head, span, commits)
    mends = {first: _mend(head.repo, first) for first in {debt.commits[0].id for debt in owed}}
    findings = [found for debt in owed for found in _describe(debt, mends[debt.commits[0].id])]
    findings += [_blamed(found, [commit]) for found, commit in _past_the_gate(head, commits)]
    findings = opaque.dismiss(head, findings)
    findings += opaque.check(head, {path for commit in commits for path in commit.changes})
    findings += _cut_short(head.repo, commits)
    findings = secrets.mask_findings(head, list(dict.fromkeys(findings)))
    return Verification(findings, span.name, len({commit.id for commit in commits}))


def view_at(workspace: Workspace, commit: str) -> View:
    tree = workspace.repo.resolve(commit, "tree") or workspace.repo.empty_tree
    return workspace.view_of(Snapshot(workspace.repo, tree))


def _mend(repo: Repository, commit: str) -> str:
    """The command that mends a commit, whatever else is waiting to be committed."""
    pushed = revisions.is_published(repo, commit)
    return f"{append_only.MEND} --since {commit[:7]}~" if pushed else append_only.MEND


def _describe(debt: Debt, mend: str) -> Iterator[Finding]:
    for finding in append_only.describe(debt.breach, mend):
        if debt.override:
            hint = f"nothing to do: {Key.OVERRIDE} says {one_line(debt.override)!r}"
            yield _blamed(replace(finding, severity="warn", hint=hint), debt.commits)
        else:
            hint = f"{finding.hint}; if the commit was a mistake, `git revert` it"
            yield _blamed(replace(finding, hint=hint), debt.commits)


def _blamed(finding: Finding, commits: Sequence[Commit]) -> Finding:
    ids = some([commit.id[:7] for commit in commits], _NAME_UP_TO)
    noun = "commits" if commits[1:] else "commit"
    return replace(finding, message=f"{finding.message} ({noun} {ids})")


def _cut_short(repo: Repository, commits: Sequence[Commit]) -> Iterator[Finding]:
    """Warn of the oldest commit of a shallow clone, which has no parent to be compared with."""
    edges = revisions.shallow_edges(repo)
    for commit in commits:
        if commit.id in edges:
            message = f"this clone is shallow, so {commit.id[:7]} and older commits went unchecked"
            yield Finding(append_only.CHECK, "warn", None, None, message, "`git fetch --unshallow`")


def _past_the_gate(head: View, commits: Sequence[Commit]) -> Iterator[tuple[Finding, Commit]]:
    """The secrets and reversed claims still at the head, each with the commit that added it."""
    touched = {path for commit in commits for path in commit.changes}
    by_commit = defaultdict(list)
    for commit in reversed(commits):
        by_commit[commit.id].append(commit)
    for module in (secrets, claims):
        yield from _trace(head, module.check(head, touched), list(by_commit.values()), module.judge)


def _trace(
    head: View, standing: list[Finding], newest_first: list[list[Commit]], judge: Judge
) -> Iterator[tuple[Finding, Commit]]:
    """Find the commit that added each finding. A commit is given as one diff for each parent."""
    paths_of = {finding: {finding.path or ""} for finding in standing}
    for diffs in newest_first:
        commit = diffs[0]
        concerned = [f for f, paths in paths_of.items() if not paths.isdisjoint(commit.changes)]
        # A merge that equals one of its parents brings nothing of its own.
        if not concerned or len(diffs) < len(commit.parents):
            continue
        refused = set.intersection(*(_refusals(head, diff, judge) for diff in diffs))
        for finding in concerned:
            if any((path, finding.message) in refused for path in paths_of[finding]):
                del paths_of[finding]
                yield replace(finding, severity="fail"), commit
            else:
                # The text may have moved here from a file that this commit removed.
                paths_of[finding] |= {path for path, step in commit.changes.items() if not step.new}


def _refusals(head: View, commit: Commit, judge: Judge) -> set[tuple[str | None, str]]:
    found = judge(*around(head, commit), commit.changes)
    return {(finding.path, finding.message) for finding in found if finding.severity == "fail"}
