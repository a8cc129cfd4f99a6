"""What a registry offers, going by its manifest, its marketplace or its folders."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

from brain_git.errors import BrainError, FormatError, errors_in
from brain_git.formats import skill
from brain_git.formats.skill import SkillHeader, is_legal_name
from brain_git.formats.sources import Source
from brain_git.formats.text import decode, fold, slug
from brain_git.formats.yaml_read import as_bool, as_text
from brain_git.formats.yaml_write import key_line
from brain_git.git.entries import EXECUTABLE, FILE, within
from brain_git.skills.formats import manifest, npx_lock, plugin
from brain_git.skills.formats.manifest import MANIFEST, MARKETPLACE, Plugin
from brain_git.skills.registries.files import RegistryFiles, is_hidden
from brain_git.skills.registries.offers import TELL_OWNER, Listing, Offer, safe_folder

T = TypeVar("T")

_FIXTURE = re.compile(r"^tests?/|(?:^|/)(?:_*fixtures_*|__tests__|testdata|node_modules)/")
_USUAL = re.compile(r"(?:(?:\.[^/]+/)?skills/(?:[^/]+/){0,2})?[^/]*")
UNLISTED = re.compile(
    r"(?:^|/)(?:(?:dist|build|__pycache__)/|(?:readme|_*(?:skill[-_])?templates?)$)", re.IGNORECASE
)
_MAX_HEADER_BYTES = 10_000_000


def discover(contents: RegistryFiles, source: Source) -> Listing:
    """All that a registry offers: what its manifest lists, or else its plugins and folders."""
    listing = _from_manifest(contents, source)
    if listing and (listing.offers or not source.folder):
        return listing
    plugins = []
    if _is_file(contents, MARKETPLACE):
        plugins = _parse(contents, source, MARKETPLACE, manifest.parse_marketplace)
    own = [entry for entry in plugins if not entry.elsewhere]
    listing = from_folders(contents, source, source, own, source.folder)
    if not source.folder:
        listing.pointers = [entry for entry in plugins if entry.elsewhere]
    return listing


def _from_manifest(contents: RegistryFiles, source: Source) -> Listing | None:
    """The skills that `manifest.yaml` lists in the source's folder. None without such a file."""

    def read(text: str) -> Listing | None:
        entries = manifest.parse(text)
        if entries is None:
            return None
        listing = from_entries(entries, text, MANIFEST, source, contents)
        listing.offers = [offer for offer in listing.offers if _holds(source.folder, offer.path)]
        return listing

    if not _is_file(contents, MANIFEST):
        return None
    return _parse(contents, source, MANIFEST, read)


def from_entries(
    entries: Mapping[str, Any], text: str, file: str, source: Source, contents: RegistryFiles | None
) -> Listing:
    """An offer for each entry of a manifest.

    A bad entry is listed as broken, with its line in `file`.
    """
    listing = Listing(goes_by_name=True)
    for name, fields in entries.items():
        try:
            header = skill.from_fields(fields)
            path = _entry_path(name, fields, header.fields, contents)
            listing.offers.append(Offer(name, header, path, source, source, contents))
        except BrainError as error:
            problem = FormatError(f"{name}: {error.message}", TELL_OWNER, key_line(text, name))
            registry = source.title.removesuffix(f"/{file}")
            listing.broken[fold(name)] = problem.at(f"{registry}/{file}")
    return listing


def from_folders(
    contents: RegistryFiles,
    registry: Source,
    home: Source,
    entries: Sequence[Plugin],
    top: str = "",
) -> Listing:
    """The plugins and the folders with a `SKILL.md` at or below `top`."""
    return _Folders(contents, registry, home, top).listing(entries)


class _Folders:
    """Finds the plugins and skills of a registry that has no manifest, by its folders."""

    def __init__(self, contents: RegistryFiles, registry: Source, home: Source, top: str) -> None:
        self._contents = contents
        self._registry = registry
        self._home = home
        self._top = top
        self._broken: dict[str, BrainError] = {}
        self._named: dict[str, Offer] = {}
        """The plugin of each folder that a marketplace names as a skill."""

    def listing(self, entries: Sequence[Plugin]) -> Listing:
        """The offers at or below the top folder. `entries` are a marketplace's own plugins."""
        contents = self._contents
        headers = [path for path in contents.under(self._top) if _is_named(path, skill.FILE)]
        manifests = [path for path in contents.modes if _is_named(path, plugin.MANIFEST)]
        candidates = set(map(posixpath.dirname, headers))
        folders = set()
        for folder in candidates:
            if not self._is_fixture(folder) and not _is_nested(folder, candidates):
                folders.add(folder)
        # One request brings all the headers.
        contents.load([*manifests, *(posixpath.join(folder, skill.FILE) for folder in folders)])
        plugins = self._plugins(entries, manifests)
        folders |= candidates & self._named.keys()
        skills = self._skills(folders, plugins, is_marketplace=bool(entries))
        plugins = [offer for offer in plugins if _holds(self._top, offer.path)]
        return Listing(_in_order(plugins, skills), self._broken)

    def _plugins(self, entries: Sequence[Plugin], manifests: Sequence[str]) -> list[Offer]:
        """The plugins that the marketplace lists, and then those that only have a manifest."""
        plugins = []
        for entry in entries:
            try:
                roots = [
                    root for root in map(safe_folder, entry.folders) if self._contents.under(root)
                ]
                if roots:
                    offer = self._plugin(roots[0], entry)
                    plugins.append(offer)
                    self._claim_skills(offer, entry.skills)
            except BrainError as error:
                problem = f"{MARKETPLACE}: {entry.name}: {error.message}"
                self._broken[fold(entry.name)] = BrainError(problem, TELL_OWNER)
        listed = {offer.path for offer in plugins}
        for path in manifests:
            root = path.removesuffix(plugin.MANIFEST).rstrip("/")
            if root not in listed and not self._is_fixture(root):
                plugins.append(self._plugin(root, Plugin("", "", [], [], None)))
        return [offer for offer in plugins if offer.name]

    def _claim_skills(self, owner: Offer, paths: Sequence[str]) -> None:
        """Record these folders as a plugin's skills, unless an earlier plugin named them."""
        folders = [safe_folder(posixpath.join(owner.path or ".", path)) for path in paths]
        for folder in folders:
            self._named.setdefault(folder, owner)

    def _plugin(self, root: str, entry: Plugin) -> Offer:
        """The offer of the plugin in a folder, from its manifest and its marketplace entry."""
        path = posixpath.join(root, plugin.MANIFEST)
        own = self._header(path)
        header = own.over(SkillHeader(description=entry.description, version=entry.version))
        name = self._name(entry.name or own.name, root)
        places = [place for _, place in plugin.PARTS.values()]
        paths = [place for place in places if self._contents.has(posixpath.join(root, place))]
        declares: Mapping[str, Any] = {}
        if path not in self._contents.modes or any(key in entry.entry for key in plugin.KEYS):
            declares = entry.entry or {"name": name}
        return replace(
            self._offer(name, header, root),
            plugin=name,
            declares=declares,
            kinds=tuple(plugin.kinds(paths, {**declares, **own.fields})),
            former_names=entry.former_names,
        )

    def _skills(
        self, folders: set[str], plugins: Sequence[Offer], *, is_marketplace: bool
    ) -> list[Offer]:
        """The offers of the skills in these folders.

        Copies of one skill are offered once, and different skills of one name all are.
        """
        roots = {offer.path: offer for offer in reversed(plugins) if "skills" not in offer.declares}
        installed = self._installed_there()
        has_skills_folder = any(self._inside(folder).startswith("skills/") for folder in folders)
        usual_only = has_skills_folder and not is_marketplace
        by_name: dict[str, list[Offer]] = {}
        for folder in sorted(folders, key=self._precedence):
            offer = self._skill(folder, self._owner(folder, roots))
            if not offer:
                continue
            rivals = by_name.setdefault(fold(offer.name), [])
            if any(self._is_copy(folder, rival) for rival in rivals):
                continue
            is_aside = self._is_aside(offer, installed, usual_only=usual_only)
            is_listed = not is_aside and not is_internal(offer.header)
            group = _group(folder, offer.within, {rival.group for rival in rivals})
            rivals.append(replace(offer, group=group, is_listed=is_listed))
        return list(chain.from_iterable(by_name.values()))

    def _precedence(self, folder: str) -> tuple[bool, bool, int, str]:
        """A sort key: folders that the marketplace names first, then visible ones, then shallow."""
        return folder not in self._named, is_hidden(folder), folder.count("/"), folder

    def _owner(self, folder: str, roots: Mapping[str, Offer]) -> Offer | None:
        """The nearest plugin that names or holds a folder."""
        for above in _with_parents(folder):
            owner = self._named.get(above) or roots.get(above)
            if owner:
                return owner
        return None

    def _skill(self, folder: str, owner: Offer | None) -> Offer | None:
        """The offer of the skill in a folder. One with no safe name is recorded as broken."""
        path = posixpath.join(folder, skill.FILE)
        header = self._header(path)
        name = self._name(header.name, folder)
        if not name:
            problem = f"{self._registry.title}: {path} has no name that is safe for a folder"
            self._broken[fold(posixpath.basename(folder))] = BrainError(problem, TELL_OWNER)
            return None
        if owner:
            header = header.over(SkillHeader(version=owner.header.version))
        return replace(self._offer(name, header, folder), within=owner)

    def _is_aside(self, offer: Offer, installed: set[str], *, usual_only: bool) -> bool:
        """Whether a skill looks like a template, a sample or the repository's own install."""
        if offer.path in self._named:
            return False
        inside = self._inside(offer.path)
        if UNLISTED.search(inside):
            return True
        # Agents choose a skill by its description; a plugin's need none.
        if not (offer.within or offer.header.description or "link" in offer.header.fields):
            return True
        is_in_plugin_folder = offer.within and offer.within.path
        if usual_only and not _USUAL.fullmatch(inside) and not is_in_plugin_folder:
            return True
        return is_hidden(inside) and fold(offer.name) in installed

    def _is_copy(self, folder: str, first: Offer) -> bool:
        """Whether the skill in a folder only repeats an earlier one of its name.

        Repositories keep a copy for each agent in its hidden folder, often slightly changed.
        """
        header = self._contents.file(posixpath.join(folder, skill.FILE))
        is_same = header == self._contents.file(posixpath.join(first.path, skill.FILE))
        return first.is_listed and (is_same or is_hidden(folder))

    def _installed_there(self) -> set[str]:
        """The skills that the repository has only installed for its own agents."""
        with suppress(FormatError):
            if _is_file(self._contents, npx_lock.FILE):
                entries = _parse(self._contents, self._home, npx_lock.FILE, npx_lock.parse)
                return {fold(entry.name) for entry in entries}
        return set()

    def _offer(self, name: str, header: SkillHeader, folder: str) -> Offer:
        return Offer(name, header, folder, self._registry, self._home, self._contents)

    def _header(self, path: str) -> SkillHeader:
        """What the main file at a path says. Empty if it is absent, too large or a link."""
        contents = self._contents
        if _is_file(contents, path) and contents.load([path])[path] <= _MAX_HEADER_BYTES:
            return plugin.header(path, contents.read(path))
        # What a link leads to is read only when the skill is fetched.
        return SkillHeader(fields={"link": path} if path in contents.modes else {})

    def _name(self, stated: str, folder: str) -> str:
        """The stated name if it is legal, else one made from the folder's. Empty if neither is."""
        folder_name = posixpath.basename(folder or self._home.url.rstrip("/").removesuffix(".git"))
        for name in (stated, folder_name, slug(folder_name)):
            if is_legal_name(name):
                return name
        return ""

    def _inside(self, folder: str) -> str:
        """A folder's path from the top folder."""
        return folder.removeprefix(self._top).lstrip("/")

    def _is_fixture(self, folder: str) -> bool:
        return bool(_FIXTURE.search(self._inside(folder)))


def is_internal(header: SkillHeader) -> bool:
    """Whether a skill's author has marked it with `metadata.internal`."""
    metadata = header.fields.get("metadata")
    return isinstance(metadata, dict) and as_bool(metadata.get("internal"))


def _in_order(plugins: Sequence[Offer], skills: Sequence[Offer]) -> list[Offer]:
    """Plugins and skills, ordered so that the first of each name is what the bare name means.

    A plugin that is only skills is listed as those, and if it has just one, that goes before it.
    """
    before = []
    after = []
    for whole in plugins:
        own = [offer for offer in skills if offer.within is whole]
        if any(fold(offer.name) == fold(whole.name) and offer.path == whole.path for offer in own):
            continue  # The skill's own folder is the plugin.
        is_listed = bool(set(whole.kinds) - {"skills"}) or not own
        if is_listed or len(own) > 1:
            before.append(replace(whole, is_listed=is_listed))
        else:
            after.append(replace(whole, is_listed=False))
    listed_first = sorted(skills, key=lambda offer: not offer.is_listed)
    return [*before, *listed_first, *after]


def _group(folder: str, owner: Offer | None, taken: set[str]) -> str:
    """A word that tells a skill from its namesakes: its plugin, its parent folders or its path."""
    parents = [part for part in folder.split("/")[:-1] if part != "skills"]
    names = [owner.name] if owner else []
    if taken or parents:
        names += [slug(" ".join(parents)), slug(folder)]
    for name in names:
        if name and name not in taken:
            return name
    return ""


def _entry_path(
    name: str, raw: Any, fields: Mapping[str, Any], contents: RegistryFiles | None
) -> str:
    """The folder of a skill that a manifest lists. Raises if the entry is not usable."""
    if not is_legal_name(name):
        raise BrainError("that is not a safe name for a skill", TELL_OWNER)
    if raw and not isinstance(raw, dict):
        raise BrainError("the entry is not a mapping", TELL_OWNER)
    given = as_text(fields.get("path"))
    paths = [safe_folder(given)] if given else [f"skills/{name}", name]
    for path in paths:
        if not contents or posixpath.join(path, skill.FILE) in contents.modes:
            return path
    raise BrainError(f"there is no {posixpath.join(paths[0], skill.FILE)}", TELL_OWNER)


def _with_parents(folder: str) -> list[str]:
    """A folder and those above it, ending with the root."""
    parts = folder.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), -1, -1)]


def _is_nested(folder: str, skills: set[str]) -> bool:
    """Whether a folder is inside one of the skills.

    A skill inside another is a part of it. One at the root does not swallow the rest.
    """
    return any(above in skills for above in _with_parents(folder)[1:-1])


def _holds(top: str, folder: str) -> bool:
    """Whether a folder is at or below `top`. The empty top is the root."""
    return not top or within(folder, [top])


def _is_named(path: str, name: str) -> bool:
    return f"/{path}".endswith(f"/{name}")


def _is_file(contents: RegistryFiles, path: str) -> bool:
    return contents.modes.get(path) in (FILE, EXECUTABLE)


def _parse(contents: RegistryFiles, source: Source, path: str, parser: Callable[[str], T]) -> T:
    """One of a registry's files as data, within the limit for a manifest."""
    with errors_in(f"{source.title.rstrip('/')}/{path}"):
        manifest.check_size(contents.load([path])[path], path)
        return parser(decode(contents.read(path)))
