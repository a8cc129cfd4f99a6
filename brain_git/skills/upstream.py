"""What upstream has now for installed skills, and what it had when they were installed."""

from collections.abc import Sequence
from dataclasses import replace

from brain_git.errors import BrainError, NotFoundError
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import Source
from brain_git.git import trees
from brain_git.git.trees import Files
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher, attempt, each
from brain_git.skills.registries.offers import Offer

News = Offer | BrainError | None
"""A skill's new files, or why they cannot be had, or None if there is nothing new."""


class GoneError(NotFoundError):
    """The registry answers, and does not have the skill."""


def news(
    inventory: Inventory, fetcher: Fetcher, names: Sequence[str], to: str = ""
) -> dict[str, News]:
    """While a registry is at the commit that the lock records, one request settles it."""
    locked = {name: inventory.lock.installed[name] for name in names}
    origins = {name: locations.origin(entry, inventory.settings) for name, entry in locked.items()}
    groups: dict[Source | None, list[str]] = {}
    for name, source in origins.items():
        groups.setdefault(source, []).append(name)

    def ask(source: Source | None) -> dict[str, Offer | BrainError | None]:
        return {
            name: attempt(lambda: _offer(fetcher, source, name, locked[name], to))  # noqa: B023
            for name in groups[source]
        }

    offers: dict[str, Offer | BrainError | None] = {}
    for answers in each(ask, list(groups), "Asking registries"):
        assert not isinstance(answers, BrainError)
        offers |= answers
    fetcher.prefetch([offer for offer in offers.values() if isinstance(offer, Offer)])
    found: dict[str, News] = {}
    for name in names:
        offer = offers[name]
        new = attempt(lambda: fetcher.fetch(offer)) if isinstance(offer, Offer) else offer  # noqa: B023
        is_same = isinstance(new, Offer) and new.tree == locked[name].tree and not to
        found[name] = None if is_same else new
    return found


def base_files(inventory: Inventory, fetcher: Fetcher, name: str) -> Files:
    """What upstream had when a skill was installed. The registry is asked last."""
    if (known := inventory.installed_files(name)) is not None:
        return known
    old = search.as_locked(fetcher, name, inventory.lock.installed[name])
    trees.remember(old.tree, old.files)
    return old.files


def unedited(inventory: Inventory, fetcher: Fetcher, name: str) -> Offer:
    """A skill as it was installed, still credited to its registry."""
    locked = inventory.lock.installed[name]
    found = search.as_locked(fetcher, name, locked)
    registry = locations.origin(locked, inventory.settings) or found.registry
    header = locked.completing(SkillHeader(version=locked.version)).over(found.own_header)
    return replace(found, registry=registry, header=header)


def _offer(
    fetcher: Fetcher, source: Source | None, name: str, locked: LockEntry, to: str
) -> Offer | None:
    if not source:
        hint = f"run `git brain install {name} --adopt --from SOURCE`"
        raise GoneError(f"the lock does not say where {name} came from", hint)
    if to:
        home = locations.home(locked) if locked.via else source
        return search.at(fetcher, Offer(name, SkillHeader(), locked.path, source, home, None), to)
    if locked.commit and not locked.via and fetcher.tip(source) == locked.commit:
        return None
    if offer := search.lookup(fetcher, source, name, locked.path or None):
        return offer
    raise GoneError(
        f"{source.title} no longer has {name}",
        f"keep it with `git brain pin {name}`, or remove it with `git brain uninstall {name}`",
    )
