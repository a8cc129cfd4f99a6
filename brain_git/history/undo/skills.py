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
    disk, before, after = Inventory(work), Inventory(head), Inventory(merged)
    given_back = former_places.give_back(disk, commit, change) if change.edits else []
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
    return (locked.tree, locked.disabled) if locked else None


def _refuse_if_needed(after: Inventory, name: str, commit: Commit) -> None:
    for other in after.all():
        needs = other.header.requires.skills if other.header and other.locked else ()
        if not other.disabled and fold(name) in (fold(skill_name(spec)) for spec in needs):
            raise BrainError(
                f"{commit.label} cannot be undone: the skill {other.name} depends on {name}",
                f"uninstall {other.name} first",
            )


def _refuse_if_added_to(merged: View, folder: str, commit: Commit) -> None:
    """Files that were committed into the skill later would be left with no skill around them."""
    left = sorted(merged.snapshot.files(folder).keys() - {folder})
    if left and not any(f"{folder}/{main}" in left for main in MAIN_FILES):
        raise BrainError(
            f"{commit.label} cannot be undone: {left[0]} was added to the skill later",
            "use `git brain uninstall`",
        )


def _mend_ignored(
    disk: Inventory, after: Inventory, change: Change, name: str, *, is_given_back: bool
) -> None:
    """Files that git ignores were never in the commit, so they follow the lock's tree."""
    repo, new = disk.view.repo, after.lock.installed.get(name)
    files = (after.installed_files(name) if new else None) or {}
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
    folder, present = disk.folder_of(name), disk.files(name)
    if present and (name not in disk.lock.installed or disk.drift(name) != []):
        raise BrainError(
            f"{folder} has edits that are in no commit, since git ignores it",
            "move them out of the way, then undo again",
        )
    edits.put_files(disk, change, folder, present, {})
    edits.put_files(disk, change, to, {}, files)
