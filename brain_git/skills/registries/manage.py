"""`registry add`, `registry remove` and `registry build`."""

import posixpath
from hashlib import sha256
from itertools import takewhile
from typing import Any

from brain_git.errors import BrainError, NotFoundError, RefusedError, UsageError, errors_in, suggest
from brain_git.formats import skill, sources, yaml_edit, yaml_read
from brain_git.formats.skill import is_legal_name
from brain_git.formats.sources import Source, without_credentials
from brain_git.formats.text import count, fold, in_style_of
from brain_git.formats.trailers import Record
from brain_git.git.entries import EXECUTABLE, SYMLINK
from brain_git.skills.formats import manifest, specification
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import discovery, download
from brain_git.skills.registries.files import FolderFiles
from brain_git.skills.registries.offers import Offer
from brain_git.store.change import Change
from brain_git.store.view import View

_HEADING = "# Where this brain's skills come from. Registries are searched in order.\n"


def add(view: View, source: Source) -> Change:
    """Append a registry to the settings. A login in its address is not saved."""
    if not is_legal_name(source.name):
        raise UsageError(f"{source.name!r} cannot name a registry", "use letters, digits and `-`")
    path = view.layout.settings
    public = without_credentials(source.location)
    change = Change(f"add the registry {source.name}", record=Record("registry add"))
    if public != source.location:
        change.notes.append("the login in the address was not saved; use git's credential helper")
    known = Inventory(view).settings.registry(source.name)
    if known:
        if known == source._replace(location=public, name=known.name):
            return change
        raise BrainError(
            f"the registry {known.name} is already {known.url or 'built in'}",
            "choose another name, or remove that one first with `git brain registry remove`",
        )
    item = {"name": source.name, "type": source.type, sources.TYPES[source.type]: public}
    if source.ref:
        item["ref"] = source.ref
    if source.folder:
        item["folder"] = source.folder
    text = view.text(path) or _HEADING
    change.write(path, yaml_edit.append(text, _registries_key(text), item))
    return change


def remove(view: View, name: str) -> Change:
    """Take a registry out of the settings. Its skills stay installed."""
    inventory = Inventory(view)
    path = view.layout.settings
    names = [source.name for source in inventory.settings.registries]
    folded = list(map(fold, names))
    if fold(name) not in folded:
        hint = suggest(name, names, "`git brain registry list` shows them")
        raise NotFoundError(f"{path} lists no registry {name!r}", hint)
    number = folded.index(fold(name))
    text = view.text(path) or ""
    change = Change(f"remove the registry {name}", record=Record("registry remove"))
    change.write(path, yaml_edit.remove(text, [_registries_key(text), number]))
    label = inventory.settings.registries[number].label
    left = [skill for skill, entry in inventory.lock.installed.items() if entry.source == label]
    if left:
        change.notes.append(f"still installed, and updated from the same place: {', '.join(left)}")
    return change


def build(view: View, folder: str, *, files: bool) -> Change:
    """Describe the skills below a folder. What only the manifest says of a skill is kept."""
    path = posixpath.join(folder, manifest.MANIFEST)
    text = view.text(path) or ""
    with errors_in(path):
        old_fields = yaml_read.load_mapping(text)
        old_skills = manifest.parse(text) or {}
    if old_fields and "skills" not in old_fields:
        raise BrainError(f"{path} is not a registry's manifest", "move it, or name another folder")
    root = view.repo.top / folder
    contents = FolderFiles(root)
    skills = {}
    for offer in _publishable(view, folder, contents):
        packed = download.pack(offer, contents, offer.path)
        skills[offer.name] = _entry(packed, old_skills.get(offer.name), files)
    if not skills:
        raise NotFoundError(f"no folder in {root} holds a SKILL.md", "put each skill in a folder")
    fields = {"name": root.name} | old_fields
    fields.pop("skills", None)
    change = Change(
        f"describe {count(len(skills), 'skill')} in {path}", record=Record("registry build")
    )
    change.write(path, _leading_comments(text) + in_style_of(text, manifest.render(fields, skills)))
    return change


def _publishable(view: View, folder: str, contents: FolderFiles) -> list[Offer]:
    """The first skill of each name in a folder, but for templates and this brain's installs."""
    source = Source("local", str(view.repo.top / folder))
    listing = discovery.from_folders(contents, source, source, [])
    if listing.broken:
        raise next(iter(listing.broken.values()))
    inventory = Inventory(view)
    installed = set(map(inventory.folder_of, inventory.lock.installed))
    first: dict[str, Offer] = {}
    for offer in listing.offers:
        if offer.plugin or posixpath.join(folder, offer.path) in installed:
            continue
        if discovery.UNLISTED.search(offer.path) or discovery.is_internal(offer.header):
            continue
        first.setdefault(fold(offer.name), offer)
    _refuse_faulty(folder, contents, list(first.values()))
    return list(first.values())


def _refuse_faulty(folder: str, contents: FolderFiles, offers: list[Offer]) -> None:
    """Raise, with a finding for each fault, if other tools would drop any of these skills."""
    findings = []
    for offer in offers:
        path = posixpath.join(offer.path, skill.FILE)
        header = skill.parse(contents.read(path))
        for fault in specification.faults(header, posixpath.basename(offer.path)):
            findings.append(fault.at(posixpath.join(folder, path)).finding("skills", "fail"))
    if findings:
        raise RefusedError(findings, "other tools would drop these skills, so nothing was written")


def _entry(offer: Offer, old: Any, files: bool) -> dict[str, Any]:
    """A skill's entry in the manifest, over its `old` one. With `files`, it lists each file."""
    header = offer.header
    kept = dict(old) if isinstance(old, dict) else {}
    fields: dict[str, Any] = {
        "version": header.version,
        "description": header.description,
        "min_brain": header.min_brain,
        "engines": list(header.engines),
        "requires": header.requires.as_fields(),
        "path": offer.path or ".",
    }
    if kept.pop("files", None) or files:
        fields["files"] = [_file(offer, path) for path in sorted(offer.files)]
    # A field that the skill leaves empty keeps the manifest's value, as does any unknown field.
    merged = {key: value or kept.get(key) for key, value in fields.items()}
    merged |= {key: value for key, value in kept.items() if key not in fields}
    return {key: value for key, value in merged.items() if value}


def _file(offer: Offer, path: str) -> dict[str, Any]:
    """One file's item in a manifest: its path, its digest and whether it is executable."""
    mode = offer.files[path].mode
    if mode == SYMLINK:
        problem = f"{offer.name}: {path} is a link, which a web server cannot publish"
        raise BrainError(problem, "put a copy in its place")
    fields: dict[str, Any] = {"path": path, "sha256": sha256(offer.files[path].read()).hexdigest()}
    if mode == EXECUTABLE:
        fields["executable"] = True
    return fields


def _leading_comments(text: str) -> str:
    lines = text.splitlines(keepends=True)
    return "".join(takewhile(lambda line: line.startswith("#"), lines))


def _registries_key(text: str) -> str:
    """The key `registries`, in the letter case that the settings have it in."""
    for key in yaml_read.load_mapping(text):
        if key.lower() == "registries":
            return key
    return "registries"
