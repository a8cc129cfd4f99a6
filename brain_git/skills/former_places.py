"""Where adopted skills were, so that `undo` gives them back instead of deleting them.

No commit tells that: the folders may have been untracked, or outside the repository. So each
adoption leaves a record in this clone.
"""

import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import mkdtemp

from brain_git.errors import BrainError
from brain_git.git import log
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.skills import edits, user_folders
from brain_git.skills.inventory import Inventory
from brain_git.store.agents import SHARED_SKILLS
from brain_git.store.change import Change
from brain_git.store.layout import CLAUDE_SKILLS

Places = dict[str, str | None]
"""By path, from the repository's top or absolute: a link's target, or None for a folder."""


def survey(inventory: Inventory, name: str, others: Iterable[str]) -> Places:
    """The folders and links that a skill has before it is adopted."""
    top, found = inventory.view.repo.top, Places()
    usual = (f"{folder}/{name}" for folder in (CLAUDE_SKILLS, SHARED_SKILLS))
    links = [place for place in usual if (top / place).is_symlink()]
    for place in (inventory.folder_of(name), *others, *links):
        if (top / place).is_symlink():
            found[place] = str((top / place).readlink())
        elif (top / place).is_dir():
            found[place] = None
    return found


def record(repo: Repository, commit_id: str | None, skills: Mapping[str, Places]) -> None:
    """Keep the places of those of the skills that this commit took in."""
    if commit_id and skills:
        commit = log.read(repo, commit_id)
        taken = {name: skills[name] for name in commit.values("Brain-Skill") if name in skills}
        repo.make_folder((file := _file(repo, commit)).parent)
        file.write_text(json.dumps(taken))


class WayBack:
    """The skills of one adoption: copied aside before it is undone, and put back afterwards."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._aside: Path | None = None
        self._skills: dict[str, Places] = {}

    def prepare(self, inventory: Inventory, commit: Commit, change: Change) -> None:
        """Copy the skills, and let the undo also remove their files that no commit has."""
        self.discard()
        top, file = self._repo.top, _file(self._repo, commit)
        recorded: dict[str, Places] = json.loads(file.read_text()) if file.is_file() else {}
        for name, places in recorded.items():
            folder = inventory.folder_of(name)
            # What the user has put in one of the places since then stays.
            free = {
                place: target
                for place, target in places.items()
                if not (top / place).exists() or (top / place).resolve() == (top / folder).resolve()
            }
            if None not in free.values() or not (top / folder).is_dir():
                continue
            self._aside = self._aside or Path(mkdtemp(dir=file.parent))
            shutil.copytree(top / folder, self._aside / name, symlinks=True)
            self._skills[name] = free
            if free.get(folder, "") is not None:
                _remove_untracked(inventory, change, folder)

    def put_back(self) -> list[str]:
        """Returns notes."""
        notes, top, aside = [], self._repo.top, self._aside or Path()
        try:
            for name, places in self._skills.items():
                for place, target in places.items():
                    _put(top / place, target, aside / name)
                folders = [user_folders.shown(Path(p)) for p, to in places.items() if to is None]
                notes.append(f"{name} is back in {' and '.join(folders)}")
        except OSError as error:
            raise BrainError(
                f"the adoption is undone, but its skills could not all be put back: {error}",
                f"copy them from {aside}",
            ) from None
        self.discard()
        return notes

    def discard(self) -> None:
        if self._aside:
            shutil.rmtree(self._aside)
        self._aside, self._skills = None, {}


def _file(repo: Repository, commit: Commit) -> Path:
    return repo.private_dir / "adopted" / f"{commit.mark}.json"


def _remove_untracked(inventory: Inventory, change: Change, folder: str) -> None:
    committed, extra = inventory.committed.everything_in(folder), Change()
    files = {p: file for p, file in inventory.everything_in(folder).items() if p not in committed}
    edits.put_files(inventory, extra, folder, files, {})
    edits.discard_edits(extra, folder)
    change.include(extra)


def _put(place: Path, target: str | None, copy: Path) -> None:
    """What is in the place now came from git, or is in the copy too."""
    if place.is_symlink():
        place.unlink()
    elif place.is_dir():
        shutil.rmtree(place)
    place.parent.mkdir(parents=True, exist_ok=True)
    if target is None:
        shutil.copytree(copy, place, symlinks=True)
    else:
        place.symlink_to(target, target_is_directory=True)
