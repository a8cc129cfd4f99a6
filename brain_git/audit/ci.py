"""`ci`: every check for one push or pull request, and a summary of what it changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from brain_git.audit import debts, github_event, verify
from brain_git.audit.doctor import attempt, examine
from brain_git.audit.examination import CheckResult, Examination, score
from brain_git.audit.github_event import Scope
from brain_git.audit.review import Belief, Covered, Review, SkillChange, compare
from brain_git.audit.verify import view_at
from brain_git.errors import BrainError, RefusedError
from brain_git.findings import Finding, Severity
from brain_git.formats.text import count
from brain_git.git import ranges, revisions
from brain_git.research import gate
from brain_git.research.api import Research
from brain_git.rules import append_only, claims, index, links, opaque, secrets
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

RANGE = "range"


@dataclass(frozen=True)
class Run(Examination):
    """Its `checks` are the steps: reindex, lint-links, doctor, verify and research."""

    range: str | None = None
    """The commits that were verified. None if there were none to, or they could not be had."""
    beliefs: list[Belief] = field(default_factory=list)
    skills: list[SkillChange] = field(default_factory=list)
    covered: list[Covered] = field(default_factory=list)


def run(
    workspace: Workspace,
    event_file: Path | None,
    commits: str | None,
    *,
    strict: bool,
    research_gate: str | None,
) -> Run:
    if research_gate is not None:
        gate.threshold(research_gate)
    event = github_event.read(event_file) if event_file and not commits else None
    if isinstance(event, github_event.Push) and not event.after:
        return Run(
            checks=[CheckResult("verify", "skip", f"{event.ref} was deleted: nothing to check")]
        )
    if proposal := github_event.unseen_proposal(workspace.repo, event):
        workspace = workspace.with_options(workspace.options._replace(at=proposal))
    steps = _state(workspace.view())
    chosen, changed = None, Review(None, [], [], [])
    try:
        chosen = github_event.scope_of(workspace.repo, event, commits)
    except BrainError as error:
        problem = f"history was not verified: {error.message}"
        steps["verify"] = [Finding(RANGE, "fail", None, None, problem, error.hint)]
    else:
        steps["verify"] = verify.verify_range(workspace, chosen.range).findings
        steps["verify"] += _force_push(workspace, chosen)
        if any(finding.check == opaque.CHECK for finding in steps["doctor"]):
            steps["verify"] = [found for found in steps["verify"] if found.check != opaque.CHECK]
        steps["doctor"] = _without_doubles(steps["doctor"], steps["verify"])
        fork, tip = _ends(workspace, chosen.range)
        steps["doctor"] += [f for f in _skills(fork, tip) if f not in steps["doctor"]]
        changed = compare(fork, tip)
    if research_gate is not None:
        steps["research"] = attempt("research", partial(_research, workspace, research_gate))
    findings = [finding for found in steps.values() for finding in found]
    outcomes = [_outcome(name, found) for name, found in steps.items()]
    name = chosen.range.name if chosen else None
    lists = (changed.beliefs, changed.skills, changed.covered)
    return Run(findings, outcomes, score(outcomes), strict, name, *lists)


def _state(view: View) -> dict[str, list[Finding]]:
    view.require_brain()
    steps: dict[str, list[Finding]] = {"reindex": [], "lint-links": [], "doctor": []}
    own = {index.CHECK: "reindex", links.CHECK: "lint-links"}
    for finding in examine(view, machine=False).findings:
        steps[own.get(finding.check, "doctor")].append(finding)
    return steps


def _without_doubles(found: list[Finding], verified: list[Finding]) -> list[Finding]:
    """`verify` reports a new secret or a returned claim too, and names its commit."""
    known = {(f.check, f.place) for f in verified if f.check in (secrets.CHECK, claims.CHECK)}
    return [finding for finding in found if (finding.check, finding.place) not in known]


def _skills(fork: View, tip: View) -> list[Finding]:
    """Compare new and changed skills with their sources. `doctor` only trusts the lock."""
    from brain_git.skills import policy, provenance

    changed = tip.snapshot.changes_since(fork.snapshot)
    has_past = fork.snapshot.tree != fork.repo.empty_tree
    added = policy.judge(fork, tip, changed) if has_past else []
    hidden = (finding for finding in added if finding.check == policy.HIDDEN)
    # Version 0.1.0 did not record what `--allow-hidden` accepted, so the source is asked.
    found = [f for f in hidden if not provenance.has_hidden_text_of_source(tip, f.path or "")]
    return opaque.dismiss(tip, found) + provenance.check(fork, tip)


def _research(workspace: Workspace, level: str) -> list[Finding]:
    try:
        return Research(workspace).gate(fail_on=level).findings
    except RefusedError as error:
        return error.findings


def _force_push(workspace: Workspace, chosen: Scope) -> Iterator[Finding]:
    """A rewritten history can be sound in itself, and still have lost what the old one held.

    People rewrite their own branches all day, so only on the default branch is that a failure.
    """
    if not (old := chosen.replaced):
        return
    repo, head = workspace.repo, chosen.range.head
    excused = not chosen.is_default_branch or debts.overrides(repo, chosen.range)
    severity: Severity = "warn" if excused else "fail"
    if not repo.resolve(old):
        message = f"{old[:7]}, which the force-push replaced, is gone: what it held is unchecked"
        hint = f"in a clone that has it, read `git diff {old[:7]} {head[:7]}`; the next push passes"
        yield Finding(RANGE, severity, None, None, message, hint)
        return
    before, after = view_at(workspace, old), view_at(workspace, head)
    differing = after.snapshot.changes_since(before.snapshot, *after.layout.folders)
    for breach in append_only.find(before, after, differing):
        if breach.lost:
            lost = count(len(breach.lost), "timeline entry", "timeline entries")
            hint = f"`git fetch origin {old} && git merge FETCH_HEAD` brings back what was lost"
            message = f"the force-push dropped {lost}"
            yield Finding(append_only.CHECK, severity, breach.path, None, message, hint)


def _ends(workspace: Workspace, span: ranges.Range) -> tuple[View, View]:
    """Where the range forked off, and its tip."""
    fork = span.excluded and revisions.merge_base(workspace.repo, span.head, *span.excluded)
    return view_at(workspace, fork or workspace.repo.empty_tree), view_at(workspace, span.head)


def _outcome(name: str, found: list[Finding]) -> CheckResult:
    failures = sum(finding.severity == "fail" for finding in found)
    parts = ((failures, "problem"), (len(found) - failures, "warning"))
    summary = ", ".join(count(number, noun) for number, noun in parts if number)
    return CheckResult(name, "fail" if failures else "warn" if found else "pass", summary or "OK")
