"""Installing a skill that ships with the program. It needs no network, so any operation may."""

from brain_git import bundled
from brain_git.errors import NotFoundError, suggest
from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.sources import BUILTIN
from brain_git.git import trees
from brain_git.git.entries import FILE
from brain_git.skills import agents, config, edits
from brain_git.skills.inventory import Inventory
from brain_git.skills.litter import is_litter
from brain_git.store.change import Change
from brain_git.store.view import View

BOOTSTRAP = "git-brain-bootstrap"
"""The skill that fills a new brain. `init` installs it beside `git-brain`."""


def names() -> list[str]:
    """The names of the skills that ship with the program."""
    return sorted(file.parent.name for file in bundled.SKILLS.glob(f"*/{skill.FILE}"))


def install_change(view: View, name: str) -> Change:
    """Install a built-in skill, with its config and links. A second call changes nothing."""
    if name not in names():
        hint = suggest(name, names(), f"use one of: {', '.join(names())}")
        raise NotFoundError(f"there is no built-in skill {name!r}", hint)
    inventory = Inventory(view)
    change = Change(f"install {name}")
    found = inventory.get(name)
    if found.header and not found.locked:
        change.notes.append(f"{found.folder} was not installed by git brain, so it was left alone")
    elif found.is_enabled and agents.missing_links(inventory, name):
        agents.link(inventory, change, name, inventory.files(name))
    is_from_elsewhere = found.locked and found.locked.type != BUILTIN.type
    if not (found.header or found.disabled or is_from_elsewhere):
        _put_in(inventory, change, name)
    return change


def _bundled_files(name: str) -> trees.Files:
    """The files of one of the skills that come with this program."""
    folder = bundled.SKILLS / name
    files = {}
    for file in folder.rglob("*"):
        path = file.relative_to(folder).as_posix()
        if file.is_file() and not is_litter(path):
            files[path] = trees.File.of(FILE, file.read_bytes())
    return files


def _put_in(inventory: Inventory, change: Change, name: str) -> None:
    """Add a built-in skill's files, links, config and entry in the lock to the change."""
    view = inventory.view
    files = _bundled_files(name)
    header = skill.parse(files[skill.FILE].read())
    tree = trees.tree_id(files)
    trees.remember(tree, files)
    locked = LockEntry(BUILTIN.name, header.version, tree=tree, type=BUILTIN.type, path=name)
    edits.put_files(inventory, change, inventory.folder_of(name), {}, files)
    agents.link(inventory, change, name, files)
    path = config.path_of(view, name)
    if not view.snapshot.exists(path):
        change.write(path, config.template(name, header, {}))
    edits.write_lock(inventory, change, {name: locked})
    edits.record(change, "install", name, locked)
