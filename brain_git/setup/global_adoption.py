"""`install -g --adopt`: the skills in the agents' user folders move into the global brain.

It is an adoption like any other, but for skills that no source has: those are taken in as they are.
"""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from brain_git.errors import BrainError, NotFoundError, RefusedError
from brain_git.formats.skill import is_legal_name
from brain_git.formats.text import some
from brain_git.git.trees import Files
from brain_git.setup.global_brain import GlobalWorkspace
from brain_git.skills import (
    agents,
    autorun,
    carrying,
    claude_handover,
    edits,
    former_places,
    user_folders,
)
from brain_git.skills.api import Skills
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.litter import is_litter
from brain_git.skills.needs import skill_name
from brain_git.skills.results import Problem, SkillsResult
from brain_git.store.agents import CLAUDE_CODE
from brain_git.store.change import Change, Owner, Result
from brain_git.store.view import View

_NAMED = 20


class GlobalSkills(Skills):
    """The global brain's skills, whose `adopt` also reaches into the agents' user folders."""

    _workspace: GlobalWorkspace

    def install(self, *specs: str, **how: Any) -> SkillsResult:
        """Install as in any brain. With `adopt`, skills in the user folders move in too."""
        if not how.get("adopt"):
            return super().install(*specs, **how)
        names = [how.get("alias") or skill_name(spec).rpartition(":")[2] for spec in specs]
        allow_run = bool(how.get("allow_run"))
        found, notes = _candidates(self._inventory(), names, allow_run=allow_run)
        is_any_here = (
            found or self._inventory().names or claude_handover.adoptable(self._inventory())
        )
        if not (is_any_here or specs or how.get("all")):
            where = " or ".join(map(user_folders.shown, user_folders.folders(self._inventory())))
            problem = "; ".join([f"there is nothing to adopt in {where}", *notes])
            raise NotFoundError(problem, "`git brain -g install NAME --from SOURCE` installs one")
        self._replace_copies(found)
        found, notes = _candidates(self._inventory(), names, allow_run=allow_run)
        self._outside = found
        try:
            done = super().install(*specs, **how)
        finally:
            self._outside = {}
        done = replace(done, notes=notes + done.notes)
        return done if specs else self._commit_the_rest(done, found)

    def _replace_copies(self, found: dict[str, list[Path]]) -> None:
        """Put links in the place of copies of what the brain has, as on a second machine."""
        inventory = self._inventory()
        locked = [name for name, entry in inventory.lock.installed.items() if entry.tree]
        own = set(inventory.committed.names) - inventory.lock.installed.keys()
        names = sorted(found.keys() & {*locked, *own})

        def link(view: View) -> Change:
            now = Inventory(view)
            change = Change("link skills")
            for name in names:
                home = now.folder_of(name)
                _vacate(now, change, name, found[name], home, now.files(name))
            return change

        if names:
            self._workspace.notes += self._workspace.write(link).notes

    def _commit_the_rest(self, done: SkillsResult, found: dict[str, list[Path]]) -> SkillsResult:
        """Commit the skills that no source has, as they are, and add that to the result."""
        inventory = self._inventory()
        known = {*inventory.lock.installed, *inventory.committed.names}
        known.update(problem.name for problem in done.skipped)
        known.update(report.name for report in done.skills)
        names = sorted({*inventory.names, *found} - known)

        def take(view: View) -> Change:
            now = Inventory(view)
            change = edits.new_change("install", names)
            change.subject = edits.subject("take in", names)
            for name in names:
                _take_in(now, change, name, found.get(name, []))
            return change

        try:
            own = self._workspace.write(take)
        except BrainError as error:
            hint = "mend that, then run `git brain -g install --adopt` again"
            problem = Problem(some(names, _NAMED), "not taken in", hint)
            done = replace(done, skipped=[*done.skipped, problem])
            if isinstance(error, RefusedError) and error.findings:
                return replace(done, findings=done.findings + error.findings)
            return replace(done, notes=[*done.notes, error.message])
        return _joined(done, own)


def _joined(first: SkillsResult, second: Result) -> SkillsResult:
    """The results of two writes as one. If both made a commit, a note names the second."""
    notes = first.notes + second.notes
    paths = sorted({*first.paths, *second.paths})
    if first.commit and second.commit:
        notes.append(f"also committed {second.commit[:7]} ({second.subject})")
    elif second.paths and not first.paths:
        first = replace(first, commit=second.commit, subject=second.subject, diff=second.diff)
    return replace(first, notes=notes, paths=paths, findings=first.findings + second.findings)


def _take_in(inventory: Inventory, change: Change, name: str, places: list[Path]) -> None:
    """Commit one of the user's own skills. A copy that differs from the first stays where it is."""
    home = inventory.folder_of(name)
    if name in inventory.names:
        origin = home
        files = inventory.files(name)
    else:
        origin = str(places[0])
        files = carrying.own_files(inventory, origin, {})
    for path, file in files.items():
        change.expect(f"{home}/{path}", file.entry)
        change.write(f"{home}/{path}", file.read(), Owner.OFFERED, file.mode, exact=True)
    agents.link(inventory, change, name, files)
    vacated = _vacate(inventory, change, name, places, origin, files)
    change.former_places[name] = former_places.survey(inventory, name, vacated)


def _vacate(
    inventory: Inventory, change: Change, name: str, places: list[Path], origin: str, files: Files
) -> list[str]:
    """Remove the folders that hold just what `origin` does, and the links to them. Returns both."""
    vacated = []
    for place in map(str, places):
        if Path(place).is_symlink():
            if str(places[0]) not in vacated:
                continue
        elif inventory.contents(place) == inventory.contents(origin):
            carrying.carry(inventory, change, name, place, files, is_origin=place == origin)
        else:
            continue
        change.moves.drop(Path(place))
        vacated.append(place)
    return vacated


def _candidates(
    inventory: Inventory, names: Collection[str], *, allow_run: bool
) -> tuple[dict[str, list[Path]], list[str]]:
    """For each skill, its real folders and then the links to them. And notes on what must stay."""
    found: dict[str, list[Path]] = defaultdict(list)
    notes = []
    items = []
    for folder in user_folders.folders(inventory, every=True):
        items += sorted(folder.glob("*"))
    if names:
        items = [item for item in items if item.name in names]
    for item in items:
        is_skill = any((item / main).is_file() for main in plugin.MAIN_FILES)
        if item.is_symlink() or not (is_skill and is_legal_name(item.name)):
            continue
        reason = _must_stay(inventory, item, allow_run=allow_run)
        if reason:
            notes.append(f"{user_folders.shown(item)} {reason}, so it was left alone")
        else:
            found[item.name].append(item)
    links = [item for item in items if item.is_symlink() and item.name in found]
    for link in links:
        if os.path.realpath(link) == os.path.realpath(found[link.name][0]):
            found[link.name].append(link)
    return dict(found), notes


def _must_stay(inventory: Inventory, folder: Path, *, allow_run: bool) -> str:
    """Why moving a skill would do harm, if it would."""
    if (folder / ".git").exists():
        return "is a git repository"
    for nested in folder.rglob(".git"):
        if not is_litter(_inside(nested, folder)):
            return f"holds a git repository ({_inside(nested.parent, folder)})"
    for link in filter(Path.is_symlink, folder.rglob("*")):
        leaves = not Path(os.path.normpath(link.parent / link.readlink())).is_relative_to(folder)
        if leaves and not link.readlink().is_absolute() and not is_litter(_inside(link, folder)):
            return f"has a link that a move would break ({_inside(link, folder)})"
    loaded = CLAUDE_CODE.at_home(CLAUDE_CODE.user.skills[0]) / folder.name
    is_loaded = loaded.resolve() == folder.resolve()
    if allow_run or is_loaded or not (folder / plugin.MANIFEST).is_file():
        return ""
    files = inventory.everything_in(str(folder))
    if any(part.is_switchable and not part.is_off for part in autorun.parts(files)):
        return "has hooks or servers that Claude Code would start, which needs --allow-run"
    return ""


def _inside(file: Path, folder: Path) -> str:
    return file.relative_to(folder).as_posix()
