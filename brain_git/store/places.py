"""The brain's files together with its skills, whose folders only a snapshot can tell.

What follows from a path alone is the layout's to say. Each of three circles is inside the next:

| Circle | Adds | Used by |
|---|---|---|
| `Layout.knowledge` | The pages, `state/` and the allow-list | `commit` |
| `folders` | The skills | The checks, `verify`, `redact` |
| `Places` | What git brain writes for agents: links, the manual, research | `log`, `undo`, `sync` |
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from brain_git.errors import BrainError, FormatError
from brain_git.git import entries
from brain_git.store.agents import AGENTS, CLAUDE_CODE, SHARED_SKILLS
from brain_git.store.layout import (
    CLAUDE_SKILLS,
    INSTRUCTIONS,
    MANUAL,
    PREFERENCES,
    RESEARCH,
    UPDATES_WORKFLOW,
    WORKFLOW,
    Layout,
)
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.formats.lock import Lock
    from brain_git.git.log import Commit

DISABLED = ".disabled"
"""Where disabled skills wait inside the skills folder, if they cannot wait beside it."""


def _agents_skills() -> list[str]:
    """The folders of a repository in which some agent looks for skills."""
    folders: set[str] = set()
    for agent in AGENTS.values():
        folders.update(agent.project.skills)
    return sorted(folders)


AGENTS_SKILLS = _agents_skills()

WIRING = (
    *(agent.project.hooks for agent in AGENTS.values() if agent.project.hooks),
    *(agent.project.mcp for agent in AGENTS.values() if agent.project.mcp),
    "opencode.jsonc",
    ".gitattributes",
    WORKFLOW,
    UPDATES_WORKFLOW,
    ".gitignore",
    ".pre-commit-config.yaml",
    ".prettierignore",
    PREFERENCES,
)
"""The user's files that some operations edit. They are the brain's only in such a commit."""
_AGENTS_COPY = r"\.[^/]+/skills/([^/]+)"
"""A skill in any agent's folder, where an adoption leaves a link."""
_WIRERS = {"doctor", "init", "install-hooks", "research finish", "undo", "uninstall-hooks", "wire"}


def folders(view: View) -> tuple[str, ...]:
    """The folders and files that hold the knowledge and the skills."""
    return (*view.layout.knowledge, *_skills_folders(view))


def among(view: View, paths: Collection[str]) -> list[str]:
    """Those of the paths that are knowledge or skills."""
    layout = view.layout
    if layout.rules.owns_whole_root:
        under_root = [path for path in paths if path.startswith(layout.path(""))]
        return [path for path in under_root if not layout.is_read_only(path)]
    if all(layout.holds(path) for path in paths):
        return list(paths)  # Finding the skills would mean reading the lock.
    brain_folders = folders(view)
    return [path for path in paths if entries.within(path, brain_folders)]


def files(view: View) -> list[str]:
    """Every file of the knowledge and the skills."""
    paths = set(view.snapshot.paths(*folders(view)))
    if view.layout.rules.owns_whole_root:
        paths.update(among(view, entries.list_tree(view.repo, view.snapshot.tree)))
    return sorted(paths)


class Places:
    """Everything that git brain writes, as opposed to the user's own work."""

    def __init__(self, view: View) -> None:
        layout = view.layout
        self._layout = layout
        self._skills = [*_skills_folders(view), SHARED_SKILLS]
        self._wiring = {*WIRING, *INSTRUCTIONS, *(_real(view, name) for name in INSTRUCTIONS)}
        self.folders: list[str] = []
        """For git's commands. Empty when the whole repository is the brain."""
        if layout.root:
            self.folders = [layout.root, *self._skills, MANUAL, RESEARCH]
        elif not layout.rules.owns_whole_root:
            self.folders = [*layout.knowledge, *self._skills, MANUAL, RESEARCH]

    def holds(self, path: str) -> bool:
        """Whether a file counts as the brain's, whichever commit changed it."""
        return entries.within(path, self.folders) and not self._layout.is_read_only(path)

    def own(self, commit: "Commit") -> list[str]:
        """The paths of a commit that are the brain's.

        A trailer is not enough, since an amend or a squash can add code to an operation's commit.
        """
        return [path for path in commit.changes if self.holds(path) or self._is_by(commit, path)]

    def _is_by(self, commit: "Commit", path: str) -> bool:
        """Whether the commit's operation is known to write this file outside the brain."""
        if path in self._wiring and not _WIRERS.isdisjoint(commit.record.operations):
            return True
        if commit.operation == "install" and path == CLAUDE_CODE.project.hooks:
            return True  # An adopted plugin has left its `enabledPlugins`.
        if commit.operation == "registry build" and posixpath.basename(path) == "manifest.yaml":
            return True
        agents_copy = re.match(_AGENTS_COPY, path)
        return agents_copy is not None and agents_copy[1] in commit.record.skills

    def skill(self, path: str) -> str | None:
        """The skill whose folder or config a file is in."""
        for folder in self._skills:
            if path.startswith(f"{folder}/"):
                inside = path.removeprefix(f"{folder}/").removeprefix(f"{DISABLED}/")
                name, slash, _ = inside.partition("/")
                return name if slash else None
        folder, file_name = posixpath.split(path)
        stem = file_name.rpartition(".")[0]
        if folder == self._layout.skill_configs and stem != "index":
            return stem
        return None


def in_intact_skills(view: View, paths: Collection[str]) -> set[str]:
    """The files of skills that are wholly as upstream has them. Empty if `paths` has only pages."""
    from brain_git.git import trees

    if all(view.layout.holds(path) for path in paths):
        return set()
    lock = _lock(view)
    if not lock.skills_dir:
        return set()
    skills: dict[str, dict[str, entries.Entry]] = defaultdict(dict)
    for path, entry in trees.below(view.snapshot.files(lock.skills_dir), lock.skills_dir).items():
        name, _, rest = path.partition("/")
        skills[name][rest] = entry
    intact: set[str] = set()
    for name in skills.keys() & lock.installed.keys():
        folder = f"{lock.skills_dir}/{name}"
        files = trees.files_in(view.snapshot, folder, skills[name])
        if trees.tree_id(files) == lock.installed[name].tree:
            intact.update(f"{folder}/{path}" for path in files)
    return intact


def as_upstream_has_them(view: View, paths: Collection[str]) -> set[str]:
    """Those of the paths that are unedited files of installed skills, wherever they were copied."""
    from brain_git.git import trees

    outside = {path: view.snapshot.entry(path) for path in paths if not view.layout.holds(path)}
    if not outside:
        return set()
    upstream = _upstream_digests(view)
    present = {path: entry for path, entry in outside.items() if entry}
    files = trees.files_in(view.snapshot, "", present)
    return {path for path, file in files.items() if file.digest in upstream}


def _upstream_digests(view: View) -> set[str]:
    """The digest of each file of each installed skill, as upstream has it."""
    from brain_git.git import trees

    lock = _lock(view)
    digests: set[str] = set()
    for name, skill in lock.installed.items():
        folder = f"{lock.skills_dir}/{name}"
        # The snapshot comes first, since a skill that is being installed is in no commit yet.
        files = trees.files_in(view.snapshot, folder) if lock.skills_dir else {}
        if trees.tree_id(files) != skill.tree:
            files = trees.installed_files(view.repo, skill.tree, view.layout.lock, [folder]) or {}
        digests.update(file.digest for file in files.values())
    return digests


def _skills_folders(view: View) -> list[str]:
    """The default folders for skills, the one in use, and the one beside that for disabled ones.

    A file that cannot be read names nothing: `log` and `undo` must still work, to mend it.
    """
    default = view.layout.skills_folder(view.snapshot)
    try:
        in_use = _real(view, entries.check_path(_named_skills_folder(view) or default))
    except BrainError:
        in_use = default
    return list(dict.fromkeys([CLAUDE_SKILLS, default, in_use, disabled_beside(in_use)]))


def _named_skills_folder(view: View) -> str | None:
    """The folder for skills that the lock names, or else the settings."""
    from brain_git.formats import skill_settings

    lock = _lock(view)
    if lock.installed and lock.skills_dir:
        return lock.skills_dir
    return skill_settings.parse(view.text(view.layout.settings) or "").skills_dir


def agents_skills_folders(view: View) -> list[str]:
    """Every folder in which a skill may lie: ours, the disabled ones, and each agent's."""
    ours = _skills_folders(view)
    disabled = [f"{folder}/{DISABLED}" for folder in ours]
    agents = [_real(view, folder) for folder in AGENTS_SKILLS]
    return list(dict.fromkeys([*ours, *disabled, *agents]))


def may_change_skills(layout: Layout, paths: Collection[str]) -> bool:
    """Whether any of these files may be a skill's, the lock or the settings, going by its path."""
    return any("skill" in path.lower() or not layout.holds(path) for path in paths)


def disabled_folder(view: View, skills: str) -> str:
    """The folder to which `disable` moves a skill: beside the skills folder, or inside it.

    OpenCode finds a skill anywhere below a folder that it reads, so there it goes beside, unless
    git would ignore or filter it in only one of the two places.
    """
    inside = f"{skills}/{DISABLED}"
    beside = disabled_beside(skills)
    read_by_agents = {_real(view, folder) for folder in AGENTS_SKILLS}
    if skills not in read_by_agents:
        return inside
    samples = [f"{inside}/any/SKILL.md", f"{beside}/any/SKILL.md"]
    if len(view.repo.ignored(samples)) == 1 or len(view.repo.filters.filtered(samples)) == 1:
        return inside
    return beside


def disabled_beside(skills: str) -> str:
    """The folder for disabled skills that lies beside a skills folder."""
    parent, slash, name = skills.rpartition("/")
    return f"{parent}{slash}{DISABLED}-{name}"


def _real(view: View, path: str) -> str:
    """Where a path leads, if its links stay inside the repository. Else the path itself."""
    top = view.repo.top
    target = (top / path).resolve()
    return target.relative_to(top).as_posix() if top in target.parents else path


def _lock(view: View) -> "Lock":
    """The lock, or an empty one if it is broken, which `doctor` reports."""
    from brain_git.formats import lock

    try:
        return lock.parse(view.text(view.layout.lock) or "")
    except FormatError:
        return lock.Lock()
