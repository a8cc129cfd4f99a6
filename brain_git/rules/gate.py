"""The gate that a write or a commit must pass. It judges only what that change brings in."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial

from brain_git.findings import Finding
from brain_git.git.entries import Difference, within
from brain_git.git.repository import Repository
from brain_git.rules import (
    append_only,
    claims,
    commit_breaches,
    hygiene,
    kinds,
    links,
    opaque,
    secrets,
    structure,
)
from brain_git.store import places
from brain_git.store.change import Change
from brain_git.store.view import View

FileCheck = Callable[[View, Collection[str] | None], list[Finding]]
"""Finds the problems in some files of a view, or in all of them."""

Stage = Callable[[View, View, Difference], list[Finding]]
"""Finds the problems that a step brings in, given the views before and after it."""


def judge(
    before: View,
    after: View,
    changed: Difference,
    parents: Sequence[str] = (),
    also: Sequence[FileCheck] = (),
    for_skills: Stage | None = None,
) -> list[Finding]:
    """Everything that the step from one view to the next gets wrong.

    For a merge, `parents` are all its parent commits, and `before` is the first. What any of them
    already had is not the merge's doing. `also` are more checks to run in the same way.
    `for_skills` holds the skills to their policy, which takes more than this layer knows.
    """
    sides = append_only.other_sides(after, parents)

    def new_on_every_side(stage: Stage) -> list[Finding]:
        """What a stage finds that no parent of the commit already had."""
        found = opaque.dismiss(after, stage(before, after, changed))
        if not found:
            return []
        for side in sides:
            new_there = set(stage(side, after, after.snapshot.changes_since(side.snapshot)))
            found = [finding for finding in found if finding in new_there]
        return found

    # A new secret stops everything: another check might quote it, and the catalog would keep it.
    leaks = new_on_every_side(_leaks)
    if leaks:
        return leaks
    stages: list[Stage] = [_flaws, *(partial(_brought_in, check) for check in also)]
    if for_skills and places.may_change_skills(after.layout, changed):
        stages.append(for_skills)
    findings = []
    for stage in stages:
        findings += new_on_every_side(stage)
    findings += commit_breaches.judge(before, after, changed, parents)
    return secrets.mask_findings(after, findings)


def judge_write(
    before: View, after: View, changed: Difference, change: Change, for_skills: Stage | None
) -> list[Finding]:
    """Like `judge`, and also look for secrets in the message and in files outside the brain."""
    leaks = secrets.in_message(after, change)
    if leaks:
        return leaks
    elsewhere = changed.keys() - places.among(after, changed)
    leaks = secrets.judge(before, after, elsewhere)
    if leaks:
        return leaks
    return judge(before, after, changed, for_skills=for_skills)


def pending_parents(repo: Repository) -> list[str]:
    """The parents of the merge that is waiting to be committed; none if there is no merge."""
    merged = repo.merge_heads()
    return ["HEAD", *merged] if merged else []


def _leaks(before: View, after: View, changed: Difference) -> list[Finding]:
    """The secrets that a step adds to the brain's files."""
    return secrets.judge(before, after, places.among(after, changed))


def _flaws(before: View, after: View, changed: Difference) -> list[Finding]:
    """The faults of structure, links and claims that a step adds to the brain's files."""
    folders = (*before.layout.folders, *after.layout.folders)  # A commit may move the brain.
    own = {}
    for path, entry in changed.items():
        if within(path, folders) and not after.layout.is_foreign(path):
            own[path] = entry
    if not own:
        return []
    findings = []
    for check in (structure.check, hygiene.conflicts, kinds.check):
        findings += _brought_in(check, before, after, own)
    findings += new_bad_links(before, after, own)
    if _deletes(own):
        from brain_git.rules import conventions

        findings += _brought_in(conventions.lost_projects, before, after, own)
    findings += structure.forgive_notes(after, claims.judge(before, after, own))
    return findings


def _deletes(changed: Difference) -> bool:
    """Whether any of the changes is a deletion."""
    return None in changed.values()


def new_bad_links(before: View, after: View, changed: Difference) -> list[Finding]:
    """Check the links in the changed files, or in every file if one was deleted.

    A vault's plain notes may link to anything, so there only pages with a truth are checked.
    """
    if after.layout.rules.allows_dangling_links:
        compiled = [path for path in changed if structure.has_truth(after, path)]
        return _brought_in(links.check, before, after, compiled) if compiled else []
    return _brought_in(links.check, before, after, changed, everywhere=_deletes(changed))


def _brought_in(
    check: FileCheck,
    before: View,
    after: View,
    changed: Collection[str],
    *,
    everywhere: bool = False,
) -> list[Finding]:
    """What a check finds after a change and not before. A problem that moved does not count."""
    found = check(after, None if everywhere else changed)
    if not found:
        return []
    still_there = [path for path in changed if after.snapshot.exists(path)]
    stayed = {path for path in still_there if before.snapshot.exists(path)}
    moved = set(changed) - stayed

    def identity(finding: Finding) -> tuple[str | None, str, str]:
        """What two findings share if they are the same problem."""
        path = None if finding.path in moved else finding.path
        return path, finding.check, finding.message

    concerned = {*changed, *(finding.path for finding in found if finding.path)}
    old = Counter(map(identity, check(before, concerned)))
    new = []
    for finding in found:
        old[identity(finding)] -= 1
        if old[identity(finding)] < 0:
            new.append(finding)
    return new
