"""Which of a repository's files are the brain's.

There are three circles, each inside the next:

| Circle | Adds | Used by |
|---|---|---|
| `knowledge` | The layout's documents, `state/` and the allow-list | `commit` |
| `folders` | The skills | The checks, `verify`, `redact` |
| `Places` | What git brain writes for agents: links, the manual, research | `log`, `undo`, `sync` |

In a personal brain every file under the root is the brain's, except the documents read in place.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from brain_git.errors import BrainError, FormatError
from brain_git.git import entries
from brain_git.store.agents import AGENTS, SHARED_SKILLS
from brain_git.store.layout import (
    CLAUDE_SKILLS,
    INSTRUCTIONS,
    MANUAL,
    PREFERENCES,
    RESEARCH,
    UPDATES_WORKFLOW,
    WORKFLOW,
    Layout,
    Role,
)
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.formats.lock import Lock
    from brain_git.git.log import Commit

DISABLED = ".disabled"
"""Where disabled skills wait inside the skills folder, if they cannot wait beside it."""

AGENTS_SKILLS = sorted({folder for agent in AGENTS.values() for folder in agent.project.skills})

WIRING = (
    *(path for a in AGENTS.values() for path in (a.project.hooks, a.project.mcp) if path),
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
_AGENTS_COPY = re.compile(r"\.[^/]+/skills/([^/]+)")
"""A skill in any agent's folder, where an adoption leaves a link."""
_WIRERS = {"doctor", "init", "install-hooks", "research finish", "undo", "uninstall-hooks", "wire"}


def allow_list(layout: Layout) -> str:
    return layout.path(".secrets-allow")


def knowledge(layout: Layout) -> tuple[str, ...]:
    """The folders and files that hold what the brain knows."""
    return (*layout.folders, layout.state, allow_list(layout))


def has_role(layout: Layout, path: str, *roles: Role) -> bool:
    """Like `Layout.role`, but for any path in the repository."""
    return layout.holds(path) and layout.role(path) in roles


def is_page(layout: Layout, path: str) -> bool:
    return has_role(layout, path, "page")


def is_read_in_place(layout: Layout, path: str) -> bool:
    return bool(layout.documents) and layout.role(path) in ("document", "picture")


def is_index(layout: Layout, path: str) -> bool:
    return has_role(layout, path, "index")


def folders(view: View) -> tuple[str, ...]:
    """The knowledge and the skills."""
    return (*knowledge(view.layout), *_skills_folders(view))


def among(view: View, paths: Collection[str]) -> list[str]:
    """Those of the paths that are knowledge or skills."""
    layout = view.layout
    if layout.personal:
        inside = (path for path in paths if path.startswith(layout.path("")))
        return [path for path in inside if not is_read_in_place(layout, path)]
    # Finding the skills means reading the lock, which a change to pages alone does not need.
    own = layout.folders if all(map(layout.holds, paths)) else folders(view)
    return [path for path in paths if entries.within(path, own)]


def files(view: View) -> list[str]:
    """Every file of the knowledge and the skills."""
    found = set(view.snapshot.paths(*folders(view)))
    if view.layout.personal:
        found.update(among(view, entries.list_tree(view.repo, view.snapshot.tree)))
    return sorted(found)


class Places:
    """Everything that git brain writes, as opposed to the user's own work."""

    def __init__(self, view: View) -> None:
        self._layout = layout = view.layout
        self._skills = [*_skills_folders(view), SHARED_SKILLS]
        self._wiring = {*WIRING, *INSTRUCTIONS, *(_real(view, name) for name in INSTRUCTIONS)}
        self.folders: list[str] = []
        """For git's commands. Empty when the whole repository is the brain."""
        if layout.root or not layout.personal:
            own = [layout.root] if layout.root else knowledge(layout)
            self.folders = [*own, *self._skills, MANUAL, RESEARCH]

    def holds(self, path: str) -> bool:
        return entries.within(path, self.folders) and not is_read_in_place(self._layout, path)

    def own(self, commit: "Commit") -> list[str]:
        """The paths of a commit that are the brain's.

        A trailer is not enough, since an amend or a squash can add code to an operation's commit.
        """
        wires = not _WIRERS.isdisjoint(commit.values("Brain-Op"))
        builds = commit.operation == "registry build"
        skills = commit.values("Brain-Skill")
        return [
            path
            for path in commit.changes
            if self.holds(path)
            or (wires and path in self._wiring)
            or (builds and path.rpartition("/")[2] == "manifest.yaml")
            or ((found := _AGENTS_COPY.match(path)) and found[1] in skills)
        ]

    def skill(self, path: str) -> str | None:
        """The skill whose folder or config a file is in."""
        for folder in self._skills:
            if path.startswith(f"{folder}/"):
                inside = path[len(folder) + 1 :].removeprefix(f"{DISABLED}/")
                return inside.partition("/")[0] if "/" in inside else None
        folder, _, name = path.rpartition("/")
        stem = name.rpartition(".")[0]
        return stem if folder == self._layout.skill_configs and stem != "index" else None


def in_intact_skills(view: View, paths: Collection[str]) -> set[str]:
    """The files of skills that are wholly as upstream has them."""
    from brain_git.git import trees

    if all(map(view.layout.holds, paths)) or not (lock := _lock(view)).skills_dir:
        return set()
    skills: dict[str, dict[str, entries.Entry]] = defaultdict(dict)
    for path, entry in trees.below(view.snapshot.files(lock.skills_dir), lock.skills_dir).items():
        name, _, rest = path.partition("/")
        skills[name][rest] = entry
    intact = set[str]()
    for name in skills.keys() & lock.installed.keys():
        folder = f"{lock.skills_dir}/{name}"
        files = trees.files_in(view.snapshot, folder, skills[name])
        if trees.tree_id(files) == lock.installed[name].tree:
            intact.update(f"{folder}/{path}" for path in files)
    return intact


def as_upstream_has_them(view: View, paths: Collection[str]) -> set[str]:
    """The files of installed skills that no one here has edited, wherever they were copied to."""
    from brain_git.git import trees

    outside = {path: view.snapshot.entry(path) for path in paths if not view.layout.holds(path)}
    if not outside:
        return set()
    lock, upstream = _lock(view), set[str]()
    for name, skill in lock.installed.items():
        folder = f"{lock.skills_dir}/{name}"
        # A skill that is being installed is in no commit yet.
        files = trees.files_in(view.snapshot, folder) if lock.skills_dir else {}
        if trees.tree_id(files) != skill.tree:
            files = trees.installed_files(view.repo, skill.tree, view.layout.lock, [folder]) or {}
        upstream.update(file.digest for file in files.values())
    listed = {path: entry for path, entry in outside.items() if entry}
    here = trees.files_in(view.snapshot, "", listed)
    return {path for path, file in here.items() if file.digest in upstream}


def _skills_folders(view: View) -> list[str]:
    """The default folders, and the one that the lock or else the settings name.

    A file that cannot be read names nothing: `log` and `undo` must still work, to mend it.
    """
    from brain_git.formats import skill_settings

    found = [CLAUDE_SKILLS, view.layout.skills_folder(view.snapshot)]
    lock = _lock(view)
    with suppress(BrainError):
        named = lock.skills_dir if lock.installed else ""
        named = named or skill_settings.parse(view.text(view.layout.settings) or "").skills_dir
        found.append(_real(view, entries.check_path(named or found[-1])))
    return list(dict.fromkeys([*found, _beside(found[-1])]))


def agents_skills_folders(view: View) -> list[str]:
    """Every folder in which a skill may lie: ours, the disabled ones, and each agent's."""
    own = _skills_folders(view)
    inside = [f"{folder}/{DISABLED}" for folder in own]
    return list(dict.fromkeys([*own, *inside, *(_real(view, path) for path in AGENTS_SKILLS)]))


def may_change_skills(layout: Layout, paths: Collection[str]) -> bool:
    """A quick test that most changes to pages fail. The lock and the settings pass it."""
    return any("skill" in path.lower() or not layout.holds(path) for path in paths)


def disabled_folder(view: View, skills: str) -> str:
    """Where `disable` puts a skill. OpenCode finds one anywhere below a folder that it reads.

    It stays below, though, if git would no longer ignore or filter it elsewhere.
    """
    inside, beside = f"{skills}/{DISABLED}", _beside(skills)
    read = {_real(view, folder) for folder in AGENTS_SKILLS}
    if skills not in read:
        return inside
    samples = [f"{folder}/any/SKILL.md" for folder in (inside, beside)]
    treated = (view.repo.ignored(samples), view.repo.filters.filtered(samples))
    return inside if any(len(paths) == 1 for paths in treated) else beside


def _beside(skills: str) -> str:
    parent, slash, name = skills.rpartition("/")
    return f"{parent}{slash}{DISABLED}-{name}"


def _real(view: View, path: str) -> str:
    """Where a path leads, if its links stay inside the repository. Else the path itself."""
    top = view.repo.top
    target = (top / path).resolve()
    return target.relative_to(top).as_posix() if top in target.parents else path


def _lock(view: View) -> "Lock":
    from brain_git.formats import lock

    try:
        return lock.parse(view.text(view.layout.lock) or "")
    except FormatError:
        return lock.Lock()  # `doctor` reports a broken lock. Here it names no skills.
