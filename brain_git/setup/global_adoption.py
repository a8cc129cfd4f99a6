"""`install -g --adopt`: the skills in the agents' user folders move into the global brain.

They are moved first, with all that is in them. From there on it is an adoption like any other.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from brain_git.errors import BrainError, NotFoundError
from brain_git.formats import plugin
from brain_git.formats.skill import is_legal_name
from brain_git.formats.text import some
from brain_git.git import entries
from brain_git.git.trees import File
from brain_git.setup.global_brain import GlobalWorkspace
from brain_git.skills import agents, autorun, edits, former_places, user_folders
from brain_git.skills.api import Skills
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
        found, notes = _candidates(self._inventory(), names, allow_run=bool(how.get("allow_run")))
        if not (found or specs or how.get("all") or self._inventory().names):
            where = " or ".join(map(user_folders.shown, user_folders.folders(self._inventory())))
            problem = "; ".join([f"there is nothing to adopt in {where}", *notes])
            raise NotFoundError(problem, "`git brain -g install NAME --from SOURCE` installs one")
        if found and self._workspace.options.dry_run:
            folders = list(map(self._inventory().folder_of, sorted(found)))
            subject = f"move in {some(sorted(found), _NAMED)}"
            return SkillsResult(paths=folders, subject=subject, notes=notes, diff="")
        self._workspace.notes += self._workspace.make() if found else []
        inventory = self._inventory()
        places = {
            name: former_places.survey(inventory, name, map(str, found.get(name, ())))
            for name in {*found, *inventory.names} - inventory.lock.installed.keys()
        }
        done = self._move_and_install(found, specs, how)
        former_places.record(self._workspace.repo, done.commit, places)
        done = replace(done, notes=notes + done.notes)
        return done if specs else self._commit_the_rest(done, places)

    def _move_and_install(
        self, found: dict[str, list[Path]], specs: tuple[str, ...], how: dict[str, Any]
    ) -> SkillsResult:
        """If the install fails, all goes back to where it was."""
        inventory, repo, moves = self._inventory(), self._workspace.repo, list[tuple[Path, Path]]()
        repo.make_folder(repo.private_dir)
        head, aside = repo.head(), Path(mkdtemp(prefix="adopted-", dir=repo.private_dir))
        (repo.top / inventory.folder).mkdir(parents=True, exist_ok=True)
        try:
            for name, places in found.items():
                home = repo.top / inventory.folder_of(name)
                for place in places:
                    if place.is_symlink() or not home.exists() or _read(place) == _read(home):
                        target = aside / str(len(moves)) if home.exists() else home
                        shutil.move(place, target)
                        moves.append((place, target))
            done = super().install(*specs, **how)
        except BaseException:
            for place, target in reversed(moves) if repo.head() == head else ():
                if place.is_symlink():
                    place.unlink()
                shutil.move(target, place)
            shutil.rmtree(aside)
            raise
        shutil.rmtree(aside)  # Links, and copies of what the brain now has.
        return done

    def _commit_the_rest(
        self, done: SkillsResult, places: dict[str, former_places.Places]
    ) -> SkillsResult:
        """Skills that no source has are the user's own. They are committed as they are."""
        inventory, failed = self._inventory(), {problem.name for problem in done.skipped}
        known = {*inventory.lock.installed, *inventory.committed.names, *failed}
        names = [name for name in inventory.names if name not in known]

        def take(view: View) -> Change:
            now, change = Inventory(view), edits.new_change("install", names)
            change.subject = edits.subject("take in", names)
            for name in names:
                for path, file in now.files(name).items():
                    target = f"{now.folder_of(name)}/{path}"
                    change.expect(target, file.entry)
                    change.write(target, file.read(), Owner.OFFERED, file.mode, exact=True)
                agents.link(now, change, name, now.files(name))
            return change

        try:
            own = self._workspace.write(take)
        except BrainError as error:
            hint = "mend that, then run `git brain -g install --adopt` again"
            problem = Problem(some(names, _NAMED), "moved in, but not committed", hint)
            findings = getattr(error, "findings", None) or []
            notes = [] if findings else [error.message]
            return replace(
                done,
                skipped=[*done.skipped, problem],
                findings=done.findings + findings,
                notes=done.notes + notes,
            )
        former_places.record(self._workspace.repo, own.commit, places)
        notes, paths = done.notes + own.notes, sorted({*done.paths, *own.paths})
        if done.commit and own.commit:
            notes.append(f"also committed {own.commit[:7]} ({own.subject})")
        elif own.paths and not done.paths:
            done = replace(done, commit=own.commit, subject=own.subject, diff=own.diff)
        return replace(done, notes=notes, paths=paths, findings=done.findings + own.findings)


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
        if reason := _must_stay(item, allow_run=allow_run):
            notes.append(f"{user_folders.shown(item)} {reason}, so it was left alone")
        else:
            found[item.name].append(item)
    for link in (item for item in items if item.is_symlink() and item.name in found):
        if os.path.realpath(link) == os.path.realpath(found[link.name][0]):
            found[link.name].append(link)
    return dict(found), notes


def _must_stay(folder: Path, *, allow_run: bool) -> str:
    """Why moving a skill would do harm, if it would."""
    if (folder / ".git").exists():
        return "is a git repository"
    for link in filter(Path.is_symlink, folder.rglob("*")):
        leaves = not Path(os.path.normpath(link.parent / link.readlink())).is_relative_to(folder)
        if leaves and not link.readlink().is_absolute() and not is_litter(_inside(link, folder)):
            return f"has a link that a move would break ({_inside(link, folder)})"
    loaded = CLAUDE_CODE.at_home(CLAUDE_CODE.user.skills[0]) / folder.name
    is_loaded = loaded.resolve() == folder.resolve()
    if allow_run or is_loaded or not (folder / plugin.MANIFEST).is_file():
        return ""
    files = {path: File.of(entries.FILE, data or b"") for path, data in _read(folder).items()}
    if any(part.is_switchable and not part.is_off for part in autorun.parts(files)):
        return "has hooks or servers that Claude Code would start, which needs --allow-run"
    return ""


def _inside(file: Path, folder: Path) -> str:
    return file.relative_to(folder).as_posix()


def _read(folder: Path) -> dict[str, bytes | None]:
    files = (item for item in folder.rglob("*") if item.is_symlink() or not item.is_dir())
    return {_inside(file, folder): entries.read_disk(file) for file in files}
