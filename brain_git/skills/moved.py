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

_MAX_LANDMARKS = 9


def by_history(fetcher: Fetcher, source: Source, old: Offer, since: str) -> Offer | None:
    """What a registry has made of an offer since that commit. None if history cannot tell."""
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
    """The new folder of each of these skills of a plugin that upstream moved within it."""
    if not locked.commit or not locations.same_place(locked.url, new.home.url):
        return {}
    moves = {}
    for folder in folders:
        old_path = posixpath.join(safe_folder(locked.path), folder, skill.FILE)
        path = fetcher.later_path(new.home, old_path, locked.commit) or ""
        inside = path.removeprefix(new.path).lstrip("/")
        if path == posixpath.join(new.path, inside) and inside in new.files and "/" in inside:
            moves[folder] = posixpath.dirname(inside)
    return moves


def _homes(fetcher: Fetcher, source: Source, old: Offer) -> list[Source]:
    """The sources to search for a moved offer: its repository, at each ref that is listed."""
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
    known = {fold(offer.plugin) for offer in fetcher.listing(then).offers} - {fold(old.plugin)}
    offers = list(fetcher.listing(source).offers)
    for entry in fetcher.listing(source).pointers:
        if entry.elsewhere == home:
            offers += fetcher.pointed_to(source, entry).offers
    plugins = [offer for offer in offers if offer.plugin and fold(offer.plugin) not in known]
    manifest = fetcher.later_path(home, posixpath.join(old.path, plugin.MANIFEST), since)
    heirs = [each for each in plugins if posixpath.join(each.path, plugin.MANIFEST) == manifest]
    if len(heirs) == 1:
        return heirs[0]
    landmarks = _skill_files(fetcher, then, old)[:_MAX_LANDMARKS]
    owners = {posixpath.join(offer.path, skill.FILE): offer.within for offer in offers}
    votes: Counter[str] = Counter()
    for path in landmarks:
        owner = owners.get(fetcher.later_path(home, path, since) or "")
        if owner:
            votes[owner.plugin] += 1
    for offer in plugins:
        if votes[offer.plugin] * 2 > len(landmarks):
            return offer
    return None


def _skill_files(fetcher: Fetcher, then: Source, old: Offer) -> list[str]:
    """The `SKILL.md` of each skill that a plugin had."""
    paths = []
    for offer in fetcher.listing(then).offers:
        if offer.within and offer.within.plugin == old.plugin:
            paths.append(posixpath.join(offer.path, skill.FILE))
    return paths
