"""What has become of installed skills upstream, at the least cost that can tell."""

from collections.abc import Sequence
from dataclasses import replace

from brain_git.errors import BrainError, NotFoundError
from brain_git.formats.lock import Locked
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import Source
from brain_git.git import trees
from brain_git.git.trees import Files
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import locating, package, search
from brain_git.skills.registries.hub import Hub, attempt, each
from brain_git.skills.registries.offers import Offer
from brain_git.skills.registries.package import Package

News = Package | BrainError | None
"""A skill's new files, or why they cannot be had, or None if there is nothing new."""


class GoneError(NotFoundError):
    """The registry answers, and does not have the skill."""


def news(inventory: Inventory, hub: Hub, names: Sequence[str], to: str = "") -> dict[str, News]:
    """While a registry is at the commit that the lock records, one request settles it."""
    locked = {name: inventory.lock.installed[name] for name in names}
    origins = {name: locating.origin(entry, inventory.settings) for name, entry in locked.items()}
    groups: dict[Source | None, list[str]] = {}
    for name, source in origins.items():
        groups.setdefault(source, []).append(name)

    def ask(source: Source | None) -> dict[str, Offer | BrainError | None]:
        return {
            name: attempt(lambda: _offer(hub, source, name, locked[name], to))  # noqa: B023
            for name in groups[source]
        }

    offers: dict[str, Offer | BrainError | None] = {}
    for answers in each(ask, list(groups), "Asking registries"):
        assert not isinstance(answers, BrainError)
        offers |= answers
    hub.prefetch([offer for offer in offers.values() if isinstance(offer, Offer)])
    found: dict[str, News] = {}
    for name in names:
        offer = offers[name]
        new = attempt(lambda: hub.package(offer)) if isinstance(offer, Offer) else offer  # noqa: B023
        is_same = isinstance(new, Package) and new.tree == locked[name].tree and not to
        found[name] = None if is_same else new
    return found


def base_files(inventory: Inventory, hub: Hub, name: str) -> Files:
    """What upstream had when a skill was installed, with its blobs in this repository."""
    locked, repo = inventory.lock.installed[name], inventory.view.repo
    own = inventory.contents(inventory.folder_of(name))
    if trees.tree_id(own) == locked.tree and all(e.oid in repo.objects for e in own.values()):
        return own
    if (stored := trees.stored_files(repo, locked.tree)) is not None:
        return stored
    old = search.as_locked(hub, name, locked)
    package.store([old], repo)
    return old.files


def unedited(inventory: Inventory, hub: Hub, name: str) -> Package:
    """A skill as it was installed, still credited to its registry."""
    locked = inventory.lock.installed[name]
    found = search.as_locked(hub, name, locked)
    registry = locating.origin(locked, inventory.settings) or found.offer.registry
    offer = found.offer._replace(
        registry=registry, header=locked.completing(SkillHeader(version=locked.version))
    )
    return replace(found, offer=offer)


def _offer(hub: Hub, source: Source | None, name: str, locked: Locked, to: str) -> Offer | None:
    if not source:
        hint = f"run `git brain install {name} --adopt --from SOURCE`"
        raise GoneError(f"the lock does not say where {name} came from", hint)
    if to:
        home = locating.home(locked) if locked.via else source
        return search.at(hub, Offer(name, SkillHeader(), locked.path, source, home, None), to)
    if locked.commit and not locked.via and hub.tip(source) == locked.commit:
        return None
    if offer := search.lookup(hub, source, name, locked.path or None):
        return offer
    raise GoneError(
        f"{source.title} no longer has {name}",
        f"keep it with `git brain pin {name}`, or remove it with `git brain uninstall {name}`",
    )
