"""One step of an install or update: what is to be done to one skill, and its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.text import clean
from brain_git.git import trees
from brain_git.git.trees import Files
from brain_git.skills import agents, autorun, carrying, config, policy, trust
from brain_git.skills.formats import plugin
from brain_git.skills.formats.skill_policy import NO_POLICY
from brain_git.skills.inventory import Inventory
from brain_git.skills.needs import Needs
from brain_git.skills.registries.offers import Offer
from brain_git.skills.results import SkillReport
from brain_git.store import agents as known_agents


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
        return self.merged is None and self.local not in ({}, self.base)

    @property
    def files(self) -> Files:
        return self.offer.files if self.merged is None else self.merged

    @property
    def incoming(self) -> Files:
        """The files of upstream's that are new to this brain."""
        return {path: e for path, e in self.offer.files.items() if self.base.get(path) != e}

    @property
    def demands(self) -> SkillHeader:
        """The header, less the requirements that were accepted when the skill was installed."""
        header = self.offer.header
        return header._replace(requires=header.requires.without(self.old_header.requires))

    @property
    def runs(self) -> list[autorun.Part]:
        """What will run by itself, and did not before."""
        known = set(autorun.parts(self.local or self.base))
        if carrying.is_outside(self.origin):  # The global brain has asked about those.
            known.update(autorun.parts(self.taken))
        found = autorun.parts(self.offer.files if self.conflicts else self.files)
        return [part for part in found if part not in known]

    def vet(self, needs: Needs, *, allow_hidden: bool) -> None:
        needs.refuse_unmet(self.name, self.demands)
        if not allow_hidden:
            trust.refuse_hidden_text(self.name, self.incoming)

    def switch_off(self) -> None:
        self.offer = self.offer.switched_off()
        self.merged = self.merged and autorun.switched_off(self.merged)

    def obey(self, inventory: Inventory, *, allow_run: bool) -> list[str]:
        """Pin it and switch it off as the team's policy asks, or raise. Returns notes."""
        rules, notes = inventory.policy, list[str]()
        if rules == NO_POLICY:
            return notes
        if not (rules.allow_run or allow_run) and self.action != "updated":
            self.switch_off()
        locked = self.offer.lock_entry()
        if not self.pin and policy.must_be_pinned(inventory, self.name, locked):
            self.pin = locked.commit or locked.tree
            notes.append(f"{self.name} is pinned to {self.pin[:7]}, as the policy requires")
        # The lock leaves out what looks like a login, so judge the addresses that were asked.
        via = locked.via and self.offer.registry.address
        locked = replace(locked, ref=self.pin, url=self.offer.home.address, via=via)
        folder, edited = (
            inventory.folder_of(self.name),
            trees.differing(self.offer.files, self.files),
        )
        policy.refuse(inventory, policy.Copy(self.name, folder, locked, self.files, edited))
        return notes

    def report(self, inventory: Inventory, needs: Needs) -> SkillReport:
        view, kinds = inventory.view, plugin.kinds_in(self.files)
        offer, header, demands = self.offer, self.offer.header, self.demands.requires
        given = {**(config.values(view, self.name) if header.parameters else {}), **self.values}
        is_update = self.action == "updated"
        known = {parameter.name for parameter in self.old_header.parameters}
        incoming = self.incoming
        notice = incoming[skill.POSTINSTALL].read() if skill.POSTINSTALL in incoming else b""
        required = [*demands.capabilities, *demands.services, *demands.env, *demands.skills]
        return SkillReport(
            name=self.name,
            action=self.action,
            version=header.version or None,
            source=offer.registry.title,
            config=config.path_of(view, self.name),
            commit=offer.commit or None,
            previous_version=(self.was and self.was.version) or None,
            previous_commit=(self.was and self.was.commit) or None,
            needed_by=self.needed_by or None,
            executables=trust.executables(incoming),
            postinstall=clean(notice.decode(errors="replace")) or None,
            packages=list(demands.packages),
            new_requirements=required if is_update else [],
            new_parameters=[p.name for p in header.parameters if is_update and p.name not in known],
            missing_env=needs.env(header),
            missing_parameters=[parameter.name for parameter in config.missing(header, given)],
            local_edits=trees.differing(offer.files, self.files),
            conflicts=sorted(self.conflicts),
            parts=kinds,
            runs=self.runs,
            may_run=inventory.policy.allow_run,
            unusable=_unusable(inventory, kinds),
        )


def _unusable(inventory: Inventory, kinds: Sequence[str]) -> dict[str, list[str]]:
    """The kinds that the table of agents does not name are Claude Code's alone, like hooks."""
    named = {"skills": "skills", "commands": "commands", "agents": "agents", "MCP servers": "mcp"}
    found = {}
    for agent in map(known_agents.get, agents.configured(inventory)):
        if lost := [kind for kind in kinds if named.get(kind, "hooks") not in agent.plugin_parts]:
            found[agent.name] = lost
    return found
