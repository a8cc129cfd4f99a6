"""`undo`: merge a commit's inverse into HEAD. A conflict means that later work depends on it."""

from dataclasses import replace
from typing import NamedTuple

from brain_git.errors import BrainError, NotFoundError
from brain_git.formats.text import some
from brain_git.formats.trailers import Key, Record
from brain_git.git import log
from brain_git.git.entries import Entry
from brain_git.git.log import Commit
from brain_git.git.merge import agree
from brain_git.git.revisions import tree_of
from brain_git.git.snapshot import Snapshot, Staged
from brain_git.history import redactions
from brain_git.history.merge.snapshots import merge_snapshots, moves
from brain_git.history.redactions import Redaction
from brain_git.history.undo import pages, skills, target, uncommitted
from brain_git.history.undo.pages import PageStep
from brain_git.history.undo.uncommitted import HandEdits
from brain_git.rules import append_only
from brain_git.store import view as views
from brain_git.store.change import Change, Edit, Result
from brain_git.store.places import Places
from brain_git.store.view import View
from brain_git.write.record import unprefixed
from brain_git.write.workspace import Workspace

_NAME_UP_TO = 3


class _Undo(NamedTuple):
    change: Change
    back: HandEdits


def undo(workspace: Workspace, commit: str | None = None) -> Result:
    """Take back a commit with a new one. By default, the last operation that still stands."""
    back = HandEdits()

    def operation(view: View) -> Change:
        nonlocal back
        change, back = _chosen(view, commit)
        return change

    done = workspace.write(operation)
    if not done.paths:
        return done
    notes = uncommitted.give_back(workspace.repo, back, dry_run=workspace.options.dry_run)
    return replace(done, notes=done.notes + notes)


def _chosen(view: View, name: str | None) -> _Undo:
    """The change that undoes the named commit, or else the last operation with an effect left."""
    if name is not None:
        return _take_back(view, target.named(view.repo, name))
    passed: list[str] = []
    for standing in target.standing(view.repo):
        change, back = _take_back(view, standing)
        if change.edits:
            change.notes = passed + change.notes
            return _Undo(change, back)
        # One that was reverted by hand leaves nothing to commit, and would block the way for ever.
        passed.append(f"passed over {standing.id[:7]}, whose effect is gone")
    raise NotFoundError(
        "there is no operation left to undo",
        "to take back a commit made by hand, name it: `git brain undo COMMIT`",
    )


def _take_back(view: View, commit: Commit) -> _Undo:
    """Merge the commit's inverse into HEAD. An uncommitted edit to one of its files stops this."""
    repo = view.repo
    own = Places(view).own(commit)
    if not own:
        raise BrainError(
            f"{commit.label} changed nothing of the brain's", "use `git revert` for code"
        )
    redacted = redactions.among(view, f"{commit.id}..HEAD")
    change = _empty_undo(view, commit, redacted)
    left = len(commit.changes) - len(own)
    if left:
        change.notes.append(f"only the brain's files were taken back; {left} more are as they were")
    head = views.committed(view)
    paths = [path for path in own if not view.layout.is_index(path)]
    steps = _page_steps(view, commit, paths)
    later = moves(view, Snapshot(repo, commit.tree), head.snapshot) if steps else {}
    change.edits = _merged_inverse(view, head, commit, paths, steps, later)
    merged = head.after(change)
    merged.now = view.now
    _refuse_redacted(head, merged, commit, list(change.edits), redacted)
    for step in steps:
        path_in_head = later.get(step.path, step.path)
        path_after_undo = agree(step.path, path_in_head, step.old_path)[0]
        pages.explain(merged, change, commit, step, path_after_undo)
    _refuse_staged(head, change)
    back = uncommitted.plan(head.after(change), commit, redacted)
    change.notes += _removals(view, commit, change, back)
    skills.follow_lock(view, head, merged, change, commit)
    return _Undo(change, back)


def _merged_inverse(
    view: View,
    head: View,
    commit: Commit,
    paths: list[str],
    steps: list[PageStep],
    later: dict[str, str],
) -> dict[str, Edit]:
    """The edits to HEAD that take these paths of a commit back. Raises if later work needs them.

    `later` has the new path of each page that has moved since the commit.
    """
    then = Snapshot(view.repo, commit.tree)
    inverse = _inverse(commit, paths, steps)
    merge = merge_snapshots(view, then, head.snapshot, then.with_edits(inverse.edits))
    clashes = set(merge.conflicts)
    clashes.update(path for path, fields in merge.overruled.items() if fields)
    for step in steps:
        if pages.is_built_on(head, step, later.get(step.path, step.path)):
            clashes.add(step.path)
    if clashes:
        raise _depended_on(view, commit, sorted(clashes))
    edits = merge.as_change().edits
    # What the merge took whole from the inverse may not be stored, so it cannot be grafted.
    for path, edit in merge.edits.items():
        if isinstance(edit, Entry):
            edits[path] = inverse.edits[path]
    return edits


def _empty_undo(view: View, commit: Commit, redacted: list[Redaction]) -> Change:
    """A change with the undo's message, and no edits yet."""
    record = Record("undo")
    record.add(Key.UNDOES, target.reference(commit))
    record.extend(commit.record.only(Key.PAGE, Key.SKILL))
    subject = f"undo {commit.id[:7]}"
    if not any(redaction.is_in(commit.subject) for redaction in redacted):
        subject += f": {unprefixed(view.repo, commit.subject)}"
    return Change(subject, record=record)


def _removals(view: View, commit: Commit, change: Change, back: HandEdits) -> list[str]:
    """A note that names the pages which the undo deletes and does not give back.

    One of them may have been the user's untracked file before the commit.
    """
    deleted = [path for path, edit in change.edits.items() if not edit.entry]
    gone = [path for path in deleted if view.layout.is_page(path) and path not in back.edits]
    may_have_moved = any(not step.new for step in commit.changes.values())
    if not gone or may_have_moved:
        return []
    return [f"removed {some(gone, _NAME_UP_TO)}; `git brain undo HEAD` takes that back"]


def _refuse_staged(head: View, change: Change) -> None:
    """Refuse to replace staged changes, of which an undo worked out from HEAD knows nothing."""
    staged = Staged(head.repo, head.snapshot.tree).overlay()
    for path in sorted(staged.keys() & change.edits.keys()):
        if staged[path] != change.edits[path].entry:
            raise BrainError(
                f"{path} is in the way: it has staged changes",
                "commit it, or drop them with `git restore --staged --worktree`, then try again",
            )


def _refuse_redacted(
    head: View, merged: View, commit: Commit, paths: list[str], redacted: list[Redaction]
) -> None:
    """Refuse an undo that would put redacted text back into these paths."""
    for redaction in redacted:
        if redaction.is_added(head.snapshot, merged.snapshot, paths):
            raise BrainError(
                f"undoing {commit.id[:7]} would bring back what {redaction.commit.id[:7]} redacted",
                "make the change that you want directly",
            )


def _page_steps(view: View, commit: Commit, paths: list[str]) -> list[PageStep]:
    """What the commit did to each page that it left with a timeline."""
    parent = Snapshot(view.repo, tree_of(view.repo, commit.first_parent))
    old = append_only.pages_of(view, {path: commit.changes[path].old for path in paths})
    new = append_only.pages_of(view, {path: commit.changes[path].new for path in paths})
    moved = moves(view, parent, Snapshot(view.repo, commit.tree)) if old else {}
    reused = sorted(moved.keys() & new.keys())
    if reused:
        raise BrainError(
            f"{commit.label} cannot be undone: it moved {reused[0]} and made another page there",
            "archive and rename the two directly",
        )
    origins = {to: path for path, to in moved.items() if path in old}
    steps = []
    for path, page in new.items():
        if page.entries:
            old_path = origins.get(path, path)
            steps.append(PageStep(old_path, path, old.get(old_path), page))
    return steps


def _inverse(commit: Commit, paths: list[str], steps: list[PageStep]) -> Change:
    """The change that puts each file back as it was, except that no page loses an entry."""
    inverse = Change()
    for path in paths:
        old = commit.changes[path].old
        if old:
            inverse.graft(path, old)
        else:
            inverse.delete(path)
    for step in steps:
        entry = commit.changes[step.old_path].old or commit.changes[step.path].new
        page = pages.taken_back(step)
        if entry and page is not step.old:
            inverse.write(step.old_path, page.text, mode=entry.mode, exact=True)
    return inverse


def _depended_on(view: View, commit: Commit, paths: list[str]) -> BrainError:
    """The error that names the later commits which changed these paths."""
    later = list(
        log.commits(
            view.repo,
            f"{commit.id}..HEAD",
            paths=paths,
            order="topo",
            merges="skip",
            full_history=True,
            limit=_NAME_UP_TO,
        )
    )
    hint = "make the change that you want directly"
    if later:
        ids = ", ".join(each.id[:7] for each in later)
        hint = f"undo those first ({ids}), or {hint}"
    return BrainError(
        f"{commit.label} cannot be undone: later changes to "
        f"{some(paths, _NAME_UP_TO)} depend on it",
        hint,
    )
