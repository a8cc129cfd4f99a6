"""`undo`: merge a commit's inverse into HEAD. A conflict means that later work depends on it."""

from brain_git.errors import BrainError, NotFoundError
from brain_git.formats.text import some
from brain_git.git import log
from brain_git.git.entries import Entry
from brain_git.git.log import Commit
from brain_git.git.merge import agree
from brain_git.git.revisions import tree_of
from brain_git.git.snapshot import Snapshot, Staged
from brain_git.history import redactions
from brain_git.history.merge.snapshots import merge_snapshots, moves
from brain_git.history.redactions import Redaction
from brain_git.history.undo import pages, skills, target
from brain_git.history.undo.pages import PageStep
from brain_git.rules import append_only
from brain_git.store import view as views
from brain_git.store.change import Change, Result
from brain_git.store.places import Places, is_index, is_page
from brain_git.store.view import View
from brain_git.write.record import unprefixed
from brain_git.write.workspace import Workspace

_NAME_UP_TO = 3


def undo(workspace: Workspace, name: str | None = None) -> Result:
    """Take back a commit with a new one. By default, the last operation that still stands."""
    return workspace.write(lambda view: _chosen(view, name)[1])


def _chosen(view: View, name: str | None) -> tuple[Commit, Change]:
    if name is not None:
        commit = target.named(view.repo, name)
        return commit, _take_back(view, commit)
    passed: list[str] = []
    for standing in target.standing(view.repo):
        # One that was reverted by hand leaves nothing to commit, and would block the way for ever.
        if (change := _take_back(view, standing)).edits:
            change.notes[:0] = passed
            return standing, change
        passed.append(f"passed over {standing.id[:7]}, whose effect is gone")
    raise NotFoundError(
        "there is no operation left to undo",
        "to take back a commit made by hand, name it: `git brain undo COMMIT`",
    )


def _take_back(view: View, commit: Commit) -> Change:
    """Merge the commit's inverse into HEAD. An uncommitted edit to one of its files stops this."""
    repo = view.repo
    own = Places(view).own(commit)
    if not own:
        raise BrainError(
            f"{commit.label} changed nothing of the brain's", "use `git revert` for code"
        )
    redacted = redactions.among(view, f"{commit.id}..HEAD")
    change = _record(view, commit, redacted)
    if left := len(commit.changes) - len(own):
        change.notes.append(f"only the brain's files were taken back; {left} more are as they were")
    head = views.committed(view)
    paths = [p for p in own if not is_index(view.layout, p)]
    steps = _page_steps(view, commit, paths)
    then, inverse = Snapshot(repo, commit.tree), _inverse(commit, paths, steps)
    merge = merge_snapshots(view, then, head.snapshot, then.with_edits(inverse.edits))
    later = moves(view, then, head.snapshot) if steps else {}
    clashes = [*merge.conflicts, *(path for path, keys in merge.overruled.items() if keys)]
    clashes += [s.path for s in steps if pages.is_built_on(head, s, later.get(s.path, s.path))]
    if clashes:
        raise _depended_on(view, commit, sorted(set(clashes)))
    change.edits = merge.as_change().edits
    # What the merge took whole from the inverse may not be stored, so it cannot be grafted.
    taken = [path for path, edit in merge.edits.items() if isinstance(edit, Entry)]
    change.edits |= {path: inverse.edits[path] for path in taken}
    merged = head.after(change)
    merged.now = view.now
    _refuse_redacted(head, merged, commit, list(change.edits), redacted)
    for step in steps:
        now = later.get(step.path, step.path)
        pages.explain(merged, change, commit, step, agree(step.path, now, step.old_path)[0])
    _refuse_staged(head, change)
    change.notes += _removals(view, commit, change)
    skills.follow_lock(view, head, merged, change, commit)
    return change


def _record(view: View, commit: Commit, redacted: list[Redaction]) -> Change:
    trailers = [("Brain-Op", "undo"), (target.TRAILER, target.reference(commit))]
    trailers += [pair for pair in commit.trailers if pair[0] in ("Brain-Page", "Brain-Skill")]
    quotable = not any(redaction.is_in(commit.subject) for redaction in redacted)
    what = f": {unprefixed(view.repo, commit.subject)}" if quotable else ""
    return Change(f"undo {commit.id[:7]}{what}", trailers=trailers)


def _removals(view: View, commit: Commit, change: Change) -> list[str]:
    """Name the pages that the undo deletes: the commit may have adopted an untracked page."""
    gone = [p for p, edit in change.edits.items() if not edit.entry and is_page(view.layout, p)]
    if not gone or any(not step.new for step in commit.changes.values()):
        return []
    return [f"removed {some(gone, _NAME_UP_TO)}; `git brain undo HEAD` takes that back"]


def _refuse_staged(head: View, change: Change) -> None:
    """The undo is worked out from HEAD, so with `--stage` it would replace what is staged."""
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
    for redaction in redacted:
        if redaction.is_added(head.snapshot, merged.snapshot, paths):
            raise BrainError(
                f"undoing {commit.id[:7]} would bring back what {redaction.commit.id[:7]} redacted",
                "make the change that you want directly",
            )


def _page_steps(view: View, commit: Commit, paths: list[str]) -> list[PageStep]:
    """What the commit did to each page that it left with a timeline."""
    parent = Snapshot(view.repo, tree_of(view.repo, next(iter(commit.parents), None)))
    old = append_only.pages_of(view, {path: commit.changes[path].old for path in paths})
    new = append_only.pages_of(view, {path: commit.changes[path].new for path in paths})
    moved = moves(view, parent, Snapshot(view.repo, commit.tree)) if old else {}
    if reused := sorted(moved.keys() & new.keys()):
        raise BrainError(
            f"{commit.label} cannot be undone: it moved {reused[0]} and made another page there",
            "archive and rename the two directly",
        )
    origins = {to: path for path, to in moved.items() if path in old}
    return [
        PageStep(origins.get(path, path), path, old.get(origins.get(path, path)), page)
        for path, page in new.items()
        if page.entries
    ]


def _inverse(commit: Commit, paths: list[str], steps: list[PageStep]) -> Change:
    """Every file as it was before, except that no page loses an entry."""
    inverse = Change()
    for path in paths:
        if old := commit.changes[path].old:
            inverse.graft(path, old)
        else:
            inverse.delete(path)
    for step in steps:
        entry = commit.changes[step.old_path].old or commit.changes[step.path].new
        if entry and (page := pages.taken_back(step)) is not step.old:
            inverse.write(step.old_path, page.text, mode=entry.mode, exact=True)
    return inverse


def _depended_on(view: View, commit: Commit, paths: list[str]) -> BrainError:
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
    first = f"undo those first ({', '.join(c.id[:7] for c in later)}), or " if later else ""
    return BrainError(
        f"{commit.label} cannot be undone: later changes to "
        f"{some(paths, _NAME_UP_TO)} depend on it",
        f"{first}make the change that you want directly",
    )
