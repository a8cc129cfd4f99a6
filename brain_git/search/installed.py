"""What search knows of the installed skills: the name and description of each enabled one.

Listing them takes several git processes and the YAML reader. So the catalog remembers the list,
with a digest of the files that it was read from.
"""

import json
import os
from typing import TYPE_CHECKING, NamedTuple

from brain_git.formats.text import digest
from brain_git.git.snapshot import WorkTree
from brain_git.store.database import read_meta, write_meta
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.skills.inventory import Inventory

_META_KEY = "search skill list"


class Described(NamedTuple):
    name: str
    path: str
    """Of the file that has its header."""
    description: str
    is_bundled: bool
    """It came with the program."""


class _Inputs(NamedTuple):
    """Where a list of skills was read from, beside the lock and the settings."""

    folder: str
    configured_folder: str
    """As the lock or the settings name it, if they do. It may be a link to `folder`."""
    main_files: list[str]
    """The names that a file with a skill's header can have."""


def enabled_skills(view: View) -> list[Described]:
    """The enabled skills, as remembered if their files are unchanged. A broken lock raises."""
    if not isinstance(view.snapshot, WorkTree):
        return _described(_inventory(view))
    stored = view.catalog.run(read_meta).get(_META_KEY)
    if stored:
        memo = json.loads(stored)
        if memo["digest"] == _digest(view, _Inputs(*memo["inputs"])):
            return [Described(*fields) for fields in memo["skills"]]
    inventory = _inventory(view)
    inputs = _inputs(inventory)
    files_digest = _digest(view, inputs)  # Taken first, so that an edit meanwhile outdates it.
    skills = _described(inventory)
    notes = {_META_KEY: json.dumps({"inputs": inputs, "digest": files_digest, "skills": skills})}
    view.catalog.run(lambda connection: write_meta(connection, notes))
    return skills


def _inventory(view: View) -> "Inventory":
    from brain_git.skills.inventory import Inventory

    return Inventory(view)


def _inputs(inventory: "Inventory") -> _Inputs:
    """Where an inventory looks for skills."""
    from brain_git.skills.formats.plugin import MAIN_FILES

    recorded = inventory.lock.skills_dir if inventory.lock.installed else ""
    configured = recorded or inventory.settings.skills_dir or ""
    return _Inputs(inventory.folder, configured, list(MAIN_FILES))


def _described(inventory: "Inventory") -> list[Described]:
    """The enabled skills, read from their files."""
    from brain_git.formats.sources import BUILTIN

    skills = []
    for skill in inventory.all():
        if skill.header and not skill.disabled:
            path = f"{skill.folder}/{skill.file}"
            is_bundled = skill.locked is not None and skill.locked.type == BUILTIN.type
            skills.append(Described(skill.name, path, skill.header.description, is_bundled))
    return skills


def _digest(view: View, inputs: _Inputs) -> str:
    """A digest of all that decides the list of skills.

    The commit's tree stands for the files that a sparse checkout keeps off the disk.
    """
    snapshot = view.snapshot
    top = view.repo.top
    paths = [view.layout.lock, view.layout.settings]
    for main_file in inputs.main_files:
        for file in sorted((top / inputs.folder).glob(f"*/{main_file}")):
            paths.append(file.relative_to(top).as_posix())
    folder = inputs.configured_folder or view.layout.skills_folder(snapshot)
    parts = [snapshot.tree, os.path.realpath(top / folder)]
    for path in paths:
        parts += [path, digest(snapshot.read(path) or b"")]
    return digest(ascii(parts).encode())
