"""Finding a skill or a plugin that upstream has moved or renamed, by the registry's history."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.sources import Source
from brain_git.formats.text import fold
from brain_git.skills.formats import plugin
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher
from brain_git.skills.registries.offers import Offer, safe_folder

_MAX_SKILLS_FOLLOWED = 9


def by_history(fetcher: Fetcher, source: Source, old: Offer, since: str) -> Offer | None:
    """The offer that `old`, of the commit `since`, has become. None if history cannot tell."""
    for home in _homes(fetcher, source, old):
        if old.plugin:
            found = _plugin(fetcher, source, home, old, since)
        else:
            found = _skill(fetcher, source, home, old, since)
        if found:
            return found
    return None


def inner_skills(
    fetcher: Fetcher, locked: LockEntry, new: Offer, folders: Sequence[str]
) -> dict[str, str]:
    """Follow these skill folders of an installed plugin into its `new` version.

    Returns the new folder of each one that is still inside the plugin, by its old folder.
    """
    if not locked.commit or not locations.same_place(locked.url, new.home.url):
        return {}
    moves = {}
    for folder in folders:
        old_path = posixpath.join(safe_folder(locked.path), folder, skill.FILE)
        path = fetcher.later_path(new.home, old_path, locked.commit) or ""
        inside = path.removeprefix(new.path).lstrip("/")
        is_in_plugin = path == posixpath.join(new.path, inside) and inside in new.files
        has_own_folder = "/" in inside
        if is_in_plugin and has_own_folder:
            moves[folder] = posixpath.dirname(inside)
    return moves


def _homes(fetcher: Fetcher, source: Source, old: Offer) -> list[Source]:
    """Where to seek a moved offer: its own repository, at each ref that the registry lists."""
    pointers = fetcher.listing(source).pointers
    homes = [source, *(entry.elsewhere for entry in pointers if entry.elsewhere)]
    return [home for home in dict.fromkeys(homes) if locations.same_place(home.url, old.home.url)]


def _skill(fetcher: Fetcher, source: Source, home: Source, old: Offer, since: str) -> Offer | None:
    """The skill in the folder to which the old one's `SKILL.md` went."""
    path = fetcher.later_path(home, posixpath.join(old.path, skill.FILE), since)
    if not path:
        return None
    return search.in_place(fetcher, source, replace(old, path=posixpath.dirname(path)))


def _plugin(fetcher: Fetcher, source: Source, home: Source, old: Offer, since: str) -> Offer | None:
    """The plugin that has the old one's manifest, or else most of its skills.

    It must be new: one that was there beside the old one is another plugin.
    """
    then = home._replace(ref=since)
    other_plugins = {fold(offer.plugin) for offer in fetcher.listing(then).offers}
    other_plugins.discard(fold(old.plugin))
    offers = _offers_now(fetcher, source, home)
    candidates = [each for each in offers if each.plugin and fold(each.plugin) not in other_plugins]

    manifest = fetcher.later_path(home, _manifest_of(old), since)
    with_manifest = [each for each in candidates if _manifest_of(each) == manifest]
    if len(with_manifest) == 1:
        return with_manifest[0]

    old_skills = _skill_files(fetcher, then, old)[:_MAX_SKILLS_FOLLOWED]
    new_paths = [fetcher.later_path(home, path, since) or "" for path in old_skills]
    skill_counts = _count_by_plugin(new_paths, offers)
    for offer in candidates:
        if skill_counts[offer.plugin] > len(old_skills) / 2:
            return offer
    return None


def _offers_now(fetcher: Fetcher, source: Source, home: Source) -> list[Offer]:
    """A registry's own offers, and those of the plugins that it lists in the repository `home`."""
    listing = fetcher.listing(source)
    offers = list(listing.offers)
    for entry in listing.pointers:
        if entry.elsewhere == home:
            offers += fetcher.pointed_to(source, entry).offers
    return offers


def _manifest_of(offer: Offer) -> str:
    return posixpath.join(offer.path, plugin.MANIFEST)


def _count_by_plugin(skill_files: Sequence[str], offers: Sequence[Offer]) -> Counter[str]:
    """How many of these `SKILL.md` paths each plugin on offer has, by the plugin's name."""
    owners = {posixpath.join(offer.path, skill.FILE): offer.within for offer in offers}
    counts: Counter[str] = Counter()
    for path in skill_files:
        owner = owners.get(path)
        if owner:
            counts[owner.plugin] += 1
    return counts


def _skill_files(fetcher: Fetcher, then: Source, old: Offer) -> list[str]:
    """The `SKILL.md` of each skill that a plugin had."""
    paths = []
    for offer in fetcher.listing(then).offers:
        if offer.within and offer.within.plugin == old.plugin:
            paths.append(posixpath.join(offer.path, skill.FILE))
    return paths
