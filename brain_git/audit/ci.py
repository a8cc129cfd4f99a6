"""`ci`: every check for one push or pull request, and a summary of what it changed."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from brain_git.audit import debts, github_event, verify
from brain_git.audit.doctor import attempt, examine
from brain_git.audit.examination import CheckResult, Examination, score
from brain_git.audit.github_event import Scope
from brain_git.audit.verify import view_at
from brain_git.errors import BrainError, RefusedError
from brain_git.findings import Finding, Severity
from brain_git.formats import sameness
from brain_git.formats.page import Page
from brain_git.formats.text import count
from brain_git.git import ranges, revisions
from brain_git.recall import stale
from brain_git.research import gate
from brain_git.research.api import Research
from brain_git.rules import append_only, claims, index, links, opaque, secrets
from brain_git.skills.inventory import Inventory
from brain_git.store.layout import page_id
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

RANGE = "range"


class Belief(NamedTuple):
    id: str
    path: str
    change: str
    """`new`, `changed`, `archived`, `noted` (entries alone were added), `moved` or `removed`."""
    why: list[str]
    """The summaries of the new timeline entries."""


class SkillChange(NamedTuple):
    name: str
    change: str
    """`installed`, `updated`, `edited`, `disabled`, `enabled` or `removed`."""
    before: str
    after: str
    """The versions, or the commits of a skill that has none."""


class Covered(NamedTuple):
    """A page about code that changed."""

    id: str
    path: str
    files: list[str]
    stale: bool
    """No one has vouched for the page since."""


class Changes(NamedTuple):
    beliefs: list[Belief]
    skills: list[SkillChange]
    covered: list[Covered]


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
    steps = _state(workspace.view())
    chosen, changed = None, Changes([], [], [])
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
        changed = _changes(*_ends(workspace, chosen.range))
    if research_gate is not None:
        steps["research"] = attempt("research", partial(_research, workspace, research_gate))
    findings = [finding for found in steps.values() for finding in found]
    outcomes = [_outcome(name, found) for name, found in steps.items()]
    name = chosen.range.name if chosen else None
    return Run(
        findings, outcomes, score(outcomes), strict, name, *_without_leaks(changed, findings)
    )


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


def _without_leaks(changed: Changes, findings: list[Finding]) -> Changes:
    """Drop the summaries of pages that hold a secret, so that the report cannot quote it."""
    leaking = {finding.path for finding in findings if finding.check == secrets.CHECK}
    beliefs = [item._replace(why=[]) if item.path in leaking else item for item in changed.beliefs]
    return changed._replace(beliefs=beliefs)


def _outcome(name: str, found: list[Finding]) -> CheckResult:
    failures = sum(finding.severity == "fail" for finding in found)
    parts = ((failures, "problem"), (len(found) - failures, "warning"))
    summary = ", ".join(count(number, noun) for number, noun in parts if number)
    return CheckResult(name, "fail" if failures else "warn" if found else "pass", summary or "OK")


def _changes(before: View, after: View) -> Changes:
    paths = sorted(after.snapshot.changes_since(before.snapshot))
    pages = stale.covering(after, paths)
    behind = {page.path for page in stale.stale(after, [page.path for page in pages])}
    skills = []
    with suppress(BrainError):  # An unreadable lock is doctor's to report.
        skills = list(_skills(Inventory(before), Inventory(after), paths))
    return Changes(
        list(_beliefs(_pages(before, paths), _pages(after, paths))),
        skills,
        [Covered(page.id, page.path, page.files, page.path in behind) for page in pages],
    )


def _pages(view: View, paths: Collection[str]) -> dict[str, Page]:
    rows = view.catalog.at(paths)
    return {
        row.path: Page("") if row.broken else view.page(row.path)
        for row in rows
        if row.role in ("page", "root")
    }


def _beliefs(old: dict[str, Page], new: dict[str, Page]) -> Iterator[Belief]:
    """A page that moved is known by its first timeline entry."""
    gone = {path: page for path, page in old.items() if path not in new}
    origins = {page.entries[0].key: path for path, page in gone.items() if page.entries}
    for path, page in new.items():
        source = path if path in old or not page.entries else origins.pop(page.entries[0].key, path)
        moved, before = gone.pop(source, None), old.get(source)
        known = sameness.essences(before)
        why = [e.get("summary") for e in page.entries if sameness.essence(e) not in known]
        if change := _kind(before, page) or ("moved" if moved else "noted" if why else ""):
            yield Belief(page_id(path), path, change, why)
    for path in gone:
        yield Belief(page_id(path), path, "removed", [])


def _kind(before: Page | None, after: Page) -> str:
    if not before:
        return "new"
    if after.status == "archived" != before.status:
        return "archived"
    return "" if sameness.same_truth(before, after) else "changed"


def _skills(old: Inventory, new: Inventory, paths: Collection[str]) -> Iterator[SkillChange]:
    for name in sorted({*old.names, *new.names}):
        was, now = old.lock.installed.get(name), new.lock.installed.get(name)
        if name not in old.names or name not in new.names:
            change = "removed" if name in old.names else "installed"
        elif was and now and (was.tree, was.version) != (now.tree, now.version):
            change = "updated"
        elif was and now and was.disabled != now.disabled:
            change = "disabled" if now.disabled else "enabled"
        elif any(path.startswith(f"{new.folder_of(name)}/") for path in paths):
            change = "edited"
        else:
            continue
        versions = (entry.version or entry.commit[:7] if entry else "" for entry in (was, now))
        yield SkillChange(name, change, *versions)
