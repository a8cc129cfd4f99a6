"""Where adopted skills were, so that `undo` gives them back instead of deleting them.

No commit tells that: the folders may have been untracked, or outside the repository. So each
adoption leaves a record in this clone.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from brain_git.git.log import Commit
from brain_git.skills import carrying, user_folders
from brain_git.skills.inventory import Inventory
from brain_git.store.agents import SHARED_SKILLS
from brain_git.store.change import Change, Move
from brain_git.store.layout import CLAUDE_SKILLS
from brain_git.write import moves

Places = dict[str, str | None]
"""By path, from the repository's top or absolute: a link's target, or None for a folder."""


def survey(inventory: Inventory, name: str, others: Iterable[str]) -> Places:
    """The folders and links that a skill has before it is adopted."""
    top = inventory.view.repo.top
    found: Places = {}
    usual = (f"{folder}/{name}" for folder in (CLAUDE_SKILLS, SHARED_SKILLS))
    links = [place for place in usual if (top / place).is_symlink()]
    for place in (inventory.folder_of(name), *others, *links):
        if (top / place).is_symlink():
            found[place] = str((top / place).readlink())
        elif (top / place).is_dir():
            found[place] = None
    return found


def give_back(inventory: Inventory, commit: Commit, change: Change) -> list[str]:
    """Have the undo of an adoption put its skills where they were. Returns their names."""
    repo = inventory.view.repo
    names = []
    file = moves.record_of(repo, commit)
    if not file.is_file():
        return []
    recorded: dict[str, Places] = json.loads(file.read_text())
    for name, places in recorded.items():
        home = repo.top / inventory.folder_of(name)
        # What the user has put in one of the places since then stays.
        free = {}
        for place, target in places.items():
            path = repo.top / place
            if not path.exists() or path.resolve() == home.resolve():
                free[place] = target
        has_folder = None in free.values()
        if has_folder and home.is_dir():
            _put_back(inventory, change, name, free)
            names.append(name)
    return names


def reset_members(inventory: Inventory, commit: Commit, change: Change) -> None:
    """Add the moves that undo a commit's edits to Claude Code's records of its plugins."""
    file = moves.member_edits_of(inventory.view.repo, commit)
    if not file.is_file():
        return
    for fields in reversed(json.loads(file.read_text())):
        change.moves.after.append(moves.opposite(Move(*fields)))
    change.notes.append("the plugins of `claude plugin` are as they were before that commit")


def _put_back(inventory: Inventory, change: Change, name: str, places: Places) -> None:
    """Add the moves that copy a skill to its former folders and make its former links.

    What is in one of the places after the checkout came from git, or is in the copy too.
    """
    top = inventory.view.repo.top
    folder = inventory.folder_of(name)
    copy = change.moves.save(top / folder)
    committed = inventory.committed.everything_in(folder)
    if committed:
        for path in carrying.others(top / folder, committed):
            change.moves.clear(top / folder / path)
    else:
        change.moves.clear(top / folder)
    for place, target in places.items():
        change.moves.drop(top / place)
        if target is None:
            change.moves.after.append(Move("copy", copy, str(top / place)))
        else:
            change.moves.after.append(Move("link", target, str(top / place)))
    folders = [user_folders.shown(Path(place)) for place, to in places.items() if to is None]
    change.notes.append(f"{name} is back in {' and '.join(folders)}")
