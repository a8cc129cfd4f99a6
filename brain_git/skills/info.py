"""`list`, `whats-new` and `info`."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.formats.skill import Parameter, Requires
from brain_git.formats.sources import Source
from brain_git.formats.text import fold
from brain_git.skills import config, trust, upstream
from brain_git.skills.inventory import Inventory, Skill
from brain_git.skills.needs import Needs, Unmet
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher
from brain_git.skills.registries.locations import Spec
from brain_git.skills.registries.offers import Offer
from brain_git.skills.results import Problem


class SkillRow(NamedTuple):
    name: str
    version: str | None
    source: str | None
    installed: bool
    installed_at: str | None
    description: str | None
    state: list[str]
    """Any of `edited`, `pinned`, `disabled` and `missing`."""


class Available(NamedTuple):
    skills: list[SkillRow]
    problems: list[Problem]


class Update(NamedTuple):
    name: str
    installed_version: str | None
    version: str | None
    source: str
    pinned: bool


class WhatsNew(NamedTuple):
    new: list[SkillRow]
    updates: list[Update]
    installed_count: int
    problems: list[Problem]


@dataclass(frozen=True)
class SkillInfo:
    name: str
    version: str | None
    description: str | None
    source: str | None
    installed: bool
    requires: Requires
    unmet: Unmet
    parameters: list[Parameter]
    executables: list[str]
    installed_at: str | None = None
    url: str | None = None
    commit: str | None = None
    ref: str | None = None
    folder: str | None = None
    config: str | None = None
    values: dict[str, Any] = field(default_factory=dict)
    state: list[str] = field(default_factory=list)


def installed(inventory: Inventory) -> list[SkillRow]:
    return [_row(inventory, inventory.get(name)) for name in sorted(inventory.lock.installed)]


def available(inventory: Inventory, fetcher: Fetcher, registries: list[Source]) -> Available:
    """Of two skills with one name, only the one that was installed is marked so."""
    offers, problems = search.everything(fetcher, registries)
    locked = {fold(name): entry for name, entry in inventory.lock.installed.items()}
    rows = []
    for offer in offers:
        entry = locked.get(fold(offer.name))
        source = entry and locations.origin(entry, inventory.settings)
        if entry and (not source or locations.same_place(source.url, offer.registry.url)):
            rows.append(
                _offered(offer)._replace(installed=True, installed_at=entry.installed_at or None)
            )
        else:
            rows.append(_offered(offer))
    return Available(rows, problems)


def whats_new(inventory: Inventory, fetcher: Fetcher) -> WhatsNew:
    entries = inventory.lock.installed
    offers, problems = search.everything(fetcher, inventory.registries)
    on_hand = set(map(fold, inventory.names))
    new = [_offered(offer) for offer in offers if fold(offer.name) not in on_hand]
    updates = []
    for name, found in upstream.news(inventory, fetcher, sorted(entries)).items():
        entry = entries[name]
        if isinstance(found, BrainError):
            problems.append(Problem.of(name, found))
        elif found and (entry.tree or found.files != inventory.files(name)):
            source = found.registry.title
            updates.append(
                Update(
                    name,
                    entry.version or None,
                    found.header.version or None,
                    source,
                    bool(entry.ref),
                )
            )
    return WhatsNew(new, updates, len(entries), problems)


def info(inventory: Inventory, found: Skill) -> SkillInfo:
    view, row = inventory.view, _row(inventory, found)
    header, files = found.header or skill.SkillHeader(), inventory.files(found.name)
    locked, path = found.locked, config.path_of(view, found.name)
    return SkillInfo(
        name=found.name,
        version=row.version,
        description=row.description,
        source=row.source,
        installed=True,
        requires=header.requires,
        unmet=Needs(inventory).unmet(found.name, header),
        parameters=list(header.parameters),
        executables=trust.executables(files),
        installed_at=row.installed_at,
        url=(locked and locked.url) or None,
        commit=(locked and locked.commit) or None,
        ref=(locked and locked.ref) or None,
        folder=found.folder,
        config=path if view.snapshot.exists(path) else None,
        values=config.values(view, found.name),
        state=row.state,
    )


def preview(inventory: Inventory, fetcher: Fetcher, spec: Spec, notes: list[str]) -> SkillInfo:
    """A skill that is not installed, as its registry has it."""
    found = fetcher.fetch(search.find(fetcher, spec, inventory.registries, notes))
    header = found.header
    return SkillInfo(
        name=found.name,
        version=header.version or None,
        description=header.description or None,
        source=found.registry.label,
        installed=False,
        requires=header.requires,
        unmet=Needs(inventory).unmet(found.name, header),
        parameters=list(header.parameters),
        executables=trust.executables(found.files),
        url=found.home.url or None,
        commit=found.commit or None,
    )


def _row(inventory: Inventory, found: Skill) -> SkillRow:
    locked, header = found.locked, found.header or skill.SkillHeader()
    states = {
        "edited": found.header and inventory.drift(found.name) != [],
        "pinned": locked and locked.ref,
        "disabled": found.disabled,
        "missing": not found.header,
    }
    return SkillRow(
        found.name,
        (locked.version if locked else header.version) or None,
        (locked and locked.source) or None,
        True,
        (locked and locked.installed_at) or None,
        header.description or None,
        [state for state, holds in states.items() if holds],
    )


def _offered(offer: Offer) -> SkillRow:
    header = offer.header
    return SkillRow(
        offer.name,
        header.version or None,
        offer.registry.label,
        False,
        None,
        header.description or None,
        [],
    )
