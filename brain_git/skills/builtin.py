"""Installing a skill that ships with the program. It needs no network, so any operation may."""

from brain_git import bundled
from brain_git.errors import NotFoundError, suggest
from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.sources import BUILTIN
from brain_git.git import trees
from brain_git.git.entries import FILE
from brain_git.skills import agents, config, edits
from brain_git.skills.inventory import Inventory, is_litter
from brain_git.store.change import Change
from brain_git.store.view import View

BOOTSTRAP = "git-brain-bootstrap"
"""The skill that fills a new brain. `init` installs it beside `git-brain`."""


def names() -> list[str]:
    return sorted(file.parent.name for file in bundled.SKILLS.glob(f"*/{skill.FILE}"))


def install_change(view: View, name: str) -> Change:
    """Install a built-in skill, with its config and links. A second call changes nothing."""
    if name not in names():
        hint = suggest(name, names(), f"use one of: {', '.join(names())}")
        raise NotFoundError(f"there is no built-in skill {name!r}", hint)
    inventory, change = Inventory(view), Change(f"install {name}")
    found = inventory.get(name)
    if found.header and not found.locked:
        change.notes.append(f"{found.folder} was not installed by git brain, so it was left alone")
    elif found.is_enabled and agents.missing_links(inventory, name):
        own = inventory.files(name)
        agents.link(inventory, change, name, own)
    if found.header or (found.locked and (found.disabled or found.locked.type != BUILTIN.type)):
        return change
    folder = bundled.SKILLS / name
    paths = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    data = {path: (folder / path).read_bytes() for path in paths if not is_litter(path)}
    files = {path: trees.File.of(FILE, blob) for path, blob in data.items()}
    header = skill.parse(data[skill.FILE])
    tree = trees.tree_id(files)
    trees.remember(tree, files)
    locked = LockEntry(BUILTIN.name, header.version, tree=tree, type=BUILTIN.type, path=name)
    edits.put_files(inventory, change, found.folder, {}, files)
    agents.link(inventory, change, name, files)
    if not view.snapshot.exists(path := config.path_of(view, name)):
        change.write(path, config.template(name, header, {}))
    edits.write_lock(inventory, change, {name: locked})
    edits.record(change, "install", name, locked)
    return change
