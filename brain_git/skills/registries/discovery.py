"""What a registry offers, going by its manifest, its marketplace or its folders."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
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
from brain_git.skills.registries.files import RegistryFiles
from brain_git.skills.registries.offers import TELL_OWNER, Listing, Offer, safe_folder

T = TypeVar("T")

_FIXTURE = re.compile(r"^tests?/|(?:^|/)(?:_*fixtures_*|__tests__|testdata|node_modules)/")
_USUAL = re.compile(r"(?:(?:\.[^/]+/)?skills/(?:[^/]+/){0,2})?[^/]*")
UNLISTED = re.compile(
    r"(?:^|/)(?:(?:dist|build|__pycache__)/|(?:readme|_*(?:skill[-_])?templates?)$)", re.IGNORECASE
)
_MAX_HEADER_BYTES = 10_000_000


def discover(contents: RegistryFiles, source: Source) -> Listing:
    if _is_file(contents, MANIFEST):
        listed = _parse(
            contents, source, MANIFEST, lambda text: from_manifest(text, source, contents)
        )
        if listed:
            listed.offers = [o for o in listed.offers if _holds(source.folder, o.path)]
            if listed.offers or not source.folder:
                return listed
    plugins = []
    if _is_file(contents, MARKETPLACE):
        plugins = _parse(contents, source, MARKETPLACE, manifest.parse_marketplace)
    own = [each for each in plugins if not each.elsewhere]
    listing = from_folders(contents, source, source, own, source.folder)
    listing.pointers = [each for each in plugins if each.elsewhere and not source.folder]
    return listing


def from_manifest(text: str, source: Source, contents: RegistryFiles | None) -> Listing | None:
    entries = manifest.parse(text)
    return None if entries is None else from_entries(entries, text, MANIFEST, source, contents)


def from_entries(
    entries: Mapping[str, Any], text: str, file: str, source: Source, contents: RegistryFiles | None
) -> Listing:
    listing = Listing(goes_by_name=True)
    for name, fields in entries.items():
        try:
            header = skill.from_fields(fields)
            path = _entry_path(name, fields, header.fields, contents)
            listing.offers.append(Offer(name, header, path, source, source, contents))
        except BrainError as error:
            problem = FormatError(f"{name}: {error.message}", TELL_OWNER, key_line(text, name))
            listing.broken[fold(name)] = problem.at(
                f"{source.title.removesuffix(f'/{file}')}/{file}"
            )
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
    def __init__(self, contents: RegistryFiles, registry: Source, home: Source, top: str) -> None:
        self._contents = contents
        self._registry = registry
        self._home = home
        self._top = top
        self._broken: dict[str, BrainError] = {}
        self._named: dict[str, Offer] = {}
        """The plugin of each folder that a marketplace names as a skill."""

    def listing(self, entries: Sequence[Plugin]) -> Listing:
        contents = self._contents
        found = {posixpath.dirname(p) for p in contents.under(self._top) if _is(p, skill.FILE)}
        manifests = [path for path in contents.modes if _is(path, plugin.MANIFEST)]
        folders = [f for f in found if not (self._is_fixture(f) or _is_nested(f, found))]
        # One request brings all the headers.
        contents.load([*manifests, *(posixpath.join(folder, skill.FILE) for folder in folders)])
        plugins = self._plugins(entries, manifests)
        wanted = {*folders, *found & self._named.keys()}
        skills = self._skills(wanted, plugins, is_marketplace=bool(entries))
        first: list[Offer] = []
        last: list[Offer] = []
        for each in (each for each in plugins if _holds(self._top, each.path)):
            own = [(fold(one.name), one.path) for one in skills if one.within is each]
            is_more = bool(set(each.kinds) - {"skills"}) or not own
            if (fold(each.name), each.path) in own:
                continue  # The skill's own folder is the plugin.
            # A plugin that is only skills is listed as those, and one skill goes before it.
            (first if is_more or own[1:] else last).append(replace(each, is_listed=is_more))
        offers = [*first, *sorted(skills, key=lambda offer: not offer.is_listed), *last]
        return Listing(offers, self._broken)

    def _plugins(self, entries: Sequence[Plugin], manifests: Sequence[str]) -> list[Offer]:
        plugins = []
        for entry in entries:
            try:
                roots = [r for r in map(safe_folder, entry.folders) if self._contents.under(r)]
                for root in roots[:1]:
                    plugins.append(self._plugin(root, entry))
                    folders = (safe_folder(posixpath.join(root or ".", p)) for p in entry.skills)
                    self._named = dict.fromkeys(folders, plugins[-1]) | self._named
            except BrainError as error:
                problem = f"{MARKETPLACE}: {entry.name}: {error.message}"
                self._broken[fold(entry.name)] = BrainError(problem, TELL_OWNER)
        known = {each.path for each in plugins}
        for root in (path.removesuffix(plugin.MANIFEST).rstrip("/") for path in manifests):
            if root not in known and not self._is_fixture(root):
                plugins.append(self._plugin(root, Plugin("", "", [], [], None)))
        return [each for each in plugins if each.name]

    def _plugin(self, root: str, entry: Plugin) -> Offer:
        path = posixpath.join(root, plugin.MANIFEST)
        own = self._header(path)
        header = own.over(SkillHeader(description=entry.description, version=entry.version))
        name = self._name(entry.name or own.name, root)
        places = [place for _, place in plugin.PARTS.values()]
        paths = [place for place in places if self._has(posixpath.join(root, place))]
        adds = path not in self._contents.modes or any(key in entry.entry for key in plugin.KEYS)
        declares = (entry.entry or {"name": name}) if adds else {}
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
        """Copies of one skill are offered once, and different skills of one name all are."""
        roots = {each.path: each for each in reversed(plugins) if "skills" not in each.declares}
        installed = self._installed_there()
        has_usual = not is_marketplace and any(
            self._inside(f).startswith("skills/") for f in folders
        )
        found: dict[str, list[Offer]] = {}
        for folder in sorted(
            folders, key=lambda f: (f not in self._named, _is_hidden(f), f.count("/"), f)
        ):
            header = self._header(posixpath.join(folder, skill.FILE))
            if not (name := self._name(header.name, folder)):
                problem = (
                    f"{self._registry.title}: {posixpath.join(folder, skill.FILE)} has no name "
                    "that is safe for a folder"
                )
                self._broken[fold(posixpath.basename(folder))] = BrainError(problem, TELL_OWNER)
                continue
            owners = (self._named.get(up) or roots.get(up) for up in _lineage(folder))
            owner = next(filter(None, owners), None)
            inside = self._inside(folder)
            is_aside = (
                UNLISTED.search(inside)
                # Agents choose a skill by its description; a plugin's need none.
                or not (owner or header.description or "link" in header.fields)
                or (has_usual and not _USUAL.fullmatch(inside) and not (owner and owner.path))
                or (_is_hidden(inside) and fold(name) in installed)
            )
            is_listed = (folder in self._named or not is_aside) and not is_internal(header)
            header = header.over(SkillHeader(version=owner.header.version if owner else ""))
            rivals = found.setdefault(fold(name), [])
            if not any(self._is_copy(folder, rival) for rival in rivals):
                group = _group(folder, owner, {rival.group for rival in rivals})
                offer = self._offer(name, header, folder)
                rivals.append(replace(offer, within=owner, group=group, is_listed=is_listed))
        return [offer for rivals in found.values() for offer in rivals]

    def _is_copy(self, folder: str, first: Offer) -> bool:
        """Repositories keep a copy for each agent in its hidden folder, often slightly changed."""
        one, other = (posixpath.join(path, skill.FILE) for path in (folder, first.path))
        is_same = self._contents.file(one) == self._contents.file(other)
        return first.is_listed and (is_same or _is_hidden(folder))

    def _installed_there(self) -> set[str]:
        """The skills that the repository has only installed for its own agents."""
        with suppress(FormatError):
            if _is_file(self._contents, npx_lock.FILE):
                entries = _parse(self._contents, self._home, npx_lock.FILE, npx_lock.parse)
                return {fold(entry.name) for entry in entries}
        return set()

    def _has(self, path: str) -> bool:
        return path in self._contents.modes or bool(self._contents.under(path.rstrip("/")))

    def _offer(self, name: str, header: SkillHeader, folder: str) -> Offer:
        return Offer(name, header, folder, self._registry, self._home, self._contents)

    def _header(self, path: str) -> SkillHeader:
        contents = self._contents
        if _is_file(contents, path) and contents.load([path])[path] <= _MAX_HEADER_BYTES:
            return plugin.header(path, contents.read(path))
        # What a link leads to is read only when the skill is fetched.
        return SkillHeader(fields={"link": path} if path in contents.modes else {})

    def _name(self, given: str, folder: str) -> str:
        own = posixpath.basename(folder or self._home.url.rstrip("/").removesuffix(".git"))
        return next(filter(is_legal_name, (given, own, slug(own))), "")

    def _inside(self, folder: str) -> str:
        return folder.removeprefix(self._top).lstrip("/")

    def _is_fixture(self, folder: str) -> bool:
        return bool(_FIXTURE.search(self._inside(folder)))


def is_internal(header: SkillHeader) -> bool:
    metadata = header.fields.get("metadata")
    return isinstance(metadata, dict) and as_bool(metadata.get("internal"))


def _group(folder: str, owner: Offer | None, taken: set[str]) -> str:
    parents = [part for part in folder.split("/")[:-1] if part != "skills"]
    names = [owner.name if owner else "", slug(" ".join(parents)), slug(folder)]
    names = names if taken or parents else names[:1]
    return next((name for name in names if name and name not in taken), "")


def _entry_path(
    name: str, raw: Any, fields: Mapping[str, Any], contents: RegistryFiles | None
) -> str:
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


def _lineage(folder: str) -> list[str]:
    """A folder and those above it, ending with the root."""
    parts = folder.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), -1, -1)]


def _is_nested(folder: str, skills: set[str]) -> bool:
    """A skill inside another is a part of it. One at the root does not swallow the rest."""
    return any(above in skills for above in _lineage(folder)[1:-1])


def _holds(top: str, folder: str) -> bool:
    return not top or within(folder, [top])


def _is_hidden(folder: str) -> bool:
    return "/." in f"/{folder}"


def _is(path: str, name: str) -> bool:
    return f"/{path}".endswith(f"/{name}")


def _is_file(contents: RegistryFiles, path: str) -> bool:
    return contents.modes.get(path) in (FILE, EXECUTABLE)


def _parse(contents: RegistryFiles, source: Source, path: str, parser: Callable[[str], T]) -> T:
    with errors_in(f"{source.title.rstrip('/')}/{path}"):
        manifest.check_size(contents.load([path])[path], path)
        return parser(decode(contents.read(path)))
