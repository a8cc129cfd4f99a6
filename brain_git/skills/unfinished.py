"""Installs and updates that are written but not committed, as `update --markers` leaves them.

`update --continue` commits them, and `update --abort` takes them back.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from brain_git.errors import BrainError, FormatError, NotFoundError
from brain_git.formats import conflicts
from brain_git.formats.lock import LockEntry
from brain_git.formats.text import fold
from brain_git.formats.trailers import Record
from brain_git.git import trees
from brain_git.git.trees import Files
from brain_git.skills import agents, config, edits
from brain_git.skills.inventory import Inventory
from brain_git.skills.results import SkillReport
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

BEFORE = "before_markers"
"""In a lock entry that `--markers` wrote: the tree of the user's files, to go back to."""


def waiting_skills(inventory: Inventory) -> list[str]:
    """The skills whose entry in the lock has other files than HEAD's."""
    view = inventory.view
    text = view.snapshot.read(view.layout.lock)
    if not text or text == inventory.committed.view.snapshot.read(view.layout.lock):
        return []
    before = {name: entry.tree for name, entry in inventory.committed.lock.installed.items()}
    now = inventory.lock.installed.items()
    return [name for name, entry in now if entry.tree not in ("", before.get(name))]


def refuse(inventory: Inventory, *, commits: bool, but: Sequence[str] = ()) -> None:
    """Raise if an update waits to be finished, but for those of the skills in `but`.

    The lock is committed whole, and must not record files that the commit lacks.
    """
    repo = inventory.view.repo
    lock = inventory.view.layout.lock
    waiting = [name for name in waiting_skills(inventory) if fold(name) not in map(fold, but)]
    refuse_markers(inventory, waiting)
    if waiting and commits and not repo.in_progress() and not repo.ignored([lock]):
        raise BrainError(
            f"the install or update of {', '.join(waiting)} is not committed yet",
            f"run `git brain update --continue`, or take back its changes to {lock} and the skill",
        )


def hold_back(view: View, change: Change) -> None:
    """Keep the lock out of a change that would commit it without the skills that it waits for."""
    lock = view.layout.lock
    if lock not in change.edits:
        return
    inventory = Inventory(view)
    try:
        waiting = waiting_skills(inventory)
    except FormatError:
        return  # The change may be what mends the lock.
    if not waiting:
        return
    if change.edits[lock].data != view.snapshot.read(lock):
        refuse(inventory, commits=True)
        return
    del change.edits[lock]
    change.notes.append(
        f"{lock} was left out: `git brain update --continue` commits it with {', '.join(waiting)}"
    )


def refuse_markers(inventory: Inventory, waiting: Sequence[str]) -> None:
    """Raise if one of these skills still has an update's conflict markers."""
    for name in waiting:
        folder = inventory.folder_of(name)
        files = inventory.contents(folder)
        marked = [
            f"{folder}/{path}"
            for path in sorted(files)
            if conflicts.first_line_of_update(files[path].read())
        ]
        if marked:
            raise BrainError(
                f"conflict markers are left in {', '.join(marked)}",
                f"settle them, then run `git brain update {name} --continue`; --abort goes back",
            )


def finish(view: View, names: Sequence[str]) -> Change:
    """Commit every waiting skill, whichever are named, since the lock is committed whole."""
    inventory = Inventory(view)
    waiting = waiting_skills(inventory)
    _refuse_unless_waiting(inventory, waiting, names)
    refuse_markers(inventory, waiting)
    change = Change(record=Record("update"))
    entries = {}
    for name in waiting:
        locked = inventory.lock.installed[name]
        _take_as_it_is(inventory, change, name)
        edits.record(change, "update", name, locked)
        other = {key: value for key, value in locked.other.items() if key != BEFORE}
        entries[name] = replace(locked, other=other)
    edits.describe(change, "update", entries)
    edits.write_lock(inventory, change, entries)
    edits.discard_edits(change, view.layout.skill_configs)
    return change


def _take_as_it_is(inventory: Inventory, change: Change, name: str) -> None:
    """Add a waiting skill to the change as it is on disk: its files, base, links and config."""
    files = inventory.files(name, inventory.installed_files(name))
    _refuse_taken_back(inventory, name, files)
    base_folder = inventory.base_folder(name)
    by_folder = {
        inventory.folder_of(name): files,
        base_folder: inventory.everything_in(base_folder),
    }
    for folder, new in by_folder.items():
        old = {**inventory.committed.everything_in(folder), **new}
        edits.put_files(inventory, change, folder, old, new)
    if not inventory.lock.installed[name].disabled:
        agents.link(inventory, change, name, files)
    if name not in inventory.committed.lock.installed:
        path = config.path_of(inventory.view, name)
        change.write(path, inventory.view.text(path) or "")


def reports(inventory: Inventory) -> list[SkillReport]:
    """What `finish` will bring in."""
    found = []
    for name in waiting_skills(inventory):
        now = inventory.lock.installed[name]
        was = inventory.committed.lock.installed.get(name)
        previous = was or LockEntry()
        report = SkillReport(
            name,
            "updated" if was else "installed",
            now.version or None,
            now.source,
            config.path_of(inventory.view, name),
            commit=now.commit or None,
            previous_version=previous.version or None,
            previous_commit=previous.commit or None,
            local_edits=inventory.drift(name) or [],
        )
        found.append(report)
    return found


def abort(workspace: Workspace, names: Sequence[str]) -> Result:
    """Put back all that `--markers` replaced, the user's uncommitted edits included."""
    inventory = Inventory(workspace.view())
    marked = _marked(inventory)
    _refuse_unless_waiting(inventory, marked, names)
    left = {name: inventory.files(name, inventory.installed_files(name)) for name in marked}
    notes = []
    if not workspace.options.dry_run:
        for name, files in left.items():
            folder = inventory.folder_of(name)
            tree = trees.save(workspace.repo, folder, files)
            command = trees.command_to_print(workspace.repo, folder, files, tree)
            notes.append(f"`{command}` prints the files of {name} as you left them")
    uncommitted = workspace.with_options(workspace.options._replace(commit=False))
    return uncommitted.write(lambda view: _take_back(view, left, notes))


def _marked(inventory: Inventory) -> list[str]:
    """The waiting skills that `--markers` wrote."""
    return [
        name for name in waiting_skills(inventory) if BEFORE in inventory.lock.installed[name].other
    ]


def _take_back(view: View, left: Mapping[str, Files], notes: list[str]) -> Change:
    """The change that takes back `--markers`. `left` has each skill's files as they were saved."""
    inventory = Inventory(view)
    committed = inventory.committed
    marked = _marked(inventory)
    _refuse_unless_waiting(inventory, marked, list(left))
    change = Change(edits.subject("abort the update of", marked), notes=list(notes))
    for name in marked:
        locked = inventory.lock.installed[name]
        folder = inventory.folder_of(name)
        now = inventory.files(name, inventory.installed_files(name))
        if now != left.get(name):
            raise BrainError(f"{name} changed while it was being saved", "run the command again")
        before = trees.saved(view.repo, folder, str(locked.other[BEFORE]))
        if before is None:
            before = committed.everything_in(folder)
        edits.put_files(inventory, change, folder, now, before)
        edits.discard_edits(change, folder)
        base_folder = inventory.base_folder(name)
        base = inventory.everything_in(base_folder)
        edits.put_files(inventory, change, base_folder, base, committed.everything_in(base_folder))
        if not before:
            agents.unlink(inventory, change, name)
        elif not locked.disabled:
            agents.link(inventory, change, name, before)
    old_entries = {name: committed.lock.installed.get(name) for name in marked}
    edits.write_lock(inventory, change, old_entries)
    edits.discard_edits(change, view.layout.skill_configs)
    return change


def _refuse_unless_waiting(inventory: Inventory, waiting: list[str], names: Sequence[str]) -> None:
    """Raise if no skill is waiting, or one of the named skills is not."""
    if not waiting or any(inventory.find(name).name not in waiting for name in names):
        raise NotFoundError(
            "no such update is waiting to be finished", "`git brain update --markers` starts one"
        )


def _refuse_taken_back(inventory: Inventory, name: str, files: Files) -> None:
    """Raise if a skill's files are just as they were before `--markers`.

    After a `git restore` of the folder, upstream's changes would count as merged.
    """
    locked = inventory.lock.installed[name]
    folder = inventory.folder_of(name)
    if BEFORE not in locked.other or trees.tree_id(files) == locked.tree:
        return
    before = trees.saved(inventory.view.repo, folder, str(locked.other[BEFORE]))
    if files in (before, inventory.committed.everything_in(folder)):
        raise BrainError(
            f"{name} is as it was before the update, with none of upstream's changes",
            f"run `git brain update --abort`; then `git brain update {name} --ours` keeps your "
            "side of each conflict",
        )
