"""Taking one skill's files from a registry: within the limits, and with no unsafe path."""

import os
import posixpath
from collections.abc import Collection, Sequence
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
from brain_git.git.trees import File, Files
from brain_git.skills import autorun, lfs
from brain_git.skills.formats import plugin
from brain_git.skills.registries import trimming
from brain_git.skills.registries.files import RegistryFiles
from brain_git.skills.registries.offers import TELL_OWNER, Offer

MAX_BYTES = 100_000_000
MAX_FILES = 5_000
MAX_DEPTH = 50
_MAX_HOPS = 40
_MAX_TARGET_BYTES = 4096


def check_limits(name: str, files: int, size: int = 0) -> None:
    """Raise if a skill has too many files or bytes."""
    if files > MAX_FILES:
        raise BrainError(f"{name} is over the limit of {MAX_FILES:,} files a skill", TELL_OWNER)
    if size > MAX_BYTES:
        limit = f"{MAX_BYTES // 10**6} MB"
        raise BrainError(f"{name} is over the limit of {limit} a skill", TELL_OWNER)


def pack(
    offer: Offer, contents: RegistryFiles, root: str, *, left_out: Sequence[str] | None = None
) -> Offer:
    """The offer with its files, which are in the folder `root` of the registry.

    It comes without the paths in `left_out`: by default, what only a plugin's authors need.
    """
    why = unportable(offer.name)
    if why:
        raise BrainError(f"{offer.name} cannot be installed: {why}", TELL_OWNER)
    if left_out is None:
        left_out = _unneeded(offer, contents, root)
    places = _Packer(offer.name, contents, root, left_out).places()
    if offer.plugin:
        places = _without_other_skills(offer, places)
    _refuse_uninstallable(offer, places)
    packed = replace(offer, files=_load(offer, contents, places), left_out=tuple(left_out))
    return replace(packed, header=offer.header.over(packed.own_header))


def _unneeded(offer: Offer, contents: RegistryFiles, root: str) -> list[str]:
    """The paths that a plugin does not need to run. A plain skill keeps all of its files."""
    if offer.plugin or posixpath.join(root, plugin.MANIFEST) in contents.modes:
        return trimming.unneeded(contents, root, offer.declares)
    return []


def _refuse_uninstallable(offer: Offer, paths: Collection[str]) -> None:
    """Raise if a skill's paths lack a main file, or two of them differ only in letter case."""
    # A marketplace's entry can stand in for a plugin's manifest.
    is_installable = plugin.main_file(paths) or (offer.declares and paths)
    if not is_installable:
        raise BrainError(f"{offer.name} has no {skill.FILE}", TELL_OWNER)
    twins = same_but_for_case(paths)
    if twins:
        raise BrainError(
            f"{offer.name} cannot be installed: {twins[0]} and {twins[1]} differ only in letter "
            "case, so Windows and macOS cannot check both out",
            TELL_OWNER,
        )


def _load(offer: Offer, contents: RegistryFiles, places: dict[str, str]) -> Files:
    """Fetch a skill's files. `places` has the registry's path for each path in the skill.

    The manifest gains what only the marketplace declares, and LFS pointers are kept from LFS.
    """
    sizes = contents.load(places.values())
    check_limits(offer.name, len(places), sum(sizes[place] for place in places.values()))
    files = {path: contents.file(place) for path, place in places.items()}
    if offer.declares:
        own = None
        if plugin.MANIFEST in files:
            own = files[plugin.MANIFEST].read()
        files[plugin.MANIFEST] = File.of(FILE, plugin.completed(own, offer.declares))
    small = [path for path, place in places.items() if sizes[place] < lfs.MAX_POINTER_BYTES]
    return lfs.exempted(files, small)


def _without_other_skills(offer: Offer, places: dict[str, str]) -> dict[str, str]:
    """A plugin's files, less the skills that its entry does not list.

    A marketplace may cut several plugins from one folder, by listing the skills of each.
    """
    listed = [posixpath.normpath(path) for path in as_list(offer.declares.get("skills"))]
    has_last_word = plugin.MANIFEST not in places or offer.declares.get("strict") is False
    if not listed or "." in listed or not has_last_word:
        return places
    folders = {posixpath.dirname(path) for path in places if path.endswith(f"/{skill.FILE}")}
    others = []
    for folder in folders:
        holds_a_listed_one = any(within(path, [folder]) for path in listed)
        if not within(folder, listed) and not holds_a_listed_one:
            others.append(folder)
    if not others:
        return places
    return {path: place for path, place in places.items() if not within(path, others)}


class _Packer:
    """Collects one skill's files.

    Keeps a link that stays inside the skill, and puts a copy in place of one that leaves.
    """

    def __init__(
        self, name: str, contents: RegistryFiles, root: str, left_out: Sequence[str]
    ) -> None:
        self._name = name
        self._left_out = left_out
        self._contents = contents
        self._root = root
        self._places: dict[str, str] = {}

    def places(self) -> dict[str, str]:
        """For each path in the skill, the registry's file that goes there."""
        check_limits(self._name, len(self._needed(self._root)))
        self._add_folder("", self._root, ())
        return self._places

    def _needed(self, folder: str) -> list[str]:
        """The paths below a folder, less those that are left out."""
        places = self._contents.under(folder)
        if not self._left_out:
            return places
        return [place for place in places if not within(place, self._left_out)]

    def _add_folder(self, target: str, folder: str, copying: tuple[str, ...]) -> None:
        """Add a registry's folder at `target`. `copying` has the linked folders on the way here."""
        for place in self._needed(folder):
            path = posixpath.join(target, place[len(folder) :].lstrip("/"))
            if self._contents.modes[place] == SYMLINK:
                self._add_link(path, place, copying)
            else:
                self._add(path, place)

    def _add(self, path: str, place: str) -> None:
        """Add the registry's file `place` at `path`, unless that is unsafe."""
        if self._contents.modes[place] == SUBMODULE:
            raise self._refusal(path, "is a submodule, which git brain does not fetch")
        if path.count("/") > MAX_DEPTH:
            top = path.partition("/")[0]
            raise self._refusal(top, f"is over the limit of {MAX_DEPTH} folders in one another")
        if printable(path) != path or "\n" in path:
            raise self._refusal(ascii(path), "has a control character in its name, or is not UTF-8")
        try:
            self._places[check_path(path)] = place
        except BrainError:
            raise self._refusal(path, "is not a safe path") from None
        why = unportable(path)
        if why:
            raise self._refusal(path, f"cannot be checked out everywhere: {why}")
        check_limits(self._name, len(self._places))

    def _add_link(self, path: str, place: str, copying: tuple[str, ...]) -> None:
        """Add a link as it is, or a copy of the file or folder that it leads to."""
        real, stays = self._follow(path, place)
        is_file = real in self._contents.modes
        if not is_file and not self._contents.under(real):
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
        ahead = [name]
        stays = True
        hops = 0
        while ahead:
            step = ahead.pop(0)
            if step == "..":
                if not here:
                    raise self._refusal(path, "is a link that leaves the registry")
                here.pop()
            elif step not in ("", "."):
                here.append(step)
            place = "/".join(here)
            if self._root and not within(place, [self._root]):
                stays = False
            if self._contents.modes.get(place) == SYMLINK:
                hops += 1
                target = self._relative_target(place)
                if not target or hops > _MAX_HOPS:
                    raise self._refusal(path, "is a link that leaves the registry, or never ends")
                here.pop()
                ahead = target.split("/") + ahead
        return "/".join(here), stays

    def _relative_target(self, link: str) -> str:
        """What a link says. Empty if that is too long, absolute or written for Windows."""
        if self._contents.load([link])[link] > _MAX_TARGET_BYTES:
            return ""
        target = os.fsdecode(self._contents.read(link))
        return "" if target.startswith("/") or "\\" in target else target

    def _refusal(self, path: str, why: str) -> BrainError:
        return BrainError(f"{self._name} cannot be installed: {path} {why}", TELL_OWNER)
