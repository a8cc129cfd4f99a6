"""The two ways out of an update with conflict markers: `--continue` and `--abort`."""

from collections.abc import Sequence
from dataclasses import replace

from brain_git.errors import BrainError, NotFoundError
from brain_git.git import trees
from brain_git.skills import agents, config, landing, merge, placing, unfinished
from brain_git.skills.inventory import Inventory
from brain_git.skills.results import Arrival
from brain_git.skills.unfinished import BEFORE
from brain_git.store.change import Change
from brain_git.store.view import View


def finish(view: View, names: Sequence[str]) -> Change:
    """The lock goes in whole, so all that waits goes with it, whichever skills are named."""
    inventory = Inventory(view)
    waiting = _checked(inventory, unfinished.names(inventory), names)
    unfinished.refuse_markers(inventory, waiting)
    committed, entries = inventory.committed, {}
    change = Change(trailers=[("Brain-Op", "update")])
    for name in waiting:
        locked, own = inventory.lock.installed[name], inventory.folder_of(name)
        files = inventory.files(name, trees.stored_files(view.repo, locked.tree))
        _refuse_taken_back(inventory, name, trees.tree_id(files))
        kept = placing.base_folder(view, name)
        for folder, now in ((own, files), (kept, inventory.everything_in(kept))):
            old = {**committed.everything_in(folder), **now}
            placing.put_files(inventory, change, folder, old, now, placing.unstored(inventory, now))
        if not locked.disabled:
            agents.link(inventory, change, name, files, placing.unstored(inventory, files))
        if name not in committed.lock.installed:
            path = config.path_of(view, name)
            change.write(path, view.text(path) or "")
        placing.record(change, "update", name, locked)
        entries[name] = replace(
            locked, other={k: v for k, v in locked.other.items() if k != BEFORE}
        )
    landing.describe(change, "update", entries)
    placing.write_lock(inventory, change, entries)
    placing.discard_edits(change, view.layout.skill_configs)
    return change


def arrivals(inventory: Inventory) -> list[Arrival]:
    """What `finish` will bring in."""
    found = []
    for name in unfinished.names(inventory):
        now, was = inventory.lock.installed[name], inventory.committed.lock.installed.get(name)
        arrival = Arrival(
            name,
            "updated" if was else "installed",
            now.version or None,
            now.source,
            config.path_of(inventory.view, name),
            commit=now.commit or None,
            previous_version=(was and was.version) or None,
            previous_commit=(was and was.commit) or None,
            local_edits=inventory.drift(name) or [],
        )
        found.append(arrival)
    return found


def abort(view: View, names: Sequence[str]) -> Change:
    """Put back all that `--markers` replaced, the user's uncommitted edits included."""
    inventory, change = Inventory(view), Change()
    committed, entries = inventory.committed, inventory.lock.installed
    marked = [name for name in unfinished.names(inventory) if BEFORE in entries[name].other]
    for name in _checked(inventory, marked, names):
        locked, folder = entries[name], inventory.folder_of(name)
        now = inventory.files(name, trees.stored_files(view.repo, locked.tree))
        before = trees.stored_files(view.repo, str(locked.other[BEFORE]))
        before = committed.everything_in(folder) if before is None else before
        placing.put_files(inventory, change, folder, now, before)
        placing.discard_edits(change, folder)
        kept = placing.base_folder(view, name)
        old, new = inventory.everything_in(kept), committed.everything_in(kept)
        placing.put_files(inventory, change, kept, old, new)
        if not before:
            agents.unlink(inventory, change, name)
        elif not locked.disabled:
            agents.link(inventory, change, name, before, {})
        tree = merge.stored_tree(inventory, name, now)
        change.notes.append(
            f"`git show {tree[:10]}:FILE` prints the files of {name} as you left them"
        )
    placing.write_lock(inventory, change, {n: committed.lock.installed.get(n) for n in marked})
    placing.discard_edits(change, view.layout.skill_configs)
    change.subject = landing.subject("abort the update of", marked)
    return change


def _checked(inventory: Inventory, waiting: list[str], names: Sequence[str]) -> list[str]:
    if not waiting or any(inventory.find(name).name not in waiting for name in names):
        raise NotFoundError(
            "no such update is waiting to be finished", "`git brain update --markers` starts one"
        )
    return waiting


def _refuse_taken_back(inventory: Inventory, name: str, tree: str) -> None:
    """After a `git restore` of the folder, upstream's changes would count as merged."""
    locked = inventory.lock.installed[name]
    head = trees.tree_id(inventory.committed.everything_in(inventory.folder_of(name)))
    if BEFORE in locked.other and tree != locked.tree and tree in (head, locked.other[BEFORE]):
        raise BrainError(
            f"{name} is as it was before the update, with none of upstream's changes",
            f"run `git brain update --abort`; then `git brain update {name} --ours` keeps your "
            "side of each conflict",
        )
