"""Installs and updates that are written but not committed, as `update --markers` leaves them.

`update --continue` commits them, and `update --abort` takes them back.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from brain_git.errors import BrainError, FormatError, NotFoundError
from brain_git.formats import conflicts
from brain_git.formats.text import fold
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
    """The lock is committed whole, and must not record files that the commit lacks."""
    repo, lock = inventory.view.repo, inventory.view.layout.lock
    waiting = [name for name in waiting_skills(inventory) if fold(name) not in map(fold, but)]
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
        waiting = waiting_skills(inventory) if lock in change.edits else []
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
    waiting = _checked(inventory, waiting_skills(inventory), names)
    refuse_markers(inventory, waiting)
    committed, entries = inventory.committed, {}
    change = Change(trailers=[("Brain-Op", "update")])
    for name in waiting:
        locked, own = inventory.lock.installed[name], inventory.folder_of(name)
        files = inventory.files(name, inventory.installed_files(name))
        _refuse_taken_back(inventory, name, files)
        kept = inventory.base_folder(name)
        for folder, now in ((own, files), (kept, inventory.everything_in(kept))):
            old = {**committed.everything_in(folder), **now}
            edits.put_files(inventory, change, folder, old, now)
        if not locked.disabled:
            agents.link(inventory, change, name, files)
        if name not in committed.lock.installed:
            path = config.path_of(view, name)
            change.write(path, view.text(path) or "")
        edits.record(change, "update", name, locked)
        entries[name] = replace(
            locked, other={k: v for k, v in locked.other.items() if k != BEFORE}
        )
    edits.describe(change, "update", entries)
    edits.write_lock(inventory, change, entries)
    edits.discard_edits(change, view.layout.skill_configs)
    return change


def reports(inventory: Inventory) -> list[SkillReport]:
    """What `finish` will bring in."""
    found = []
    for name in waiting_skills(inventory):
        now, was = inventory.lock.installed[name], inventory.committed.lock.installed.get(name)
        report = SkillReport(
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
        found.append(report)
    return found


def abort(workspace: Workspace, names: Sequence[str]) -> Result:
    """Put back all that `--markers` replaced, the user's uncommitted edits included."""
    inventory, repo = Inventory(workspace.view()), workspace.repo
    left = {
        name: inventory.files(name, inventory.installed_files(name))
        for name in _checked(inventory, _marked(inventory), names)
    }
    notes = []
    for name, files in {} if workspace.options.dry_run else left.items():
        folder = inventory.folder_of(name)
        command = trees.command_to_print(repo, folder, files, trees.save(repo, folder, files))
        notes.append(f"`{command}` prints the files of {name} as you left them")
    uncommitted = workspace.with_options(workspace.options._replace(commit=False))
    return uncommitted.write(lambda view: _take_back(view, left, notes))


def _marked(inventory: Inventory) -> list[str]:
    return [
        name for name in waiting_skills(inventory) if BEFORE in inventory.lock.installed[name].other
    ]


def _take_back(view: View, left: Mapping[str, Files], notes: list[str]) -> Change:
    inventory, change = Inventory(view), Change(notes=list(notes))
    committed, entries, marked = inventory.committed, inventory.lock.installed, _marked(inventory)
    for name in _checked(inventory, marked, list(left)):
        locked, folder = entries[name], inventory.folder_of(name)
        now = inventory.files(name, inventory.installed_files(name))
        if now != left.get(name):
            raise BrainError(f"{name} changed while it was being saved", "run the command again")
        before = trees.saved(view.repo, folder, str(locked.other[BEFORE]))
        before = committed.everything_in(folder) if before is None else before
        edits.put_files(inventory, change, folder, now, before)
        edits.discard_edits(change, folder)
        kept = inventory.base_folder(name)
        old, new = inventory.everything_in(kept), committed.everything_in(kept)
        edits.put_files(inventory, change, kept, old, new)
        if not before:
            agents.unlink(inventory, change, name)
        elif not locked.disabled:
            agents.link(inventory, change, name, before)
    edits.write_lock(inventory, change, {n: committed.lock.installed.get(n) for n in marked})
    edits.discard_edits(change, view.layout.skill_configs)
    change.subject = edits.subject("abort the update of", marked)
    return change


def _checked(inventory: Inventory, waiting: list[str], names: Sequence[str]) -> list[str]:
    if not waiting or any(inventory.find(name).name not in waiting for name in names):
        raise NotFoundError(
            "no such update is waiting to be finished", "`git brain update --markers` starts one"
        )
    return waiting


def _refuse_taken_back(inventory: Inventory, name: str, files: Files) -> None:
    """After a `git restore` of the folder, upstream's changes would count as merged."""
    locked, folder = inventory.lock.installed[name], inventory.folder_of(name)
    if BEFORE not in locked.other or trees.tree_id(files) == locked.tree:
        return
    before = trees.saved(inventory.view.repo, folder, str(locked.other[BEFORE]))
    if files in (before, inventory.committed.everything_in(folder)):
        raise BrainError(
            f"{name} is as it was before the update, with none of upstream's changes",
            f"run `git brain update --abort`; then `git brain update {name} --ours` keeps your "
            "side of each conflict",
        )
