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
from brain_git.git.entries import folders_of
from brain_git.skills import abilities, autorun, config, policy, trust, upstream
from brain_git.skills.abilities import Ability
from brain_git.skills.formats import plugin
from brain_git.skills.install_dates import InstallDates
from brain_git.skills.inventory import Inventory, Skill
from brain_git.skills.needs import Needs, Unmet
from brain_git.skills.registries import locations, ranking, search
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


class _Address(NamedTuple):
    """Where an offer is, whatever it is called."""

    url: str
    path: str
    plugin: str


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
    runs: list[autorun.AutorunPart] = field(default_factory=list)
    abilities: list[Ability] = field(default_factory=list)
    kind: str = "skill"
    spec: str | None = None
    plugin: str | None = None


def installed(inventory: Inventory) -> list[SkillRow]:
    """A row for each skill that the brain has."""
    dates = InstallDates(inventory)
    return [_row(inventory, found, dates) for found in inventory.all()]


def available(
    inventory: Inventory,
    fetcher: Fetcher,
    registries: list[Source],
    words: Sequence[str],
    notes: list[str],
) -> Available:
    """A row for each offer, or with words for those that fit them, the best first.

    Of two skills with one name, only the one that was installed is marked so.
    """
    offers, problems = _everything(fetcher, registries, notes)
    name_counts = Counter((offer.registry, fold(offer.name)) for offer in offers)
    by_address = _entries_by_address(inventory, fetcher, offers)
    dates = InstallDates(inventory)
    rows = []
    if words:
        offers = ranking.ranked(offers, " ".join(words))
    for offer in offers:
        has_namesake = name_counts[offer.registry, fold(offer.name)] > 1
        row = _offered(offer)._replace(spec=offer.spec if has_namesake else None)
        entry = _entry_of(inventory, offer, has_namesake=has_namesake)
        entry = entry or by_address.get(_address_of(offer))
        if entry:
            row = row._replace(installed=True, installed_at=dates.of(entry))
        rows.append(row)
    return Available(rows, problems)


def _everything(
    fetcher: Fetcher, registries: Sequence[Source], notes: list[str]
) -> tuple[list[Offer], list[Problem]]:
    """The registries' offers and problems. Plugins that could not be fetched get a note."""
    offers, problems, unopened = search.everything(fetcher, registries)
    if unopened:
        names = [problem.name for problem in unopened]
        notes.append(f"{search.unopened_note(names)}; {unopened[0].message}")
    return offers, problems


def _entry_of(inventory: Inventory, offer: Offer, *, has_namesake: bool) -> LockEntry | None:
    """The lock's entry for an offer, under whatever name, or for the plugin that it is in."""
    for name, entry in inventory.lock.installed.items():
        if not _is_same_skill(name, entry, offer, has_namesake=has_namesake):
            continue
        source = locations.origin(entry, inventory.settings)
        if not source or locations.same_place(source.url, offer.registry.url):
            return entry
    return None


def _entries_by_address(
    inventory: Inventory, fetcher: Fetcher, offers: Sequence[Offer]
) -> dict[_Address, LockEntry]:
    """The lock entries that came from these offers' registries, by their address there today.

    That recognises an installed skill which upstream has moved or renamed.
    """
    entries = inventory.lock.installed
    registries = {offer.registry for offer in offers}
    names = []
    for name, entry in entries.items():
        if locations.origin(entry, inventory.settings) in registries:
            names.append(name)
    found = {}
    for name, now in upstream.locate(inventory, fetcher, names).items():
        entry = entries[name]
        if isinstance(now, Offer):
            found[_address_of(now)] = entry
        elif now is None:  # The registry has not changed.
            found[_Address(entry.url, entry.path, entry.plugin)] = entry
    return found


def _address_of(offer: Offer) -> _Address:
    return _Address(offer.home.url, offer.path or ".", offer.plugin)


def _is_same_skill(name: str, entry: LockEntry, offer: Offer, *, has_namesake: bool) -> bool:
    """Whether an entry has an offer's plugin or name, and its path too if the name is shared."""
    if entry.plugin:
        return entry.plugin == (offer.within or offer).plugin
    if offer.plugin or (entry.original or name).lower() != offer.name.lower():
        return False
    return not has_namesake or entry.path == (offer.path or ".")


def whats_new(inventory: Inventory, fetcher: Fetcher, notes: list[str]) -> WhatsNew:
    """The offers that are not installed, and the installed skills that upstream has changed."""
    entries = inventory.lock.installed
    offers, problems = _everything(fetcher, inventory.registries, notes)
    on_hand = set(map(fold, inventory.names))
    by_address = _entries_by_address(inventory, fetcher, offers)
    new = []
    for offer in _added_first(inventory, fetcher, offers):
        is_here = fold(offer.name) in on_hand or _address_of(offer) in by_address
        if not is_here and not _entry_of(inventory, offer, has_namesake=True):
            new.append(_offered(offer))
    updates, failed = _updates(inventory, fetcher, sorted(entries))
    return WhatsNew(new, updates, len(entries), problems + failed)


def _added_first(inventory: Inventory, fetcher: Fetcher, offers: Sequence[Offer]) -> list[Offer]:
    """The offers, starting with those that came after a skill of their registry was installed."""
    folders_then = {}
    for entry in inventory.lock.installed.values():
        if entry.url not in folders_then and any(entry.url == each.home.url for each in offers):
            folders_then[entry.url] = folders_of(upstream.paths_at_install(fetcher, entry) or ())

    def is_old(offer: Offer) -> bool:
        folders = folders_then.get(offer.home.url)
        return not folders or offer.path in folders

    return sorted(offers, key=is_old)


def check_updates(inventory: Inventory, fetcher: Fetcher, names: Sequence[str]) -> UpdateCheck:
    """Find out whether these skills are up to date.

    A skill that the user chose to pin never fails the check. One that the policy pins does.
    """
    asked = []
    refused = []
    for name in names:
        try:
            policy.refuse_source(inventory, name)
            asked.append(name)
        except FormatError:
            raise  # The policy itself is broken.
        except BrainError as error:
            refused.append(Problem.of(name, error))
    updates, failed = _updates(inventory, fetcher, asked)

    def can_fail(name: str) -> bool:
        return not policy.is_pinned_by_choice(inventory, name)

    problems = [problem for problem in refused + failed if can_fail(problem.name)]
    due = [update for update in updates if can_fail(update.name)]
    ok = not problems and not due
    return UpdateCheck(ok, updates, len(names), problems)


def _updates(
    inventory: Inventory, fetcher: Fetcher, names: Sequence[str]
) -> tuple[list[Update], list[Problem]]:
    """Those of the skills that upstream has changed, and those that could not be asked about."""
    updates = []
    problems = []
    for name, new in upstream.news(inventory, fetcher, names).items():
        entry = inventory.lock.installed[name]
        if isinstance(new, BrainError):
            problems.append(Problem.of(name, new))
        elif new and (entry.tree or new.files != inventory.files(name)):
            update = Update(
                name=name,
                installed_version=entry.version or None,
                version=new.header.version or None,
                source=new.registry.title,
                pinned=bool(entry.ref),
            )
            updates.append(update)
    return updates, problems


def info(inventory: Inventory, found: Skill) -> SkillInfo:
    """All that is known of a skill that the brain has."""
    view = inventory.view
    row = _row(inventory, found, InstallDates(inventory))
    header = found.header or skill.SkillHeader()
    files = inventory.files(found.name)
    locked = found.locked or LockEntry()
    path = config.path_of(view, found.name)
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
        url=locked.url or None,
        commit=locked.commit or None,
        ref=locked.ref or None,
        folder=found.folder,
        config=path if view.snapshot.exists(path) else None,
        values=config.values(view, found.name),
        state=row.state,
        parts=plugin.kinds_in(files),
        runs=autorun.parts(files),
        abilities=abilities.of(files),
        kind=row.kind,
    )


def preview(inventory: Inventory, fetcher: Fetcher, spec: Spec, notes: list[str]) -> SkillInfo:
    """A skill that is not installed, as its registry has it."""
    found = fetcher.fetch(search.find(fetcher, spec, inventory.registries, notes))
    notes += upstream.other_name_notes(inventory, found)
    header = found.header
    row = _offered(found)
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
        abilities=abilities.of(found.files),
        kind=row.kind,
        plugin=row.plugin,
    )


def _row(inventory: Inventory, found: Skill, dates: InstallDates) -> SkillRow:
    """The row of a skill that the brain has."""
    locked = found.locked or LockEntry()
    header = found.header or skill.SkillHeader()
    version = locked.version if found.locked else header.version
    states = {
        "edited": found.header and inventory.drift(found.name) != [],
        "pinned": locked.ref,
        "disabled": found.disabled,
        "missing": not found.header,
        "off": locked.switched_off,
    }
    return SkillRow(
        name=found.name,
        version=version or None,
        source=locked.source or None,
        installed=True,
        installed_at=dates.of(locked) if found.locked else None,
        description=header.description or None,
        state=[state for state, holds in states.items() if holds],
        kind="plugin" if locked.plugin else "skill",
    )


def _offered(offer: Offer) -> SkillRow:
    """The row of an offer, as if it were not installed."""
    return SkillRow(
        name=offer.name,
        version=offer.header.version or None,
        source=offer.registry.label,
        installed=False,
        installed_at=None,
        description=offer.header.description or None,
        state=[],
        kind="plugin" if offer.plugin else "skill",
        plugin=offer.within.name if offer.within else None,
    )
