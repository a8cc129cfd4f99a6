"""A package is one skill's files, whole, within the limits, and with no path that leaves it."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.formats.lock import Locked
from brain_git.formats.skill import SkillHeader
from brain_git.formats.text import printable
from brain_git.git import trees
from brain_git.git.entries import SUBMODULE, SYMLINK, check_path, within
from brain_git.git.repository import Repository
from brain_git.git.trees import Files
from brain_git.skills.registries.offers import TELL_OWNER, Offer
from brain_git.skills.registries.shelves import Shelf

MAX_BYTES = 100_000_000
MAX_FILES = 5_000
_MAX_HOPS = 40


@dataclass(frozen=True)
class Package:
    offer: Offer
    shelf: Shelf
    places: dict[str, str]
    """For each path in the skill, where on the shelf its content is."""

    @property
    def name(self) -> str:
        return self.offer.name

    @cached_property
    def files(self) -> Files:
        return {path: self.shelf.entry(place) for path, place in self.places.items()}

    @cached_property
    def tree(self) -> str:
        return trees.tree_id(self.files)

    @cached_property
    def own_header(self) -> SkillHeader:
        return skill.parse(self.read(skill.FILE))

    @cached_property
    def header(self) -> SkillHeader:
        return self.offer.header.over(self.own_header)

    def read(self, path: str) -> bytes:
        return self.shelf.read(self.places[path])

    def locked(self, today: str, pin: str = "") -> Locked:
        registry, home = self.offer.registry, self.offer.home
        added = self.header.requires.without(self.own_header.requires).as_fields()
        return Locked(
            source=registry.label,
            version=self.header.version,
            installed_at=today,
            commit=self.shelf.commit,
            tree=self.tree,
            ref=pin,
            type="" if self.shelf.commit else home.type,
            via="" if home.url == registry.url else registry.url,
            follows=registry.ref,
            url=home.url,
            path=self.offer.path or ".",
            other={"requires": added} if added else {},
        )


def check_limits(name: str, files: int, size: int = 0) -> None:
    if files > MAX_FILES:
        raise BrainError(f"{name} is over the limit of {MAX_FILES:,} files a skill", TELL_OWNER)
    if size > MAX_BYTES:
        limit = f"{MAX_BYTES // 10**6} MB"
        raise BrainError(f"{name} is over the limit of {limit} a skill", TELL_OWNER)


def pack(offer: Offer, shelf: Shelf, root: str) -> Package:
    """The skill in the folder `root` of a shelf."""
    places = _Packer(offer.name, shelf, root).places()
    if skill.FILE not in places:
        raise BrainError(f"{offer.name} has no {skill.FILE}", TELL_OWNER)
    sizes = shelf.load(places.values())
    check_limits(offer.name, len(places), sum(sizes[place] for place in places.values()))
    return Package(offer, shelf, places)


def store(packages: Iterable[Package], repo: Repository) -> None:
    """Put packages into a repository's objects, so that a change can graft them."""
    places: dict[Shelf, set[str]] = defaultdict(set)
    for package in (packages := list(packages)):
        places[package.shelf].update(package.places.values())
    for shelf, paths in places.items():
        shelf.store(paths, repo)
    for package in packages:
        trees.tree_id(package.files, repo.objects.write)


class _Packer:
    """Keeps a link that stays inside the skill, and puts a copy in place of one that leaves."""

    def __init__(self, name: str, shelf: Shelf, root: str) -> None:
        self._name = name
        self._shelf = shelf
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
        check_limits(self._name, len(self._places))

    def _add_link(self, path: str, place: str, copying: tuple[str, ...]) -> None:
        real, stays = self._follow(path, place)
        is_file = real in self._shelf.modes
        if not is_file and not self._shelf.under(real):
            raise self._refusal(path, "is a link to something that is not in the registry")
        if stays and not copying and path not in (skill.FILE, skill.POSTINSTALL):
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
