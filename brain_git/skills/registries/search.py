"""Finding a skill. Search the registries in order, and stop at one that cannot be reached."""

from collections.abc import Sequence
from dataclasses import replace

from brain_git.errors import BrainError, NotFoundError, suggest
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import BUILTIN, Source
from brain_git.formats.text import fold
from brain_git.skills.registries import download, locations, offers
from brain_git.skills.registries.fetcher import Fetcher, attempt, each
from brain_git.skills.registries.locations import Spec
from brain_git.skills.registries.offers import Listing, Offer
from brain_git.skills.results import Problem

_SHOWN = 40


def everything(fetcher: Fetcher, registries: Sequence[Source]) -> tuple[list[Offer], list[Problem]]:
    """All that the registries offer, in their order, and what could not be read."""
    found: list[Offer] = []
    problems: list[Problem] = []
    for source, own in zip(registries, each(fetcher.listing, registries, "Fetching"), strict=True):
        named: dict[str, Offer] = {}
        for part in (
            [own] if isinstance(own, BrainError) else [own, *_pointed(fetcher, source, own)]
        ):
            if isinstance(part, BrainError):
                problems.append(Problem.of(source.title, part))
            else:
                named = part.offers | named
                problems += [Problem.of(name, error) for name, error in part.broken.items()]
        found += [named[name] for name in sorted(named)]
    return found, problems


def find(fetcher: Fetcher, spec: Spec, registries: Sequence[Source], notes: list[str]) -> Offer:
    """The first offer of a skill, at the ref that the spec asks for."""
    order = [spec.source] if spec.source else list(dict.fromkeys(registries))
    listings = each(fetcher.listing, order, "Fetching")
    for number, source in enumerate(order):
        offer = attempt(lambda: lookup(fetcher, source, spec.name))  # noqa: B023 - called at once
        if isinstance(offer, BrainError):
            raise _in_doubt(offer, spec.name, order[number:], listings[number:])
        if offer:
            for later, listing in zip(order[number + 1 :], listings[number + 1 :], strict=True):
                if isinstance(listing, BrainError):
                    notes.append(f"the registry {later.title} was passed over: {listing.message}")
                elif fold(spec.name) in listing.offers:
                    notes.append(f"{spec.name} is taken from {source.title}, not {later.title}")
            return at(fetcher, offer, spec.ref) if spec.ref else offer
    # A skill that has been withdrawn is still there at the older ref.
    if spec.source and spec.ref:
        old = lookup(fetcher, spec.source._replace(ref=spec.ref), spec.name)
        if old:
            return replace(old, registry=spec.source)
    raise _unknown(fetcher, spec, order)


def lookup(fetcher: Fetcher, source: Source, name: str, path: str | None = None) -> Offer | None:
    """A registry's offer of a skill. One that was renamed is still known by its `path`."""
    own, key = fetcher.listing(source), fold(name)
    if key in own.offers:
        return own.offers[key]
    if key in own.broken:
        raise own.broken[key]
    if renamed := [offer for offer in own.offers.values() if (offer.path or ".") == path]:
        return replace(renamed[0], name=name)
    namesakes = replace(own, pointers=[p for p in own.pointers if fold(p.name) == key])
    for candidates in (namesakes, own):
        parts = _pointed(fetcher, source, candidates)
        for part in parts:
            if isinstance(part, Listing) and key in part.offers:
                return part.offers[key]
        if failures := [part for part in parts if isinstance(part, BrainError)]:
            raise failures[0]
    return None


def at(fetcher: Fetcher, offer: Offer, ref: str) -> Offer:
    """The same skill, as its own repository has it at a ref."""
    there = lookup(fetcher, offer.home._replace(ref=ref), offer.name, offer.path or ".")
    if not there:
        problem = f"{offer.home.title} has no skill {offer.name} at {ref}"
        raise NotFoundError(problem, "choose another ref")
    return replace(there, registry=offer.registry)


def as_locked(fetcher: Fetcher, name: str, locked: LockEntry) -> Offer:
    """A skill exactly as the lock records it."""
    home = locations.home(locked)._replace(ref=locked.commit)
    found = None
    if locked.commit:
        contents, path = fetcher.files(home), offers.safe_folder(locked.path)
        found = download.pack(
            Offer(name, SkillHeader(), path, home, home, contents), contents, path
        )
    elif offer := lookup(fetcher, home, name, locked.path):
        found = fetcher.fetch(offer)
    if not found or found.tree != locked.tree:
        raise NotFoundError(
            f"{locked.source} no longer has {name} as the lock records it",
            f"`git brain update {name} --force` takes what it has now",
        )
    return found


def _pointed(fetcher: Fetcher, source: Source, listing: Listing) -> list[Listing | BrainError]:
    return each(
        lambda plugin: fetcher.pointed_to(source, plugin), listing.pointers, "Fetching plugins"
    )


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


def _unknown(fetcher: Fetcher, spec: Spec, order: Sequence[Source]) -> NotFoundError:
    names = sorted({offer.name for offer in everything(fetcher, order)[0]})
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
