"""Undoing on skills: what the commit's own files do not show."""

from brain_git.errors import BrainError, FormatError
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import FILE
from brain_git.formats.text import fold
from brain_git.git.log import Commit
from brain_git.git.trees import Files
from brain_git.skills import agents, edits, former_places
from brain_git.skills.formats.plugin import MAIN_FILES
from brain_git.skills.inventory import Inventory
from brain_git.skills.needs import skill_name
from brain_git.store.change import Change
from brain_git.store.view import View


def follow_lock(work: View, head: View, merged: View, change: Change, commit: Commit) -> None:
    """Hold the skills to the lock as the undo leaves it, and give adopted ones back."""
    disk = Inventory(work)
    before = Inventory(head)
    after = Inventory(merged)
    given_back = []
    if change.edits:
        given_back = former_places.give_back(disk, commit, change)
        former_places.reset_members(disk, commit, change)
    if work.layout.lock not in change.edits:
        return
    try:
        installed = before.lock.installed
    except FormatError:
        return  # The undo may be what mends it.
    for name in sorted({*installed, *after.lock.installed}):
        old, new = installed.get(name), after.lock.installed.get(name)
        if _state(old) == _state(new):
            continue
        if not new or new.disabled:
            _refuse_if_needed(after, name, commit)
        if not new:
            _refuse_if_added_to(merged, before.folder_of(name), commit)
        _mend_ignored(disk, after, change, name, is_given_back=name in given_back)


def _state(locked: LockEntry | None) -> tuple[str, bool] | None:
    """What of a lock entry decides the files on disk: its tree, and whether it is disabled."""
    return (locked.tree, locked.disabled) if locked else None


def _refuse_if_needed(after: Inventory, name: str, commit: Commit) -> None:
    """Refuse to take away a skill that an enabled skill requires."""
    for other in after.all():
        if other.disabled or not other.header or not other.locked:
            continue
        needs = {fold(skill_name(spec)) for spec in other.header.requires.skills}
        if fold(name) in needs:
            raise BrainError(
                f"{commit.label} cannot be undone: the skill {other.name} depends on {name}",
                f"uninstall {other.name} first",
            )


def _refuse_if_added_to(merged: View, folder: str, commit: Commit) -> None:
    """Refuse to remove a skill if files that were added to it later would be left behind."""
    left = sorted(merged.snapshot.files(folder).keys() - {folder})
    if left and not any(f"{folder}/{main}" in left for main in MAIN_FILES):
        raise BrainError(
            f"{commit.label} cannot be undone: {left[0]} was added to the skill later",
            "use `git brain uninstall`",
        )


def _mend_ignored(
    disk: Inventory, after: Inventory, change: Change, name: str, *, is_given_back: bool
) -> None:
    """Make a skill's ignored files and links follow the lock, since no commit holds them."""
    repo = disk.view.repo
    new = after.lock.installed.get(name)
    files: Files = {}
    if new:
        files = after.installed_files(name) or {}
    extra = Change()
    if not is_given_back and repo.ignored([f"{disk.folder_of(name)}/{FILE}"]):
        _replace_folder(disk, extra, name, after.folder_of(name), files)
        if new and not files:
            change.notes.append(f"run `git brain install` to fetch that version of {name}")
    if new and not new.disabled:
        agents.link(disk, extra, name, files)
    else:
        agents.unlink(disk, extra, name)
    ignored = repo.ignored(list(extra.edits))
    change.edits |= {path: edit for path, edit in extra.edits.items() if path in ignored}
    change.expected |= {path: found for path, found in extra.expected.items() if path in ignored}


def _replace_folder(disk: Inventory, change: Change, name: str, to: str, files: Files) -> None:
    """Delete a skill's folder and write these files to `to`. Refuses if it has edits."""
    folder = disk.folder_of(name)
    present = disk.files(name)
    if present and (name not in disk.lock.installed or disk.drift(name) != []):
        raise BrainError(
            f"{folder} has edits that are in no commit, since git ignores it",
            "move them out of the way, then undo again",
        )
    edits.put_files(disk, change, folder, present, {})
    edits.put_files(disk, change, to, {}, files)
