"""The checks on skills: the lock against the files, and each skill's needs against this machine."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from brain_git.audit.examination import LOCK
from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.formats import conflicts
from brain_git.formats.text import count
from brain_git.git.entries import SUBMODULE
from brain_git.rules import hygiene
from brain_git.skills import agents, config, references, user_folders
from brain_git.skills.inventory import Inventory, Skill
from brain_git.skills.needs import Needs, Unmet
from brain_git.store.agents import SHARED_SKILLS
from brain_git.store.layout import CLAUDE_SKILLS
from brain_git.store.user_files import is_text_link
from brain_git.store.view import View

ORPHANS, REQUIRES, ENV = "orphan-skills", "requires", "env"
PARAMETERS, LINKS, REGISTRIES = "parameters", "agent-links", "registries"
FILES = "skill-files"

_FROM_TEMPLATE = ("brain", "devil")
"""The Brain Protocol's template ships these without a lock."""


class SkillChecks:
    def __init__(self, view: View) -> None:
        self._view = view
        self.inventory = Inventory(view)
        self._drift = cache(self.inventory.drift)

    def lock(self) -> Iterator[Finding]:
        """An ignored skill is absent from a fresh clone, which is no fault of the brain."""
        for skill in self._locked:
            if not skill.header and not self._is_ignored(skill):
                hint = f"restore it with `git brain install`, or `git brain uninstall {skill.name}`"
                message = f"{skill.name} is in the lock, but its {skill.file} is missing"
                yield Finding(LOCK, "fail", f"{skill.folder}/{skill.file}", None, message, hint)
            elif skill.header and (drift := self._drift(skill.name)) != []:
                place = f"{skill.folder}/{drift[0] if drift else skill.file}"
                extent = f" in {count(len(drift), 'file')}" if drift else ""
                hint = (
                    "none is needed: updates keep the edits, "
                    f"and `git brain diff {skill.name} --local` shows them"
                )
                message = f"{skill.name} differs from the lock{extent}"
                if self._allows_edits():
                    yield Finding(LOCK, "warn", place, None, message, hint)

    def conflicts(self) -> list[Finding]:
        """The markers in edited skills. An unreadable lock is for `lock` to report."""
        with suppress(BrainError):
            return [found for skill in self._locked for found in self._markers(skill)]
        return []

    def _markers(self, skill: Skill) -> Iterator[Finding]:
        """A skill may explain conflicts, so git's own markers count only if upstream had none."""
        if self._drift(skill.name) == []:
            return
        base = self.inventory.installed_files(skill.name) or {}
        for path, file in sorted(self.inventory.contents(skill.folder).items()):
            if file.mode == SUBMODULE or (was := base.get(path)) == file:
                continue
            data = file.read()
            line = conflicts.first_line_of_update(data)
            if not line and base and not (was and conflicts.first_line(was.read())):
                line = conflicts.first_line(data)
            if line:
                place, hint = f"{skill.folder}/{path}", "keep what should stay, without the markers"
                yield Finding(hygiene.CONFLICTS, "fail", place, line, "conflict markers", hint)

    def files(self) -> Iterator[Finding]:
        """What a skill tells an agent to use may be its own, a neighbour's or the project's."""
        top = self._view.repo.top
        for skill in (skill for skill in self._all if skill.is_enabled):
            files = self.inventory.contents(skill.folder)
            for lack in references.lacking(files, [top / skill.folder, top]):
                message = f"{skill.name} refers to {lack.wanted}, which it lacks"
                hint = "restore the file, install the skill that has it, or correct the reference"
                if lack.needs_plugin:
                    message = (
                        f"{skill.name} refers to {lack.wanted}, but is here without its plugin"
                    )
                    hint = f"uninstall it, then run `git brain install {skill.name} --plugin`"
                yield Finding(
                    FILES, "warn", f"{skill.folder}/{lack.file}", lack.line, message, hint
                )

    def orphans(self) -> Iterator[Finding]:
        for skill in self._all:
            if not skill.locked and skill.name not in _FROM_TEMPLATE:
                hint = (
                    f"if it came from a registry, `git brain install {skill.name} --adopt`; "
                    "one that you wrote needs nothing"
                )
                message = f"{skill.name} is not in the lock"
                yield Finding(ORPHANS, "warn", f"{skill.folder}/", None, message, hint)

    def requires(self) -> Iterator[Finding]:
        machine = self._view.layout.machine
        for skill, unmet in self._unmet:
            for name in unmet.capabilities:
                hint = f"if this machine has it, add it to `capabilities` in {machine}"
                yield _about(skill, REQUIRES, f"{skill.name} requires {name}", hint)
            for spec in unmet.skills:
                hint = f"install or enable it: `git brain install {spec}`"
                yield _about(skill, REQUIRES, f"{skill.name} depends on the skill {spec}", hint)

    def env(self) -> Iterator[Finding]:
        for skill, unmet in self._unmet:
            for key in unmet.env:
                message = f"{key} is not in .env (needed by {skill.name})"
                yield _about(skill, ENV, message, "add it to .env, which git must ignore")

    def parameters(self) -> Iterator[Finding]:
        for skill, unmet in self._unmet:
            for name in unmet.parameters:
                place = config.path_of(self._view, skill.name)
                hint = f"run `git brain config {skill.name} {name} VALUE`"
                message = f"{skill.name} requires the parameter {name}"
                yield Finding(PARAMETERS, "warn", place, None, message, hint)

    def links(self) -> Iterator[Finding]:
        def warn(place: str, message: str, hint: str) -> Finding:
            return Finding(LINKS, "warn", place, None, message, hint)

        absent = {skill.name for skill in self._locked if not (skill.header or skill.disabled)}
        for skill in self._locked:
            if skill.name in absent and self._is_ignored(skill):
                message = f"{skill.name} is locked, but not installed in this clone"
                yield warn(f"{skill.folder}/", message, "run `git brain install`")
        spare = self.spare_links()
        for place in self._dangling():
            if place.rpartition("/")[2] not in absent:
                hint = "`git brain doctor --fix` removes it" if place in spare else "remove it"
                yield warn(place, "the link leads nowhere", hint)
        for name in self.unlinked():
            for place in agents.missing_links(self.inventory, name):
                message = f"the agents that look here cannot see {name}"
                yield warn(place, message, "`git brain doctor --fix` adds the link")
        yield from self._user_links()
        hint = f"set `link: copy` in {self._view.layout.settings}; run `git brain doctor --fix`"
        for name in self.inventory.names if self.inventory.settings.link != "copy" else ():
            for place in agents.places(self.inventory, name):
                if is_text_link(self._view, place):
                    yield warn(
                        place, "git checked this link out as text: no agent follows it", hint
                    )

    def _user_links(self) -> list[Finding]:
        if not self._view.layout.reach.links_skills_into_home:
            return []
        missing, spare, taken = user_folders.compare(self.inventory)
        hint = "run `git brain -g install`"
        found = [(f"there is no link at {user_folders.shown(link)}", hint) for link in missing]
        found += [(f"{user_folders.shown(link)} links to no skill", hint) for link in spare]
        found += map(user_folders.in_the_way, taken)
        return [Finding(LINKS, "warn", None, None, *texts) for texts in found]

    def spare_links(self) -> list[str]:
        """The dangling links that we could have made, to skills that are not coming back."""
        top, folder = self._view.repo.top, self.inventory.folder
        active = {skill.name for skill in self._locked if not skill.disabled}
        targets = {place: Path(os.path.realpath(top / place)) for place in self._dangling()}
        return [
            p for p, to in targets.items() if to.parent == top / folder and to.name not in active
        ]

    def unlinked(self) -> list[str]:
        """The skills that some configured agent cannot see."""
        return agents.unlinked(self.inventory)

    def registries(self) -> Iterator[Finding]:
        if not self.inventory.settings.registries:
            return
        from brain_git.skills.registries import fetcher

        for name, error in fetcher.unreachable(self.inventory).items():
            message = f"the registry {name} is unreachable: {error.message}"
            yield Finding(REGISTRIES, "warn", self._view.layout.settings, None, message, error.hint)

    def _dangling(self) -> list[str]:
        top = self._view.repo.top
        folders = (top / folder for folder in (SHARED_SKILLS, CLAUDE_SKILLS))
        items = (item for folder in folders if folder.is_dir() for item in folder.iterdir())
        return sorted(item.relative_to(top).as_posix() for item in items if not item.exists())

    def _allows_edits(self) -> bool:
        """Where edits are forbidden, the policy's check reports them instead of this one."""
        with suppress(BrainError):
            return self.inventory.policy.allow_edits
        return True

    def _is_ignored(self, skill: Skill) -> bool:
        return bool(self._view.repo.ignored([f"{skill.folder}/{skill.file}"]))

    @cached_property
    def _all(self) -> list[Skill]:
        # If the lock names the skills folder, nothing else would notice broken settings.
        _ = self.inventory.settings
        return self.inventory.all()

    @property
    def _locked(self) -> list[Skill]:
        return [skill for skill in self._all if skill.locked]

    @cached_property
    def _unmet(self) -> list[tuple[Skill, Unmet]]:
        needs = Needs(self.inventory)
        return [
            (skill, needs.unmet(skill.name, skill.header))
            for skill in self._all
            if skill.header and not skill.disabled
        ]


def _about(skill: Skill, check: str, message: str, hint: str) -> Finding:
    return Finding(check, "warn", f"{skill.folder}/{skill.file}", None, message, hint)
