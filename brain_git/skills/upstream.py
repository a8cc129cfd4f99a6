"""What upstream has now for installed skills, and what it had when they were installed."""

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from brain_git.errors import BrainError, NotFoundError, UsageError
from brain_git.formats import frontmatter, lock, skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import Source
from brain_git.formats.text import fold
from brain_git.git import revisions, trees
from brain_git.git.snapshot import Snapshot
from brain_git.git.trees import Files
from brain_git.skills import moved
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher, attempt, each
from brain_git.skills.registries.offers import Listing, Offer

News = Offer | BrainError | None
"""A skill's new files, or why they cannot be had, or None if there is nothing new."""

_ALIKE = 0.5
"""The share of its words that a moved skill must have kept, as for a rename in git."""
_LIST_TAGS = "git for-each-ref --format='%(refname:short)' refs/brain refs/tags/brain"


class GoneError(NotFoundError):
    """The registry answers, and does not have the skill."""


class _Lookalike(NamedTuple):
    """An offer that may be what a moved skill has become."""

    is_namesake: bool
    likeness: float
    offer: Offer


def news(
    inventory: Inventory, fetcher: Fetcher, names: Sequence[str], to: str = ""
) -> dict[str, News]:
    """What is new upstream for each of these skills, or what it has at the ref `to`.

    While a registry is at the commit that the lock records, one request settles it.
    """
    answers = locate(inventory, fetcher, names, to)
    offers = [answer for answer in answers.values() if isinstance(answer, Offer)]
    fetcher.prefetch([offer for offer in offers if not offer.files])

    def with_files(name: str) -> News:
        offer = answers[name]
        if not isinstance(offer, Offer):
            return offer
        locked = inventory.lock.installed[name]
        if not offer.files:
            offer = fetcher.fetch(offer).like(name, locked)
        return offer if to or offer.tree != locked.tree else None

    return {name: attempt(partial(with_files, name)) for name in names}


def locate(
    inventory: Inventory, fetcher: Fetcher, names: Sequence[str], to: str = ""
) -> dict[str, News]:
    """Each skill's offer, mostly still without files. Several registries are asked at a time."""
    by_source: dict[Source | None, list[str]] = {}
    for name in names:
        source = locations.origin(inventory.lock.installed[name], inventory.settings)
        by_source.setdefault(source, []).append(name)
    answers: dict[str, News] = {}

    def ask(source: Source | None) -> None:
        for name in by_source[source]:
            answers[name] = attempt(partial(_offer, inventory, fetcher, source, name, to))

    each(ask, list(by_source), "Asking registries")
    return {name: answers[name] for name in names}


def successor(inventory: Inventory, fetcher: Fetcher, name: str, text: str) -> Offer:
    """The offer that the user says an installed skill has become, with its files.

    A bare name is sought in the skill's own registry.
    """
    locked = inventory.lock.installed[name]
    spec = locations.parse_spec(text, inventory.settings)
    if spec.ref:
        raise UsageError("--follow takes a name with no @REF", "move it afterwards with --to REF")
    source = spec.source or locations.origin(locked, inventory.settings)
    spec = spec._replace(source=source, whole=bool(locked.plugin))
    offer = search.find(fetcher, spec, inventory.registries, [])
    if bool(offer.plugin) != bool(locked.plugin):
        raise BrainError(
            f"of {name} and {offer.name}, one is a plugin and one is a skill",
            "name a plugin's skill as PLUGIN:SKILL, or install the new one beside the old",
        )
    return fetcher.fetch(offer).like(name, locked)


def other_name_notes(inventory: Inventory, offer: Offer) -> list[str]:
    """A note for each other name under which an offer is installed already."""
    notes = []
    for name, locked in inventory.lock.installed.items():
        is_renamed = name != offer.name and fold(locked.original) == fold(offer.name)
        has_its_path = locked.path == (offer.path or ".")
        if is_renamed and has_its_path and locations.same_place(locked.url, offer.home.url):
            notes.append(f"you already have {offer.name} under the name {name}")
    return notes


def base_files(inventory: Inventory, fetcher: Fetcher, name: str) -> Files:
    """What upstream had when a skill was installed. The registry is asked last."""
    known = inventory.installed_files(name)
    if known is not None:
        return known
    old = search.as_locked(fetcher, name, inventory.lock.installed[name])
    trees.remember(old.tree, old.files)
    return old.files


def unedited(inventory: Inventory, fetcher: Fetcher, name: str, locked: LockEntry) -> Offer:
    """A skill as an entry of the lock records it, still credited to its registry."""
    view = inventory.view
    files = None
    if locked == inventory.lock.installed[name]:
        files = inventory.installed_files(name)
    if not files:
        places = [inventory.folder_of(name), inventory.base_folder(name)]
        files = trees.installed_files(view.repo, locked.tree, view.layout.lock, places)
    if not files:
        files = search.as_locked(fetcher, name, locked).files
    home = locations.home(locked)
    registry = locations.origin(locked, inventory.settings) or home
    offer = Offer.of(name, locked, registry, home)
    offer = replace(offer, files=files, is_off=locked.switched_off, known_commit=locked.commit)
    header = locked.completing(SkillHeader(version=locked.version)).over(offer.own_header)
    return replace(offer, header=header)


def _offer(
    inventory: Inventory, fetcher: Fetcher, source: Source | None, name: str, to: str
) -> Offer | None:
    """An installed skill as its registry has it now, or at the ref `to`.

    None if the registry is still at the locked commit. Raises if it no longer has the skill.
    """
    locked = inventory.lock.installed[name]
    if not source:
        hint = f"run `git brain install {name} --adopt --from SOURCE`"
        raise GoneError(f"the lock does not say where {name} came from", hint)
    tagged = _tagged(inventory, name, to)
    if tagged:
        return unedited(inventory, fetcher, name, tagged)
    home = locations.home(locked) if locked.via else source
    old = Offer.of(name, locked, source, home)
    if to and (locked.plugin or not locked.tree):
        return search.at(fetcher, old, to)
    if not locked.tree:
        found = search.lookup(fetcher, source, locations.Spec(name), [])
    elif not to and _is_at_locked_commit(fetcher, source, locked):
        return None
    else:
        there = old.home._replace(ref=to) if to else source
        found = _wherever_it_is(inventory, fetcher, there, old)
    if found:
        return replace(found, registry=source)
    if to:
        raise NotFoundError(f"{old.home.title} has no skill {name} at {to}", "choose another ref")
    raise _gone(fetcher, source, name, locked)


def _is_at_locked_commit(fetcher: Fetcher, source: Source, locked: LockEntry) -> bool:
    """Whether a registry has not moved since a skill in its own repository was installed."""
    if not locked.commit or locked.via:
        return False
    return fetcher.tip(source) == locked.commit


def _wherever_it_is(
    inventory: Inventory, fetcher: Fetcher, source: Source, old: Offer
) -> Offer | None:
    """Find a skill in its old place, or else by history, by its text, or by its siblings."""
    locked = inventory.lock.installed[old.name]
    found = search.in_place(fetcher, source, old)
    if not found and locked.commit:
        found = moved.by_history(fetcher, source, old, locked.commit)
    found = found or _by_likeness(inventory, fetcher, source, old)
    return found or _by_siblings(inventory, fetcher, source, old)


def _gone(fetcher: Fetcher, source: Source, name: str, locked: LockEntry) -> GoneError:
    """The error for a skill that its registry no longer has."""
    others = [offer.spec for offer in fetcher.listing(source).named(locked.original or name)]
    message = f"{source.title} no longer has {name}"
    successor = "NAME"
    if others:
        successor = others[0]
        message += f", only a different skill of that name ({successor})"
    hint = (
        f"if another skill took its place, run `git brain update {name} --follow {successor}`; "
        f"else keep it with `git brain pin {name}`, or remove it with `git brain uninstall {name}`"
    )
    return GoneError(message, hint)


def _tagged(inventory: Inventory, name: str, ref: str) -> LockEntry | None:
    """The skill's entry as of one of this brain's own tags, public or hidden."""
    view = inventory.view
    commit = None
    if ref.startswith("brain/"):
        commit = view.repo.resolve(f"refs/tags/{ref}") or view.repo.resolve(f"refs/{ref}")
    if not commit:
        return None
    text = Snapshot(view.repo, revisions.tree_of(view.repo, commit)).read(view.layout.lock) or b""
    entry = lock.parse(text.decode(errors="replace")).installed.get(name)
    if not entry or not entry.tree:
        raise NotFoundError(f"{name} was not installed at {ref}", f"`{_LIST_TAGS}` lists the tags")
    return entry


def _by_likeness(
    inventory: Inventory, fetcher: Fetcher, source: Source, old: Offer
) -> Offer | None:
    """The skill in another folder or under another name, known by its text alone.

    Of those that are alike enough, one with the old name wins, and then the most alike.
    """
    locked = inventory.lock.installed[old.name]
    base = attempt(lambda: base_files(inventory, fetcher, old.name))
    if old.plugin or isinstance(base, BrainError) or skill.FILE not in base:
        return None
    old_text = base[skill.FILE].read()
    old_header = skill.parse(old_text)
    old_words = _words(old_text)
    old_names = {fold(old.name), fold(old.original), fold(old_header.name)}
    old_paths = paths_at_install(fetcher, locked)
    alike = []
    for offer in _skills_on_offer(fetcher, source, elsewhere_too=bool(locked.via)):
        is_namesake = fold(offer.name) in old_names
        if old_paths is None:
            is_new = is_namesake or offer.header.description == old_header.description
        else:
            is_new_path = posixpath.join(offer.path, skill.FILE) not in old_paths
            is_new = is_new_path or not locations.same_place(offer.home.url, locked.url)
        if not is_new:
            continue
        likeness = SequenceMatcher(None, old_words, _words(_text_of(fetcher, offer))).ratio()
        if likeness >= _ALIKE:
            alike.append(_Lookalike(is_namesake, likeness, offer))
    if not alike:
        return None
    return max(alike, key=lambda candidate: (candidate.is_namesake, candidate.likeness)).offer


def _by_siblings(
    inventory: Inventory, fetcher: Fetcher, source: Source, old: Offer
) -> Offer | None:
    """The skill of this name in the folder to which the installed skills beside it have moved.

    That finds one that was rewritten too. Its old folder must have no skill left.
    """
    locked = inventory.lock.installed[old.name]
    if old.plugin or locked.via:
        return None
    parent, folder = posixpath.split(old.path)
    offers = _skills_on_offer(fetcher, source, elsewhere_too=False)
    if any(posixpath.dirname(offer.path) == parent for offer in offers):
        return None
    new_parents = _new_parents_of_siblings(inventory, fetcher, source, old)
    if len(new_parents) != 1:
        return None
    path = posixpath.join(new_parents.pop(), folder)
    if posixpath.join(path, skill.FILE) in (paths_at_install(fetcher, locked) or ()):
        return None  # That skill was there all along.
    for offer in offers:
        if offer.path == path and fold(offer.name) == fold(old.original or old.name):
            return offer
    return None


def _new_parents_of_siblings(
    inventory: Inventory, fetcher: Fetcher, source: Source, old: Offer
) -> set[str]:
    """The folders that now hold the other installed skills from the folder that held this one."""
    url = inventory.lock.installed[old.name].url
    parent = posixpath.dirname(old.path)
    new_parents = set()
    for name, other in inventory.lock.installed.items():
        is_beside = posixpath.dirname(other.path or "") == parent and other.url == url
        if name == old.name or not is_beside:
            continue
        now = _by_likeness(inventory, fetcher, source, Offer.of(name, other, source, old.home))
        if now:
            new_parents.add(posixpath.dirname(now.path))
    return new_parents


def paths_at_install(fetcher: Fetcher, locked: LockEntry) -> Collection[str] | None:
    """The paths that a skill's repository had at the locked commit. None if that is unknown."""
    if not locked.commit:
        return None
    try:
        return fetcher.files(locations.home(locked)._replace(ref=locked.commit)).modes
    except BrainError:
        return None


def _skills_on_offer(fetcher: Fetcher, source: Source, *, elsewhere_too: bool) -> list[Offer]:
    """A registry's skills, and if asked those of its plugins in other repositories."""
    listing = fetcher.listing(source)
    offers = list(listing.offers)
    if elsewhere_too:
        for part in search.pointed(fetcher, source, listing.pointers):
            if isinstance(part, Listing):
                offers += part.offers
    return [offer for offer in offers if not offer.plugin]


def _text_of(fetcher: Fetcher, offer: Offer) -> bytes:
    """An offer's `SKILL.md`. Only from a web server is the whole skill downloaded for that."""
    if offer.contents:
        return offer.contents.read(posixpath.join(offer.path, skill.FILE))
    return fetcher.fetch(offer).files[skill.FILE].read()


def _words(data: bytes) -> list[str]:
    """The words of a `SKILL.md`, without its header."""
    text = data.decode(errors="replace")
    return text[frontmatter.parse(text).body_start :].split()
