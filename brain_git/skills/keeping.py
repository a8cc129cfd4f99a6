"""What can be done to an installed skill without its registry."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from brain_git.errors import BrainError, UsageError
from brain_git.formats.text import fold
from brain_git.git import trees
from brain_git.skills import agents, config, landing, placing
from brain_git.skills.inventory import Inventory, is_cache
from brain_git.skills.needs import skill_name
from brain_git.store.change import Change
from brain_git.store.view import View


def uninstall(view: View, names: Sequence[str], *, purge: bool, force: bool) -> Change:
    inventory = Inventory(view)
    names = list(dict.fromkeys(inventory.managed(name)[0] for name in names))
    change = _change("uninstall", names)
    for name in names:
        if not force:
            _refuse_to_lose_work(inventory, name)
        agents.unlink(inventory, change, name)
        for folder in (inventory.folder_of(name), placing.base_folder(view, name)):
            files = {**inventory.committed.everything_in(folder), **inventory.everything_in(folder)}
            placing.put_files(inventory, change, folder, files, {})
            if force:
                placing.discard_edits(change, folder)
        enabled = inventory.folder_of(name, disabled=False)
        if inventory.lock.installed[name].disabled and (left := inventory.everything_in(enabled)):
            change.notes.append(f"{enabled}/{min(left)} is no part of the skill, so it stays")
        path = config.path_of(view, name)
        if view.snapshot.read(path) is not None:
            if purge:
                change.delete(path)
            else:
                change.notes.append(f"its config stays in {path}; --purge would have removed it")
    placing.write_lock(inventory, change, dict.fromkeys(names))
    change.notes += _dependants(inventory, names)
    return change


def switch(view: View, name: str, *, disabled: bool) -> Change:
    """Move a skill out of the agents' sight, edits and all, or back."""
    inventory = Inventory(view)
    name, locked = inventory.managed(name)
    change = _change("disable" if disabled else "enable", [name])
    if locked.disabled == disabled:
        return change
    old, new = inventory.folder_of(name), inventory.folder_of(name, disabled=disabled)
    on_disk = inventory.everything_in(old)
    own = inventory.files(name, inventory.committed.everything_in(old))
    files = {path: entry for path, entry in own.items() if path in on_disk}
    if clash := sorted(files.keys() & inventory.everything_in(new).keys()):
        raise BrainError(f"{new}/{clash[0]} is in the way", "move that folder, then try again")
    content = placing.unstored(inventory, files)
    caches = {path: entry for path, entry in on_disk.items() if is_cache(path)}
    placing.put_files(
        inventory, change, old, {**inventory.committed.everything_in(old), **caches, **files}, {}
    )
    placing.put_files(inventory, change, new, {}, files, content)
    if disabled:
        agents.unlink(inventory, change, name)
        change.notes += _dependants(inventory, [name])
    else:
        agents.link(inventory, change, name, files, content)
    placing.write_lock(inventory, change, {name: replace(locked, disabled=disabled)})
    return change


def pin(view: View, name: str, *, pinned: bool) -> Change:
    inventory = Inventory(view)
    name, locked = inventory.managed(name)
    ref = locked.ref or locked.commit or locked.tree or locked.version or "installed"
    change = _change("pin" if pinned else "unpin", [name])
    if pinned != bool(locked.ref):
        placing.write_lock(inventory, change, {name: replace(locked, ref=ref if pinned else "")})
    return change


def configure(view: View, name: str, values: Mapping[str, str | None]) -> Change:
    found = Inventory(view).find(name)
    if any(not key.strip() or not key.isprintable() for key in values):
        raise UsageError("a parameter needs a name on one line", "give one, such as `tone`")
    change = _change("config", [found.name])
    change.subject = f"configure {found.name}: {', '.join(values)}"
    path, text = config.path_of(view, found.name), config.edited(view, found.name, values)
    if text or view.snapshot.exists(path):
        change.write(path, text)
    return change


def _change(operation: str, names: Sequence[str]) -> Change:
    trailers = [("Brain-Op", operation), *(("Brain-Skill", name) for name in names)]
    return Change(landing.subject(operation, names), trailers=trailers)


def _refuse_to_lose_work(inventory: Inventory, name: str) -> None:
    view, folder = inventory.view, inventory.folder_of(name)
    locked = inventory.lock.installed[name]
    safe = [
        inventory.committed.everything_in(folder),
        trees.stored_files(view.repo, locked.tree) or {},
    ]
    unsaved = [
        path
        for path, entry in sorted(inventory.everything_in(folder).items())
        if not is_cache(path) and all(known.get(path) != entry for known in safe)
    ]
    if unsaved:
        more = f" and {len(unsaved) - 1} more" if unsaved[1:] else ""
        raise BrainError(
            f"{folder}/{unsaved[0]}{more} would be lost: git has no copy",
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
