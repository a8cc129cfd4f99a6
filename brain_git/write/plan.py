"""From an operation to a draft: run it, put the result to the gate, and make the indexes anew."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from brain_git.errors import BrainError, RefusedError
from brain_git.findings import Finding
from brain_git.formats.page import check_size
from brain_git.git import entries, revisions
from brain_git.git.snapshot import Snapshot
from brain_git.rules import append_only, gate, links, secrets
from brain_git.store import indexes, places
from brain_git.store.change import Change, Edit, Owner
from brain_git.store.layout import AUTHORED, Layout
from brain_git.store.view import View
from brain_git.write import refusals
from brain_git.write.draft import Draft


class Plan(NamedTuple):
    """An operation, and what is to be done around it."""

    operation: Callable[[View], Change]
    view_of: Callable[[Snapshot], View]
    verify: bool = True
    reindex: bool = False
    """Make every index anew, and not only those that the change affects."""
    adopt: bool = False
    """Take the files as they are: their flaws warn, and only secrets refuse."""
    for_skills: gate.Stage | None = None

    def fill(self, draft: Draft) -> list[Finding]:
        """Fill a draft, and return the warnings about it."""
        seen = self.view_of(draft.work)
        change = self.operation(seen)
        if change.commit:
            draft.begin(_with_edits_to_commit(change, draft, seen.layout))
            return []
        draft.begin(change)
        if not (draft.paths or self.reindex):
            change.notes += _still_uncommitted(draft, seen)
            return []
        _refuse_large_pages(draft, seen.layout)
        refusals.refuse_unportable(draft)
        refusals.refuse_leaks(draft)
        on_disk = self.view_of(draft.work.with_edits(draft.written))
        before = self.view_of(draft.base) if draft.commits else seen
        edits = dict(draft.committed if draft.commits else draft.written)
        after = self.view_of(before.snapshot.with_edits(edits))
        findings = []
        if self.verify:
            changed = {path: edit.entry for path, edit in edits.items()}
            findings = gate.judge_write(before, after, changed, change, self.for_skills)
        if self.verify and draft.commits:
            if not self.adopt:
                _refuse_half_a_move(draft, before, seen)
            findings += _links_on_disk(draft, seen, on_disk)
            findings += self._skills_on_disk(draft, seen, on_disk, findings)
        findings = [
            replace(finding, severity="warn") if self._forgives(change, finding) else finding
            for finding in findings
        ]
        if any(finding.severity == "fail" for finding in findings):
            raise RefusedError(_explain_uncommitted(findings, on_disk))
        generated = _indexes(draft, after, on_disk, everything=self.reindex)
        change.notes += generated.notes
        draft.add(generated.edits)
        return findings

    def _skills_on_disk(
        self, draft: Draft, seen: View, on_disk: View, known: list[Finding]
    ) -> list[Finding]:
        """The commit shows neither files that git ignores, nor a policy that is not committed."""
        written = {path: edit.entry for path, edit in draft.written.items()}
        if not (self.for_skills and places.may_change_skills(seen.layout, written)):
            return []
        return [found for found in self.for_skills(seen, on_disk, written) if found not in known]

    def _forgives(self, change: Change, finding: Finding) -> bool:
        if self.adopt:
            return finding.check != secrets.CHECK
        return finding.check == links.CHECK and finding.path in change.adopted


def _with_edits_to_commit(change: Change, draft: Draft, layout: Layout) -> Change:
    """Give a move to a finished commit the edits that lead there from HEAD."""
    tree = revisions.tree_of(draft.repo, change.commit)
    for path, entry in entries.diff_trees(draft.repo, draft.head.tree, tree).items():
        is_index = layout.holds(path) and layout.role(path) == "index"
        change.edits[path] = Edit(entry, None, Owner.GENERATED if is_index else Owner.BRAIN)
        if path == layout.machine and not entry:  # Another machine has taken it out of git.
            change.delete(path, Owner.UNTRACKED)
    return change


def _refuse_large_pages(draft: Draft, layout: Layout) -> None:
    for path, edit in draft.written.items():
        if edit.data and layout.holds(path) and layout.role(path) in AUTHORED:
            check_size(len(edit.data), path)


def _refuse_half_a_move(draft: Draft, head: View, seen: View) -> None:
    """Committed without the removal of its old file, a moved page would be there twice."""
    taken = [p for p in draft.committed if draft.work.seen.get(p) and not draft.base.exists(p)]
    if not (new := append_only.pages_at(seen, taken)):
        return
    edited = draft.work.outline(seen.layout.folders)
    gone = [path for path, entry in edited.items() if not entry and path not in draft.committed]
    for old, path in append_only.moves(append_only.pages_at(head, gone), new).items():
        raise BrainError(
            f"{old} was moved to {path}, and that is not committed",
            "run `git brain commit -m WHY` first",
        )


def _links_on_disk(draft: Draft, seen: View, on_disk: View) -> list[Finding]:
    """An ignored page is in no commit for the gate to judge, but its links must hold too."""
    written = {path: edit.entry for path, edit in draft.written.items() if seen.layout.holds(path)}
    if written.keys() <= draft.committed.keys():
        return []
    found = gate.new_bad_links(seen, on_disk, written)
    return [finding for finding in found if finding.path not in draft.committed]


def _still_uncommitted(draft: Draft, seen: View) -> list[str]:
    """After a `--no-commit`, the same command finds its work done, though not committed."""
    read = [path for path in draft.work.seen if draft.commits and seen.layout.holds(path)]
    edited = [path for path in read if draft.work.entry(path) != draft.base.entry(path)]
    return [
        f"{path} has edits that are not committed; `git brain commit -m WHY` commits them"
        for path in sorted(set(edited) - draft.repo.ignored(edited))
    ]


def _indexes(draft: Draft, committed: View, on_disk: View, *, everything: bool) -> Change:
    """A committed index lists what is committed; one that git ignores, what is on disk."""
    paths = None if everything else draft.paths
    change = indexes.regenerate(committed, paths, prose=on_disk)
    new = [path for path in change.edits if not draft.base.exists(path)]
    if draft.commits and (ignored := draft.repo.ignored(new)):
        local = indexes.regenerate(on_disk, paths).edits
        change.edits |= {path: edit for path, edit in local.items() if path in ignored}
    return change


def _explain_uncommitted(findings: list[Finding], on_disk: View) -> list[Finding]:
    """A link that works on disk is broken in the commit only because its target stays out."""
    paths = {finding.path for finding in findings if finding.check == links.CHECK and finding.path}
    still = {(finding.path, finding.message) for finding in links.check(on_disk, paths)}
    hint = "the other end of this link is not committed: run `git brain commit -m WHY` first"
    return [
        replace(finding, hint=hint)
        if finding.check == links.CHECK and (finding.path, finding.message) not in still
        else finding
        for finding in findings
    ]
