"""`install -g --adopt`: the skills in the agents' user folders move into the global brain.

It is an adoption like any other, but for skills that no source has: those are taken in as they are.
"""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from brain_git.errors import BrainError, NotFoundError
from brain_git.formats.skill import is_legal_name
from brain_git.formats.text import some
from brain_git.git.trees import Files
from brain_git.setup.global_brain import GlobalWorkspace
from brain_git.skills import agents, autorun, carrying, edits, former_places, user_folders
from brain_git.skills.api import Skills
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory, is_litter
from brain_git.skills.needs import skill_name
from brain_git.skills.results import Problem, SkillsResult
from brain_git.store.agents import CLAUDE_CODE
from brain_git.store.change import Change, Owner
from brain_git.store.view import View

_NAMED = 20


class GlobalSkills(Skills):
    _workspace: GlobalWorkspace

    def install(self, *specs: str, **how: Any) -> SkillsResult:
        if not how.get("adopt"):
            return super().install(*specs, **how)
        names = [how.get("alias") or skill_name(spec).rpartition(":")[2] for spec in specs]
        allow_run = bool(how.get("allow_run"))
        found, notes = _candidates(self._inventory(), names, allow_run=allow_run)
        if not (found or specs or how.get("all") or self._inventory().names):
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
            now, change = Inventory(view), Change("link skills")
            for name in names:
                home = now.folder_of(name)
                _vacate(now, change, name, found[name], home, now.files(name))
            return change

        if names:
            self._workspace.notes += self._workspace.write(link).notes

    def _commit_the_rest(self, done: SkillsResult, found: dict[str, list[Path]]) -> SkillsResult:
        """Skills that no source has are the user's own. They are committed as they are."""
        inventory = self._inventory()
        known = {*inventory.lock.installed, *inventory.committed.names}
        known.update(problem.name for problem in done.skipped)
        known.update(report.name for report in done.skills)
        names = sorted({*inventory.names, *found} - known)

        def take(view: View) -> Change:
            now, change = Inventory(view), edits.new_change("install", names)
            change.subject = edits.subject("take in", names)
            for name in names:
                _take_in(now, change, name, found.get(name, []))
            return change

        try:
            own = self._workspace.write(take)
        except BrainError as error:
            hint = "mend that, then run `git brain -g install --adopt` again"
            problem = Problem(some(names, _NAMED), "not taken in", hint)
            findings = getattr(error, "findings", None) or []
            notes = [] if findings else [error.message]
            return replace(
                done,
                skipped=[*done.skipped, problem],
                findings=done.findings + findings,
                notes=done.notes + notes,
            )
        notes, paths = done.notes + own.notes, sorted({*done.paths, *own.paths})
        if done.commit and own.commit:
            notes.append(f"also committed {own.commit[:7]} ({own.subject})")
        elif own.paths and not done.paths:
            done = replace(done, commit=own.commit, subject=own.subject, diff=own.diff)
        return replace(done, notes=notes, paths=paths, findings=done.findings + own.findings)


def _take_in(inventory: Inventory, change: Change, name: str, places: list[Path]) -> None:
    """Commit one of the user's own skills. A copy that differs from the first stays where it is."""
    home = inventory.folder_of(name)
    origin = home if name in inventory.names else str(places[0])
    files = inventory.files(name) if origin == home else carrying.own_files(inventory, origin, {})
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
    found, notes = defaultdict[str, list[Path]](list), []
    folders = user_folders.folders(inventory, every=True)
    items = [item for folder in folders for item in sorted(folder.glob("*"))]
    for item in (item for item in items if item.name in names or not names):
        is_skill = any((item / main).is_file() for main in plugin.MAIN_FILES)
        if item.is_symlink() or not (is_skill and is_legal_name(item.name)):
            continue
        if reason := _must_stay(inventory, item, allow_run=allow_run):
            notes.append(f"{user_folders.shown(item)} {reason}, so it was left alone")
        else:
            found[item.name].append(item)
    for link in (item for item in items if item.is_symlink() and item.name in found):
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
