"""`doctor`: every check, over the whole brain.

To add a check, add a row to `_checks`. Its function goes in `rules/` if it reads the brain's files
alone, in `doctor_skills` if it is about skills, and in `doctor_clone` if it is about this clone.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Literal, NamedTuple

from brain_git.agents import checks as agent_checks
from brain_git.agents import global_hooks
from brain_git.audit import (
    doctor_anchors,
    doctor_clone,
    doctor_rules,
    doctor_skills,
    doctor_start,
    doctor_vanished,
)
from brain_git.audit.examination import LOCK, CheckResult, Examination, score, status_of
from brain_git.errors import BrainError, FormatError
from brain_git.findings import Finding
from brain_git.git.snapshot import Staged, WorkTree
from brain_git.rules import (
    append_only,
    claims,
    conventions,
    hygiene,
    index,
    kinds,
    links,
    opaque,
    secrets,
    structure,
)
from brain_git.skills import policy
from brain_git.store import places
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

Run = Callable[[], Iterable[Finding]]


class DoctorCheck(NamedTuple):
    name: str
    """As in its findings."""
    passed: str
    failed: str
    """The line in the report when it finds nothing, and when it finds something."""
    run: Run
    needs: Literal["files", "survey", "machine", "network"] = "files"
    """A survey reads all the code for old problems, which are not a gate's business."""
    figure: Callable[[], str] = str
    """What the check has measured, for the end of its line."""


def _checks(view: View, history: Run) -> list[DoctorCheck]:
    """Every check, in the order of the report."""
    boot = view.layout.start_title
    total = conventions.count_documents(view)
    skills = doctor_skills.SkillChecks(view)
    pages = cache(lambda: structure.check(view))

    def of_pages(name: str) -> list[Finding]:
        return [finding for finding in pages() if finding.check == name]

    return [
        DoctorCheck(
            conventions.BOOT,
            f"{boot} complete",
            f"{boot} missing",
            lambda: conventions.boot_files(view),
        ),
        DoctorCheck(
            structure.HEADERS,
            f"Frontmatter valid ({total:,}/{total:,} files)",
            "Frontmatter problems",
            lambda: [*of_pages(structure.HEADERS), *conventions.headers(view)],
        ),
        DoctorCheck(
            structure.SECTIONS,
            "Pages have their sections",
            "Pages with a section missing",
            lambda: of_pages(structure.SECTIONS),
        ),
        DoctorCheck(
            conventions.FOLDERS,
            "Every wiki folder has an index",
            "Wiki folders without an index",
            lambda: conventions.folder_indexes(view),
        ),
        DoctorCheck(
            kinds.CHECK,
            "Entities have their kind's fields",
            "Fields missing from entities",
            lambda: kinds.check(view),
        ),
        DoctorCheck(
            conventions.PROJECTS,
            "Diary entries name their project",
            "Diary entries without a project",
            lambda: conventions.diary_projects(view),
        ),
        DoctorCheck(
            conventions.DOTTED,
            "No dotted index files",
            "Dotted index files",
            lambda: conventions.dotted_files(view),
        ),
        DoctorCheck(
            conventions.IN_PLACE,
            "The listed documents are there",
            "Listed documents missing",
            lambda: conventions.documents(view),
        ),
        DoctorCheck(links.CHECK, "Links resolve", "Bad links", lambda: links.check(view)),
        DoctorCheck(
            doctor_anchors.CHECK,
            "Pages cover code that exists",
            "Anchors that match nothing",
            lambda: doctor_anchors.check(view),
        ),
        DoctorCheck(
            doctor_vanished.CHECK,
            "Pages and instructions name code that exists",
            "Names that the code lacks",
            lambda: doctor_vanished.check(view),
        ),
        DoctorCheck(
            doctor_rules.CHECK,
            "The code keeps the pages' rules",
            "Rules that are broken, or cannot match",
            lambda: doctor_rules.check(view),
            needs="survey",
        ),
        DoctorCheck(
            index.CHECK, "Indexes are up to date", "Stale indexes", lambda: _stale_indexes(view)
        ),
        DoctorCheck(
            hygiene.CONFLICTS,
            "No conflict markers",
            "Files with conflict markers",
            lambda: _conflicts(skills, view),
        ),
        DoctorCheck(
            hygiene.ENV_FILE, "No .env in git", "A .env is in git", lambda: _tracked_env(view)
        ),
        DoctorCheck(
            secrets.CHECK, "No secrets in the brain", "Secrets", lambda: secrets.check(view)
        ),
        DoctorCheck(
            claims.CHECK,
            "No reversed claim is still held",
            "Reversed claims still held",
            lambda: claims.check(view),
        ),
        DoctorCheck(
            append_only.CHECK,
            "Unpushed work keeps the timelines",
            "Edits that bypass a timeline",
            lambda: [*doctor_clone.hand_edits(view), *history()],
            "machine",
        ),
        DoctorCheck(LOCK, "Skills match the lock", "Skills and the lock disagree", skills.lock),
        DoctorCheck(
            policy.CHECK,
            "No skill breaks a policy",
            "Skills that break the policy",
            lambda: policy.check(skills.inventory),
        ),
        DoctorCheck(
            policy.HIDDEN,
            "No hidden Unicode added to a skill",
            "Skills with hidden Unicode",
            lambda: policy.check_hidden(skills.inventory),
        ),
        DoctorCheck(
            doctor_skills.FILES, "Skills have their files", "Skills lack files", skills.files
        ),
        DoctorCheck(doctor_skills.ORPHANS, "No orphan skills", "Orphan skills", skills.orphans),
        DoctorCheck(
            doctor_skills.REQUIRES,
            "All skill requires satisfied",
            "Skill requires unmet",
            lambda: [*skills.requires(), *doctor_clone.shared_machine_file(view)],
            "machine",
        ),
        DoctorCheck(
            doctor_skills.ENV, "All env keys present", "Env keys missing", skills.env, "machine"
        ),
        DoctorCheck(
            doctor_skills.PARAMETERS,
            "All required parameters set",
            "Required parameters missing",
            skills.parameters,
            "machine",
        ),
        DoctorCheck(
            doctor_skills.LINKS,
            "Agents can see every skill",
            "Agent links missing or dangling",
            skills.links,
            "machine",
        ),
        DoctorCheck(
            doctor_skills.LOADING,
            "Agents load this brain's skills",
            "Skills that an agent passes over or has twice",
            skills.loaded,
            "machine",
            skills.costs,
        ),
        DoctorCheck(
            agent_checks.CHECK,
            "Agents load what is wired",
            "Wiring that an agent misses",
            lambda: agent_checks.check(view),
            "machine",
        ),
        DoctorCheck(
            doctor_skills.REGISTRIES,
            "All registries reachable",
            "Registries unreachable",
            skills.registries,
            "network",
        ),
        DoctorCheck(
            doctor_clone.TRANSACTION,
            "No interrupted write",
            "An interrupted write",
            lambda: doctor_clone.interrupted(view),
            "machine",
        ),
        DoctorCheck(
            doctor_clone.HOOKS,
            "Commit hook installed",
            "Commit hook missing",
            lambda: doctor_clone.missing_hook(view),
            "machine",
        ),
        DoctorCheck(
            doctor_clone.DRIVER,
            "Merge driver installed",
            "Merge driver missing",
            lambda: doctor_clone.missing_driver(view),
            "machine",
        ),
    ]


def doctor(workspace: Workspace, *, offline: bool = False, strict: bool = False) -> Examination:
    """Every check, over the whole brain and this clone.

    Args:
        offline: Leave out the one check that uses the network, that of the registries.
        strict: A warning makes the result not `ok`.
    """
    view = workspace.view(recover=False)
    if not view.has_brain():
        hooked = [agent.name for agent in global_hooks.installed()]
        if hooked:
            workspace.notes.append(global_hooks.without_a_brain(hooked))
    view.require_brain()
    is_work_tree = workspace.options.at is None
    history = partial(doctor_clone.unpushed, workspace)
    result = examine(
        view, machine=is_work_tree, network=not offline, strict=strict, history=history
    )
    if not is_work_tree:
        return result
    return replace(result, start_texts=doctor_start.start_texts(workspace))


def examine(
    view: View,
    *,
    machine: bool = True,
    network: bool = False,
    strict: bool = False,
    history: Run = list,
    skip: Collection[str] = (),
) -> Examination:
    """Run the checks. Without `machine`, only those that give the same answer in every clone.

    `history` gives what unpushed commits owe their timelines, which no one view can tell.
    `skip` names further checks to leave out.
    """
    allowed = {"files": True, "survey": machine, "machine": machine, "network": machine and network}
    findings: list[Finding] = []
    outcomes = []
    for check in _checks(view, history):
        is_wanted = allowed[check.needs] and check.name not in skip
        new = _run(view, check, findings) if is_wanted else None
        outcomes.append(_outcome(check, new))
        findings += new or []
    unread = opaque.check(view, places.files(view))
    if unread:
        outcomes.append(CheckResult(opaque.CHECK, "warn", "Files that this clone cannot read"))
        findings += unread
    return Examination(secrets.mask_findings(view, findings), outcomes, score(outcomes), strict)


def _outcome(check: DoctorCheck, findings: list[Finding] | None) -> CheckResult:
    """A check's line in the report. `findings` is None if it was skipped."""
    if findings is None:
        return CheckResult(check.name, "skip", f"Not checked: {check.passed.lower()}")
    title = f"{check.failed} ({len(findings):,})" if findings else check.passed
    figure = check.figure()
    if figure:
        title += f"; {figure}"
    return CheckResult(check.name, status_of(findings) if findings else "pass", title)


def attempt(name: str, run: Run) -> list[Finding]:
    """Run a check, and turn an error that stops it into a finding."""
    try:
        return list(run())
    except BrainError as error:
        return [_as_finding(name, error)]


def _run(view: View, check: DoctorCheck, earlier: Sequence[Finding]) -> list[Finding] | None:
    """One check's findings. None if a file stopped it that is opaque, or already reported."""
    try:
        findings = opaque.dismiss(view, list(check.run()))
    except BrainError as error:
        findings = opaque.dismiss(view, [_as_finding(check.name, error)])
        if not findings:
            return None
    if len(findings) == 1:
        is_reported = any(replace(old, check=check.name) == findings[0] for old in earlier)
        if is_reported:
            return None
    return findings


def _as_finding(name: str, error: BrainError) -> Finding:
    """The error that stopped a check, as a failure of that check."""
    if isinstance(error, FormatError):
        return error.finding(name)
    return Finding(name, "fail", None, None, error.message, error.hint)


def _stale_indexes(view: View) -> list[Finding]:
    """The outdated indexes. A wiki kind with no index at all has a check of its own."""
    absent = {f"{folder}/index.md" for folder in conventions.unindexed_folders(view)}
    return [finding for finding in index.check(view) if finding.path not in absent]


def _conflicts(skills: doctor_skills.SkillChecks, view: View) -> list[Finding]:
    """The files of the brain and of its skills that have conflict markers, each once."""
    by_path = {finding.path: finding for finding in hygiene.conflicts(view) + skills.conflicts()}
    return list(by_path.values())


def _tracked_env(view: View) -> list[Finding]:
    """Report a `.env` that is in git. For the work tree, that means staged."""
    if isinstance(view.snapshot, WorkTree):
        view = view.of(Staged(view.repo, view.snapshot.tree))
    return hygiene.env_file(view)
