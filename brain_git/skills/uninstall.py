"""`uninstall`, and `disable` and `enable`, which keep the files."""

from collections.abc import Sequence
from dataclasses import replace

from brain_git.errors import BrainError
from brain_git.formats.text import fold, some
from brain_git.git import trees
from brain_git.git.snapshot import Staged
from brain_git.skills import agents, carrying, config, edits, former_places
from brain_git.skills.inventory import Inventory, Skill
from brain_git.skills.litter import is_cache
from brain_git.skills.needs import skill_name
from brain_git.store.change import Change
from brain_git.store.view import View


def uninstall(view: View, names: Sequence[str], *, purge: bool, force: bool) -> Change:
    """Remove skills and their links. `purge` takes their configs, `force` uncommitted edits."""
    inventory = Inventory(view)
    names = list(dict.fromkeys(_movable(inventory, name).name for name in names))
    change = edits.new_change("uninstall", names)
    for name in names:
        _remove_files(inventory, change, name, force=force)
        path = config.path_of(view, name)
        if view.snapshot.read(path) is None:
            continue
        if purge:
            change.expect(path, view.snapshot.entry(path))
            change.delete(path)
        else:
            change.notes.append(f"its config stays in {path}; --purge would have removed it")
    if inventory.lock.installed.keys() & names:
        edits.write_lock(inventory, change, dict.fromkeys(names))
    change.notes += _dependants(inventory, names)
    return change


def _movable(inventory: Inventory, name: str) -> Skill:
    """The skill that a user names. Refuses a link or a repository, whose files are not ours."""
    found = inventory.find(name)
    home = inventory.view.repo.top / found.folder
    if not found.locked and (home.is_symlink() or (home / ".git").exists()):
        raise BrainError(
            f"{found.folder} is a link or a git repository of its own", "move it away yourself"
        )
    return found


def _remove_files(inventory: Inventory, change: Change, name: str, *, force: bool) -> None:
    """Delete a skill's folder, its links and its copy of upstream's files."""
    if force:
        _clear_untracked(inventory, change, inventory.folder_of(name))
    else:
        _refuse_to_lose_work(inventory, name)
    agents.unlink(inventory, change, name)
    for folder in (inventory.folder_of(name), inventory.base_folder(name)):
        edits.remove_folder(inventory, change, folder)
        if force:
            edits.discard_edits(change, folder)
    if inventory.is_disabled(name):
        enabled = inventory.folder_of(name, disabled=False)
        left = inventory.everything_in(enabled)
        if left:
            change.notes.append(f"{enabled}/{min(left)} is no part of the skill, so it stays")


def switch(view: View, name: str, *, disabled: bool) -> Change:
    """Move a skill out of the agents' sight, edits and all, or back."""
    inventory = Inventory(view)
    found = _movable(inventory, name)
    name = found.name
    change = edits.new_change("disable" if disabled else "enable", [name])
    if found.disabled == disabled:
        return change
    files = _move(inventory, change, name, inventory.folder_of(name, disabled=disabled))
    if disabled:
        agents.unlink(inventory, change, name)
        change.notes += _dependants(inventory, [name])
    else:
        agents.link(inventory, change, name, files)
    if found.locked:
        edits.write_lock(inventory, change, {name: replace(found.locked, disabled=disabled)})
    elif files != inventory.committed.everything_in(found.folder):
        # Reverting the commit would take the uncommitted work with it.
        change.former_places[name] = former_places.survey(inventory, name, [])
    return change


def _move(inventory: Inventory, change: Change, name: str, new: str) -> trees.Files:
    """Move a skill's own files to a new folder, and delete its caches. Returns the files."""
    old = inventory.folder_of(name)
    on_disk = inventory.everything_in(old)
    committed = inventory.committed.everything_in(old)
    own = inventory.files(name, committed)
    files = {path: file for path, file in own.items() if path in on_disk}
    in_the_way = files.keys() & inventory.everything_in(new).keys()
    if in_the_way:
        problem = f"{new}/{min(in_the_way)} is in the way"
        raise BrainError(problem, "move that folder, then try again")
    edits.refuse_plain_copy(inventory, files, old, new)
    caches = {path: file for path, file in on_disk.items() if is_cache(path)}
    edits.put_files(inventory, change, old, {**committed, **caches, **files}, {})
    edits.put_files(inventory, change, new, {}, files)
    hidden = carrying.ignored(inventory, old)
    if "" in hidden:
        carrying.keep_ignored(inventory, change, old, new, hidden)
    return files


def _clear_untracked(inventory: Inventory, change: Change, folder: str) -> None:
    """Remove files such as `.env` without git, which would keep a copy. A repository stays."""
    home = inventory.view.repo.top / folder
    committed = inventory.committed.everything_in(folder)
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
    """Raise if a skill's folder has a file that neither the last commit nor upstream has."""
    folder = inventory.folder_of(name)
    committed = inventory.committed.everything_in(folder)
    installed: trees.Files = {}
    if name in inventory.lock.installed:
        installed = inventory.installed_files(name) or {}
    unsaved = []
    for path, file in sorted(inventory.everything_in(folder).items()):
        if not is_cache(path) and file not in (committed.get(path), installed.get(path)):
            unsaved.append(path)
    if unsaved:
        raise BrainError(
            f"{folder}/{some(unsaved, 1)} would be lost: git has no copy",
            "commit or move what you want to keep, or pass --force",
        )


def _dependants(inventory: Inventory, leaving: Sequence[str]) -> list[str]:
    """A note for each enabled skill that depends on one of those that are leaving."""
    gone = {fold(name): name for name in leaving}
    notes = []
    for other in inventory.all():
        if not other.header or other.disabled or other.name in leaving:
            continue
        for spec in other.header.requires.skills:
            needed = gone.get(fold(skill_name(spec)))
            if needed:
                notes.append(f"{other.name} depends on {needed}, and may stop working")
    return notes
