"""Finding a skill among registries. A doubt about one registry is never settled by a later one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from brain_git.errors import BrainError, NotFoundError, suggest
from brain_git.formats.lock import Locked
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import BUILTIN, Source
from brain_git.formats.text import fold
from brain_git.skills.registries import locating, offers, package
from brain_git.skills.registries.hub import Hub, attempt, each
from brain_git.skills.registries.locating import Spec
from brain_git.skills.registries.offers import Listing, Offer
from brain_git.skills.registries.package import Package

_SHOWN = 40


class Problem(NamedTuple):
    """A skill or a registry that could not be dealt with."""

    name: str
    message: str
    hint: str

    @classmethod
    def of(cls, name: str, error: BrainError) -> "Problem":
        return cls(name, error.message, error.hint)


def everything(hub: Hub, registries: Sequence[Source]) -> tuple[list[Offer], list[Problem]]:
    """All that the registries offer, in their order, and what could not be read."""
    found: list[Offer] = []
    problems: list[Problem] = []
    for source, own in zip(registries, each(hub.listing, registries, "Fetching"), strict=True):
        named: dict[str, Offer] = {}
        for part in [own] if isinstance(own, BrainError) else [own, *_pointed(hub, source, own)]:
            if isinstance(part, BrainError):
                problems.append(Problem.of(source.title, part))
            else:
                named = part.offers | named
                problems += [Problem.of(name, error) for name, error in part.broken.items()]
        found += [named[name] for name in sorted(named)]
    return found, problems


def find(hub: Hub, spec: Spec, registries: Sequence[Source], notes: list[str]) -> Offer:
    """The first offer of a skill, at the ref that the spec asks for."""
    order = [spec.source] if spec.source else list(dict.fromkeys(registries))
    listings = each(hub.listing, order, "Fetching")
    for number, source in enumerate(order):
        offer = attempt(lambda: lookup(hub, source, spec.name))  # noqa: B023 - called at once
        if isinstance(offer, BrainError):
            raise _in_doubt(offer, spec.name, order[number:], listings[number:])
        if offer:
            for later, listing in zip(order[number + 1 :], listings[number + 1 :], strict=True):
                if isinstance(listing, BrainError):
                    notes.append(f"the registry {later.title} was passed over: {listing.message}")
                elif fold(spec.name) in listing.offers:
                    notes.append(f"{spec.name} is taken from {source.title}, not {later.title}")
            return at(hub, offer, spec.ref) if spec.ref else offer
    # A skill that has been withdrawn is still there at the older ref.
    if spec.source and spec.ref:
        old = lookup(hub, spec.source._replace(ref=spec.ref), spec.name)
        if old:
            return old._replace(registry=spec.source)
    raise _unknown(hub, spec, order)


def lookup(hub: Hub, source: Source, name: str, path: str | None = None) -> Offer | None:
    """A registry's offer of a skill. One that was renamed is still known by its `path`."""
    own, key = hub.listing(source), fold(name)
    if key in own.offers:
        return own.offers[key]
    if key in own.broken:
        raise own.broken[key]
    if renamed := [offer for offer in own.offers.values() if (offer.path or ".") == path]:
        return renamed[0]._replace(name=name)
    namesakes = replace(own, pointers=[p for p in own.pointers if fold(p.name) == key])
    for candidates in (namesakes, own):
        parts = _pointed(hub, source, candidates)
        for part in parts:
            if isinstance(part, Listing) and key in part.offers:
                return part.offers[key]
        if failures := [part for part in parts if isinstance(part, BrainError)]:
            raise failures[0]
    return None


def at(hub: Hub, offer: Offer, ref: str) -> Offer:
    """The same skill, as its own repository has it at a ref."""
    there = lookup(hub, offer.home._replace(ref=ref), offer.name, offer.path or ".")
    if not there:
        problem = f"{offer.home.title} has no skill {offer.name} at {ref}"
        raise NotFoundError(problem, "choose another ref")
    return there._replace(registry=offer.registry)


def as_locked(hub: Hub, name: str, locked: Locked) -> Package:
    """A skill exactly as the lock records it."""
    home = locating.home(locked)._replace(ref=locked.commit)
    found = None
    if locked.commit:
        shelf, path = hub.shelf(home), offers.safe_folder(locked.path)
        found = package.pack(Offer(name, SkillHeader(), path, home, home, shelf), shelf, path)
    elif offer := lookup(hub, home, name, locked.path):
        found = hub.package(offer)
    if not found or found.tree != locked.tree:
        raise NotFoundError(
            f"{locked.source} no longer has {name} as the lock records it",
            f"`git brain update {name} --force` takes what it has now",
        )
    return found


def _pointed(hub: Hub, source: Source, listing: Listing) -> list[Listing | BrainError]:
    return each(lambda plugin: hub.pointed_to(source, plugin), listing.pointers, "Fetching plugins")


def _in_doubt(
    error: BrainError, name: str, order: Sequence[Source], listings: Sequence[Listing | BrainError]
) -> BrainError:
    for later, listing in zip(order[1:], listings[1:], strict=True):
        if isinstance(listing, Listing) and fold(name) in listing.offers:
            return BrainError(
                f"{order[0].title} is searched first, and failed: {error.message}",
                f"{error.hint}; for {later.title}'s, run `git brain install {later.name}/{name}`",
            )
    if order[0].name and order[0].name not in error.message:
        return BrainError(f"{order[0].name}: {error.message}", error.hint)
    return error


def _unknown(hub: Hub, spec: Spec, order: Sequence[Source]) -> NotFoundError:
    names = sorted({offer.name for offer in everything(hub, order)[0]})
    more = f" and {len(names) - _SHOWN} more" if names[_SHOWN:] else ""
    if not names:
        otherwise = "no folder there holds a SKILL.md"
    elif list(order) == [BUILTIN] and not spec.source:
        otherwise = (
            f"no registry is set up: run `git brain install {spec.name} --from anthropics/skills` "
            "with its source, or keep one with `git brain registry add NAME SOURCE`"
        )
    else:
        otherwise = "choose one of those"
    available = f"; available: {', '.join(names[:_SHOWN])}{more}" if names else ""
    where = ", ".join(source.title for source in order)
    return NotFoundError(
        f"there is no skill {spec.name!r} in {where}{available}",
        suggest(spec.name, names, otherwise),
    )
