"""Taking one skill's files from a registry: within the limits, and with no unsafe path."""

import os
import posixpath
from dataclasses import replace

from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.formats.text import printable
from brain_git.formats.yaml_read import as_list
from brain_git.git.entries import (
    FILE,
    SUBMODULE,
    SYMLINK,
    check_path,
    same_but_for_case,
    unportable,
    within,
)
from brain_git.git.trees import File
from brain_git.skills import autorun
from brain_git.skills.formats import plugin
from brain_git.skills.registries.files import RegistryFiles
from brain_git.skills.registries.offers import TELL_OWNER, Offer

MAX_BYTES = 100_000_000
MAX_FILES = 5_000
_MAX_HOPS = 40


def check_limits(name: str, files: int, size: int = 0) -> None:
    if files > MAX_FILES:
        raise BrainError(f"{name} is over the limit of {MAX_FILES:,} files a skill", TELL_OWNER)
    if size > MAX_BYTES:
        limit = f"{MAX_BYTES // 10**6} MB"
        raise BrainError(f"{name} is over the limit of {limit} a skill", TELL_OWNER)


def pack(offer: Offer, contents: RegistryFiles, root: str) -> Offer:
    """The offer with its files, which are in the folder `root` of the registry."""
    if why := unportable(offer.name):
        raise BrainError(f"{offer.name} cannot be installed: {why}", TELL_OWNER)
    places = _Packer(offer.name, contents, root).places()
    if offer.plugin:
        places = _without_other_skills(offer, places)
    if not (places if offer.declares else plugin.main_file(places)):
        raise BrainError(f"{offer.name} has no {skill.FILE}", TELL_OWNER)
    if twins := same_but_for_case(places):
        raise BrainError(
            f"{offer.name} cannot be installed: {twins[0]} and {twins[1]} differ only in letter "
            "case, so Windows and macOS cannot check both out",
            TELL_OWNER,
        )
    sizes = contents.load(places.values())
    check_limits(offer.name, len(places), sum(sizes[place] for place in places.values()))
    files = {path: contents.file(place) for path, place in places.items()}
    if offer.declares:
        own = files[plugin.MANIFEST].read() if plugin.MANIFEST in files else None
        files[plugin.MANIFEST] = File.of(FILE, plugin.completed(own, offer.declares))
    packed = replace(offer, files=files)
    return replace(packed, header=offer.header.over(packed.own_header))


def _without_other_skills(offer: Offer, places: dict[str, str]) -> dict[str, str]:
    """A marketplace may cut several plugins from one folder, by listing the skills of each."""
    listed = [posixpath.normpath(path) for path in as_list(offer.declares.get("skills"))]
    has_last_word = plugin.MANIFEST not in places or offer.declares.get("strict") is False
    if not listed or "." in listed or not has_last_word:
        return places
    folders = {posixpath.dirname(path) for path in places if path.endswith(f"/{skill.FILE}")}
    others = [
        f for f in folders if not within(f, listed) and not any(within(p, [f]) for p in listed)
    ]
    return {path: place for path, place in places.items() if not (others and within(path, others))}


class _Packer:
    """Keeps a link that stays inside the skill, and puts a copy in place of one that leaves."""

    def __init__(self, name: str, contents: RegistryFiles, root: str) -> None:
        self._name = name
        self._shelf = contents
        self._root = root
        self._places: dict[str, str] = {}

    def places(self) -> dict[str, str]:
        check_limits(self._name, len(self._shelf.under(self._root)))
        self._add_folder("", self._root, ())
        return self._places

    def _add_folder(self, target: str, folder: str, copying: tuple[str, ...]) -> None:
        for place in self._shelf.under(folder):
            path = posixpath.join(target, place[len(folder) :].lstrip("/"))
            if self._shelf.modes[place] == SYMLINK:
                self._add_link(path, place, copying)
            else:
                self._add(path, place)

    def _add(self, path: str, place: str) -> None:
        if self._shelf.modes[place] == SUBMODULE:
            raise self._refusal(path, "is a submodule, which git brain does not fetch")
        if printable(path) != path or "\n" in path:
            raise self._refusal(ascii(path), "has a control character in its name, or is not UTF-8")
        try:
            self._places[check_path(path)] = place
        except BrainError:
            raise self._refusal(path, "is not a safe path") from None
        if why := unportable(path):
            raise self._refusal(path, f"cannot be checked out everywhere: {why}")
        check_limits(self._name, len(self._places))

    def _add_link(self, path: str, place: str, copying: tuple[str, ...]) -> None:
        real, stays = self._follow(path, place)
        is_file = real in self._shelf.modes
        if not is_file and not self._shelf.under(real):
            raise self._refusal(path, "is a link to something that is not in the registry")
        is_read = path in (skill.FILE, skill.POSTINSTALL) or autorun.leads_to_declaration(path)
        if stays and not copying and not is_read:
            self._add(path, place)
        elif is_file:
            self._add(path, real)
        elif not real or real in copying or within(place, [real]) or len(copying) > _MAX_HOPS:
            raise self._refusal(path, "is a link to a folder that holds it")
        else:
            self._add_folder(path, real, (*copying, real))

    def _follow(self, path: str, link: str) -> tuple[str, bool]:
        """Where a link ends, walked as a file system would, and whether the way stays inside."""
        *here, name = link.split("/")
        ahead, stays, hops = [name], True, 0
        while ahead:
            step = ahead.pop(0)
            if step == "..":
                if not here:
                    raise self._refusal(path, "is a link that leaves the registry")
                here.pop()
            elif step not in ("", "."):
                here.append(step)
            place = "/".join(here)
            stays = stays and (not self._root or within(place, [self._root]))
            if self._shelf.modes.get(place) == SYMLINK:
                too_long = self._shelf.load([place])[place] > 4096
                target = "" if too_long else os.fsdecode(self._shelf.read(place))
                if (hops := hops + 1) > _MAX_HOPS or target[:1] in "/" or "\\" in target:
                    raise self._refusal(path, "is a link that leaves the registry, or never ends")
                here.pop()
                ahead[:0] = target.split("/")
        return "/".join(here), stays

    def _refusal(self, path: str, why: str) -> BrainError:
        return BrainError(f"{self._name} cannot be installed: {path} {why}", TELL_OWNER)
