"""Finding a skill. Search the registries in order, and stop at one that cannot be reached."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from brain_git.errors import BrainError, NotFoundError, suggest
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import BUILTIN, Source
from brain_git.formats.text import count, fold, some
from brain_git.skills.formats.manifest import MARKETPLACE, Plugin
from brain_git.skills.registries import locations
from brain_git.skills.registries.fetcher import Fetcher, attempt, each
from brain_git.skills.registries.locations import Spec, same_place
from brain_git.skills.registries.offers import Listing, Offer
from brain_git.skills.results import Problem

_SHOWN = 40


class Everything(NamedTuple):
    offers: list[Offer]
    problems: list[Problem]
    """The registries and entries that could not be read."""
    unopened: list[Problem]
    """The plugins in other repositories that could not be fetched. They are among the offers."""


def everything(fetcher: Fetcher, registries: Sequence[Source]) -> Everything:
    """All that the registries list, in their order."""
    found = Everything([], [], [])
    for source, own in zip(registries, each(fetcher.listing, registries, "Fetching"), strict=True):
        if isinstance(own, BrainError):
            found.problems.append(Problem.of(source.title, own))
            continue
        offers, broken = list(own.offers), dict(own.broken)
        for entry, part in zip(own.pointers, pointed(fetcher, source, own.pointers), strict=True):
            if isinstance(part, BrainError):
                found.unopened.append(Problem.of(entry.name, part))
                header = SkillHeader(entry.name, entry.description, entry.version)
                offers.append(
                    Offer(entry.name, header, "", source, source, None, plugin=entry.name)
                )
            else:
                offers += part.offers
                broken |= part.broken
        found.problems.extend(Problem.of(name, error) for name, error in broken.items())
        found.offers.extend(sorted((o for o in offers if o.is_listed), key=lambda o: fold(o.name)))
    return found


def unopened_note(names: Sequence[str]) -> str:
    return f"{count(len(names), 'plugin')} held elsewhere could not be fetched: {some(names, 5)}"


def find(fetcher: Fetcher, spec: Spec, registries: Sequence[Source], notes: list[str]) -> Offer:
    """The first offer of a skill, at the ref that the spec asks for."""
    order = [spec.source] if spec.source else list(dict.fromkeys(registries))
    listings = each(fetcher.listing, order, "Fetching")
    for number, source in enumerate(order):
        offer = attempt(lambda: lookup(fetcher, source, spec, notes))  # noqa: B023 - called at once
        if isinstance(offer, BrainError):
            raise _in_doubt(offer, spec.name, order[number:], listings[number:])
        if offer:
            for later, listing in zip(order[number + 1 :], listings[number + 1 :], strict=True):
                if isinstance(listing, BrainError):
                    notes.append(f"the registry {later.title} was passed over: {listing.message}")
                elif _matching(listing, spec):
                    notes.append(f"{spec.name} is taken from {source.title}, not {later.title}")
            return at(fetcher, offer, spec.ref) if spec.ref else offer
    # A skill that has been withdrawn is still there at the older ref.
    if spec.source and spec.ref:
        old = lookup(fetcher, spec.source._replace(ref=spec.ref), spec, notes)
        if old:
            return replace(old, registry=spec.source)
    raise _unknown(fetcher, spec, order)


def lookup(fetcher: Fetcher, source: Source, spec: Spec, notes: list[str]) -> Offer | None:
    """One registry's offer. A plugin that cannot be fetched fails only if it is asked for."""
    own = fetcher.listing(source)
    if not (found := _matching(own, spec)):
        if error := own.broken.get(fold(spec.name)):
            raise error
        asked = [p for p in own.pointers if fold(p.name) == fold(spec.group or spec.name)]
        found = [o for p in asked for o in _matching(fetcher.pointed_to(source, p), spec)]
    if not found and not spec.group:
        parts = dict(zip((p.name for p in own.pointers), pointed(fetcher, source, own.pointers)))  # noqa: B905
        found = [o for p in parts.values() if isinstance(p, Listing) for o in _matching(p, spec)]
        if failed := [name for name, part in parts.items() if isinstance(part, BrainError)]:
            notes.append(f"{source.title}: {unopened_note(failed)}")
    if found and (note := namesakes_note(found[0], found[1:])):
        notes.append(note)
    return found[0] if found else None


def namesakes_note(taken: Offer, others: Sequence[Offer]) -> str:
    rivals = [
        o.spec for o in others if o.is_listed and not (taken.plugin and o.group == taken.name)
    ]
    if not rivals:
        return ""
    return (
        f"{taken.name} is taken to mean {taken.spec}, not {' or '.join(rivals)}; "
        f"to have both, run `git brain install {rivals[0]} --as NAME`"
    )


def at(fetcher: Fetcher, offer: Offer, ref: str) -> Offer:
    """The same skill or plugin, as its own repository has it at a ref."""
    home = offer.home._replace(ref=ref, folder="")
    there = in_place(fetcher, home, offer)
    if not there and offer.plugin and fetcher.files(home).under(offer.path):
        there = replace(offer, header=SkillHeader(), home=home, contents=fetcher.files(home))
    there = there or lookup(fetcher, home, Spec(offer.name, whole=bool(offer.plugin)), [])
    if not there:
        problem = f"{offer.home.title} has no skill {offer.name} at {ref}"
        raise NotFoundError(problem, "choose another ref")
    return replace(there, registry=offer.registry)


def in_place(fetcher: Fetcher, source: Source, old: Offer) -> Offer | None:
    """What a registry has where `old` was. A manifest and a marketplace go by names first."""
    own, key = fetcher.listing(source), fold(old.plugin or old.original or old.name)
    if old.plugin:
        moved = [p for p in own.pointers if key in map(fold, (p.name, *p.former_names))]
        outside = [offer for p in moved for offer in fetcher.pointed_to(source, p).offers]
        # Outside a marketplace, a name alone does not make two folders one plugin.
        has_names = MARKETPLACE in fetcher.files(source).modes
        for offer in (offer for offer in own.offers + outside if offer.plugin):
            is_named = key in map(fold, (offer.plugin, *offer.former_names))
            if is_named and (has_names or offer.path == old.path):
                return offer
    elif own.goes_by_name and own.named(key):
        return own.named(key)[0]
    if key in own.broken and not own.named(key):
        raise own.broken[key]
    there = [p for p in own.pointers if p.elsewhere and same_place(p.elsewhere.url, old.home.url)]
    parts = (fetcher.pointed_to(source, entry) for entry in there)
    # A folder may have been asked for by its address, though the registry does not list it.
    alone = [source._replace(folder=old.path)] if old.path and not own.goes_by_name else []
    for listing in chain([own], parts, map(fetcher.listing, alone)):
        for offer in listing.offers:
            is_there = offer.path == old.path and same_place(offer.home.url, old.home.url)
            if is_there and bool(offer.plugin) == bool(old.plugin) and not offer.declares:
                return replace(offer, registry=source)
    return None


def as_locked(fetcher: Fetcher, name: str, locked: LockEntry) -> Offer:
    """A skill exactly as the lock records it."""
    home = locations.home(locked)._replace(ref=locked.commit)
    old = Offer.of(name, locked, home, home)
    offer: Offer | None
    if locked.commit or home.type == "archive":
        offer = replace(old, contents=fetcher.files(home))
    else:
        offer = in_place(fetcher, home, old) or lookup(fetcher, home, Spec(name), [])
    found = offer and fetcher.fetch(offer).like(name, locked)
    if not found or found.tree != locked.tree:
        raise NotFoundError(
            f"{locked.source} no longer has {name} as the lock records it",
            f"`git brain update {name} --force` takes what it has now",
        )
    return found


def pointed(
    fetcher: Fetcher, source: Source, entries: Sequence[Plugin]
) -> list[Listing | BrainError]:
    return each(lambda entry: fetcher.pointed_to(source, entry), entries, "Fetching plugins")


def _matching(listing: Listing, spec: Spec) -> list[Offer]:
    found = [o for o in listing.named(spec.name) if fold(spec.group) in ("", fold(o.group))]
    if spec.whole:
        plugins = [o for o in found if o.plugin] or [o.within for o in found if o.within]
        return plugins[:1] or found
    return found


def _in_doubt(
    error: BrainError, name: str, order: Sequence[Source], listings: Sequence[Listing | BrainError]
) -> BrainError:
    for later, listing in zip(order[1:], listings[1:], strict=True):
        if isinstance(listing, Listing) and listing.named(name):
            return BrainError(
                f"{order[0].title} is searched first, and failed: {error.message}",
                f"{error.hint}; for {later.title}'s, run `git brain install {later.name}/{name}`",
            )
    if order[0].name and order[0].name not in error.message:
        return BrainError(f"{order[0].name}: {error.message}", error.hint)
    return error


def _unknown(fetcher: Fetcher, spec: Spec, order: Sequence[Source]) -> NotFoundError:
    names = sorted({offer.name for offer in everything(fetcher, order)[0]})
    if not names:
        otherwise = "no folder there holds a SKILL.md"
    elif list(order) == [BUILTIN] and not spec.source:
        otherwise = (
            f"no registry is set up: run `git brain install {spec.name} --from anthropics/skills` "
            "with its source, or keep one with `git brain registry add NAME SOURCE`"
        )
    else:
        otherwise = "choose one of those"
    available = f"; available: {some(names, _SHOWN)}" if names else ""
    where = ", ".join(source.title for source in order)
    asked = f"{spec.group}:{spec.name}" if spec.group else spec.name
    return NotFoundError(
        f"there is no skill {asked!r} in {where}{available}",
        suggest(spec.name, names, otherwise),
    )
