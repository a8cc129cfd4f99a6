"""`ci`: every check for one push or pull request, and a summary of what it changed."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from brain_git.audit import debts, doctor_vanished, github_event, verify
from brain_git.audit.affected import Covered
from brain_git.audit.doctor import attempt, examine
from brain_git.audit.examination import CheckResult, Examination, score, status_of
from brain_git.audit.github_event import Event, EventScope
from brain_git.audit.review import Belief, Review, SkillChange, compare
from brain_git.audit.verify import view_at
from brain_git.check.run import judge_branch
from brain_git.errors import BrainError, RefusedError
from brain_git.findings import Finding, Severity
from brain_git.formats.text import count
from brain_git.git import ranges, revisions
from brain_git.research import gate
from brain_git.research.api import Research
from brain_git.rules import append_only, claims, commit_breaches, index, links, opaque, secrets
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

RANGE = "range"

Steps = dict[str, list[Finding]]
"""The findings of each step of a run, by the step's name."""


@dataclass(frozen=True)
class CiRun(Examination):
    """Its `checks` are the steps: reindex, lint-links, doctor, verify, check and research."""

    range: str | None = None
    """The commits that were verified. None if there were none to, or they could not be had."""
    beliefs: list[Belief] = field(default_factory=list)
    skills: list[SkillChange] = field(default_factory=list)
    covered: list[Covered] = field(default_factory=list)


def ci(
    workspace: Workspace,
    event: str | os.PathLike[str] | None = None,
    *,
    range: str | None = None,
    strict: bool = False,
    research_gate: str | None = None,
) -> CiRun:
    """Every check that gives the same answer in any clone, and what changed.

    It fetches from `origin` whatever history the checkout lacks.

    Args:
        event: The file with a GitHub event's payload. With none, all since `init` is verified.
        range: The commits to verify, as `A..B`, in place of the event's.
        research_gate: Also fail on a risk of this level or above in the latest report.
    """
    if research_gate is not None:
        gate.threshold(research_gate)  # Refuses an unknown level before any work is done.
    trigger = github_event.read(Path(event)) if event and not range else None
    if isinstance(trigger, github_event.Push) and not trigger.after:
        skipped = CheckResult("verify", "skip", f"{trigger.ref} was deleted: nothing to check")
        return CiRun(checks=[skipped])
    proposal = github_event.unseen_proposal(workspace.repo, trigger)
    if proposal:
        workspace = workspace.with_options(workspace.options._replace(at=proposal))

    steps = _check_files(workspace.view())
    range_name = None
    changes = Review(base=None, beliefs=[], skills=[], covered=[])
    try:
        scope = github_event.scope_of(workspace.repo, trigger, range)
    except BrainError as error:
        problem = f"history was not verified: {error.message}"
        steps["verify"] = [Finding(RANGE, "fail", None, None, problem, error.hint)]
    else:
        range_name = scope.range.name
        changes = _check_commits(workspace, scope, trigger, steps)
    if research_gate is not None:
        steps["research"] = attempt("research", partial(_check_risks, workspace, research_gate))
    return _summary(steps, changes, range_name, strict=strict)


def _summary(steps: Steps, changes: Review, range_name: str | None, *, strict: bool) -> CiRun:
    """Put the steps' findings and the range's changes into one result."""
    findings = []
    outcomes = []
    for name, step_findings in steps.items():
        findings += step_findings
        outcomes.append(_outcome(name, step_findings))
    return CiRun(
        findings,
        outcomes,
        score(outcomes),
        strict,
        range=range_name,
        beliefs=changes.beliefs,
        skills=changes.skills,
        covered=changes.covered,
    )


def _check_files(view: View) -> Steps:
    """Run the doctor's checks of the files, and sort their findings into steps.

    Vanished names are left to `check`, which reports only those that the range removes.
    """
    view.require_brain()
    steps: Steps = {"reindex": [], "lint-links": [], "doctor": []}
    step_of_check = {index.CHECK: "reindex", links.CHECK: "lint-links"}
    for finding in examine(view, machine=False, skip=[doctor_vanished.CHECK]).findings:
        steps[step_of_check.get(finding.check, "doctor")].append(finding)
    steps["reindex"] = index.for_hand_edits(view, steps["reindex"])
    return steps


def _check_commits(workspace: Workspace, scope: EventScope, trigger: Event, steps: Steps) -> Review:
    """Add to `steps` what is wrong with the commits, and return what they changed in the brain."""
    span = scope.range
    fork = None
    if span.excluded:
        fork = revisions.merge_base(workspace.repo, span.head, *span.excluded)
    before = view_at(workspace, fork or workspace.repo.empty_tree)
    after = view_at(workspace, span.head)
    steps["verify"] = _check_history(workspace, scope, steps["doctor"])
    of_files = _without_doubles(steps["doctor"], steps["verify"])
    of_skills = [finding for finding in _check_skills(before, after) if finding not in of_files]
    steps["doctor"] = of_files + of_skills
    changes = compare(before, after)
    is_all_since_init = span == ranges.since_init(workspace.repo, span.head)
    if not is_all_since_init:
        steps["check"] = _check_code(workspace, span, fork, trigger)
    return changes


def _check_history(
    workspace: Workspace, scope: EventScope, reported: list[Finding]
) -> list[Finding]:
    """Verify the commits. Unreadable files are left out if they are `reported` already."""
    findings = verify.verify_range(workspace, scope.range).findings
    findings += _force_push(workspace, scope)
    if any(finding.check == opaque.CHECK for finding in reported):
        return [finding for finding in findings if finding.check != opaque.CHECK]
    return findings


def _without_doubles(findings: list[Finding], verified: list[Finding]) -> list[Finding]:
    """Drop the secrets and returned claims that `verify` reports too, along with their commit."""
    shared_checks = (secrets.CHECK, claims.CHECK)
    doubles = {(one.check, one.place) for one in verified if one.check in shared_checks}
    return [finding for finding in findings if (finding.check, finding.place) not in doubles]


def _check_skills(fork: View, tip: View) -> list[Finding]:
    """Compare new and changed skills with their sources. `doctor` only trusts the lock."""
    from brain_git.skills import policy, provenance

    hidden_text = []
    if fork.snapshot.tree != fork.repo.empty_tree:
        for finding in policy.judge(fork, tip, tip.snapshot.changes_since(fork.snapshot)):
            if finding.check != policy.HIDDEN:
                continue
            # A lock of 0.1.0 does not record what `--allow-hidden` accepted, so ask the source.
            if not provenance.has_hidden_text_of_source(tip, finding.path or ""):
                hidden_text.append(finding)
    return opaque.dismiss(tip, hidden_text) + provenance.check(fork, tip)


def _check_code(
    workspace: Workspace, span: ranges.Range, fork: str | None, trigger: Event
) -> list[Finding]:
    """Run `check` on a range. A pull request must also keep the rules that its base has gained."""
    if workspace.home is not workspace.repo or not span.excluded:
        return []
    merged = workspace.view() if isinstance(trigger, github_event.PullRequest) else None
    return judge_branch(workspace, fork, span.head, merged)


def _check_risks(workspace: Workspace, level: str) -> list[Finding]:
    """What the research gate finds at this level, whether it passes or refuses."""
    try:
        return Research(workspace).gate(fail_on=level).findings
    except RefusedError as error:
        return error.findings


def _force_push(workspace: Workspace, scope: EventScope) -> Iterator[Finding]:
    """Report the timeline entries that a force-push dropped, or that this cannot be told.

    People rewrite their own branches all day, so only on the default branch is that a failure.
    """
    old = scope.replaced
    if not old:
        return
    head = scope.range.head
    is_excused = not scope.is_default_branch or debts.overrides(workspace.repo, scope.range)
    severity: Severity = "warn" if is_excused else "fail"
    if not workspace.repo.resolve(old):
        message = f"{old[:7]}, which the force-push replaced, is gone: what it held is unchecked"
        hint = f"in a clone that has it, read `git diff {old[:7]} {head[:7]}`; the next push passes"
        yield Finding(RANGE, severity, None, None, message, hint)
        return
    before = view_at(workspace, old)
    after = view_at(workspace, head)
    differing = after.snapshot.changes_since(before.snapshot, *after.layout.folders)
    for breach in commit_breaches.find(before, after, differing):
        if breach.lost:
            lost = count(len(breach.lost), "timeline entry", "timeline entries")
            hint = f"`git fetch origin {old} && git merge FETCH_HEAD` brings back what was lost"
            message = f"the force-push dropped {lost}"
            yield Finding(append_only.CHECK, severity, breach.path, None, message, hint)


def _outcome(name: str, findings: list[Finding]) -> CheckResult:
    """A step's line in the report, such as "2 problems, 1 warning"."""
    failures = sum(finding.severity == "fail" for finding in findings)
    warnings = len(findings) - failures
    amounts = []
    if failures:
        amounts.append(count(failures, "problem"))
    if warnings:
        amounts.append(count(warnings, "warning"))
    return CheckResult(name, status_of(findings), ", ".join(amounts) or "OK")
