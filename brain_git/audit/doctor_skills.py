"""The checks on skills: the lock against the files, and each skill's needs against this machine."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from brain_git.audit.examination import LOCK
from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.formats import conflicts
from brain_git.formats.text import count
from brain_git.git.entries import SUBMODULE
from brain_git.rules import hygiene
from brain_git.skills import agents, config, references, user_folders
from brain_git.skills.formats import npx_lock
from brain_git.skills.inventory import Inventory, Skill
from brain_git.skills.needs import Needs, Unmet
from brain_git.store.agents import SHARED_SKILLS
from brain_git.store.layout import CLAUDE_SKILLS
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.skills.loading import Loading

ORPHANS = "orphan-skills"
REQUIRES = "requires"
ENV = "env"
PARAMETERS = "parameters"
LINKS = "agent-links"
REGISTRIES = "registries"
FILES = "skill-files"
LOADING = "skill-loading"


class SkillChecks:
    """The checks, as methods that share one reading of the skills."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.inventory = Inventory(view)
        self._drift = cache(self.inventory.drift)

    def lock(self) -> Iterator[Finding]:
        """Report the locked skills that are missing, and warn of those that were edited.

        An ignored skill is absent from a fresh clone, which is no fault of the brain.
        """
        for skill in self._locked:
            if skill.header:
                yield from self._edits(skill)
            elif not self._is_ignored(skill):
                hint = f"restore it with `git brain install`, or `git brain uninstall {skill.name}`"
                message = f"{skill.name} is in the lock, but its {skill.file} is missing"
                yield Finding(LOCK, "fail", f"{skill.folder}/{skill.file}", None, message, hint)

    def _edits(self, skill: Skill) -> Iterator[Finding]:
        """Warn if a skill differs from the lock."""
        edited_files = self._drift(skill.name)  # None if this clone cannot tell which they are.
        if edited_files == [] or not self._allows_edits():
            return
        file = skill.file
        message = f"{skill.name} differs from the lock"
        if edited_files:
            file = edited_files[0]
            message += f" in {count(len(edited_files), 'file')}"
        hint = (
            "none is needed: updates keep the edits, "
            f"and `git brain diff {skill.name} --local` shows them"
        )
        yield Finding(LOCK, "warn", f"{skill.folder}/{file}", None, message, hint)

    def conflicts(self) -> list[Finding]:
        """The conflict markers in edited skills. An unreadable lock is for `lock` to report."""
        findings: list[Finding] = []
        try:
            for skill in self._locked:
                findings += self._markers(skill)
        except BrainError:
            return []
        return findings

    def _markers(self, skill: Skill) -> Iterator[Finding]:
        """Report the first conflict marker in each edited file of a skill.

        A skill may explain conflicts, so git's own markers count only if upstream had none.
        """
        if self._drift(skill.name) == []:
            return
        upstream = self.inventory.installed_files(skill.name) or {}
        for path, file in sorted(self.inventory.contents(skill.folder).items()):
            original = upstream.get(path)
            if file.mode == SUBMODULE or original == file:
                continue
            data = file.read()
            line = conflicts.first_line_of_update(data)
            if not line and upstream:
                had_markers = original and conflicts.first_line(original.read())
                line = None if had_markers else conflicts.first_line(data)
            if line:
                place = f"{skill.folder}/{path}"
                hint = "keep what should stay, without the markers"
                yield Finding(hygiene.CONFLICTS, "fail", place, line, "conflict markers", hint)

    def files(self) -> Iterator[Finding]:
        """Warn of each file that a skill refers to, and that neither it nor the project has."""
        top = self._view.repo.top
        for skill in self._all:
            if not skill.is_enabled:
                continue
            files = self.inventory.contents(skill.folder)
            for lack in references.lacking(files, [top / skill.folder, top]):
                yield _lack_warning(skill, lack)

    def orphans(self) -> Iterator[Finding]:
        """Warn of each skill that `npx skills` installed, and that is not in our lock."""
        unlocked = [skill for skill in self._all if not skill.locked]
        if not unlocked:
            return
        from_npx = {entry.folder for entry in self.inventory.parse(npx_lock.FILE, npx_lock.parse)}
        for skill in unlocked:
            if skill.name in from_npx:
                hint = f"`git brain install {skill.name} --adopt` takes it over"
                message = f"{skill.name} came from `npx skills`, and is not in the lock"
                yield Finding(ORPHANS, "warn", f"{skill.folder}/", None, message, hint)

    def loaded(self) -> Iterator[Finding]:
        """Warn of each skill that an agent finds and does not load, or loads beside another."""
        titles = {agent.name: agent.title for agent in self._loading.agents}
        wired = user_folders.shown(self._view.repo.top / ".claude/settings.json")
        for error in self._loading.unreadable:
            if error.path != wired:  # The check of the agents' wiring reports that one.
                yield Finding(LOADING, "warn", None, None, error.message, error.hint)
        for copy in self._loading.copies:
            for load in copy.loads.values():
                if copy.is_ours and load.hint:
                    verb = "loads" if load.is_loaded else "does not load"
                    message = f"{titles[load.agent]} {verb} {copy.name}: {load.problem}"
                    folder = self.inventory.folder_of(copy.name)
                    yield Finding(LOADING, "warn", f"{folder}/", None, message, load.hint)

    def costs(self) -> str:
        """What the skills of all sources cost each agent. Empty if there are none."""
        with suppress(BrainError):
            if self._loading.copies:
                return f"tokens at every start: {self._loading.costs()}"
        return ""

    @cached_property
    def _loading(self) -> "Loading":
        from brain_git.skills import loading

        return loading.survey(self.inventory)

    def requires(self) -> Iterator[Finding]:
        """Warn of each capability or other skill that a skill needs and lacks."""
        machine = self._view.layout.machine
        for skill, unmet in self._unmet:
            for name in unmet.capabilities:
                hint = f"if this machine has it, add it to `capabilities` in {machine}"
                yield _about(skill, REQUIRES, f"{skill.name} requires {name}", hint)
            for spec in unmet.skills:
                hint = f"install or enable it: `git brain install {spec}`"
                yield _about(skill, REQUIRES, f"{skill.name} depends on the skill {spec}", hint)

    def env(self) -> Iterator[Finding]:
        """Warn of each key that a skill needs and `.env` lacks."""
        for skill, unmet in self._unmet:
            for key in unmet.env:
                message = f"{key} is not in .env (needed by {skill.name})"
                yield _about(skill, ENV, message, "add it to .env, which git must ignore")

    def parameters(self) -> Iterator[Finding]:
        """Warn of each required parameter that has no value."""
        for skill, unmet in self._unmet:
            for name in unmet.parameters:
                place = config.path_of(self._view, skill.name)
                hint = f"run `git brain config {skill.name} {name} VALUE`"
                message = f"{skill.name} requires the parameter {name}"
                yield Finding(PARAMETERS, "warn", place, None, message, hint)

    def links(self) -> Iterator[Finding]:
        """Warn of each reason for which an agent cannot see a skill."""
        absent = [skill for skill in self._locked if not (skill.header or skill.disabled)]
        for skill in filter(self._is_ignored, absent):
            message = f"{skill.name} is locked, but not installed in this clone"
            yield _link_warning(f"{skill.folder}/", message, "run `git brain install`")
        yield from self._dangling_links(except_to={skill.name for skill in absent})
        for name in self.unlinked():
            if name not in self.inventory.lock.installed:
                continue  # The user may have written it for one agent.
            for place in agents.missing_links(self.inventory, name):
                message = f"the agents that look here cannot see {name}"
                yield _link_warning(place, message, "`git brain doctor --fix` adds the link")
        yield from self._user_links()
        yield from self._text_links()

    def _dangling_links(self, except_to: set[str]) -> Iterator[Finding]:
        """Warn of the links that lead nowhere, except those to the skills that are named."""
        spare = self.spare_links()
        for place in self._dangling():
            if place.rpartition("/")[2] not in except_to:
                hint = "`git brain doctor --fix` removes it" if place in spare else "remove it"
                yield _link_warning(place, "the link leads nowhere", hint)

    def _text_links(self) -> Iterator[Finding]:
        """Warn of the links that git has checked out as plain files."""
        message = "git checked this link out as text: no agent follows it"
        hint = agents.text_link_hint(self.inventory)
        for name in self.inventory.names:
            for place in agents.text_links(self.inventory, name):
                yield _link_warning(place, message, hint)

    def _user_links(self) -> Iterator[Finding]:
        """Warn of each link in the home folder that is missing, spare or blocked."""
        if not self._view.layout.reach.links_skills_into_home:
            return
        missing, spare, taken = user_folders.compare(self.inventory)
        hint = "run `git brain -g install`"
        for link in missing:
            yield _link_warning(None, f"there is no link at {user_folders.shown(link)}", hint)
        for link in spare:
            yield _link_warning(None, f"{user_folders.shown(link)} links to no skill", hint)
        for link in taken:
            yield _link_warning(None, *user_folders.in_the_way(link))

    def spare_links(self) -> list[str]:
        """The dangling links that we could have made, to skills that are not coming back."""
        top = self._view.repo.top
        active = {skill.name for skill in self._locked if not skill.disabled}
        spare = []
        for place in self._dangling():
            target = Path(os.path.realpath(top / place))
            if target.parent == top / self.inventory.folder and target.name not in active:
                spare.append(place)
        return spare

    def unlinked(self) -> list[str]:
        """The skills that some configured agent cannot see."""
        return agents.unlinked(self.inventory)

    def registries(self) -> Iterator[Finding]:
        """Warn of each configured registry that cannot be reached."""
        if not self.inventory.settings.registries:
            return
        from brain_git.skills.registries import fetcher

        for name, error in fetcher.unreachable(self.inventory).items():
            message = f"the registry {name} is unreachable: {error.message}"
            yield Finding(REGISTRIES, "warn", self._view.layout.settings, None, message, error.hint)

    def _dangling(self) -> list[str]:
        """The paths of the links in the agents' skill folders that lead nowhere."""
        top = self._view.repo.top
        dangling = []
        for folder in (top / SHARED_SKILLS, top / CLAUDE_SKILLS):
            if folder.is_dir():
                dangling += [item for item in folder.iterdir() if not item.exists()]
        return sorted(item.relative_to(top).as_posix() for item in dangling)

    def _allows_edits(self) -> bool:
        """Whether the policy lets skills be edited. If not, its own check reports the edits."""
        with suppress(BrainError):
            return self.inventory.policy.allow_edits
        return True

    def _is_ignored(self, skill: Skill) -> bool:
        return bool(self._view.repo.ignored([f"{skill.folder}/{skill.file}"]))

    @cached_property
    def _all(self) -> list[Skill]:
        """Every skill. Raises if the settings are broken, which nothing else might notice."""
        self.inventory.require_readable_settings()
        return self.inventory.all()

    @property
    def _locked(self) -> list[Skill]:
        return [skill for skill in self._all if skill.locked]

    @cached_property
    def _unmet(self) -> list[tuple[Skill, Unmet]]:
        """Each enabled skill, with what it needs and this machine lacks."""
        needs = Needs(self.inventory)
        return [
            (skill, needs.unmet(skill.name, skill.header))
            for skill in self._all
            if skill.header and not skill.disabled
        ]


def _about(skill: Skill, check: str, message: str, hint: str) -> Finding:
    """A warning that points at a skill's main file."""
    return Finding(check, "warn", f"{skill.folder}/{skill.file}", None, message, hint)


def _lack_warning(skill: Skill, lack: references.Lack) -> Finding:
    """A warning on the line where a skill refers to a file that is not there."""
    if lack.needs_plugin:
        problem = "but is here without its plugin"
        hint = f"uninstall it, then run `git brain install {skill.name} --plugin`"
    else:
        problem = "which it lacks"
        hint = "restore the file, install the skill that has it, or correct the reference"
    message = f"{skill.name} refers to {lack.wanted}, {problem}"
    return Finding(FILES, "warn", f"{skill.folder}/{lack.file}", lack.line, message, hint)


def _link_warning(place: str | None, message: str, hint: str) -> Finding:
    return Finding(LINKS, "warn", place, None, message, hint)
