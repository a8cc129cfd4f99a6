"""From an operation to a draft: run it, put the result to the gate, and make the indexes anew."""

from collections.abc import Callable
from contextlib import suppress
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


class _Views(NamedTuple):
    """The brain on both sides of a write."""

    seen: View
    """The work tree, as the operation saw it."""
    on_disk: View
    """The work tree after the write."""
    before: View
    after: View
    """What the gate compares: the commit's parent and the commit, or else the two above."""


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
        """Run the operation, fill a draft with its change, and return the warnings about it."""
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
        views = self._views(draft, seen)
        findings = self._judge(draft, views) if self.verify else []
        if any(finding.severity == "fail" for finding in findings):
            raise RefusedError(_explain_uncommitted(findings, views.on_disk))
        generated = _indexes(draft, views.after, views.on_disk, everything=self.reindex)
        change.notes += generated.notes
        draft.add(generated.edits)
        return findings

    def follow(self, draft: Draft) -> None:
        """Bring the catalog to a draft's commit, whose changes we know without asking git."""
        if not draft.tree:
            return
        changes = {path: edit.entry for path, edit in draft.committed.items()}
        # The commit has landed: nothing that goes wrong here may be reported as its failure.
        with suppress(BrainError, OSError):
            catalog = self.view_of(Snapshot(draft.repo, draft.tree)).catalog
            catalog.follow_commit(draft.head.tree, changes)

    def _views(self, draft: Draft, seen: View) -> _Views:
        on_disk = self.view_of(draft.work.with_edits(draft.written))
        before = self.view_of(draft.base) if draft.commits else seen
        after = self.view_of(before.snapshot.with_edits(_judged_edits(draft)))
        return _Views(seen, on_disk, before, after)

    def _judge(self, draft: Draft, views: _Views) -> list[Finding]:
        """Put the draft to the gate, and check on disk what the commit does not show."""
        changed = {path: edit.entry for path, edit in _judged_edits(draft).items()}
        findings = gate.judge_write(
            views.before, views.after, changed, draft.change, self.for_skills
        )
        if draft.commits:
            if not self.adopt:
                _refuse_half_a_move(draft, views.before, views.seen)
            findings += _links_on_disk(draft, views.seen, views.on_disk)
            about_skills = self._skills_on_disk(draft, views)
            findings += [finding for finding in about_skills if finding not in findings]
        return [self._softened(draft.change, finding) for finding in findings]

    def _skills_on_disk(self, draft: Draft, views: _Views) -> list[Finding]:
        """Check the skills as they will be on disk.

        The commit shows neither files that git ignores, nor a policy that is not committed.
        """
        written = {path: edit.entry for path, edit in draft.written.items()}
        if not (self.for_skills and places.may_change_skills(views.seen.layout, written)):
            return []
        return list(self.for_skills(views.seen, views.on_disk, written))

    def _softened(self, change: Change, finding: Finding) -> Finding:
        """The finding as a warning, if it is a flaw of a file that is taken as it is."""
        if self.adopt:
            is_forgiven = finding.check != secrets.CHECK
        else:
            is_forgiven = finding.check == links.CHECK and finding.path in change.adopted
        return replace(finding, severity="warn") if is_forgiven else finding


def _judged_edits(draft: Draft) -> dict[str, Edit]:
    """The edits of the commit, or those on disk if git is not to take the write in."""
    return draft.committed if draft.commits else draft.written


def _with_edits_to_commit(change: Change, draft: Draft, layout: Layout) -> Change:
    """Give a move to a finished commit the edits that lead there from HEAD."""
    tree = revisions.tree_of(draft.repo, change.commit)
    for path, entry in entries.diff_trees(draft.repo, draft.head.tree, tree).items():
        owner = Owner.GENERATED if layout.is_index(path) else Owner.BRAIN
        change.edits[path] = Edit(entry, None, owner)
        if path == layout.machine and not entry:  # Another machine has taken it out of git.
            change.delete(path, Owner.UNTRACKED)
    return change


def _refuse_large_pages(draft: Draft, layout: Layout) -> None:
    for path, edit in draft.written.items():
        if edit.data and layout.role(path) in AUTHORED:
            check_size(len(edit.data), path)


def _refuse_half_a_move(draft: Draft, head: View, seen: View) -> None:
    """Refuse to commit a page that the user has moved, without the removal of its old file.

    The page would be in the commit twice.
    """
    read = [path for path in draft.committed if draft.work.seen.get(path)]
    new_pages = append_only.pages_at(seen, [path for path in read if not draft.base.exists(path)])
    if not new_pages:
        return
    edited = draft.work.outline(seen.layout.folders)
    gone = [path for path, entry in edited.items() if not entry and path not in draft.committed]
    for old, path in append_only.moves(append_only.pages_at(head, gone), new_pages).items():
        raise BrainError(
            f"{old} was moved to {path}, and that is not committed",
            "run `git brain commit -m WHY` first",
        )


def _links_on_disk(draft: Draft, seen: View, on_disk: View) -> list[Finding]:
    """The links that the write breaks in ignored pages, which are in no commit for the gate."""
    written = {path: edit.entry for path, edit in draft.written.items() if seen.layout.holds(path)}
    if written.keys() <= draft.committed.keys():
        return []
    broken = gate.new_bad_links(seen, on_disk, written)
    return [finding for finding in broken if finding.path not in draft.committed]


def _still_uncommitted(draft: Draft, seen: View) -> list[str]:
    """A note for each file with uncommitted edits that an operation with nothing to do has read.

    After a `--no-commit`, the same command finds its work done, though not committed.
    """
    if not draft.commits:
        return []
    read = [path for path in draft.work.seen if seen.layout.holds(path)]
    edited = [path for path in read if draft.work.entry(path) != draft.base.entry(path)]
    return [
        f"{path} has edits that are not committed; `git brain commit -m WHY` commits them"
        for path in sorted(set(edited) - draft.repo.ignored(edited))
    ]


def _indexes(draft: Draft, committed: View, on_disk: View, *, everything: bool) -> Change:
    """Make the affected indexes anew, or all of them.

    A committed index lists what is committed; one that git ignores, what is on disk.
    """
    paths = None if everything else draft.paths
    change = indexes.regenerate(committed, paths, prose=on_disk)
    new = [path for path in change.edits if not draft.base.exists(path)]
    ignored = draft.repo.ignored(new) if draft.commits else set()
    if ignored:
        local = indexes.regenerate(on_disk, paths).edits
        change.edits |= {path: edit for path, edit in local.items() if path in ignored}
    return change


def _explain_uncommitted(findings: list[Finding], on_disk: View) -> list[Finding]:
    """The findings, with a better hint for each link that is broken only in the commit.

    Such a link works on disk, where its target is.
    """
    paths = {finding.path for finding in findings if finding.check == links.CHECK and finding.path}
    broken_on_disk = {(finding.path, finding.message) for finding in links.check(on_disk, paths)}
    hint = "the other end of this link is not committed: run `git brain commit -m WHY` first"
    explained = []
    for finding in findings:
        if finding.check == links.CHECK and (finding.path, finding.message) not in broken_on_disk:
            explained.append(replace(finding, hint=hint))
        else:
            explained.append(finding)
    return explained
