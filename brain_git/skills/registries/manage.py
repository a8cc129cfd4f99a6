"""`registry add`, `registry remove` and `registry build`."""

import posixpath
from hashlib import sha256
from typing import Any

from brain_git.errors import BrainError, FormatError, NotFoundError, UsageError, errors_in, suggest
from brain_git.formats import skill, sources, yaml_edit, yaml_read
from brain_git.formats.skill import is_legal_name
from brain_git.formats.sources import Source, without_credentials
from brain_git.formats.text import count, fold, in_style_of
from brain_git.git.entries import EXECUTABLE, SYMLINK
from brain_git.skills.formats import manifest
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import discovery, download
from brain_git.skills.registries.files import FolderFiles
from brain_git.skills.registries.offers import Offer
from brain_git.store.change import Change
from brain_git.store.view import View

_HEADING = "# Where this brain's skills come from. Registries are searched in order.\n"


def add(view: View, source: Source) -> Change:
    if not is_legal_name(source.name):
        raise UsageError(f"{source.name!r} cannot name a registry", "use letters, digits and `-`")
    path, public = view.layout.settings, without_credentials(source.location)
    change = Change(f"add the registry {source.name}", trailers=[("Brain-Op", "registry add")])
    if public != source.location:
        change.notes.append("the login in the address was not saved; use git's credential helper")
    if known := Inventory(view).settings.registry(source.name):
        if known == source._replace(location=public, name=known.name):
            return change
        raise BrainError(
            f"the registry {known.name} is already {known.url or 'built in'}",
            "choose another name, or remove that one first with `git brain registry remove`",
        )
    item = {"name": source.name, "type": source.type, sources.TYPES[source.type]: public}
    item |= {"ref": source.ref} if source.ref else {}
    item |= {"folder": source.folder} if source.folder else {}
    text = view.text(path) or _HEADING
    change.write(path, yaml_edit.append(text, _registries_key(text), item))
    return change


def remove(view: View, name: str) -> Change:
    inventory, path = Inventory(view), view.layout.settings
    names = [source.name for source in inventory.settings.registries]
    if fold(name) not in (folded := list(map(fold, names))):
        hint = suggest(name, names, "`git brain registry list` shows them")
        raise NotFoundError(f"{path} lists no registry {name!r}", hint)
    number, text = folded.index(fold(name)), view.text(path) or ""
    change = Change(f"remove the registry {name}", trailers=[("Brain-Op", "registry remove")])
    change.write(path, yaml_edit.remove(text, [_registries_key(text), number]))
    label = inventory.settings.registries[number].label
    if left := [
        skill for skill, entry in inventory.lock.installed.items() if entry.source == label
    ]:
        change.notes.append(f"still installed, and updated from the same place: {', '.join(left)}")
    return change


def build(view: View, folder: str, *, files: bool) -> Change:
    """Describe the skills below a folder. What only the manifest says of a skill is kept."""
    path, root = posixpath.join(folder, manifest.MANIFEST), view.repo.top / folder
    source, contents, text = Source("local", str(root)), FolderFiles(root), view.text(path) or ""
    with errors_in(path):
        top, old = yaml_read.load_mapping(text), manifest.parse(text) or {}
    if top and "skills" not in top:
        raise BrainError(f"{path} is not a registry's manifest", "move it, or name another folder")
    listing = discovery.from_folders(contents, source, source, [])
    if listing.broken:
        raise next(iter(listing.broken.values()))
    # What this brain has installed for its own agents is not on offer.
    inventory = Inventory(view)
    installed = set(map(inventory.folder_of, inventory.lock.installed))
    first: dict[str, Offer] = {}
    for offer in listing.offers:
        if offer.plugin or posixpath.join(folder, offer.path) in installed:
            continue
        if discovery.UNLISTED.search(offer.path) or discovery.is_internal(offer.header):
            continue
        if not offer.header.fields:
            raise FormatError(
                "there is no header, so no agent would use this skill",
                "start the file with its `name` and `description`, between two lines of `---`",
                path=posixpath.join(folder, offer.path, skill.FILE),
            )
        first.setdefault(fold(offer.name), offer)
    found = list(first.values())
    if not found:
        raise NotFoundError(f"no folder in {root} holds a SKILL.md", "put each skill in a folder")
    skills = {
        offer.name: _entry(download.pack(offer, contents, offer.path), old.get(offer.name), files)
        for offer in found
    }
    top = {"name": root.name} | {key: value for key, value in top.items() if key != "skills"}
    comments = "".join(_leading_comments(text))
    change = Change(f"describe {count(len(skills), 'skill')} in {path}")
    change.trailers.append(("Brain-Op", "registry build"))
    change.write(path, comments + in_style_of(text, manifest.render(top, skills)))
    return change


def _entry(found: Offer, old: Any, files: bool) -> dict[str, Any]:
    header, kept = found.header, dict(old) if isinstance(old, dict) else {}
    fields: dict[str, Any] = {
        "version": header.version,
        "description": header.description,
        "min_brain": header.min_brain,
        "engines": list(header.engines),
        "requires": header.requires.as_fields(),
        "path": found.path or ".",
    }
    if kept.pop("files", None) or files:
        fields["files"] = [_file(found, path) for path in sorted(found.files)]
    # A field that the skill leaves empty keeps the manifest's value, as does any unknown field.
    merged = {key: value or kept.get(key) for key, value in fields.items()}
    merged |= {key: value for key, value in kept.items() if key not in fields}
    return {key: value for key, value in merged.items() if value}


def _file(found: Offer, path: str) -> dict[str, Any]:
    mode = found.files[path].mode
    if mode == SYMLINK:
        problem = f"{found.name}: {path} is a link, which a web server cannot publish"
        raise BrainError(problem, "put a copy in its place")
    fields: dict[str, Any] = {"path": path, "sha256": sha256(found.files[path].read()).hexdigest()}
    return fields | ({"executable": True} if mode == EXECUTABLE else {})


def _leading_comments(text: str) -> list[str]:
    lines = text.splitlines(keepends=True)
    return lines[: next((n for n, line in enumerate(lines) if line[0] != "#"), len(lines))]


def _registries_key(text: str) -> str:
    keys = yaml_read.load_mapping(text)
    return next((key for key in keys if key.lower() == "registries"), "registries")
