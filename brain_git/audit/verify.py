"""`verify`: hold a range of commits to the rules that the hook holds one commit to."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from brain_git.audit import debts
from brain_git.audit.debts import Debt
from brain_git.findings import Finding, Report
from brain_git.formats import corrections
from brain_git.formats.text import one_line, some
from brain_git.formats.trailers import Key
from brain_git.git import ranges, revisions
from brain_git.git.log import Commit
from brain_git.git.ranges import Range
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot
from brain_git.rules import append_only, breach_findings, claims, opaque, secrets
from brain_git.store import places
from brain_git.store.view import View, around
from brain_git.write.workspace import Workspace

Judge = Callable[[View, View, Collection[str]], list[Finding]]


_REVERT = "if the commit was a mistake, `git revert` it"
_NAME_UP_TO = 3


@dataclass(frozen=True)
class Verification(Report):
    range: str = ""
    commits: int = 0
    """How many commits of the range touch the brain."""


def verify(workspace: Workspace, base: str | None, head: str = "HEAD") -> Verification:
    """Check what `head` has and `base` lacks; with no base, everything since `init`."""
    if base:
        return verify_range(workspace, ranges.between(workspace.repo, base, head))
    return verify_range(workspace, ranges.since_init(workspace.repo, head))


def verify_named(workspace: Workspace, range: str | None = None) -> Verification:
    """Find the commits of `A..B` that broke a rule and were not mended.

    With no range: what is unpushed or, if nothing is, everything since `init`.
    """
    repo = workspace.repo
    if range is not None:
        return verify_range(workspace, ranges.parse(repo, range))
    workspace.view().require_brain()
    if not repo.head().commit:
        return Verification(range="all history")
    return verify_range(workspace, ranges.default(repo, workspace.layout.folders))


def verify_range(workspace: Workspace, span: Range) -> Verification:
    """Find the breaches, secrets and reversed claims that a range added and that still stand."""
    head = view_at(workspace, span.head)
    commits = span.steps(head.repo, places.folders(head))
    touched: set[str] = set()
    for commit in commits:
        touched.update(commit.changes)
    findings = list(_describe(head.repo, debts.outstanding(head, span, commits)))
    findings += _secrets_and_claims(head, commits, touched)
    findings = opaque.dismiss(head, findings)
    findings += opaque.check(head, touched)
    findings += _cut_short(head.repo, commits)
    findings = secrets.mask_findings(head, list(dict.fromkeys(findings)))
    return Verification(findings, span.name, len({commit.id for commit in commits}))


def view_at(workspace: Workspace, commit: str) -> View:
    """The brain as a commit or a tree has it. It is empty if this clone lacks that."""
    repo = workspace.repo
    tree = repo.resolve(commit, "tree") or repo.empty_tree
    is_other_commit = repo.resolve(commit) not in (None, repo.head().commit)
    if is_other_commit and repo.is_ancestor(commit, "HEAD"):
        # Read as `--at` reads, which keeps redacted text out of the catalog.
        return workspace.with_options(workspace.options._replace(at=commit)).view()
    return workspace.view_of(Snapshot(repo, tree))


def _mending_command(repo: Repository, commit: str) -> str:
    """The command that mends a commit, whatever else is waiting to be committed."""
    if revisions.is_published(repo, commit):
        return f"{breach_findings.MEND} --since {commit[:7]}~"
    return breach_findings.MEND


def _describe(repo: Repository, owed: list[Debt]) -> Iterator[Finding]:
    """The findings for these debts. One with an override only warns."""
    first_commits = {debt.commits[0].id for debt in owed}
    commands = {commit: _mending_command(repo, commit) for commit in first_commits}
    for debt in owed:
        mend = commands[debt.commits[0].id]
        for finding in _findings_of(debt, mend):
            yield _blamed(finding, debt.commits)


def _findings_of(debt: Debt, mend: str) -> Iterator[Finding]:
    """The findings for one debt, whose hints name the command `mend`."""
    if debt.override:
        hint = f"nothing to do: {Key.OVERRIDE} says {one_line(debt.override)!r}"
        for finding in breach_findings.describe(debt.breach, mend):
            yield replace(finding, severity="warn", hint=hint)
        return
    for finding in breach_findings.unexplained(debt.breach, mend):
        yield _unexplained(finding, debt)
    for finding in breach_findings.losses(debt.breach, mend):
        yield replace(finding, hint=f"{finding.hint}; {_REVERT}")


def _unexplained(finding: Finding, debt: Debt) -> Finding:
    """The finding for a truth that was edited by hand, perhaps by someone without the program.

    A correction of spelling changes no belief, so it only warns.
    """
    before = debt.breach.before
    after = debt.breach.after or before
    has_same_header = before.header.fields == after.header.fields
    if has_same_header and corrections.is_respelled(before.truth, after.truth):
        hint = f"only its spelling changed, so this can stay; {finding.hint}"
        return replace(finding, severity="warn", hint=hint)
    line = f"- {debt.commits[-1].time.date()}: WHY"
    hint = f"{finding.hint}; without git brain, end the timeline with the line `{line}`; {_REVERT}"
    return replace(finding, hint=hint)


def _blamed(finding: Finding, commits: Sequence[Commit]) -> Finding:
    """The finding, with the commits at fault named in its message."""
    ids = some([commit.id[:7] for commit in commits], _NAME_UP_TO)
    noun = "commits" if len(commits) > 1 else "commit"
    return replace(finding, message=f"{finding.message} ({noun} {ids})")


def _cut_short(repo: Repository, commits: Sequence[Commit]) -> Iterator[Finding]:
    """Warn of the oldest commit of a shallow clone, which has no parent to be compared with."""
    edges = revisions.shallow_edges(repo)
    for commit in commits:
        if commit.id in edges:
            message = f"this clone is shallow, so {commit.id[:7]} and older commits went unchecked"
            yield Finding(append_only.CHECK, "warn", None, None, message, "`git fetch --unshallow`")


def _secrets_and_claims(
    head: View, commits: Sequence[Commit], touched: set[str]
) -> Iterator[Finding]:
    """The secrets and reversed claims still at the head, each naming the commit that added it."""
    diffs_by_commit = defaultdict(list)
    for commit in reversed(commits):
        diffs_by_commit[commit.id].append(commit)
    newest_first = list(diffs_by_commit.values())
    yield from _trace(head, secrets.check(head, touched), newest_first, secrets.judge)
    yield from _trace(head, claims.check(head, touched), newest_first, claims.judge)


def _trace(
    head: View, standing: list[Finding], newest_first: list[list[Commit]], judge: Judge
) -> Iterator[Finding]:
    """Blame each finding on the commit that added it.

    Each item of `newest_first` is one commit, given once for each parent from which it differs.
    """
    untraced = {finding: {finding.path or ""} for finding in standing}
    for diffs in newest_first:
        commit = diffs[0]
        concerned = [one for one, paths in untraced.items() if not paths.isdisjoint(commit.changes)]
        # A merge that equals one of its parents brings nothing of its own.
        if not concerned or len(diffs) < len(commit.parents):
            continue
        refused = set.intersection(*(_refusals(head, diff, judge) for diff in diffs))
        removed = {path for path, step in commit.changes.items() if not step.new}
        for finding in concerned:
            if any((path, finding.message) in refused for path in untraced[finding]):
                del untraced[finding]
                yield _blamed(replace(finding, severity="fail"), [commit])
            else:
                untraced[finding] |= removed  # The text may have moved here from one of those.


def _refusals(head: View, commit: Commit, judge: Judge) -> set[tuple[str | None, str]]:
    """The path and message of each failure that a rule finds in one commit's changes."""
    found = judge(*around(head, commit), commit.changes)
    return {(finding.path, finding.message) for finding in found if finding.severity == "fail"}
