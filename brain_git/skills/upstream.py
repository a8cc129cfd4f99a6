"""What upstream has now for installed skills, and what it had when they were installed."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from brain_git.errors import BrainError, NotFoundError
from brain_git.formats import frontmatter, lock, skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import Source
from brain_git.formats.text import fold
from brain_git.git import revisions, trees
from brain_git.git.snapshot import Snapshot
from brain_git.git.trees import Files
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher, attempt, each
from brain_git.skills.registries.offers import Listing, Offer

News = Offer | BrainError | None
"""A skill's new files, or why they cannot be had, or None if there is nothing new."""

_ALIKE = 0.5
"""The share of its words that a moved skill must have kept, as for a rename in git."""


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
            name: attempt(lambda: _offer(inventory, fetcher, source, name, to))  # noqa: B023
            for name in groups[source]
        }

    offers: dict[str, Offer | BrainError | None] = {}
    for answers in each(ask, list(groups), "Asking registries"):
        assert not isinstance(answers, BrainError)
        offers |= answers
    fetcher.prefetch(
        [offer for offer in offers.values() if isinstance(offer, Offer) and not offer.files]
    )
    found: dict[str, News] = {}
    for name in names:
        offer = offers[name]
        new = offer
        if isinstance(offer, Offer) and not offer.files:
            new = attempt(lambda: fetcher.fetch(offer).like(name, locked[name]))  # noqa: B023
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


def unedited(inventory: Inventory, fetcher: Fetcher, name: str, locked: LockEntry) -> Offer:
    """A skill as an entry of the lock records it, still credited to its registry."""
    files = inventory.installed_files(name) if locked == inventory.lock.installed[name] else None
    places = [inventory.folder_of(name), inventory.base_folder(name)]
    view = inventory.view
    files = files or trees.installed_files(view.repo, locked.tree, view.layout.lock, places)
    home = locations.home(locked)
    found = replace(
        Offer.of(name, locked, locations.origin(locked, inventory.settings) or home, home),
        files=files or search.as_locked(fetcher, name, locked).files,
        is_off=locked.switched_off,
        known_commit=locked.commit,
    )
    header = locked.completing(SkillHeader(version=locked.version)).over(found.own_header)
    return replace(found, header=header)


def _offer(
    inventory: Inventory, fetcher: Fetcher, source: Source | None, name: str, to: str
) -> Offer | None:
    locked = inventory.lock.installed[name]
    if not source:
        hint = f"run `git brain install {name} --adopt --from SOURCE`"
        raise GoneError(f"the lock does not say where {name} came from", hint)
    if tagged := _tagged(inventory, name, to):
        return unedited(inventory, fetcher, name, tagged)
    old = Offer.of(name, locked, source, locations.home(locked) if locked.via else source)
    if to and (locked.plugin or not locked.tree):
        return search.at(fetcher, old, to)
    if not locked.tree:
        found = search.lookup(fetcher, source, locations.Spec(name), [])
    elif not to and locked.commit and not locked.via and fetcher.tip(source) == locked.commit:
        return None
    else:
        there = old.home._replace(ref=to) if to else source
        found = search.in_place(fetcher, there, old) or _moved(inventory, fetcher, there, old)
    if found:
        return replace(found, registry=source)
    if to:
        raise NotFoundError(f"{old.home.title} has no skill {name} at {to}", "choose another ref")
    hint = f"keep it with `git brain pin {name}`, or remove it with `git brain uninstall {name}`"
    others = [offer.spec for offer in fetcher.listing(source).named(locked.original or name)]
    but = f", only a different skill of that name ({others[0]})" if others else ""
    raise GoneError(f"{source.title} no longer has {name}{but}", hint)


def _tagged(inventory: Inventory, name: str, ref: str) -> LockEntry | None:
    """The skill's entry as of one of this brain's own tags."""
    view = inventory.view
    if not ref.startswith("brain/") or not (commit := view.repo.resolve(f"refs/tags/{ref}")):
        return None
    text = Snapshot(view.repo, revisions.tree_of(view.repo, commit)).read(view.layout.lock) or b""
    entry = lock.parse(text.decode(errors="replace")).installed.get(name)
    if not entry or not entry.tree:
        raise NotFoundError(
            f"{name} was not installed at {ref}", "`git tag -l 'brain/*'` lists the tags"
        )
    return entry


def _moved(inventory: Inventory, fetcher: Fetcher, source: Source, old: Offer) -> Offer | None:
    """The skill in another folder or under another name. It is known by its text."""
    locked, own = inventory.lock.installed[old.name], fetcher.listing(source)
    base = attempt(lambda: base_files(inventory, fetcher, old.name))
    if old.plugin or isinstance(base, BrainError) or skill.FILE not in base:
        return None
    was, words = skill.parse(base[skill.FILE].read()), _words(base[skill.FILE].read())
    names = {fold(name) for name in (old.name, old.original, was.name)}
    then = locations.home(locked)._replace(ref=locked.commit)
    before = attempt(lambda: fetcher.files(then).modes) if locked.commit else None

    def score(offer: Offer) -> tuple[float, bool]:
        path, is_namesake = posixpath.join(offer.path, skill.FILE), fold(offer.name) in names
        if isinstance(before, dict):
            is_new = path not in before or not locations.same_place(offer.home.url, locked.url)
        else:
            is_new = is_namesake or offer.header.description == was.description
        if offer.plugin or not is_new:
            return 0, False
        new = (
            fetcher.fetch(offer).files[skill.FILE]
            if not offer.contents
            else offer.contents.file(path)
        )
        return SequenceMatcher(None, words, _words(new.read())).ratio(), is_namesake

    parts = search.pointed(fetcher, source, own.pointers) if locked.via else []
    offers = [o for part in (own, *parts) if isinstance(part, Listing) for o in part.offers]
    alike = [(rank, offer) for offer in offers if (rank := score(offer))[0] >= _ALIKE]
    return max(alike, key=lambda pair: pair[0][::-1])[1] if alike else None


def _words(data: bytes) -> list[str]:
    text = data.decode(errors="replace")
    return text[frontmatter.parse(text).body_start :].split()
