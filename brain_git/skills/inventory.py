"""The skills that a brain has, with its lock and settings. Nothing here uses the network."""

import os
import posixpath
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from brain_git.errors import BrainError, FormatError, NotFoundError, errors_in, suggest
from brain_git.formats import lock, machine, skill, skill_settings
from brain_git.formats.lock import Lock, LockEntry
from brain_git.formats.machine import Machine
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import BUILTIN, Source
from brain_git.formats.text import fold
from brain_git.git import folders, trees
from brain_git.git.entries import EXECUTABLE, FILE, SYMLINK, Entry, check_path, read_disk
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.git.trees import File, Files
from brain_git.skills.formats import plugin
from brain_git.skills.litter import is_litter
from brain_git.store.places import DISABLED, disabled_beside, disabled_folder
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.skills.formats.skill_policy import Policy

T = TypeVar("T")


class Skill(NamedTuple):
    """A skill that the brain has, in its lock or only in its skills folder."""

    name: str
    folder: str
    locked: LockEntry | None
    """None for a skill that was written or copied in by hand."""
    header: SkillHeader | None
    """None if the skill is in the lock but its `SKILL.md` is missing."""
    file: str = skill.FILE
    """The file in the folder that has the header: a plugin may have only its manifest."""
    disabled: bool = False

    @property
    def is_enabled(self) -> bool:
        """Whether agents should see it: its main file is there, and it is not disabled."""
        return bool(self.header) and not self.disabled


class Inventory:
    """One view's skills. Each file is read once, and a broken one raises `FormatError`."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._listings: dict[str, dict[str, dict[str, Entry]]] = {}
        self._folders: dict[str, Files] = {}

    @property
    def is_user_wide(self) -> bool:
        """Whether the skills are linked into the agents' user folders, to serve every project."""
        return self.view.layout.reach.links_skills_into_home

    @cached_property
    def lock(self) -> Lock:
        return self.parse(self.view.layout.lock, lock.parse)

    @cached_property
    def settings(self) -> skill_settings.Settings:
        return self.parse(self.view.layout.settings, skill_settings.parse)

    @cached_property
    def policy(self) -> "Policy":
        """The team's policy. One that was put in the wrong file is an error."""
        from brain_git.skills.formats import skill_policy

        path = self.view.layout.settings
        wrong_places = {path.removesuffix("yaml") + "yml"}
        if not self.view.layout.redirected:
            wrong_places.add("boot/skills.yaml")
        for wrong in sorted(wrong_places - {path}):
            data = self.view.snapshot.read(wrong) or b""
            if skill_policy.KEY.encode() in data.lower():
                raise FormatError(
                    "a policy is not read from here", f"move it to {path}", None, wrong
                )
        return self.parse(path, skill_policy.parse)

    def require_readable_settings(self) -> skill_settings.Settings:
        """Raise `FormatError` unless the settings can be read."""
        return self.settings

    def require_readable_policy(self) -> "Policy":
        """Raise `FormatError` unless the policy can be read."""
        return self.policy

    @cached_property
    def committed(self) -> "Inventory":
        """The skills as the last commit has them."""
        return Inventory(self.view.of(Snapshot(self.view.repo, self.view.snapshot.tree)))

    @property
    def registries(self) -> list[Source]:
        """The configured registries and then the built-in one, as they are searched."""
        return [*self.settings.registries, BUILTIN]

    @cached_property
    def machine(self) -> Machine:
        return self.parse(self.view.layout.machine, machine.parse)

    @cached_property
    def folder(self) -> str:
        """The skills folder. While skills are installed it stays where the lock has it."""
        recorded = self.lock.skills_dir if self.lock.installed else ""
        top = self.view.repo.top
        default = self.view.layout.skills_folder(self.view.snapshot)
        chosen = check_path(recorded or self.settings.skills_dir or default)
        real = (top / chosen).resolve()
        if not real.is_relative_to(top) or real == top:
            raise BrainError(
                f"the skills folder {chosen} is a link that leaves the repository",
                f"set `skills_dir` in {self.view.layout.settings} to a folder inside it",
            )
        return real.relative_to(top).as_posix()

    @cached_property
    def names(self) -> list[str]:
        """Every skill that is in the lock, in the skills folder or among the disabled ones."""
        found = self._listing(self.folder)
        on_hand = (name for name in found if not self.is_missing(name))
        return sorted({*self.lock.installed, *on_hand, *self._own_disabled})

    def is_disabled(self, name: str) -> bool:
        """Whether a skill is disabled. For one that is not in the lock, its place says so."""
        if name in self.lock.installed:
            return self.lock.installed[name].disabled
        return name in self._own_disabled

    @cached_property
    def _own_disabled(self) -> dict[str, str]:
        """The folder of each disabled skill that is not in the lock, by its name."""
        snapshot = self.view.snapshot
        found = {}
        for parent in (f"{self.folder}/{DISABLED}", disabled_beside(self.folder)):
            if isinstance(snapshot, WorkTree) and not (self.view.repo.top / parent).is_dir():
                continue
            for name, entries in self._listing(parent).items():
                enabled = [f"{self.folder}/{name}/{file}" for file in plugin.MAIN_FILES]
                is_taken = name in self.lock.installed or any(map(snapshot.exists, enabled))
                if plugin.main_file(entries) and not is_taken:
                    found[name] = f"{parent}/{name}"
        return found

    def all(self) -> list[Skill]:
        return [self.get(name) for name in self.names]

    def get(self, name: str) -> Skill:
        """The skill of exactly this name. It has no header if its files are not here."""
        folder = self.folder_of(name)
        file = self._main_file(name)
        locked = self.lock.installed.get(name)
        data = self.view.snapshot.read(f"{folder}/{file}")
        if data is None:
            return Skill(name, folder, locked, None, file, self.is_disabled(name))
        header = plugin.header(file, data)
        if locked:
            header = locked.completing(header)
        return Skill(name, folder, locked, header, file, self.is_disabled(name))

    def find(self, name: str) -> Skill:
        """The skill that a user names, in any letter case."""
        spelled = self.spelled(name)
        if spelled:
            return self.get(spelled)
        hint = suggest(name, self.names, "`git brain list` shows what is installed")
        raise NotFoundError(f"the skill {name!r} is not installed", hint)

    def spelled(self, name: str) -> str | None:
        """A skill's name in the letter case that this brain has it in; None if it has not."""
        if name in self.lock.installed:
            return name
        return self._by_folded_name.get(fold(name))

    def managed(self, name: str) -> tuple[str, LockEntry]:
        """The name and entry of a skill that must be in the lock."""
        found = self.find(name)
        if not found.locked:
            raise NotFoundError(
                f"{found.folder} was not installed by git brain",
                f"if a registry has it, `git brain install {found.name} --adopt` takes it over",
            )
        return found.name, found.locked

    def managed_names(self, names: Iterable[str]) -> list[str]:
        """These names as the lock spells them, each once. Raises for one that it lacks."""
        spelled = []
        for typed in names:
            name, _ = self.managed(typed)
            if name not in spelled:
                spelled.append(name)
        return spelled

    def folder_of(self, name: str, *, disabled: bool | None = None) -> str:
        """A skill's folder as it is now, or as it would be if it were `disabled` or not."""
        if disabled is None:
            disabled = self.is_disabled(name)
        if not disabled:
            return f"{self.folder}/{name}"
        if name not in self.lock.installed and name in self._own_disabled:
            return self._own_disabled[name]
        inside = f"{self.folder}/{DISABLED}/{name}"  # Where version 0.1.0 put every one.
        is_there = self.view.snapshot.exists(f"{inside}/{skill.FILE}")
        return inside if is_there else f"{self._disabled_folder}/{name}"

    @cached_property
    def _disabled_folder(self) -> str:
        return disabled_folder(self.view, self.folder)

    def base_folder(self, name: str) -> str:
        """Where upstream's version of an edited skill is kept, if its registry has no history."""
        return f"{self.view.layout.skill_configs}/.upstream/{name}"

    def everything_in(self, folder: str) -> Files:
        """All files in a skill's folder, or in an agent's copy of it, which may be anywhere."""
        if folder in self._folders:
            return self._folders[folder]
        if Path(folder).is_absolute():
            files = _on_disk(Path(folder))
        else:
            parent, name = posixpath.split(folder)
            listed = self._listing(parent).get(name, {})
            files = trees.files_in(self.view.snapshot, folder, listed)
        self._folders[folder] = files
        return files

    def installed_files(self, name: str) -> Files | None:
        """What upstream had when a skill was installed. None if only its registry could say."""
        tree = self.lock.installed[name].tree
        if tree and self.is_intact(name):
            return self.contents(self.folder_of(name))
        places = [
            self.folder_of(name, disabled=False),
            self.folder_of(name, disabled=True),
            self.base_folder(name),
        ]
        return trees.installed_files(self.view.repo, tree, self.view.layout.lock, places)

    def files(self, name: str, base: Files | None = None) -> Files:
        """A skill's own files, given what upstream had when it was installed.

        Caches and `.env` are left out, and so is an added file that git ignores. An upstream file
        that git ignores counts as unchanged when it is absent, since a clone never gets it. If git
        ignores the whole skill, its files count as they are.
        """
        folder = self.folder_of(name)
        base = base or {}
        present = self.everything_in(folder)
        files = {
            path: file for path, file in present.items() if path in base or not is_litter(path)
        }
        added_or_absent = files.keys() ^ base.keys()
        if not files or not added_or_absent:
            return files
        main = self._main_file(name)
        ignored = self.view.repo.ignored([f"{folder}/{path}" for path in {*added_or_absent, main}])
        if f"{folder}/{main}" in ignored:
            return files
        for path in added_or_absent:
            if f"{folder}/{path}" not in ignored:
                continue
            if path in files:
                del files[path]
            elif main in present:
                files[path] = base[path]
        return files

    def contents(self, folder: str) -> Files:
        """The files in a folder, less what running a skill leaves behind."""
        files = self.everything_in(folder)
        return {path: file for path, file in files.items() if not is_litter(path)}

    def is_missing(self, name: str) -> bool:
        """Whether a skill's folder lacks its `SKILL.md` or its plugin manifest."""
        return not self.view.snapshot.exists(f"{self.folder_of(name)}/{self._main_file(name)}")

    def is_intact(self, name: str) -> bool:
        """Whether a locked skill's folder is just what upstream had, as far as the lock tells."""
        tree = self.lock.installed[name].tree
        return not tree or trees.tree_id(self.contents(self.folder_of(name))) == tree

    def drift(self, name: str) -> list[str] | None:
        """The paths in which a skill differs from what the lock says was installed.

        None if it differs but this clone lacks upstream's tree to say where. An entry that records
        no tree has no drift.
        """
        locked = self.lock.installed.get(name)
        if not locked or self.is_intact(name):
            return []
        base = self.installed_files(name)
        if base is None:
            return None
        return trees.differing(base, self.files(name, base))

    def parse(self, path: str, parser: Callable[[str], T]) -> T:
        """One of the brain's files as data. A missing file reads as an empty one."""
        with errors_in(path):
            return parser(self.view.text(path) or "")

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {fold(name): name for name in self.names}

    def _main_file(self, name: str) -> str:
        """The file in a skill's folder that has its header, or that should be there."""
        folder = self.folder_of(name)
        for file in plugin.MAIN_FILES:
            if self.view.snapshot.exists(f"{folder}/{file}"):
                return file
        locked = self.lock.installed.get(name)
        if locked and locked.plugin:
            return plugin.MANIFEST
        return skill.FILE

    def _listing(self, parent: str) -> dict[str, dict[str, Entry]]:
        """The entries of each folder in `parent`, by its name. Git is asked once for them all."""
        if parent not in self._listings:
            by_name: dict[str, dict[str, Entry]] = {}
            for path, entry in trees.below(self._files_in(parent), parent).items():
                name, _, inner_path = path.partition("/")
                entries = by_name.setdefault(name, {})
                if inner_path:
                    entries[inner_path] = entry
            self._listings[parent] = by_name
        return self._listings[parent]

    def _files_in(self, parent: str) -> dict[str, Entry]:
        """The entries below a folder.

        Includes edits that git was told to overlook. Leaves out files that are behind a link.
        """
        snapshot = self.view.snapshot
        files = snapshot.files(parent)
        if files and isinstance(snapshot, WorkTree):
            for path in folders.unwatched(snapshot.repo, parent):
                entry = snapshot.entry(path)
                if entry:
                    files[path] = entry
        links = tuple(f"{path}/" for path, entry in files.items() if entry.mode == SYMLINK)
        return {path: entry for path, entry in files.items() if not path.startswith(links)}


def _on_disk(folder: Path) -> Files:
    """The files in a folder outside the repository."""

    def read(item: Path) -> bytes:
        return read_disk(item) or b""

    found = {}
    for item in folder.rglob("*"):
        if item.is_symlink():
            mode = SYMLINK
        elif not item.is_file():
            continue
        elif os.name == "posix" and item.stat().st_mode & 0o100:
            mode = EXECUTABLE
        else:
            mode = FILE
        found[item.relative_to(folder).as_posix()] = File(mode, partial(read, item))
    return found
