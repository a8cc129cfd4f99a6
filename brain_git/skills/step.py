"""One step of an install or update: what is to be done to one skill, and its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.text import clean, fold
from brain_git.git import trees
from brain_git.git.trees import Files
from brain_git.skills import abilities, agents, autorun, carrying, config, policy, trust
from brain_git.skills.formats import plugin
from brain_git.skills.formats.skill_policy import NO_POLICY
from brain_git.skills.inventory import Inventory
from brain_git.skills.needs import Needs, skill_name
from brain_git.skills.registries.offers import Offer
from brain_git.skills.results import SkillReport
from brain_git.store import agents as known_agents
from brain_git.store.view import View


@dataclass
class Step:
    """What is to be done to one skill."""

    name: str
    offer: Offer
    action: str = "installed"
    pin: str = ""
    needed_by: str = ""
    was: LockEntry | None = None
    base: Files = field(default_factory=dict)
    """What upstream had when the skill was last installed."""
    old_header: SkillHeader = field(default_factory=SkillHeader)
    local: Files = field(default_factory=dict)
    merged: Files | None = None
    """The files to end up with, if they are not simply upstream's."""
    conflicts: Mapping[str, str] = field(default_factory=dict)
    joined: Sequence[str] = ()
    """The files in which the user's added text was kept next to a change of upstream's."""
    values: dict[str, str] = field(default_factory=dict)
    moved_from: Sequence[str] = ()
    """The folders in which another tool had put it. Each becomes a link."""
    taken: Files = field(default_factory=dict)
    """The files that it has from the folder `origin`."""
    origin: str = ""
    links: Sequence[str] = ()
    """The links in the agents' user folders that led to one of them."""
    saved: str = ""
    """The tree in which `local` was stored, as a way back."""

    @property
    def drops_edits(self) -> bool:
        """Whether upstream's files will replace edits of the user's."""
        return self.merged is None and self.local not in ({}, self.base)

    @property
    def files(self) -> Files:
        """The files that the skill will have."""
        return self.offer.files if self.merged is None else self.merged

    @property
    def incoming(self) -> Files:
        """The files of upstream's that are new to this brain."""
        return {
            path: file for path, file in self.offer.files.items() if self.base.get(path) != file
        }

    @property
    def demands(self) -> SkillHeader:
        """The header, less the requirements that were accepted when the skill was installed."""
        header = self.offer.header
        return header._replace(requires=header.requires.without(self.old_header.requires))

    @property
    def runs(self) -> list[autorun.AutorunPart]:
        """What will run by itself, and did not before."""
        known = set(autorun.parts(self.local or self.base))
        if carrying.is_outside(self.origin):  # The global brain has asked about those.
            known.update(autorun.parts(self.taken))
        found = autorun.parts(self.offer.files if self.conflicts else self.files)
        return [part for part in found if part not in known]

    @property
    def needing_consent(self) -> list[autorun.AutorunPart]:
        """The parts to ask about: all that an update adds, or a new plugin's hooks and servers."""
        active = [part for part in self.runs if not part.is_off]
        if self.action == "updated":
            return active
        return [part for part in active if part.is_switchable]

    def requires(self, name: str) -> bool:
        """Whether the skill newly depends on the skill of this name."""
        return any(fold(skill_name(spec)) == fold(name) for spec in self.demands.requires.skills)

    def missing_parameters(self, view: View) -> list[skill.Parameter]:
        """The required parameters that neither the skill's config nor this step gives a value."""
        if not self.offer.header.parameters:
            return []
        values = config.values(view, self.name) | self.values
        return config.missing(self.offer.header, values)

    def vet(self, needs: Needs, *, allow_hidden: bool) -> None:
        """Raise if the skill cannot work here, or brings hidden Unicode that was not allowed."""
        needs.refuse_unmet(self.name, self.demands)
        if not allow_hidden:
            trust.refuse_hidden_text(self.name, self.incoming)

    def switch_off(self) -> None:
        """Have the plugin arrive with its hooks and servers off."""
        self.offer = self.offer.switched_off()
        if self.merged:
            self.merged = autorun.switched_off(self.merged)

    def obey(self, inventory: Inventory, *, allow_run: bool) -> list[str]:
        """Pin the skill and switch it off as the team's policy asks, or raise. Returns notes."""
        if inventory.policy == NO_POLICY:
            return []
        may_run = inventory.policy.allow_run or allow_run
        if not may_run and self.action != "updated":
            self.switch_off()
        notes = []
        locked = self.offer.lock_entry()
        if not self.pin and policy.must_be_pinned(inventory, self.name, locked):
            self.pin = locked.commit or locked.tree
            notes.append(f"{self.name} is pinned to {self.pin[:7]}, as the policy requires")
        # The lock leaves out what looks like a login, so judge the addresses that were asked.
        via = self.offer.registry.address if locked.via else ""
        locked = replace(locked, ref=self.pin, url=self.offer.home.address, via=via)
        folder = inventory.folder_of(self.name)
        edited = trees.differing(self.offer.files, self.files)
        policy.refuse(inventory, policy.Copy(self.name, folder, locked, self.files, edited))
        return notes

    def report(self, inventory: Inventory, needs: Needs, *, is_named: bool) -> SkillReport:
        """What the user is told of this step.

        Its scripts are read only for an update, or if the user asked for the skill by name.
        """
        new_abilities = None
        if is_named or self.action == "updated":
            new_abilities = abilities.added(self.incoming, self.base)
        header = self.offer.header
        previous = self.was or LockEntry()
        kinds = plugin.kinds_in(self.files)
        missing = self.missing_parameters(inventory.view)
        return SkillReport(
            name=self.name,
            action=self.action,
            version=header.version or None,
            source=self.offer.registry.title,
            config=config.path_of(inventory.view, self.name),
            commit=self.offer.commit or None,
            previous_version=previous.version or None,
            previous_commit=previous.commit or None,
            needed_by=self.needed_by or None,
            executables=trust.executables(self.incoming),
            postinstall=self._postinstall() or None,
            packages=list(self.demands.requires.packages),
            new_requirements=self._new_requirements(),
            new_parameters=self._new_parameters(),
            missing_env=needs.env(header),
            missing_parameters=[parameter.name for parameter in missing],
            local_edits=trees.differing(self.offer.files, self.files),
            conflicts=sorted(self.conflicts),
            parts=kinds,
            runs=self.runs,
            abilities=new_abilities,
            may_run=inventory.policy.allow_run,
            unusable=_unusable(inventory, kinds),
        )

    def _postinstall(self) -> str:
        """The text of `POSTINSTALL.md`, if that is new or has changed."""
        file = self.incoming.get(skill.POSTINSTALL)
        if file:
            return clean(file.read().decode(errors="replace"))
        return ""

    def _new_requirements(self) -> list[str]:
        """What an update requires that the installed version did not."""
        if self.action != "updated":
            return []
        added = self.demands.requires
        return [*added.capabilities, *added.services, *added.env, *added.skills]

    def _new_parameters(self) -> list[str]:
        """The names of the parameters that an update adds."""
        if self.action != "updated":
            return []
        known = {parameter.name for parameter in self.old_header.parameters}
        return [each.name for each in self.offer.header.parameters if each.name not in known]


def _unusable(inventory: Inventory, kinds: Sequence[str]) -> dict[str, list[str]]:
    """For each configured agent, those of a plugin's kinds of part that it cannot use.

    The kinds that the table of agents does not name are Claude Code's alone, like hooks.
    """
    named = {"skills": "skills", "commands": "commands", "agents": "agents", "MCP servers": "mcp"}
    by_agent = {}
    for agent in map(known_agents.get, agents.configured(inventory)):
        lost = [kind for kind in kinds if named.get(kind, "hooks") not in agent.plugin_parts]
        if lost:
            by_agent[agent.name] = lost
    return by_agent
