"""The skills that a registry offers, by its manifest, its marketplace or its folders."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from brain_git.errors import BrainError, FormatError
from brain_git.formats import manifest, skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.manifest import MANIFEST, MARKETPLACE, Plugin
from brain_git.formats.skill import SkillHeader, is_legal_name
from brain_git.formats.sources import Source
from brain_git.formats.text import decode, fold, slug
from brain_git.formats.yaml_read import as_text
from brain_git.formats.yaml_write import key_line
from brain_git.git import trees
from brain_git.git.entries import EXECUTABLE, FILE, check_path
from brain_git.git.trees import Files
from brain_git.skills.registries.files import RegistryFiles

T = TypeVar("T")

TELL_OWNER = "ask the registry's owner to mend it"
_FIXTURE = re.compile(r"^tests?/|(?:^|/)(?:_*fixtures_*|__tests__|testdata|node_modules)/")
_MAX_HEADER_BYTES = 10_000_000


@dataclass(frozen=True)
class Offer:
    """A skill as a registry has it."""

    name: str
    header: SkillHeader
    """What the registry says of it. Fetching adds what the skill's own header says."""
    path: str
    registry: Source
    home: Source
    """Where its files are, which a marketplace may put in another repository."""
    contents: RegistryFiles | None
    """All the files there. None for a web server, which has only downloads."""
    files: Files = field(default_factory=dict, compare=False)
    """Empty until `Fetcher.fetch` has been called."""

    @property
    def commit(self) -> str:
        return self.contents.commit if self.contents else ""

    @cached_property
    def tree(self) -> str:
        return trees.tree_id(self.files)

    @cached_property
    def own_header(self) -> SkillHeader:
        return skill.parse(self.files[skill.FILE].read())

    def lock_entry(self, today: str, pin: str = "") -> LockEntry:
        registry, home = self.registry, self.home
        added = self.header.requires.without(self.own_header.requires).as_fields()
        return LockEntry(
            source=registry.label,
            version=self.header.version,
            installed_at=today,
            commit=self.commit,
            tree=self.tree,
            ref=pin,
            type="" if self.commit else home.type,
            via="" if home.url == registry.url else registry.url,
            follows=registry.ref,
            url=home.url,
            path=self.path or ".",
            other={"requires": added} if added else {},
        )


@dataclass
class Listing:
    """Both mappings are by folded name."""

    offers: dict[str, Offer] = field(default_factory=dict)
    broken: dict[str, BrainError] = field(default_factory=dict)
    pointers: list[Plugin] = field(default_factory=list)
    """Plugins in other repositories, which are fetched only when they may matter."""


def discover(contents: RegistryFiles, source: Source) -> Listing:
    described = [path for path in (MANIFEST, MARKETPLACE) if _is_file(contents, path)]
    if MANIFEST in described:
        listed = _parse(
            contents, source, MANIFEST, lambda text: from_manifest(text, source, contents)
        )
        if listed:
            return listed
    plugins = []
    if MARKETPLACE in described:
        plugins = _parse(contents, source, MARKETPLACE, manifest.parse_marketplace)
    listing = from_folders(contents, source, source, [p for p in plugins if not p.elsewhere])
    listing.pointers = [plugin for plugin in plugins if plugin.elsewhere]
    return listing


def from_manifest(text: str, source: Source, contents: RegistryFiles | None) -> Listing | None:
    if (entries := manifest.parse(text)) is None:
        return None
    listing = Listing()
    for name, fields in entries.items():
        try:
            header = skill.from_fields(fields)
            path = _entry_path(name, fields, header.fields, contents)
            listing.offers[fold(name)] = Offer(name, header, path, source, source, contents)
        except BrainError as error:
            place = f"{source.title}/{MANIFEST}"
            problem = FormatError(f"{name}: {error.message}", TELL_OWNER, key_line(text, name))
            listing.broken[fold(name)] = problem.at(place)
    return listing


def from_folders(
    contents: RegistryFiles,
    registry: Source,
    home: Source,
    plugins: Sequence[Plugin],
    within: str = "",
) -> Listing:
    """Every folder with a `SKILL.md`. Of several with one name, the likeliest original wins."""
    listing = Listing()
    files = [path for path in contents.under(within) if posixpath.basename(path) == skill.FILE]
    found = {posixpath.dirname(path): path for path in files}
    versions, named = _claims(contents, plugins, listing)
    wanted = [
        folder
        for folder in found
        if folder in named
        or not (_FIXTURE.search(folder[len(within) :].lstrip("/")) or _is_nested(folder, found))
    ]
    wanted.sort(key=lambda f: (f not in named, "/." in f"/{f}", f.count("/"), f))
    sizes = contents.load([found[folder] for folder in wanted])
    for folder in wanted:
        readable = _is_file(contents, found[folder]) and sizes[found[folder]] <= _MAX_HEADER_BYTES
        header = skill.parse(contents.read(found[folder])) if readable else SkillHeader()
        version = next((versions[up] for up in _lineage(folder) if up in versions), "")
        own = posixpath.basename(folder or home.url.rstrip("/").removesuffix(".git"))
        if name := next(filter(is_legal_name, (header.name, own, slug(own))), None):
            header = header.over(SkillHeader(version=version))
            offer = Offer(name, header, folder, registry, home, contents)
            listing.offers.setdefault(fold(name), offer)
        else:
            problem = f"{registry.title}: {found[folder]} has no name that is safe for a folder"
            listing.broken[fold(own)] = BrainError(problem, TELL_OWNER)
    return listing


def safe_folder(path: str) -> str:
    """A path from a registry as a folder inside it; empty for its root."""
    parts = [part for part in path.strip().split("/") if part not in ("", ".")]
    if re.match(r"[/\\~]|[A-Za-z]:", path.strip()):
        raise BrainError(f"{path!r} is not a safe path", TELL_OWNER)
    return check_path("/".join(parts)) if parts else ""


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


def _claims(
    contents: RegistryFiles, plugins: Sequence[Plugin], listing: Listing
) -> tuple[dict[str, str], set[str]]:
    """The version that plugins give each folder, and the folders that they name as skills."""
    versions: dict[str, str] = {}
    named: set[str] = set()
    for plugin in plugins:
        try:
            roots = [root for root in map(safe_folder, plugin.folders) if contents.under(root)]
            for root in roots[:1]:
                own = [safe_folder(posixpath.join(root or ".", path)) for path in plugin.skills]
                named.update(own)
                versions |= dict.fromkeys(own or [root], plugin.version)
        except BrainError as error:
            problem = f"{MARKETPLACE}: {plugin.name}: {error.message}"
            listing.broken[fold(plugin.name)] = BrainError(problem, TELL_OWNER)
    return versions, named


def _lineage(folder: str) -> list[str]:
    """A folder and those above it, ending with the root."""
    parts = folder.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), -1, -1)]


def _is_nested(folder: str, skills: Mapping[str, str]) -> bool:
    """A skill inside another is a part of it. One at the root does not swallow the rest."""
    return any(above in skills for above in _lineage(folder)[1:-1])


def _is_file(contents: RegistryFiles, path: str) -> bool:
    return contents.modes.get(path) in (FILE, EXECUTABLE)


def _parse(contents: RegistryFiles, source: Source, path: str, parser: Callable[[str], T]) -> T:
    try:
        manifest.check_size(contents.load([path])[path], path)
        return parser(decode(contents.read(path)))
    except FormatError as error:
        raise error.at(f"{source.title.rstrip('/')}/{path}") from None
