"""`list`, `whats-new`, `update --check` and `info`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from brain_git.errors import BrainError, FormatError
from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import Parameter, Requires
from brain_git.formats.sources import Source
from brain_git.formats.text import fold
from brain_git.skills import autorun, config, policy, trust, upstream
from brain_git.skills.formats import plugin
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
    """Any of `edited`, `pinned`, `disabled` and `missing`; `off` for a plugin whose hooks and
    servers wait for consent."""
    kind: str = "skill"
    """`skill` or `plugin`."""
    spec: str | None = None
    """What `install` takes for it, if others on offer have its name."""
    plugin: str | None = None
    """The plugin that a skill on offer belongs to."""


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


class UpdateCheck(NamedTuple):
    ok: bool
    """Whether every skill is known to be up to date, but for those pinned by choice."""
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
    parts: list[str] = field(default_factory=list)
    runs: list[autorun.Part] = field(default_factory=list)
    kind: str = "skill"
    spec: str | None = None
    plugin: str | None = None


def installed(inventory: Inventory) -> list[SkillRow]:
    return [_row(inventory, inventory.get(name)) for name in sorted(inventory.lock.installed)]


def available(
    inventory: Inventory,
    fetcher: Fetcher,
    registries: list[Source],
    words: Sequence[str],
    notes: list[str],
) -> Available:
    """Of two skills with one name, only the one that was installed is marked so."""
    offers, problems = _everything(fetcher, registries, notes)
    shared = Counter((offer.registry, fold(offer.name)) for offer in offers)
    rows = []
    for offer in _matching(offers, words):
        is_shared = shared[offer.registry, fold(offer.name)] > 1
        row = _offered(offer)._replace(spec=offer.spec if is_shared else None)
        if entry := _entry_of(inventory, offer, is_shared=is_shared):
            row = row._replace(installed=True, installed_at=inventory.installed_at(entry))
        rows.append(row)
    return Available(rows, problems)


def _everything(
    fetcher: Fetcher, registries: Sequence[Source], notes: list[str]
) -> tuple[list[Offer], list[Problem]]:
    offers, problems, unopened = search.everything(fetcher, registries)
    if unopened:
        names = [problem.name for problem in unopened]
        notes.append(f"{search.unopened_note(names)}; {unopened[0].message}")
    return offers, problems


def _matching(offers: list[Offer], words: Sequence[str]) -> list[Offer]:
    """Those that have all the words. The ones that have them in their names come first."""
    wanted = fold(" ".join(words)).split()

    def lacking(text: str) -> int:
        return sum(word not in fold(text) for word in wanted)

    found = [o for o in offers if not lacking(f"{o.spec} {o.header.description}")]
    return sorted(found, key=lambda offer: lacking(offer.name))


def _entry_of(inventory: Inventory, offer: Offer, *, is_shared: bool) -> LockEntry | None:
    """The entry that installed an offer, under any name, or its plugin."""
    whole = offer.plugin or (offer.within and offer.within.plugin)
    for name, entry in inventory.lock.installed.items():
        if entry.plugin:
            is_it = entry.plugin == whole
        else:
            is_named = not offer.plugin and (entry.original or name).lower() == offer.name.lower()
            is_it = is_named and (not is_shared or entry.path == (offer.path or "."))
        source = locations.origin(entry, inventory.settings) if is_it else None
        if is_it and (not source or locations.same_place(source.url, offer.registry.url)):
            return entry
    return None


def whats_new(inventory: Inventory, fetcher: Fetcher, notes: list[str]) -> WhatsNew:
    entries = inventory.lock.installed
    offers, problems = _everything(fetcher, inventory.registries, notes)
    on_hand = set(map(fold, inventory.names))
    new = [
        _offered(offer)
        for offer in offers
        if fold(offer.name) not in on_hand and not _entry_of(inventory, offer, is_shared=True)
    ]
    updates, failed = _updates(inventory, fetcher, sorted(entries))
    return WhatsNew(new, updates, len(entries), problems + failed)


def check_updates(inventory: Inventory, fetcher: Fetcher, names: Sequence[str]) -> UpdateCheck:
    """A pin that the user chose holds updates off. One that the policy puts on all does not."""

    def is_held(name: str) -> bool:
        locked = inventory.lock.installed[name]
        return bool(locked.ref) and not policy.must_be_pinned(inventory, name, locked)

    asked, refused = [], []
    for name in names:
        try:
            policy.refuse_source(inventory, name)
            asked.append(name)
        except FormatError:
            raise
        except BrainError as error:
            refused.append(Problem.of(name, error))
    updates, failed = _updates(inventory, fetcher, asked)
    problems = [each for each in refused + failed if not is_held(each.name)]
    ok = not problems and all(is_held(update.name) for update in updates)
    return UpdateCheck(ok, updates, len(names), problems)


def _updates(
    inventory: Inventory, fetcher: Fetcher, names: Sequence[str]
) -> tuple[list[Update], list[Problem]]:
    updates, problems = [], []
    for name, found in upstream.news(inventory, fetcher, names).items():
        entry = inventory.lock.installed[name]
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
    return updates, problems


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
        parts=plugin.kinds_in(files),
        runs=autorun.parts(files),
        kind=row.kind,
    )


def preview(inventory: Inventory, fetcher: Fetcher, spec: Spec, notes: list[str]) -> SkillInfo:
    """A skill that is not installed, as its registry has it."""
    found = fetcher.fetch(search.find(fetcher, spec, inventory.registries, notes))
    header, row = found.header, _offered(found)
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
        parts=plugin.kinds_in(found.files),
        runs=autorun.parts(found.files),
        kind=row.kind,
        plugin=row.plugin,
    )


def _row(inventory: Inventory, found: Skill) -> SkillRow:
    locked, header = found.locked, found.header or skill.SkillHeader()
    states = {
        "edited": found.header and inventory.drift(found.name) != [],
        "pinned": locked and locked.ref,
        "disabled": found.disabled,
        "missing": not found.header,
        "off": locked and locked.switched_off,
    }
    return SkillRow(
        found.name,
        (locked.version if locked else header.version) or None,
        (locked and locked.source) or None,
        True,
        inventory.installed_at(locked) if locked else None,
        header.description or None,
        [state for state, holds in states.items() if holds],
        "plugin" if locked and locked.plugin else "skill",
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
        "plugin" if offer.plugin else "skill",
        plugin=offer.within.name if offer.within else None,
    )
