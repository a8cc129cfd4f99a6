"""Finding the brain that serves a repository, and telling which kind it is."""

import json
import posixpath
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from brain_git.errors import BrainError, FormatError, NotFoundError
from brain_git.formats import yaml_read
from brain_git.formats.text import clean, decode
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.store.layout.base import Layout
from brain_git.store.layout.names import PREFERENCES
from brain_git.store.layout.personal import PersonalLayout
from brain_git.store.layout.project import USUAL_ROOT, ProjectLayout
from brain_git.store.layout.rules import EVERY_REPOSITORY, ONE_REPOSITORY

_MEANS_THE_ROOT = ("", ".", "true", "yes", "on", "1")
"""The values of the setting `vault` that name no folder of their own."""


def locate(home: Repository, files: Snapshot | None = None) -> tuple[Repository, Layout]:
    """The repository that holds the brain which serves `home`, and that brain's layout.

    Its signs are looked for in `files`, by default the work tree.
    """
    files = files or WorkTree(home)
    target = _redirect(home, files)
    if target is None and _is_personal_at_top(files):
        return home, configured(bare_layout(home, "", personal=True), files)
    folder = (target or home.top / USUAL_ROOT).resolve()
    repo = _holder(home, folder)
    is_personal = (folder / "boot/brain.md").is_file() and not (folder / "pages").is_dir()
    root = folder.relative_to(repo.top).as_posix()
    bare = bare_layout(repo, root, personal=is_personal, redirected=target is not None)
    return repo, configured(bare, files if repo is home else WorkTree(repo))


def bare_layout(repo: Repository, root: str, *, personal: bool, redirected: bool = False) -> Layout:
    """The layout of a brain in a folder of a repository, before its settings are read."""
    kind = PersonalLayout if personal else ProjectLayout
    reach = EVERY_REPOSITORY if repo.is_global else ONE_REPOSITORY
    return kind("" if root == "." else root, redirected=redirected, reach=reach)


def _holder(home: Repository, folder: Path) -> Repository:
    """The repository that a folder is in, or will be in once it is made."""
    if home.is_bare and folder.is_relative_to(home.top):
        return home
    nearest = folder
    while not nearest.exists():
        nearest = nearest.parent
    if not nearest.is_dir():
        raise BrainError(
            f"{nearest} is in the way: the brain's folder should be there",
            f'move it, or name another folder as "brainRoot" in {PREFERENCES}',
        )
    tops = [above for above in (nearest, *nearest.parents) if (above / ".git").exists()]
    if tops and tops[0] == home.top:
        return home
    try:
        return Repository(nearest)
    except NotFoundError:
        raise NotFoundError(
            f"the brain at {folder} is not in a git repository",
            f"run `git init {folder}`, or correct brainRoot in {PREFERENCES}",
        ) from None


def _is_personal_at_top(files: Snapshot) -> bool:
    """Whether the top of the repository is a personal brain.

    Settings that were put at the top by mistake do not hide a project's brain.
    """
    if files.exists("boot/brain.md"):
        return True
    personal = PersonalLayout("")
    if not files.exists(personal.settings):
        return False
    return files.exists(personal.lock) or not files.exists(ProjectLayout(USUAL_ROOT).lock)


def configured(bare: Layout, files: Snapshot) -> Layout:
    """A layout with the documents and the vault that the team's settings name."""
    settings = read_settings(bare, files)
    if not settings:
        return bare
    listed = [plain_path(typed) for typed in yaml_read.as_list(settings.get("documents"))]
    layout = replace(
        bare,
        documents=tuple(dict.fromkeys(path for path in listed if path)),
        named_skills_folder=plain_path(yaml_read.as_setting(settings.get("skills_dir"))),
    )
    if bare.rules.may_be_vault and yaml_read.as_bool(settings.get("vault")):
        return _as_vault(layout, files, plain_path(yaml_read.as_setting(settings["vault"])))
    return layout


def _as_vault(layout: Layout, files: Snapshot, folder: str) -> Layout:
    """A personal brain's layout, with the notes of the vault in a folder as its pages."""
    # Imported late, since most brains are no vault.
    from brain_git.formats import vault
    from brain_git.store.layout.vault import VaultLayout

    if folder.lower() in _MEANS_THE_ROOT:
        folder = layout.root
    skills = layout.named_skills_folder
    if not skills and _holds_skills(files.repo.top / layout.path("skills")):
        skills = layout.path("skills")
    return VaultLayout(
        layout.root,
        redirected=layout.redirected,
        reach=layout.reach,
        documents=layout.documents,
        named_skills_folder=skills,
        wiki_name=spelled(layout, files, "wiki"),
        diary_name=spelled(layout, files, "diary"),
        obsidian=vault.load(folder, files.read),
    )


def _holds_skills(folder: Path) -> bool:
    return (folder / ".gitkeep").exists() or any(folder.glob("*/SKILL.md"))


def spelled(layout: Layout, files: Snapshot, name: str) -> str:
    """A name as the brain's root already has it. On macOS, `Wiki/` and `wiki/` are one folder."""
    present = sorted(child.name for child in (files.repo.top / layout.root).glob("*"))
    if name in present:
        return name
    for spelling in present:
        if spelling.lower() == name.lower():
            return spelling
    return name


def read_settings(layout: Layout, files: Snapshot) -> dict[str, Any]:
    """The team's settings, or none if they mention neither documents nor a vault.

    Broken ones are read as far as they can be, and `doctor` reports them.
    """
    text = (files.read(layout.settings) or b"").decode(errors="replace")
    if not re.search("documents|vault", text, re.IGNORECASE):
        return {}
    try:
        settings = yaml_read.load_mapping(text)
    except FormatError:
        settings = yaml_read.salvage(text)
    return {key.lower(): value for key, value in settings.items()}


def plain_path(typed: str) -> str:
    """A setting's path as git spells it. Empty if it leads out of the repository or into `.git`."""
    if not typed or not typed.isprintable():
        return ""
    path = posixpath.normpath(typed.replace("\\", "/"))
    parts = path.split("/")
    if path.startswith(("/", "~")) or ".." in parts or ".git" in parts:
        return ""
    return path


def _redirect(home: Repository, files: Snapshot) -> Path | None:
    """The folder that the preferences file names as the brain's root, if it names one.

    A broken file is an error: ignoring it would start a second brain.
    """
    text = clean(decode(files.read(PREFERENCES) or b"", PREFERENCES))
    if not text.strip():
        return None
    hint = 'mend it; it should look like {"brainRoot": "docs/brain"}'
    try:
        preferences = json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", hint, error.lineno, PREFERENCES) from None
    root = None
    if isinstance(preferences, dict):
        root = preferences.get("brainRoot") or ""
    if not isinstance(root, str):
        raise FormatError("brainRoot is not a path", hint, path=PREFERENCES)
    if not root.strip():
        return None
    return home.top / Path(root.strip()).expanduser()
