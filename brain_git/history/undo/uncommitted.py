"""Giving back the uncommitted edits that an undone commit took in or replaced.

They are merged with what the undo leaves, and written after its commit as files alone.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.formats.sameness import essence, essences
from brain_git.formats.text import some
from brain_git.formats.trailers import Key
from brain_git.git.entries import Difference
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.git.revisions import tree_of
from brain_git.git.snapshot import Snapshot
from brain_git.history.merge.snapshots import merge_snapshots
from brain_git.history.redactions import Redaction
from brain_git.rules import append_only
from brain_git.store.change import Change, Edit, WriteMode
from brain_git.store.view import View
from brain_git.write import transaction, uncommitted
from brain_git.write.draft import Draft

_NAME_UP_TO = 3


@dataclass
class HandEdits:
    """The edits to give back after an undo."""

    edits: dict[str, Edit] = field(default_factory=dict)
    undone: dict[str, bytes | None] = field(default_factory=dict)
    """What the undo leaves in each of those files."""
    former: Difference = field(default_factory=dict)
    """The files as they were before the commit that is undone."""
    notes: list[str] = field(default_factory=list)
    """What cannot be given back."""


def plan(undone: View, commit: Commit, redacted: list[Redaction]) -> HandEdits:
    """Work out which edits can be given back. `undone` is the brain as the undo leaves it."""
    if not commit.record.values(Key.UNCOMMITTED):
        return HandEdits()
    repo = undone.repo
    former = uncommitted.recorded(repo, commit)
    if not former or not _is_stored(repo, former):
        note = (
            f"{commit.id[:7]} was made over uncommitted edits, of which this clone has no copy to "
            f"put back; `git show {commit.id[:7]}` shows those that it took in"
        )
        return HandEdits(notes=[note])
    back = HandEdits(former=former)
    edits, conflicts = _merged(undone, commit, former)
    for path in sorted(conflicts):
        back.notes.append(_left_out(repo, path, former))
    after = undone.snapshot.with_edits(edits)
    for path in sorted(edits.keys() - conflicts):
        if any(redaction.is_added(undone.snapshot, after, [path]) for redaction in redacted):
            back.notes.append(f"the uncommitted edits to {path} hold redacted text, so stay out")
        else:
            back.edits[path] = edits[path]
            back.undone[path] = undone.snapshot.read(path)
    return back


def give_back(repo: Repository, back: HandEdits, *, dry_run: bool) -> list[str]:
    """Write the edits to the work tree, but over no newer ones. Returns notes."""
    given: list[str] = []
    if dry_run:
        given = list(back.edits)
    elif back.edits:
        # The undo has landed: nothing that goes wrong here may be reported as its failure.
        with suppress(BrainError, OSError):
            transaction.execute(
                repo,
                partial(_fill, back),
                commit=WriteMode.FILES,
                then=lambda draft: given.extend(draft.change.edits),
            )
    notes = list(back.notes)
    for path in back.edits.keys() - given:
        notes.append(_left_out(repo, path, back.former))
    if given:
        verb = "would be" if dry_run else "are"
        notes.append(
            f"your edits to {some(given, _NAME_UP_TO)} {verb} back in the work tree, uncommitted"
        )
    return notes


def _fill(back: HandEdits, draft: Draft) -> list[Finding]:
    """Fill a draft with the edits to those files that are as the undo left them."""
    change = Change("put back uncommitted edits")
    for path, edit in back.edits.items():
        is_as_undone = draft.work.read(path) == back.undone[path]
        if is_as_undone or _has_no_other_edits(draft, path, edit):
            change.edits[path] = edit
    draft.begin(change)
    return []


def _has_no_other_edits(draft: Draft, path: str, edit: Edit) -> bool:
    """Whether a file on disk is as HEAD has it, or already as the edit would make it."""
    return draft.work.entry(path) in (draft.base.entry(path), edit.entry)


def _is_stored(repo: Repository, files: Difference) -> bool:
    """Whether git still has the blobs. In time it prunes those that are in no commit."""
    try:
        for entry in filter(None, files.values()):
            repo.objects.read(entry.oid)
    except BrainError:
        return False
    return True


def _merged(undone: View, commit: Commit, former: Difference) -> tuple[dict[str, Edit], set[str]]:
    """Merge the `former` files into the undone brain. Returns edits and paths in conflict."""
    parent = Snapshot(undone.repo, tree_of(undone.repo, commit.first_parent))
    merge = merge_snapshots(undone, parent, undone.snapshot, _with_files(parent, former))
    change = merge.as_change()
    conflicts = set(merge.conflicts)
    untracked = {path: entry for path, entry in former.items() if not parent.exists(path)}
    for path, text in _unarchived(undone, untracked).items():
        change.write(path, text)
        conflicts.discard(path)
    return change.edits, conflicts


def _with_files(snapshot: Snapshot, files: Difference) -> Snapshot:
    """A snapshot with these files put in, or taken out where they have no entry."""
    change = Change()
    for path, entry in files.items():
        if entry:
            change.graft(path, entry)
        else:
            change.delete(path)
    return snapshot.with_edits(change.edits)


def _unarchived(undone: View, untracked: Difference) -> dict[str, str]:
    """The text of each page that was untracked, and that the undo has archived.

    That is its former text, with the timeline entries that it has gained since.
    """
    archived = append_only.pages_at(undone, list(filter(undone.snapshot.exists, untracked)))
    texts = {}
    for path, page in append_only.pages_of(undone, untracked).items():
        if path in archived:
            known = essences(page)
            gained = [entry for entry in archived[path].entries if essence(entry) not in known]
            texts[path] = page.with_entries(gained).text
    return texts


def _left_out(repo: Repository, path: str, former: Difference) -> str:
    """The note for a file whose edits cannot be put back."""
    note = f"the uncommitted edits to {path} could not be put back"
    entry = former.get(path)
    if not entry:
        return note
    show = f"cat-file --filters --path={path}" if repo.filters.driver(path) else "show"
    return f"{note} (`git {show} {entry.oid[:10]}` prints the file as it was)"
