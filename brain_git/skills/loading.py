"""What each agent really loads on this machine, from every source, and what that costs."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import skill
from brain_git.formats.skill import SkillHeader
from brain_git.formats.yaml_read import as_bool, as_text
from brain_git.git import folders
from brain_git.git.entries import read_disk
from brain_git.git.repository import global_folder
from brain_git.git.snapshot import WorkTree
from brain_git.skills import agents
from brain_git.skills.claude_plugins import ClaudePlugins
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.litter import CACHES, is_litter
from brain_git.skills.user_folders import shown
from brain_git.store.agents import Agent

Scope = Literal["project", "global", "user", "claude plugin"]
_CHARACTERS_PER_TOKEN = 4
_PART_FILES = {"skills": ["SKILL.md", "*/SKILL.md"], "commands": ["*.md"], "agents": ["*.md"]}


class Load(NamedTuple):
    """What one agent does with one copy."""

    agent: str
    is_loaded: bool
    tokens: int = 0
    """An estimate of what its names and descriptions add to every conversation."""
    rival: str | None = None
    """Another copy of its name, which the agent loads in its place or beside it."""
    problem: str | None = None
    hint: str | None = None
    """Absent if nothing needs mending: the rival is the same, or the user has chosen so."""


@dataclass
class FoundSkill:
    """A skill or a plugin in one real folder, however many links lead there."""

    name: str
    scope: Scope
    place: str
    """Its folder as a message shows it, or the id that `claude plugin` has for it."""
    folder: Path
    header: SkillHeader
    is_plugin: bool
    is_ours: bool
    """Whether it is one of this brain's skills."""
    removal: str
    """A hint on how to get it out of another copy's way."""
    loads: dict[str, Load] = field(default_factory=dict)
    """By agent. One that does not find the copy is absent."""


class Loading(NamedTuple):
    scope: Scope
    """That of this brain's own skills."""
    agents: list[Agent]
    copies: list[FoundSkill]
    unreadable: list[FormatError]
    """The agents' own files that are broken, so that there is no telling what they load."""

    def tokens(self, agent: Agent) -> int:
        """What all that an agent loads costs at every start."""
        loads = [copy.loads[agent.name] for copy in self.copies if agent.name in copy.loads]
        return sum(load.tokens for load in loads)

    def costs(self) -> str:
        """Each agent's cost, as in `Claude Code 1,200, Codex 90`."""
        return ", ".join(f"{agent.title} {self.tokens(agent):,}" for agent in self.agents)


class _Advert(NamedTuple):
    """The text by which an agent tells its model of a skill, or of all that is in a plugin."""

    name: str
    text: str
    is_plugin: bool = False
    """Plugins and skills do not take each other's names."""
    problem: str | None = None
    hint: str | None = None


class _Sighting(NamedTuple):
    """A copy that an agent finds, with what the agent would list of it."""

    copy: FoundSkill
    adverts: list[_Advert]


def survey(inventory: Inventory) -> Loading:
    """Find every copy that the agents in use can see, and what each agent does with it."""
    return _Finder(inventory).run()


class _Finder:
    """Walks the agents' skills folders, and keeps one record for each real folder in them."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._top = inventory.view.repo.top
        self._claude = ClaudePlugins.of(inventory)
        self._copies: dict[Path, FoundSkill] = {}
        self._skills = self._top / inventory.folder

    def run(self) -> Loading:
        """Look where each agent in use does. An agent whose own files are broken is passed over."""
        scope: Scope = "global" if self._inventory.is_user_wide else "project"
        if not isinstance(self._inventory.view.snapshot, WorkTree):
            return Loading(scope, [], [], [])  # No agent loads a past commit.
        in_use = agents.in_use(self._inventory)
        unreadable = []
        for agent in in_use:
            try:
                _record_loads(agent, list(self._sightings(agent)))
            except FormatError as error:
                unreadable.append(error)
        return Loading(scope, in_use, list(self._copies.values()), unreadable)

    def _sightings(self, agent: Agent) -> Iterator[_Sighting]:
        """The copies that an agent finds, with their adverts, starting with those that win."""
        if agent.loading.has_plugins:
            yield from self._claude_plugins()
        for root in self._roots(agent):
            for item in sorted(root.glob("*")):
                is_hidden = item.name.startswith(".") and not agent.sees_hidden_skills
                if is_hidden or not os.path.isdir(item):  # noqa: PTH112 - this one never raises
                    continue
                if agent.loading.has_plugins:
                    adverts = self._claude_adverts(item)
                else:
                    adverts = _header_adverts(agent, item)
                if adverts:
                    yield _Sighting(self._record_of(item), adverts)

    def _roots(self, agent: Agent) -> list[Path]:
        """An agent's skills folders, in the order in which they win."""
        of_user = [agent.at_home(path) for path in agent.user.skills]
        if self._inventory.is_user_wide:
            return of_user
        of_project = [self._top / path for path in agent.loading.order or agent.project.skills]
        if agent.loading.user_wins:
            return of_user + of_project
        return of_project + of_user

    def _claude_plugins(self) -> Iterator[_Sighting]:
        """The plugins of `claude plugin`. Even a disabled one keeps its name from others."""
        for found in self._claude.installed:
            manifest = _header(found.folder / plugin.MANIFEST)
            copy = FoundSkill(
                name=found.name,
                scope="claude plugin",
                place=found.id,
                folder=found.folder,
                header=manifest,
                is_plugin=True,
                is_ours=False,
                removal=f"run `{found.uninstall_command}`",
            )
            advert = _Advert(found.name, _plugin_text(found.folder, manifest), is_plugin=True)
            if not self._claude.is_enabled(found):
                advert = advert._replace(problem="it is disabled")
            yield _Sighting(self._copies.setdefault(found.folder, copy), [advert])

    def _claude_adverts(self, item: Path) -> list[_Advert]:
        """What Claude Code lists for a folder, which may be a skill, a plugin, or both."""
        adverts = []
        if (item / skill.FILE).is_file():
            adverts.append(self._claude_skill_advert(item))
        if (item / plugin.MANIFEST).is_file():
            adverts.append(self._claude_plugin_advert(item))
        return adverts

    def _claude_skill_advert(self, item: Path) -> _Advert:
        """A skill under its folder's name, with as much text as Claude Code's settings allow."""
        line = _claude_line(item.name, _header(item / skill.FILE))
        override = self._claude.override(item.name)
        if override == "on":
            return _Advert(item.name, line)
        if override == "off":
            return _Advert(item.name, line, problem="`skillOverrides` turns it off")
        if override == "name-only":
            return _Advert(item.name, f"- {item.name}\n")
        return _Advert(item.name, "")

    def _claude_plugin_advert(self, item: Path) -> _Advert:
        """A plugin in a skills folder, with the reason if Claude Code does not load it."""
        manifest = _header(item / plugin.MANIFEST)
        advert = _Advert(manifest.name or item.name, _plugin_text(item, manifest), is_plugin=True)
        is_in_project = self._is_in_project(item) and self._top != Path.home()
        obstacle = self._claude.why_unloaded(manifest, is_in_project=is_in_project)
        if obstacle:
            return advert._replace(problem=obstacle.problem, hint=obstacle.hint)
        return advert

    def _record_of(self, item: Path) -> FoundSkill:
        """The record of the real folder behind an item of a skills folder. It is made only once."""
        real = self._real_folder(item)
        if real in self._copies:
            return self._copies[real]
        scope: Scope = "user"
        place = shown(item)
        removal = f"rename or remove {place}"
        if real.is_relative_to(global_folder()):
            scope = "global"
            place = shown(real)
            removal = f"run `git brain -g disable {real.name}`, or rename one of the two"
        elif self._is_in_project(item):
            scope = "project"
            place = item.relative_to(self._top).as_posix()
            removal = f"rename or remove {place}"
        is_plugin = (real / plugin.MANIFEST).is_file()
        header = _header(real / (plugin.MANIFEST if is_plugin else skill.FILE))
        self._copies[real] = FoundSkill(
            name=item.name,
            scope=scope,
            place=place,
            folder=real,
            header=header,
            is_plugin=is_plugin,
            is_ours=real == (self._skills / item.name).resolve(),
            removal=removal,
        )
        return self._copies[real]

    def _is_in_project(self, item: Path) -> bool:
        """Whether an item of a folder such as `.claude/skills` is this repository's."""
        agent_folder = item.parent.parent
        return agent_folder.parent == self._top

    def _real_folder(self, item: Path) -> Path:
        """The real folder behind an item. A copy made by `link: copy` counts as its original."""
        inventory = self._inventory
        if inventory.settings.link == "copy" and item.name in inventory.names:
            places = [self._top / place for place in agents.places(inventory, item.name)]
            if item in places:
                return (self._top / inventory.folder_of(item.name)).resolve()
        return item.resolve()


def _record_loads(agent: Agent, sightings: list[_Sighting]) -> None:
    """Record in each copy what an agent does with it. A name goes to the first copy that has it."""
    first_with_name: dict[tuple[str, bool], FoundSkill] = {}
    for copy, adverts in sightings:
        if agent.name in copy.loads:
            continue  # A second link to the same folder.
        load = Load(agent.name, is_loaded=False)
        for advert in adverts:
            first = first_with_name.setdefault((advert.name, advert.is_plugin), copy)
            if first is not copy:
                load = _with_rival(agent, load, copy, rival=first)
                if not agent.loading.keeps_namesakes:
                    continue
                # The agent lists both, so the first has a rival too.
                first_load = first.loads[agent.name]
                first.loads[agent.name] = _with_rival(agent, first_load, first, rival=copy)
            load = _with_advert(load, advert)
        copy.loads[agent.name] = load


def _with_advert(load: Load, advert: _Advert) -> Load:
    """A load with the tokens of one more advert, or with the reason why that is not listed."""
    if advert.problem:
        return load._replace(problem=advert.problem, hint=advert.hint)
    tokens = math.ceil(len(advert.text) / _CHARACTERS_PER_TOKEN)
    return load._replace(is_loaded=True, tokens=load.tokens + tokens)


def _with_rival(agent: Agent, load: Load, copy: FoundSkill, *, rival: FoundSkill) -> Load:
    """Add to a copy's load the problem that `rival` has the same name.

    One of this brain's skills also gets a hint, unless the rival is a folder with the same files.
    """
    if agent.loading.keeps_namesakes:
        problem = f"{_in_words(rival)} is listed too"
    else:
        problem = f"{_in_words(rival)} takes its place"
    hint = None
    if copy.is_ours and rival.scope == "claude plugin":
        hint = rival.removal
    elif copy.is_ours and _file_contents(copy.folder) != _file_contents(rival.folder):
        hint = rival.removal
        problem += ", and differs"
    return load._replace(rival=rival.place, problem=problem, hint=hint)


def _in_words(copy: FoundSkill) -> str:
    """How a message names a copy."""
    if copy.scope == "global":
        return f"the global brain's {copy.name}"
    if copy.scope == "claude plugin":
        return f"{copy.place} of `claude plugin`"
    return copy.place


def _file_contents(folder: Path) -> dict[str, bytes | None]:
    """The files of a copy, without what running it leaves behind."""
    paths = folders.list_files(folder, CACHES)
    return {path: read_disk(folder / path) for path in paths if not is_litter(path)}


def _header_adverts(agent: Agent, item: Path) -> list[_Advert]:
    """The skills in a folder, for an agent that goes by the name in each header."""
    prefix = ""
    if agent.loading.prefixes_plugins and (item / plugin.MANIFEST).is_file():
        prefix = f"{_header(item / plugin.MANIFEST).name}:"
    adverts = []
    for file in _skill_files(agent, item):
        header = _header(file)
        name = prefix + (header.name or file.parent.name)
        about = header.description
        if not agent.loading.lists_descriptions:
            about = f"(file: {file.relative_to(item.parent.parent).as_posix()})"
        advert = _Advert(name, f"- {name}: {about}\n")
        if not header.description:
            hint = "give its SKILL.md a header with a name and a description"
            advert = advert._replace(problem=f"{name} has no description", hint=hint)
        adverts.append(advert)
    return adverts


def _skill_files(agent: Agent, item: Path) -> Iterator[Path]:
    """Each `SKILL.md` that an agent finds at or below a folder.

    Some agents look only in the folder itself, and some no deeper than the first skill.
    """
    depth = agent.loading.depth
    for parent, subfolders, files in os.walk(item):
        is_skill = skill.FILE in files
        if is_skill:
            yield Path(parent, skill.FILE)
        if depth == "top" or (is_skill and depth == "first"):
            subfolders.clear()
        elif not agent.sees_hidden_skills:
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        subfolders.sort()


def _plugin_text(folder: Path, manifest: SkillHeader) -> str:
    """What Claude Code lists of a plugin's skills, commands and agents."""
    text = ""
    for file in _listed_files(folder, manifest):
        name = file.parent.name if file.name == skill.FILE else file.stem
        text += _claude_line(f"{manifest.name}:{name}", _header(file))
    return text


def _listed_files(folder: Path, manifest: SkillHeader) -> set[Path]:
    """A plugin's skills, commands and agents, in their usual folders and in declared places."""
    files = set()
    for kind, patterns in _PART_FILES.items():
        for path in [kind, *plugin.places(manifest.fields, kind)]:
            place = folder / path
            if place.is_file():
                files.add(place)
            for pattern in patterns:
                files.update(place.glob(pattern))
    return files


def _claude_line(name: str, header: SkillHeader) -> str:
    """A skill's line in Claude Code's list. One that only the user may call has none."""
    if as_bool(header.fields.get("disable-model-invocation")):
        return ""
    return f"- {name}: {header.description} {as_text(header.fields.get('when_to_use'))}\n"


def _header(file: Path) -> SkillHeader:
    """What a Markdown file's header or a manifest says. Empty if the file cannot be read."""
    try:
        return plugin.header(file.as_posix(), file.read_bytes())
    except OSError:
        return SkillHeader()
