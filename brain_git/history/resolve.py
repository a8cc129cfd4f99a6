"""`resolve`: merge the files that git left conflicted, as the driver would, and let git finish."""

from dataclasses import dataclass, field, replace
from typing import Literal

from brain_git.clone import merge_driver
from brain_git.errors import UsageError, one_of
from brain_git.findings import Finding
from brain_git.formats import conflicts
from brain_git.formats.page import Page
from brain_git.formats.sameness import essence, essences
from brain_git.formats.trailers import Record
from brain_git.git import index
from brain_git.git.index import Stages
from brain_git.git.merge import Merged
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Staged
from brain_git.history.merge import files, reuse
from brain_git.history.merge.snapshots import is_list, is_merged_by_key, origins
from brain_git.rules import append_only
from brain_git.store import indexes
from brain_git.store.change import Change, Edit, Owner, Result, WriteMode
from brain_git.store.layout import page_id
from brain_git.store.view import View, committed
from brain_git.write import transaction
from brain_git.write.draft import Draft
from brain_git.write.workspace import Workspace

_BY_HAND = "`git add` or `git rm` it"


@dataclass(frozen=True)
class Resolution(Result):
    resolved: list[str] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)
    """What a person must still decide: the reason, by path."""
    finished: str | None = None
    """The git operation that this brought to its end, or in a dry run would let go on."""


def resolve(workspace: Workspace, *, prefer: Literal["ours", "theirs"] | None = None) -> Resolution:
    """Merge the brain's conflicted files, and finish the merge or rebase if nothing is left.

    With `prefer`, that side also wins each real disagreement.
    """
    if workspace.options.at is not None:
        raise UsageError("the past cannot be written to", "leave out `at`")
    repo = workspace.repo
    total = Resolution()
    side = one_of("side", prefer, ("ours", "theirs")) if prefer else None
    while True:  # A rebase may stop at many commits.
        operation = _awaited(repo)
        step = _resolve_once(workspace, side)
        total = replace(
            step,
            paths=sorted({*total.paths, *step.paths}),
            resolved=sorted({*total.resolved, *step.resolved}),
            notes=list(dict.fromkeys(total.notes + step.notes)),
        )
        if not operation or step.conflicts or not workspace.commits:
            break
        if operation == "rebase" and not step.resolved:
            break  # With no conflict, it has stopped because the user asked it to.
        if workspace.options.dry_run:
            total = replace(total, finished=operation)
            break
        index.carry_on(repo, operation, verify=workspace.options.verify)
        if not index.unmerged(repo):
            finished = None if _awaited(repo) else operation
            total = replace(total, commit=repo.head().commit, finished=finished)
            break
    if total.resolved and not merge_driver.is_installed(repo):
        total.notes.append("`git brain install` sets up the merge driver, which avoids this")
    return total


def _awaited(repo: Repository) -> str | None:
    """The git operation that is waiting for conflicts to be resolved. A bisect never is."""
    operation = repo.in_progress()
    return None if operation == "bisect" else operation


def _resolve_once(workspace: Workspace, side: str | None) -> Resolution:
    """Merge the files that are conflicted now, and stage those that need no person."""
    repo = workspace.repo
    merges = []  # One for each time that the write runs the operation.
    merging = bool(repo.in_progress() or index.unmerged(repo))

    def operation(view: View) -> Change:
        merge = _ConflictedFiles(view, side)
        merges.append(merge)
        if merging:
            merge.reindex()
        return merge.change

    def plan(draft: Draft) -> list[Finding]:
        draft.begin(operation(workspace.view_of(draft.work)))
        return []

    if not merging:  # The markers were committed, so mending them is a write like any other.
        done = workspace.write(operation)
    elif workspace.options.dry_run:
        done = transaction.preview(repo, plan, commit=WriteMode.FILES)
    else:
        done = transaction.execute(repo, plan, commit=WriteMode.FILES)
        index.mark_resolved(repo, merges[-1].to_stage)
    last = merges[-1]
    return Resolution(**vars(done), resolved=last.resolved, conflicts=last.conflicts)


class _ConflictedFiles:
    """Merges each conflicted file into `change`, and lists those that a person must decide."""

    def __init__(self, view: View, side: str | None) -> None:
        self._view = view
        self._side = side
        self._merger = files.Merger()
        self.change = Change("resolve conflicts", record=Record("resolve"))
        self.resolved: list[str] = []
        self.conflicts: dict[str, str] = {}
        repo = view.repo
        layout = view.layout
        self._stages = stages = index.unmerged(repo)
        for path in sorted({*stages, *index.marked(repo, [*layout.folders, layout.state])}):
            if is_merged_by_key(layout, path):
                self._file(path, stages.get(path))
            elif path in stages:
                self.conflicts[path] = "it is not the brain's to merge: edit it and `git add` it"
        self.change.notes += files.notes(self._merger.overruled)
        self.to_stage = list(self.resolved)

    def _file(self, path: str, stages: Stages | None) -> None:
        """Merge one file, note whether that settled it, and put the result into the change."""
        current = self._view.snapshot.read(path) or b""
        merged = self._unmerged(path, current, stages) if stages else self._marked(path, current)
        if merged is None:
            return
        merged = self._decided(merged)
        if merged.conflict:
            self.conflicts[path] = merged.conflict
        else:
            self.resolved.append(path)
        if merged.data == current:
            return
        if merged.conflict and conflicts.split(merged.data) == conflicts.split(current):
            return  # Git's own markers name the branches, so they stay if they say the same.
        # What git left in an unmerged file is no uncommitted edit to tell the user about.
        owner = Owner.GENERATED if stages else Owner.BRAIN
        if merged.data:
            self.change.write(path, merged.data, owner)
        else:
            self.change.delete(path, owner)

    def _unmerged(self, path: str, current: bytes, stages: Stages) -> Merged:
        """Merge a file that has stages, starting from the disk: the user may have edited it."""
        snapshot = self._view.snapshot
        if self._view.repo.filters.opaque([path]):
            return Merged(current, "its git filter is not set up in this clone")
        base, ours, theirs = (snapshot.content(path, s.oid) if s else b"" for s in stages)
        if not (stages.ours and stages.theirs):
            if is_list(self._view.layout, path):
                return self._merger(path, base, ours, theirs)
            return self._on_one_side(path, current, base, ours, theirs)
        new_page = reuse.newcomer(base, ours, theirs)
        if new_page:
            return self._name_reused(path, current, new_page, base, ours, theirs)
        if b"\0" in current:
            chosen = self._preferred(ours, theirs)
            if chosen:
                return Merged(chosen)
            return Merged(current, "both sides changed this binary")
        return self._text(path, current, stages, base, ours, theirs)

    def _text(self, path: str, current: bytes, stages: Stages, *versions: bytes) -> Merged:
        """Merge a text that both sides changed, keeping what the user has decided on disk."""
        base, ours, theirs = versions
        if conflicts.has_marker(ours) or conflicts.has_marker(theirs):
            return self._merger(path, base, ours, theirs)  # Its markers cannot be told from git's.
        if self._is_left_by_git(path, current, stages):
            return self._merger(path, base, ours, theirs)
        sides = conflicts.split(current)
        if sides:
            return self._merger(path, base, *sides)
        if conflicts.has_marker(current):
            return Merged(current, "a conflict marker is left in it")
        return Merged(self._with_every_entry(path, current, base, ours, theirs))

    def _is_left_by_git(self, path: str, current: bytes, stages: Stages) -> bool:
        """Whether a filtered file is still what git made of its stored forms, which is no merge.

        Git keeps our side of an encrypted file, and puts markers into an LFS pointer.
        """
        repo = self._view.repo
        if not (repo.filters.driver(path) and stages.ours):
            return False
        if current == self._view.snapshot.content(path, stages.ours.oid):
            return True
        marked = conflicts.split(current.replace(b"\r\n", b"\n"))
        return bool(marked and marked.ours == repo.objects.read(stages.ours.oid))

    def _on_one_side(
        self, path: str, current: bytes, base: bytes, ours: bytes, theirs: bytes
    ) -> Merged:
        """Merge a file that one side deleted, or moved further than git could follow."""
        kept = ours or theirs
        home = self._new_home(path, base) if base and kept else None
        if home:
            moved = self._view.snapshot.read(home) or b""
            merged = self._decided(self._merger(home, base, ours or moved, theirs or moved))
            if merged.conflict:
                return Merged(current, f"one side moved it to {home}, and both changed its text")
            self.change.write(home, merged.data, Owner.GENERATED)
            self.resolved.append(home)
            return Merged(b"")
        chosen = self._preferred(ours, theirs)
        if chosen:  # If each side gave it a name of its own, git has put both texts in it.
            merged = self._decided(self._marked(path, chosen) or Merged(chosen))
            return merged._replace(data=self._named(path, merged.data))
        if base and essences(_page(kept)) - essences(_page(base)):
            return Merged(current, f"one side deleted it, the other added entries: {_BY_HAND}")
        if chosen is None:
            return Merged(current, f"one side deleted or moved it: {_BY_HAND}")
        return Merged(b"")

    def _name_reused(self, path: str, current: bytes, new_page: bytes, *sides: bytes) -> Merged:
        """Keep the new page here, and take the other side's edits to where the old page went."""
        base, ours, theirs = (b"" if side == new_page else side for side in sides)
        if not self._new_home(path, base):
            return Merged(current, f"one side edited it, the other put a new page here: {_BY_HAND}")
        moved = self._on_one_side(path, current, base, ours, theirs)
        if moved.conflict:
            return moved
        if conflicts.has_marker(current) or current in sides:
            return Merged(new_page)
        return Merged(current)  # The user has edited it.

    def _new_home(self, path: str, base: bytes) -> str | None:
        """The path to which the other side moved a page."""
        view = self._view
        entries = _page(base).entries
        if not (entries and view.layout.is_page(path)):
            return None
        staged = view.of(Staged(view.repo, view.snapshot.tree))
        others = staged.snapshot.files(*view.layout.folders).keys() - self._stages.keys()
        for home, origin in origins(view, others).items():
            if origin == essence(entries[0]):
                return home
        return None

    def _named(self, path: str, data: bytes) -> bytes:
        """A page with the id that its path gives it."""
        page = _page(data)
        if self._view.layout.is_page(path) and page.get("id") not in ("", page_id(path)):
            return page.with_fields(id=page_id(path)).text.encode(errors="surrogateescape")
        return data

    def _decided(self, merged: Merged) -> Merged:
        """Give each conflict to the preferred side, if there is one."""
        if not merged.conflict:
            return merged
        sides = conflicts.split(merged.data)
        chosen = self._preferred(*sides) if sides else None
        return merged if chosen is None else Merged(chosen)

    def _preferred(self, ours: bytes, theirs: bytes) -> bytes | None:
        """The version of the side that the user prefers, if they prefer one."""
        if not self._side:
            return None
        return ours if self._side == "ours" else theirs

    def _marked(self, path: str, current: bytes) -> Merged | None:
        """Merge the two sides between a file's markers, with no base. None if it has none."""
        sides = conflicts.split(current)
        if not sides or conflicts.are_quoted(current):
            return None
        return self._merger(path, b"", *sides)

    def _with_every_entry(
        self, path: str, current: bytes, base: bytes, ours: bytes, theirs: bytes
    ) -> bytes:
        """If the user took one side's whole file, add the other side's timeline entries to it."""
        if not (current and self._view.layout.is_page(path)):
            return current
        page = _page(current)
        whole = _page(self._merger(path, base, ours, theirs).data)
        lost = append_only.missing(whole.entries, page, essences(_page(base)))
        return page.with_entries(lost).text.encode(errors="surrogateescape")

    def reindex(self) -> None:
        """Make the indexes anew from what is about to be committed."""
        view = self._view
        repo = view.repo
        staged = view.of(Staged(repo, view.snapshot.tree)).after(self._as_settled())
        changed = staged.snapshot.overlay(view.layout.folders)
        fresh = indexes.regenerate(staged, changed)
        if not (staged.is_populated() or committed(view).has_brain()):
            # A branch from before the brain, which takes no page from this merge, gets no index.
            lists = [path for path in changed if view.layout.is_index(path)]
            fresh.edits = {path: Edit(None, None, Owner.GENERATED) for path in lists}
        stale = [path for path in indexes.outdated(staged, fresh) if path not in self.conflicts]
        stale = sorted(set(stale) - repo.ignored(stale))
        for path in stale:
            edit = fresh.edits[path]
            # A guide has prose too, so unstaged edits to one stay in the way.
            if path in self.resolved or view.snapshot.entry(path) == staged.snapshot.entry(path):
                edit = edit._replace(owner=Owner.GENERATED)
            self.change.edits[path] = edit
        self.to_stage += stale

    def _as_settled(self) -> Change:
        """The brain's conflicted files as they now are, with our side of any conflict left."""
        view = self._view
        settled = Change()
        for path in filter(view.layout.holds, [*self.resolved, *self.conflicts]):
            edit = self.change.edits.get(path)
            data = edit.data if edit else view.snapshot.read(path)
            if data:
                sides = conflicts.split(data)
                settled.write(path, sides.ours if sides else data)
            else:
                settled.delete(path)
        return settled


def _page(data: bytes) -> Page:
    return Page(data.decode(errors="surrogateescape"))
