"""`resolve`: do afterwards what the merge driver would have done, and let git finish."""

from dataclasses import dataclass, field, replace
from typing import Literal

from brain_git import indexes
from brain_git.checks import breaches
from brain_git.clone import driver
from brain_git.errors import UsageError, one_of
from brain_git.findings import Finding
from brain_git.formats import conflicts
from brain_git.formats.page import Page
from brain_git.formats.sameness import essences
from brain_git.git import transaction, unmerged
from brain_git.git.change import Change, Owner
from brain_git.git.draft import Draft
from brain_git.git.merging import Merged
from brain_git.git.result import Result
from brain_git.git.snapshot import Staged
from brain_git.git.unmerged import Stages
from brain_git.history.merge import files
from brain_git.history.merge.trees import is_list, is_merged_by_key
from brain_git.view import View
from brain_git.workspace import Workspace

Side = Literal["ours", "theirs"]


@dataclass(frozen=True)
class Resolution(Result):
    resolved: list[str] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)
    """What a person must still decide: the reason, by path."""
    finished: str | None = None
    """The git operation that this brought to its end."""


def resolve(workspace: Workspace, prefer: Side | None) -> Resolution:
    """A rebase may stop at commit after commit; each is seen to, until one needs a person."""
    if workspace.options.at is not None:
        raise UsageError("the past cannot be written to", "leave out `at`")
    repo, total = workspace.repo, Resolution()
    side = prefer and one_of("side", prefer, ("ours", "theirs"))
    while True:
        operation = repo.in_progress()
        step = _settle(workspace, side)
        total = replace(
            step,
            paths=sorted({*total.paths, *step.paths}),
            resolved=sorted({*total.resolved, *step.resolved}),
            notes=list(dict.fromkeys(total.notes + step.notes)),
        )
        # A rebase with no conflict has stopped because the user asked it to.
        ready = operation and not step.conflicts and (step.resolved or operation != "rebase")
        if not (operation and ready and workspace.commits) or workspace.options.dry_run:
            break
        unmerged.carry_on(repo, operation, verify=workspace.options.verify)
        if not unmerged.files(repo):
            finished = None if repo.in_progress() else operation
            total = replace(total, commit=repo.head().commit, finished=finished)
            break
    if total.resolved and not driver.is_installed(repo):
        total.notes.append("`git brain install` sets up the merge driver, which avoids this")
    return total


def _settle(workspace: Workspace, side: str | None) -> Resolution:
    repo, settlements = workspace.repo, []

    def plan(draft: Draft) -> list[Finding]:
        settlements.append(_Settlement(workspace.view_of(draft.work), side))
        draft.begin(settlements[-1].change)
        return []

    run = transaction.preview if workspace.options.dry_run else transaction.execute
    done, settled = run(repo, plan, commit=False), settlements[-1]
    if not workspace.options.dry_run:
        unmerged.mark_resolved(repo, settled.to_stage)
    return Resolution(**vars(done), resolved=settled.resolved, conflicts=settled.conflicts)


class _Settlement:
    """What can be made of each conflicted file."""

    def __init__(self, view: View, side: str | None) -> None:
        self._view, self._side = view, side
        self._merger = files.Merger()
        self.change = Change("resolve")
        self.resolved: list[str] = []
        self.conflicts: dict[str, str] = {}
        repo, layout = view.repo, view.layout
        stages = unmerged.files(repo)
        for path in sorted({*stages, *unmerged.marked(repo, [*layout.folders, layout.state])}):
            if is_merged_by_key(layout, path):
                self._file(path, stages.get(path))
            elif path in stages:
                self.conflicts[path] = "it is not the brain's to merge: edit it and `git add` it"
        self.change.notes += files.notes(self._merger.overruled)
        merging = bool(stages or repo.in_progress())
        lists = self._reindex() if self.resolved or merging else []
        self.to_stage = sorted({*self.resolved, *lists} - self.conflicts.keys()) if merging else []

    def _file(self, path: str, stages: Stages | None) -> None:
        current = self._view.snapshot.read(path) or b""
        merged = self._unmerged(path, current, stages) if stages else self._marked(path, current)
        if merged is None:
            return
        if merged.conflict and self._side and (sides := conflicts.split(merged.data)):
            merged = Merged(getattr(sides, self._side))
        if merged.conflict:
            self.conflicts[path] = merged.conflict
        else:
            self.resolved.append(path)
        if merged.data == current or (
            merged.conflict and conflicts.split(merged.data) == conflicts.split(current)
        ):
            return  # Git's own markers name the branches, so they stay if they say the same.
        if merged.data:
            self.change.write(path, merged.data)
        else:
            self.change.delete(path)

    def _unmerged(self, path: str, current: bytes, stages: Stages) -> Merged:
        """What is on disk counts, since the user may have begun to edit it."""
        base, ours, theirs = (self._view.repo.objects.read(s.oid) if s else b"" for s in stages)
        if not (stages.ours and stages.theirs):
            if is_list(self._view.layout, path):
                return self._merger(path, base, ours, theirs)
            if self._side:
                return Merged(ours if self._side == "ours" else theirs)
            return Merged(current, "one side deleted or moved it: `git add` or `git rm` it")
        if b"\0" in current:
            chosen = {"ours": ours, "theirs": theirs}.get(self._side or "")
            return Merged(chosen) if chosen else Merged(current, "both sides changed this binary")
        if conflicts.has_marker(ours) or conflicts.has_marker(theirs):
            return self._merger(path, base, ours, theirs)  # Its markers cannot be told from git's.
        if sides := conflicts.split(current):
            return self._merger(path, base, *sides)
        if conflicts.has_marker(current):
            return Merged(current, "a conflict marker is left in it")
        return Merged(self._with_every_entry(path, current, base, ours, theirs))

    def _marked(self, path: str, current: bytes) -> Merged | None:
        """A file that was added or committed with its markers. Its base is no longer known."""
        sides = conflicts.split(current)
        if not sides or conflicts.are_quoted(current):
            return None
        return self._merger(path, b"", *sides)

    def _with_every_entry(self, path: str, current: bytes, *sides: bytes) -> bytes:
        """Whoever settles a truth by taking one side's file must not lose the other's entries."""
        if not (current and breaches.is_page(self._view.layout, path)):
            return current
        page, whole = (
            Page(data.decode(errors="surrogateescape"))
            for data in (current, self._merger(path, *sides).data)
        )
        known = essences(Page(sides[0].decode(errors="surrogateescape")))
        lost = breaches.missing(whole.entries, page, known)
        return page.with_entries(lost).text.encode(errors="surrogateescape")

    def _reindex(self) -> list[str]:
        """Make the indexes anew from what is about to be committed. Returns those that change."""
        view, repo = self._view, self._view.repo
        settled = Change()
        for path in filter(view.layout.holds, [*self.resolved, *self.conflicts]):
            edit = self.change.edits.get(path)
            if data := edit.data if edit else view.snapshot.read(path):
                settled.write(path, (conflicts.split(data) or [data])[0])
            else:
                settled.delete(path)
        staged = view.of(Staged(repo, view.snapshot.tree)).after(settled)
        fresh = indexes.regenerate(staged, staged.snapshot.overlay(view.layout.folders))
        stale = [path for path in indexes.outdated(staged, fresh) if path not in self.conflicts]
        stale = sorted(set(stale) - repo.ignored(stale))
        for path in stale:
            if fresh.edits[path].owner is not Owner.GENERATED:
                self._claim(path, staged)
            self.change.edits[path] = fresh.edits[path]
        return stale

    def _claim(self, path: str, staged: View) -> None:
        """A guide may be rewritten only if it has no edits beyond the staged ones."""
        if self._view.snapshot.entry(path) == staged.snapshot.entry(path):
            self._view.snapshot.read(path)
