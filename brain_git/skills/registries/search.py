"""Finding a skill. Search the registries in order, and stop at one that cannot be reached."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from brain_git.errors import BrainError, NotFoundError, suggest
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import BUILTIN, Source
from brain_git.formats.text import count, fold, some
from brain_git.skills import lfs
from brain_git.skills.formats.manifest import MARKETPLACE, Plugin
from brain_git.skills.registries import download, locations
from brain_git.skills.registries.fetcher import Fetcher, each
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
    result = Everything([], [], [])
    listings = each(fetcher.listing, registries, "Fetching")
    for source, listing in zip(registries, listings, strict=True):
        if isinstance(listing, BrainError):
            result.problems.append(Problem.of(source.title, listing))
            continue
        offers = list(listing.offers)
        broken = dict(listing.broken)
        parts = pointed(fetcher, source, listing.pointers)
        for entry, part in zip(listing.pointers, parts, strict=True):
            if isinstance(part, BrainError):
                result.unopened.append(Problem.of(entry.name, part))
                header = SkillHeader(entry.name, entry.description, entry.version)
                offers.append(
                    Offer(entry.name, header, "", source, source, None, plugin=entry.name)
                )
            else:
                offers += part.offers
                broken |= part.broken
        for name, error in broken.items():
            result.problems.append(Problem.of(name, error))
        listed = [offer for offer in offers if offer.is_listed]
        result.offers.extend(sorted(listed, key=lambda offer: fold(offer.name)))
    return result


def unopened_note(names: Sequence[str]) -> str:
    return f"{count(len(names), 'plugin')} held elsewhere could not be fetched: {some(names, 5)}"


def find(fetcher: Fetcher, spec: Spec, registries: Sequence[Source], notes: list[str]) -> Offer:
    """The first offer of a skill, at the ref that the spec asks for."""
    order = [spec.source] if spec.source else list(dict.fromkeys(registries))
    remaining = dict(zip(order, each(fetcher.listing, order, "Fetching"), strict=True))
    for source in order:
        del remaining[source]
        try:
            offer = lookup(fetcher, source, spec, notes)
        except BrainError as error:
            raise _in_doubt(error, spec.name, source, remaining) from None
        if not offer:
            continue
        for later, listing in remaining.items():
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
    """One registry's offer of a skill, its own or from a plugin that it points to."""
    listing = fetcher.listing(source)
    offers = _matching(listing, spec)
    if not offers:
        if fold(spec.name) in listing.broken:
            raise listing.broken[fold(spec.name)]
        offers = _matching_elsewhere(fetcher, source, spec, notes)
    if not offers:
        return None
    notes += namesakes_notes(offers[0], offers[1:])
    return offers[0]


def _matching_elsewhere(
    fetcher: Fetcher, source: Source, spec: Spec, notes: list[str]
) -> list[Offer]:
    """The offers for a spec in the plugins that a marketplace has in other repositories.

    A plugin that cannot be fetched is an error only if the spec names it.
    """
    pointers = fetcher.listing(source).pointers
    offers = []
    for entry in pointers:
        if fold(entry.name) == fold(spec.group or spec.name):
            offers += _matching(fetcher.pointed_to(source, entry), spec)
    if offers or spec.group:
        return offers
    names = [entry.name for entry in pointers]
    parts = dict(zip(names, pointed(fetcher, source, pointers), strict=True))
    failed = []
    for name, part in parts.items():
        if isinstance(part, BrainError):
            failed.append(name)
        else:
            offers += _matching(part, spec)
    if failed:
        notes.append(f"{source.title}: {unopened_note(failed)}")
    return offers


def namesakes_notes(taken: Offer, others: Sequence[Offer]) -> list[str]:
    """A note that names the offers of the same name that were passed over, if there are any."""
    rivals = []
    for offer in others:
        comes_along = taken.plugin and offer.group == taken.name
        if offer.is_listed and not comes_along:
            rivals.append(offer.spec)
    if not rivals:
        return []
    return [
        f"{taken.name} is taken to mean {taken.spec}, not {' or '.join(rivals)}; "
        f"to have both, run `git brain install {rivals[0]} --as NAME`"
    ]


def at(fetcher: Fetcher, offer: Offer, ref: str) -> Offer:
    """The same skill or plugin, as its own repository has it at a ref."""
    home = offer.home._replace(ref=ref, folder="")
    there = in_place(fetcher, home, offer)
    if not there and offer.plugin and fetcher.files(home).under(offer.path):
        there = replace(offer, header=SkillHeader(), home=home, contents=fetcher.files(home))
    if not there:
        there = lookup(fetcher, home, Spec(offer.name, whole=bool(offer.plugin)), [])
    if not there:
        problem = f"{offer.home.title} has no skill {offer.name} at {ref}"
        raise NotFoundError(problem, "choose another ref")
    return replace(there, registry=offer.registry)


def in_place(fetcher: Fetcher, source: Source, old: Offer) -> Offer | None:
    """What a registry has where `old` was. A manifest and a marketplace go by names first."""
    own = fetcher.listing(source)
    key = fold(old.plugin or old.original or old.name)
    if old.plugin:
        offer = _same_plugin(fetcher, source, old)
        if offer:
            return offer
    elif own.goes_by_name and own.named(key):
        return own.named(key)[0]
    if key in own.broken and not own.named(key):
        raise own.broken[key]
    for listing in _listings_that_may_have(fetcher, source, old):
        for offer in listing.offers:
            is_there = offer.path == old.path and same_place(offer.home.url, old.home.url)
            is_same_kind = bool(offer.plugin) == bool(old.plugin)
            if is_there and is_same_kind and not offer.declares:
                return replace(offer, registry=source)
    return None


def _same_plugin(fetcher: Fetcher, source: Source, old: Offer) -> Offer | None:
    """The plugin that has the old one's name, or once had it."""
    listing = fetcher.listing(source)
    key = fold(old.plugin)
    offers = list(listing.offers)
    for entry in listing.pointers:
        if key in map(fold, (entry.name, *entry.former_names)):
            offers += fetcher.pointed_to(source, entry).offers
    # Outside a marketplace, a name alone does not make two folders one plugin.
    is_marketplace = MARKETPLACE in fetcher.files(source).modes
    for offer in offers:
        has_name = offer.plugin and key in map(fold, (offer.plugin, *offer.former_names))
        if has_name and (is_marketplace or offer.path == old.path):
            return offer
    return None


def _listings_that_may_have(fetcher: Fetcher, source: Source, old: Offer) -> Iterator[Listing]:
    """The listings in which an offer's folder may be, each fetched only when it is reached."""
    own = fetcher.listing(source)
    yield own
    for entry in own.pointers:
        if entry.elsewhere and same_place(entry.elsewhere.url, old.home.url):
            yield fetcher.pointed_to(source, entry)
    # A folder may have been asked for by its address, though the registry does not list it.
    if old.path and not own.goes_by_name:
        yield fetcher.listing(source._replace(folder=old.path))


def as_locked(fetcher: Fetcher, name: str, locked: LockEntry) -> Offer:
    """Fetch a skill with exactly the files that the lock records. Raises if they are gone."""
    home = locations.home(locked)._replace(ref=locked.commit)
    old = Offer.of(name, locked, home, home)
    offer: Offer | None
    if locked.commit or home.type == "archive":
        offer = replace(old, contents=fetcher.files(home))
    else:
        offer = in_place(fetcher, home, old) or lookup(fetcher, home, Spec(name), [])
    if offer:
        for packed in _packings(fetcher, offer, old.left_out):
            found = packed.like(name, locked)
            if found.tree != locked.tree:  # An older lock records LFS pointers as they came.
                found = replace(found, files=lfs.as_published(found.files))
            if found.tree == locked.tree:
                return found
    raise NotFoundError(
        f"{locked.source} no longer has {name} as the lock records it",
        f"`git brain update {name} --force` takes what it has now",
    )


def _packings(fetcher: Fetcher, offer: Offer, left_out: Sequence[str]) -> Iterator[Offer]:
    """The offer with each set of files that an install may have taken, the likeliest first.

    Those are: all but the paths that the lock says were `left_out`, what is taken today, and all.
    """
    if offer.contents and left_out:
        yield download.pack(offer, offer.contents, offer.path, left_out=left_out)
    yield fetcher.fetch(offer)
    if offer.contents:
        yield download.pack(offer, offer.contents, offer.path, left_out=())


def pointed(
    fetcher: Fetcher, source: Source, entries: Sequence[Plugin]
) -> list[Listing | BrainError]:
    """For each plugin that a marketplace has elsewhere, its listing or why there is none."""
    return each(lambda entry: fetcher.pointed_to(source, entry), entries, "Fetching plugins")


def _matching(listing: Listing, spec: Spec) -> list[Offer]:
    """The offers that have the spec's name and group. If it asks for a plugin, the first such."""
    offers = listing.named(spec.name)
    if spec.group:
        offers = [offer for offer in offers if fold(offer.group) == fold(spec.group)]
    if spec.whole:
        for offer in offers:
            if offer.plugin:
                return [offer]
        for offer in offers:
            if offer.within:
                return [offer.within]
    return list(offers)


def _in_doubt(
    error: BrainError, name: str, failed: Source, remaining: Mapping[Source, Listing | BrainError]
) -> BrainError:
    """The error for a registry that failed, with the way to a later one that has the skill."""
    for later, listing in remaining.items():
        if isinstance(listing, Listing) and listing.named(name):
            return BrainError(
                f"{failed.title} is searched first, and failed: {error.message}",
                f"{error.hint}; for {later.title}'s, run `git brain install {later.name}/{name}`",
            )
    if failed.name and failed.name not in error.message:
        return BrainError(f"{failed.name}: {error.message}", error.hint)
    return error


def _unknown(fetcher: Fetcher, spec: Spec, order: Sequence[Source]) -> NotFoundError:
    """The error for a skill that no registry has, with the names that they do have."""
    names = sorted({offer.name for offer in everything(fetcher, order).offers})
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
