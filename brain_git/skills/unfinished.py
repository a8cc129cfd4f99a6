"""Installs and updates that are written and not committed, as `update --markers` leaves them."""

from collections.abc import Sequence

from brain_git.errors import BrainError, FormatError
from brain_git.formats import conflicts
from brain_git.formats.text import fold
from brain_git.git import trees
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change
from brain_git.store.view import View

BEFORE = "before_markers"
"""In a lock entry that `--markers` wrote: the tree of the user's files, to go back to."""


def names(inventory: Inventory) -> list[str]:
    """The skills whose entry in the lock has other files than HEAD's."""
    view = inventory.view
    text = view.snapshot.read(view.layout.lock)
    if not text or text == trees.committed_bytes(view.repo, view.layout.lock):
        return []
    before = {name: entry.tree for name, entry in inventory.committed.lock.installed.items()}
    now = inventory.lock.installed.items()
    return [name for name, entry in now if entry.tree not in ("", before.get(name))]


def refuse(inventory: Inventory, *, commits: bool, but: Sequence[str] = ()) -> None:
    """The lock is committed whole, and must not record files that the commit lacks."""
    repo, lock = inventory.view.repo, inventory.view.layout.lock
    waiting = [name for name in names(inventory) if fold(name) not in map(fold, but)]
    refuse_markers(inventory, waiting)
    if waiting and commits and not repo.in_progress() and not repo.ignored([lock]):
        raise BrainError(
            f"the install or update of {', '.join(waiting)} is not committed yet",
            f"run `git brain update --continue`, or take back its changes to {lock} and the skill",
        )


def hold_back(view: View, change: Change) -> None:
    """Keep the lock out of a change that would commit it without the skills that it waits for."""
    lock, inventory = view.layout.lock, Inventory(view)
    try:
        waiting = names(inventory) if lock in change.edits else []
    except FormatError:
        return  # The change may be what mends the lock.
    if waiting and change.edits[lock].data != view.snapshot.read(lock):
        refuse(inventory, commits=True)
    elif waiting:
        del change.edits[lock]
        change.notes.append(
            f"{lock} was left out: `git brain update --continue` commits it "
            f"with {', '.join(waiting)}"
        )


def refuse_markers(inventory: Inventory, waiting: Sequence[str]) -> None:
    for name in waiting:
        folder, snapshot = inventory.folder_of(name), inventory.view.snapshot
        files = sorted(inventory.contents(folder).items())
        if marked := [
            f"{folder}/{p}"
            for p, e in files
            if conflicts.first_line_of_update(snapshot.blob(e.oid))
        ]:
            raise BrainError(
                f"conflict markers are left in {', '.join(marked)}",
                f"settle them, then run `git brain update {name} --continue`; --abort goes back",
            )
