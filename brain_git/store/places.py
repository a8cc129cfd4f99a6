"""The files that a brain answers for: its knowledge, its state and its skills."""

from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from brain_git.errors import FormatError
from brain_git.git import entries
from brain_git.store.layout import CLAUDE_SKILLS, Layout, Role
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.formats.lock import Lock


def allow_list(layout: Layout) -> str:
    return layout.path(".secrets-allow")


def knowledge(layout: Layout) -> tuple[str, ...]:
    """The folders and files that are the brain's alone."""
    return (*layout.folders, layout.state, allow_list(layout))


def has_role(layout: Layout, path: str, *roles: Role) -> bool:
    """For any path in the repository. `Layout.role` takes for granted that it is the brain's."""
    return layout.holds(path) and layout.role(path) in roles


def is_page(layout: Layout, path: str) -> bool:
    return has_role(layout, path, "page")


def is_index(layout: Layout, path: str) -> bool:
    return has_role(layout, path, "index")


def folders(view: View) -> tuple[str, ...]:
    skills = (CLAUDE_SKILLS, view.layout.skills_folder(view.snapshot), _lock(view).skills_dir)
    return tuple(dict.fromkeys([*knowledge(view.layout), *filter(None, skills)]))


def among(view: View, paths: Collection[str]) -> list[str]:
    """Those of the paths that are the brain's. A personal brain has its whole folder."""
    layout = view.layout
    if layout.personal:
        return [path for path in paths if path.startswith(layout.path(""))]
    # Finding the skills means reading the lock, which a change to pages alone has no need of.
    own = layout.folders if all(map(layout.holds, paths)) else folders(view)
    return [path for path in paths if entries.within(path, own)]


def files(view: View) -> list[str]:
    found = set(view.snapshot.files(*folders(view)))
    if view.layout.personal:
        found.update(among(view, entries.list_tree(view.repo.top, view.snapshot.tree)))
    return sorted(found)


def in_intact_skills(view: View, paths: Collection[str]) -> set[str]:
    """The files of skills that are wholly as upstream has them. One listing answers for all."""
    from brain_git.git import trees

    if all(map(view.layout.holds, paths)) or not (lock := _lock(view)).skills_dir:
        return set()
    skills: dict[str, dict[str, entries.Entry]] = defaultdict(dict)
    for path, entry in trees.below(view.snapshot.files(lock.skills_dir), lock.skills_dir).items():
        name, _, rest = path.partition("/")
        skills[name][rest] = entry
    return {
        f"{lock.skills_dir}/{name}/{path}"
        for name, files in skills.items()
        if name in lock.installed and trees.tree_id(files) == lock.installed[name].tree
        for path in files
    }


def as_upstream_has_them(view: View, paths: Collection[str]) -> set[str]:
    """The files of installed skills that no one here has edited, wherever they were copied to."""
    from brain_git.git import trees

    outside = [path for path in paths if not view.layout.holds(path)]
    locked = list(_lock(view).installed.values()) if outside else []
    upstream = (trees.stored_files(view.repo, skill.tree) or {} for skill in locked)
    blobs = {entry.oid for files in upstream for entry in files.values()}
    return {path for path in outside if (e := view.snapshot.entry(path)) and e.oid in blobs}


def _lock(view: View) -> "Lock":
    from brain_git.formats import lock

    try:
        return lock.parse(view.text(view.layout.lock) or "")
    except FormatError:
        return lock.Lock()  # A broken lock is another check's finding, and it exempts nothing.
