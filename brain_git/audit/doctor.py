"""`doctor`: every check, over the whole brain."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Literal, NamedTuple

from brain_git.audit import doctor_clone, doctor_skills
from brain_git.audit.examination import LOCK, Examination, Outcome, score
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
    secrets,
    structure,
)
from brain_git.store.view import View

Run = Callable[[], Iterable[Finding]]


class Check(NamedTuple):
    name: str
    run: Run
    needs: Literal["files", "machine", "network"] = "files"


# What each check's line says when it finds nothing, and when it finds something.
_LINES = {
    conventions.BOOT: ("{boot} complete", "{boot} missing"),
    structure.HEADERS: ("Frontmatter valid ({total:,}/{total:,} files)", "Frontmatter problems"),
    structure.SECTIONS: ("Pages have their sections", "Pages with a section missing"),
    conventions.FOLDERS: ("Every wiki folder has an index", "Wiki folders without an index"),
    kinds.CHECK: ("Entities have their kind's fields", "Fields missing from entities"),
    conventions.PROJECTS: ("Diary entries name their project", "Diary entries without a project"),
    conventions.DOTTED: ("No dotted index files", "Dotted index files"),
    links.CHECK: ("Links resolve", "Bad links"),
    index.CHECK: ("Indexes are up to date", "Stale indexes"),
    hygiene.CONFLICTS: ("No conflict markers", "Files with conflict markers"),
    hygiene.ENV_FILE: ("No .env in git", "A .env is in git"),
    secrets.CHECK: ("No secrets in the brain", "Secrets"),
    claims.CHECK: ("No reversed claim is still held", "Reversed claims still held"),
    append_only.CHECK: ("Unpushed work keeps the timelines", "Edits that bypass a timeline"),
    LOCK: ("Skills match the lock", "Skills and the lock disagree"),
    doctor_skills.ORPHANS: ("No orphan skills", "Orphan skills"),
    doctor_skills.REQUIRES: ("All skill requires satisfied", "Skill requires unmet"),
    doctor_skills.ENV: ("All env keys present", "Env keys missing"),
    doctor_skills.PARAMETERS: ("All required parameters set", "Required parameters missing"),
    doctor_skills.LINKS: ("Agents can see every skill", "Agent links missing or dangling"),
    doctor_skills.REGISTRIES: ("All registries reachable", "Registries unreachable"),
    doctor_clone.TRANSACTION: ("No interrupted write", "An interrupted write"),
    doctor_clone.HOOKS: ("Commit hook installed", "Commit hook missing"),
    doctor_clone.DRIVER: ("Merge driver installed", "Merge driver missing"),
}


def examine(
    view: View,
    *,
    machine: bool = True,
    network: bool = False,
    strict: bool = False,
    history: Run = list,
) -> Examination:
    """Run the checks. Without `machine`, only those that give the same answer in every clone.

    `history` gives what unpushed commits owe their timelines, which no one view can tell.
    """
    allowed = {"files": True, "machine": machine, "network": machine and network}
    words = {
        "boot": "Boot files" if view.layout.personal else "Root pages",
        "total": conventions.count_documents(view),
    }
    findings: list[Finding] = []
    outcomes = []
    for check in _checks(view, history):
        passed, failed = (line.format_map(words) for line in _LINES[check.name])
        found = _run(check, findings) if allowed[check.needs] else None
        if found is None:
            outcomes.append(Outcome(check.name, "skip", f"Not checked: {passed.lower()}"))
        elif not found:
            outcomes.append(Outcome(check.name, "pass", passed))
        else:
            worst = min(finding.severity for finding in found)
            outcomes.append(Outcome(check.name, worst, f"{failed} ({len(found):,})"))
            findings += found
    return Examination(secrets.mask_findings(view, findings), outcomes, score(outcomes), strict)


def attempt(name: str, run: Run) -> list[Finding]:
    """A check's findings. A file that stops the check is one."""
    try:
        return list(run())
    except FormatError as error:
        return [error.finding(name)]
    except BrainError as error:
        return [Finding(name, "fail", None, None, error.message, error.hint)]


def _run(check: Check, known: Sequence[Finding]) -> list[Finding] | None:
    """None if the check was stopped by a fault that another has reported."""
    found = attempt(check.name, check.run)
    if len(found) == 1 and any(replace(old, check=check.name) == found[0] for old in known):
        return None
    return found


def _checks(view: View, history: Run) -> Iterator[Check]:
    pages, own = cache(partial(structure.check, view)), doctor_skills.SkillChecks(view)

    def of_pages(name: str) -> list[Finding]:
        return [finding for finding in pages() if finding.check == name]

    yield Check(conventions.BOOT, partial(conventions.boot_files, view))
    yield Check(
        structure.HEADERS, lambda: [*of_pages(structure.HEADERS), *conventions.conventions(view)]
    )
    yield Check(structure.SECTIONS, partial(of_pages, structure.SECTIONS))
    for name, check in (
        (conventions.FOLDERS, conventions.folder_indexes),
        (kinds.CHECK, kinds.check),
        (conventions.PROJECTS, conventions.diary_projects),
        (conventions.DOTTED, conventions.dotted_files),
        (links.CHECK, links.check),
        (index.CHECK, _stale_indexes),
        (hygiene.CONFLICTS, partial(_conflicts, own)),
        (hygiene.ENV_FILE, _tracked_env),
        (secrets.CHECK, secrets.check),
        (claims.CHECK, claims.check),
    ):
        yield Check(name, partial(check, view))
    yield Check(append_only.CHECK, lambda: [*doctor_clone.hand_edits(view), *history()], "machine")
    yield Check(LOCK, own.lock)
    yield Check(doctor_skills.ORPHANS, own.orphans)
    yield Check(doctor_skills.REQUIRES, own.requires, "machine")
    yield Check(doctor_skills.ENV, own.env, "machine")
    yield Check(doctor_skills.PARAMETERS, own.parameters, "machine")
    yield Check(doctor_skills.LINKS, own.links, "machine")
    yield Check(doctor_skills.REGISTRIES, own.registries, "network")
    yield Check(doctor_clone.TRANSACTION, partial(doctor_clone.interrupted, view), "machine")
    yield Check(doctor_clone.HOOKS, partial(doctor_clone.hooks, view), "machine")
    yield Check(doctor_clone.DRIVER, partial(doctor_clone.merge_driver, view), "machine")


def _stale_indexes(view: View) -> list[Finding]:
    """A wiki kind with no index at all has a check of its own."""
    absent = {f"{folder}/index.md" for folder in conventions.unindexed_folders(view)}
    return [finding for finding in index.check(view) if finding.path not in absent]


def _conflicts(own: doctor_skills.SkillChecks, view: View) -> list[Finding]:
    """Skills may be kept among the brain's files, where both checks would name one."""
    return list({item.path: item for item in hygiene.conflicts(view) + own.conflicts()}.values())


def _tracked_env(view: View) -> list[Finding]:
    if isinstance(view.snapshot, WorkTree):
        view = view.of(Staged(view.repo, view.snapshot.tree))
    return hygiene.env_file(view)
