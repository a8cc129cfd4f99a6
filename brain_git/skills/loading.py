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
from brain_git.skills import agents, claude_plugins
from brain_git.skills.claude_plugins import ClaudePlugins
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import CACHES, Inventory, is_litter
from brain_git.skills.user_folders import shown
from brain_git.store.agents import Agent

Scope = Literal["project", "global", "user", "claude plugin"]
_CHARACTERS_PER_TOKEN = 4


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
class Copy:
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
    copies: list[Copy]
    unreadable: list[FormatError]
    """The agents' own files that are broken, so that there is no telling what they load."""

    def tokens(self, agent: Agent) -> int:
        """What all that an agent loads costs at every start."""
        loads = [copy.loads[agent.name] for copy in self.copies if agent.name in copy.loads]
        return sum(load.tokens for load in loads)

    def costs(self) -> str:
        """Each agent's cost, as in `Claude Code 1,200, Codex 90`."""
        return ", ".join(f"{agent.title} {self.tokens(agent):,}" for agent in self.agents)


class _Entry(NamedTuple):
    """A skill, or all of a plugin, as an agent lists it for its model."""

    name: str
    text: str
    is_plugin: bool = False
    """Plugins and skills do not take each other's names."""
    problem: str | None = None
    hint: str | None = None


def survey(inventory: Inventory) -> Loading:
    """Find every copy that the agents in use can see, and what each agent does with it."""
    return _Survey(inventory).run()


class _Survey:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._top = inventory.view.repo.top
        self._is_global = inventory.view.layout.reach.links_skills_into_home
        self._claude = ClaudePlugins(None if self._is_global else inventory.view.repo)
        self._copies: dict[Path, Copy] = {}
        self._skills = self._top / inventory.folder

    def run(self) -> Loading:
        scope: Scope = "global" if self._is_global else "project"
        if not isinstance(self._inventory.view.snapshot, WorkTree):
            return Loading(scope, [], [], [])  # No agent loads a past commit.
        in_use = agents.in_use(self._inventory)
        unreadable = []
        for agent in in_use:
            try:
                self._settle(agent, list(self._candidates(agent)))
            except FormatError as error:
                unreadable.append(error)
        return Loading(scope, in_use, list(self._copies.values()), unreadable)

    def _settle(self, agent: Agent, candidates: list[tuple[Copy, list[_Entry]]]) -> None:
        """Give each name to the first copy that has it, and record what becomes of each copy."""
        holders: dict[tuple[str, bool], Copy] = {}
        for copy, entries in candidates:
            if agent.name in copy.loads or not entries:
                continue
            load = Load(agent.name, is_loaded=False)
            for entry in entries:
                holder = holders.setdefault((entry.name, entry.is_plugin), copy)
                if holder is not copy:
                    load = _contested(agent, load, copy, holder)
                    if not agent.loading.keeps_namesakes:
                        continue
                    first = holder.loads[agent.name]
                    holder.loads[agent.name] = _contested(agent, first, holder, copy)
                if entry.problem:
                    load = load._replace(problem=entry.problem, hint=entry.hint)
                else:
                    tokens = math.ceil(len(entry.text) / _CHARACTERS_PER_TOKEN)
                    load = load._replace(is_loaded=True, tokens=load.tokens + tokens)
            copy.loads[agent.name] = load

    def _candidates(self, agent: Agent) -> Iterator[tuple[Copy, list[_Entry]]]:
        """The copies that an agent finds, with their entries, starting with those that win."""
        if agent.loading.has_plugins:
            yield from self._claude_plugins()
        for root in self._roots(agent):
            for item in sorted(root.glob("*")):
                is_hidden = item.name.startswith(".") and not agent.sees_hidden_skills
                if is_hidden or not os.path.isdir(item):  # noqa: PTH112 - this one never raises
                    continue
                if agent.loading.has_plugins:
                    entries = self._claude_entries(item)
                else:
                    entries = _entries(agent, item)
                if entries:
                    yield self._copy(item), entries

    def _roots(self, agent: Agent) -> list[Path]:
        """An agent's skills folders, in the order in which they win."""
        of_user = [agent.at_home(path) for path in agent.user.skills]
        if self._is_global:
            return of_user
        of_project = [self._top / path for path in agent.loading.order or agent.project.skills]
        if agent.loading.user_wins:
            return of_user + of_project
        return of_project + of_user

    def _claude_plugins(self) -> Iterator[tuple[Copy, list[_Entry]]]:
        """What `claude plugin` installed. Even a disabled plugin keeps its name from others."""
        for found in self._claude.installed:
            manifest = _header(found.folder / plugin.MANIFEST)
            copy = Copy(
                name=found.name,
                scope="claude plugin",
                place=found.id,
                folder=found.folder,
                header=manifest,
                is_plugin=True,
                is_ours=False,
                removal=f"run `{found.uninstall_command}`",
            )
            entry = _Entry(found.name, _plugin_text(found.folder, manifest), is_plugin=True)
            if not self._claude.is_enabled(found):
                entry = entry._replace(problem="it is disabled")
            yield self._copies.setdefault(found.folder, copy), [entry]

    def _claude_entries(self, item: Path) -> list[_Entry]:
        """What Claude Code makes of a folder: a skill of the folder's name, a plugin, or both."""
        entries = []
        if (item / skill.FILE).is_file():
            entry = _Entry(item.name, _claude_line(item.name, _header(item / skill.FILE)))
            override = self._claude.override(item.name)
            if override == "off":
                entry = entry._replace(problem="`skillOverrides` turns it off")
            elif override == "name-only":
                entry = entry._replace(text=f"- {item.name}\n")
            elif override != "on":
                entry = entry._replace(text="")
            entries.append(entry)
        if (item / plugin.MANIFEST).is_file():
            manifest = _header(item / plugin.MANIFEST)
            entry = _Entry(manifest.name or item.name, _plugin_text(item, manifest), is_plugin=True)
            is_in_project = item.parent.parent.parent == self._top and self._top != Path.home()
            obstacle = self._claude.why_unloaded(manifest, is_in_project=is_in_project)
            if obstacle:
                entry = entry._replace(problem=obstacle[0], hint=obstacle[1])
            entries.append(entry)
        return entries

    def _copy(self, item: Path) -> Copy:
        """The one record of the folder that an item in a skills folder is, or leads to."""
        real = self._real(item)
        if real in self._copies:
            return self._copies[real]
        scope: Scope = "user"
        place = shown(item)
        removal = f"rename or remove {place}"
        if real.is_relative_to(global_folder()):
            scope = "global"
            place = shown(real)
            removal = f"run `git brain -g disable {real.name}`, or rename one of the two"
        elif item.parent.parent.parent == self._top:
            scope = "project"
            place = item.relative_to(self._top).as_posix()
            removal = f"rename or remove {place}"
        is_plugin = (real / plugin.MANIFEST).is_file()
        header = _header(real / (plugin.MANIFEST if is_plugin else skill.FILE))
        is_ours = real == (self._skills / item.name).resolve()
        self._copies[real] = Copy(
            item.name, scope, place, real, header, is_plugin, is_ours, removal
        )
        return self._copies[real]

    def _real(self, item: Path) -> Path:
        """Where an item leads. What `link: copy` made of a skill counts as that skill."""
        inventory = self._inventory
        if inventory.settings.link == "copy" and item.name in inventory.names:
            places = [self._top / place for place in agents.places(inventory, item.name)]
            if item in places:
                return (self._top / inventory.folder_of(item.name)).resolve()
        return item.resolve()


def _contested(agent: Agent, load: Load, copy: Copy, rival: Copy) -> Load:
    """A copy's load, with what it means that another copy has its name."""
    name = rival.place
    if rival.scope == "global":
        name = f"the global brain's {rival.name}"
    elif rival.scope == "claude plugin":
        name = f"{rival.place} of `claude plugin`"
    problem = f"{name} takes its place"
    if agent.loading.keeps_namesakes:
        problem = f"{name} is listed too"
    hint = None
    if copy.is_ours and rival.scope == "claude plugin":
        hint = rival.removal
    elif copy.is_ours and _texts(copy.folder) != _texts(rival.folder):
        hint = rival.removal
        problem += ", and differs"
    return load._replace(rival=rival.place, problem=problem, hint=hint)


def _texts(folder: Path) -> dict[str, bytes | None]:
    """The files of a copy, without what running it leaves behind."""
    paths = folders.list_files(folder, CACHES)
    return {path: read_disk(folder / path) for path in paths if not is_litter(path)}


def _entries(agent: Agent, item: Path) -> list[_Entry]:
    """The skills in a folder, for an agent that goes by the name in each header."""
    prefix = ""
    if agent.loading.prefixes_plugins and (item / plugin.MANIFEST).is_file():
        prefix = f"{_header(item / plugin.MANIFEST).name}:"
    entries = []
    for file in _skill_files(agent, item):
        header = _header(file)
        name = prefix + (header.name or file.parent.name)
        about = header.description
        if not agent.loading.lists_descriptions:
            about = f"(file: {file.relative_to(item.parent.parent).as_posix()})"
        entry = _Entry(name, f"- {name}: {about}\n")
        if not header.description:
            hint = "give its SKILL.md a header with a name and a description"
            entry = entry._replace(problem=f"{name} has no description", hint=hint)
        entries.append(entry)
    return entries


def _skill_files(agent: Agent, item: Path) -> Iterator[Path]:
    """Each `SKILL.md` that an agent finds at or below a folder."""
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
    patterns = {"skills": ["SKILL.md", "*/SKILL.md"], "commands": ["*.md"], "agents": ["*.md"]}
    files = set()
    for key, wanted in patterns.items():
        for path in [key, *claude_plugins.paths(manifest, key)]:
            place = folder / path
            if place.is_file():
                files.add(place)
            for pattern in wanted:
                files.update(place.glob(pattern))
    text = ""
    for file in files:
        name = file.parent.name if file.name == skill.FILE else file.stem
        text += _claude_line(f"{manifest.name}:{name}", _header(file))
    return text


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
