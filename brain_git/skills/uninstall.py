"""`uninstall`, and `disable` and `enable`, which keep the files."""

from collections.abc import Sequence
from dataclasses import replace

from brain_git.errors import BrainError
from brain_git.formats.text import fold, some
from brain_git.git import trees
from brain_git.git.snapshot import Staged
from brain_git.skills import agents, carrying, config, edits
from brain_git.skills.inventory import Inventory, is_cache
from brain_git.skills.needs import skill_name
from brain_git.store.change import Change
from brain_git.store.view import View


def uninstall(view: View, names: Sequence[str], *, purge: bool, force: bool) -> Change:
    inventory = Inventory(view)
    names = list(dict.fromkeys(inventory.managed(name)[0] for name in names))
    change = edits.new_change("uninstall", names)
    for name in names:
        if not force:
            _refuse_to_lose_work(inventory, name)
        else:
            _clear_untracked(inventory, change, inventory.folder_of(name))
        agents.unlink(inventory, change, name)
        for folder in (inventory.folder_of(name), inventory.base_folder(name)):
            files = {**inventory.committed.everything_in(folder), **inventory.everything_in(folder)}
            edits.put_files(inventory, change, folder, files, {})
            if force:
                edits.discard_edits(change, folder)
        enabled = inventory.folder_of(name, disabled=False)
        if inventory.lock.installed[name].disabled and (left := inventory.everything_in(enabled)):
            change.notes.append(f"{enabled}/{min(left)} is no part of the skill, so it stays")
        path = config.path_of(view, name)
        if view.snapshot.read(path) is not None:
            if purge:
                change.expect(path, view.snapshot.entry(path))
                change.delete(path)
            else:
                change.notes.append(f"its config stays in {path}; --purge would have removed it")
    edits.write_lock(inventory, change, dict.fromkeys(names))
    change.notes += _dependants(inventory, names)
    return change


def switch(view: View, name: str, *, disabled: bool) -> Change:
    """Move a skill out of the agents' sight, edits and all, or back."""
    inventory = Inventory(view)
    name, locked = inventory.managed(name)
    change = edits.new_change("disable" if disabled else "enable", [name])
    if locked.disabled == disabled:
        return change
    old, new = inventory.folder_of(name), inventory.folder_of(name, disabled=disabled)
    on_disk = inventory.everything_in(old)
    own = inventory.files(name, inventory.committed.everything_in(old))
    files = {path: entry for path, entry in own.items() if path in on_disk}
    if clash := sorted(files.keys() & inventory.everything_in(new).keys()):
        raise BrainError(f"{new}/{clash[0]} is in the way", "move that folder, then try again")
    edits.refuse_plain_copy(inventory, files, old, new)
    caches = {path: entry for path, entry in on_disk.items() if is_cache(path)}
    edits.put_files(
        inventory, change, old, {**inventory.committed.everything_in(old), **caches, **files}, {}
    )
    edits.put_files(inventory, change, new, {}, files)
    hidden = carrying.ignored(inventory, old)
    if "" in hidden:
        carrying.keep_ignored(inventory, change, old, new, hidden)
    if disabled:
        agents.unlink(inventory, change, name)
        change.notes += _dependants(inventory, [name])
    else:
        agents.link(inventory, change, name, files)
    edits.write_lock(inventory, change, {name: replace(locked, disabled=disabled)})
    return change


def _clear_untracked(inventory: Inventory, change: Change, folder: str) -> None:
    """Remove files such as `.env` without git, which would keep a copy. A repository stays."""
    home, committed = inventory.view.repo.top / folder, inventory.committed.everything_in(folder)
    if not home.is_dir() or home.is_symlink():
        return
    staged = Staged(inventory.view.repo, inventory.view.snapshot.tree).files(folder)
    tracked = {*committed, *trees.below(staged, folder)}
    items = [home]
    if tracked:
        items = [home / path for path in carrying.others(home, tracked)]
    for item in items:
        if not (item.name == ".git" or any(item.rglob(".git"))):
            change.moves.clear(item)


def _refuse_to_lose_work(inventory: Inventory, name: str) -> None:
    folder = inventory.folder_of(name)
    safe = [inventory.committed.everything_in(folder), inventory.installed_files(name) or {}]
    unsaved = [
        path
        for path, entry in sorted(inventory.everything_in(folder).items())
        if not is_cache(path) and all(known.get(path) != entry for known in safe)
    ]
    if unsaved:
        raise BrainError(
            f"{folder}/{some(unsaved, 1)} would be lost: git has no copy",
            "commit or move what you want to keep, or pass --force",
        )


def _dependants(inventory: Inventory, leaving: Sequence[str]) -> list[str]:
    gone = {fold(name): name for name in leaving}
    return [
        f"{other.name} depends on {gone[needed]}, and may stop working"
        for other in inventory.all()
        if other.header and other.name not in leaving and not other.disabled
        for needed in (fold(skill_name(spec)) for spec in other.header.requires.skills)
        if needed in gone
    ]
