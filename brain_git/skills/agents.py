"""Each agent finds a skill in a folder of its own, through a link or a copy."""

import posixpath
from collections.abc import Collection, Sequence
from pathlib import Path

from brain_git.formats.text import some
from brain_git.git import trees
from brain_git.git.entries import SYMLINK
from brain_git.git.trees import Files
from brain_git.skills.edits import put_files, refuse_plain_copy
from brain_git.skills.inventory import Inventory
from brain_git.store import agents
from brain_git.store.agents import SHARED_SKILLS
from brain_git.store.change import Change
from brain_git.store.layout import CLAUDE_SKILLS
from brain_git.store.user_files import AGENTS_MD, is_text_link

CLAUDE = agents.CLAUDE_CODE.name
TEXT_LINKS = "`core.symlinks` is off, so the agents' links are text files, which none follows"
name = agents.name


def configured(inventory: Inventory) -> list[str]:
    """The names of the agents in the settings. With none there, Claude Code."""
    return list(dict.fromkeys(map(name, inventory.settings.agents))) or [CLAUDE]


def in_use(inventory: Inventory) -> list[agents.Agent]:
    """The agents that this brain serves. For the global brain, all that the user has."""
    names = configured(inventory) + [agent.name for agent in _unlisted(inventory)]
    if inventory.is_user_wide:
        for agent in agents.AGENTS.values():
            if any(agent.at_home(sign).exists() for sign in agent.user.signs):
                names.append(agent.name)
    return [agents.get(each) for each in dict.fromkeys(names)]


def places(inventory: Inventory, skill: str) -> list[str]:
    """Where the agents look for a skill, beside its own folder."""
    served = [*map(agents.get, configured(inventory)), *_unlisted(inventory)]
    folders = {agent.project.skills[0] for agent in served}
    return [f"{folder}/{skill}" for folder in _link_folders(inventory) if folder in folders]


def missing_links(inventory: Inventory, skill: str) -> list[str]:
    """The places where an agent should find an enabled skill, and finds nothing."""
    wants_copies = inventory.settings.link == "copy"
    missing = []
    for place in places(inventory, skill):
        is_empty = not _is_taken(inventory, place)
        if is_empty or (wants_copies and is_text_link(inventory.view, place)):
            missing.append(place)
    return missing


def text_links(inventory: Inventory, skill: str) -> list[str]:
    """The links to a skill that git has checked out as plain files, which no agent follows."""
    if not _links_are_text(inventory):
        return []
    return [place for place in places(inventory, skill) if is_text_link(inventory.view, place)]


def text_link_hint(inventory: Inventory) -> str:
    return f"set `link: copy` in {inventory.view.layout.settings}; run `git brain doctor --fix`"


def reach_notes(inventory: Inventory, skills: Sequence[str]) -> list[str]:
    """Notes on the new skills of a project that an agent will not get."""
    if inventory.is_user_wide or not skills:
        return []
    notes = []
    user_folder = agents.CLAUDE_CODE.at_home(CLAUDE_SKILLS)
    is_another_folder = user_folder.resolve() != inventory.view.repo.top / inventory.folder
    hidden = [skill for skill in skills if (user_folder / skill).is_dir()]
    if hidden and is_another_folder and CLAUDE in configured(inventory):
        notes.append(
            f"Claude Code loads your user-wide {some(hidden, 5)} in place of the project's; "
            "`git brain list` shows both"
        )
    if _links_are_text(inventory) and places(inventory, skills[0]):
        notes.append(f"{TEXT_LINKS}; {text_link_hint(inventory)}")
    return notes


def _links_are_text(inventory: Inventory) -> bool:
    """Whether the brain makes links, and git checks them out as plain files."""
    return inventory.settings.link != "copy" and not inventory.view.repo.flag("core.symlinks", True)


def unlinked(inventory: Inventory) -> list[str]:
    """The skills, hand-written ones too, that some configured agent cannot see."""
    shown = (skill.name for skill in inventory.all() if skill.is_enabled)
    return [name for name in shown if missing_links(inventory, name)]


def link(
    inventory: Inventory, change: Change, skill: str, files: Files, vacated: Collection[str] = ()
) -> None:
    """Give each agent a link to a skill, or a copy of `files`. Anything else there is kept.

    That gets a note, but for the places that the caller has `vacated`.
    """
    for place in places(inventory, skill):
        if _is_taken(inventory, place) and not _is_ours(inventory, place, skill):
            if place not in vacated:
                change.notes.append(
                    f"{place} is neither a link to {skill} nor a copy of it, so it was left alone; "
                    "remove it and run `git brain install` to replace it"
                )
        elif inventory.settings.link == "copy":
            _put_copy(inventory, change, skill, place, files)
        else:
            put_files(inventory, change, place, inventory.contents(place), {})
            change.expect(place, inventory.view.snapshot.entry(place))
            change.write(place, _target(inventory, place, skill), mode=SYMLINK)


def _put_copy(inventory: Inventory, change: Change, skill: str, place: str, files: Files) -> None:
    """Copy a skill's files to an agent's place, unless a link that works is there."""
    if inventory.view.snapshot.exists(place):
        if not is_text_link(inventory.view, place):
            return  # A link from before the setting changed serves as well.
        change.expect(place, inventory.view.snapshot.entry(place))
        change.delete(place)
    refuse_plain_copy(inventory, files, f"{inventory.folder}/{skill}", place)
    put_files(inventory, change, place, inventory.contents(place), files)


def unlink(inventory: Inventory, change: Change, skill: str) -> None:
    """Take a skill from every agent, those that are no longer configured too."""
    snapshot = inventory.view.snapshot
    for folder in _link_folders(inventory):
        place = f"{folder}/{skill}"
        if not _is_taken(inventory, place):
            continue
        if not _is_ours(inventory, place, skill):
            change.notes.append(f"{place} differs from the skill, so it was left alone")
        elif snapshot.exists(place):
            change.expect(place, snapshot.entry(place))
            change.delete(place)
        else:
            put_files(inventory, change, place, inventory.everything_in(place), {})


def _unlisted(inventory: Inventory) -> list[agents.Agent]:
    """The agents that there are signs of and that need a link, until `init` or a list decides."""
    view = inventory.view
    if inventory.settings.agents or view.layout.is_set_up(view.snapshot):
        return []
    found = []
    for agent in agents.AGENTS.values():
        signs = [view.repo.top / sign for sign in agent.project.signs]
        signs += map(agent.at_home, agent.user.signs)
        if agent.name == "codex":
            signs.append(view.repo.top / AGENTS_MD)
        if inventory.folder not in agent.project.skills and any(map(Path.exists, signs)):
            found.append(agent)
    return found


def _link_folders(inventory: Inventory) -> list[str]:
    """The agents' folders, but for the skills folder itself and any that is a link already."""
    top = inventory.view.repo.top
    return [
        folder
        for folder in (SHARED_SKILLS, CLAUDE_SKILLS)
        if folder != inventory.folder and (top / folder).resolve() == top / folder
    ]


def _target(inventory: Inventory, place: str, skill: str) -> str:
    """What a link at `place` says, to lead to the skill's folder."""
    return posixpath.relpath(f"/{inventory.folder}/{skill}", f"/{posixpath.dirname(place)}")


def _is_taken(inventory: Inventory, place: str) -> bool:
    """Whether a file, a link or a folder with files is at this place."""
    return inventory.view.snapshot.exists(place) or bool(inventory.contents(place))


def _is_ours(inventory: Inventory, place: str, skill: str) -> bool:
    """Whether a place holds our link, or a copy with nothing but what the skill has or had."""
    target = inventory.view.snapshot.read(place)
    if target is not None:
        # Windows gives a link's target with backslashes.
        return target.replace(b"\\", b"/").rstrip(b"/") == _target(inventory, place, skill).encode()
    copy = inventory.contents(place)
    locked = inventory.lock.installed.get(skill)
    folder = inventory.folder_of(skill)
    if locked and trees.tree_id(copy) == locked.tree:
        return True
    if copy == inventory.contents(folder):
        return True
    # The skill may have been edited since the commit that last made the copy.
    then = trees.last_changed(inventory.view.repo, place)
    return then is not None and copy == trees.files_in(then, place) == trees.files_in(then, folder)
