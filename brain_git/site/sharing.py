"""A site may be published, so it leaves out what git ignores: that was never meant to be shared."""

from collections.abc import Sequence
from contextlib import suppress

from brain_git.capabilities.survey import OWN_SKILLS
from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.formats.text import some
from brain_git.git.entries import Difference, Entry, within
from brain_git.git.snapshot import WorkTree
from brain_git.research import report
from brain_git.skills.inventory import Inventory
from brain_git.store import places
from brain_git.store.layout import DOCUMENTS
from brain_git.store.view import View


class _Without(WorkTree):
    """The work tree, as if some files had been deleted."""

    def __init__(self, whole: WorkTree, hidden: set[str]) -> None:
        super().__init__(whole.repo, whole.tree)
        self._hidden = hidden

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        found = super().overlay(folders, ignored=ignored)
        return found | dict.fromkeys(found.keys() & self._hidden)

    def outline(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        found = super().outline(folders, ignored=ignored)
        return found | dict.fromkeys(found.keys() & self._hidden)

    def entry(self, path: str) -> Entry | None:
        return None if path in self._hidden else super().entry(path)

    def exists(self, path: str) -> bool:
        return path not in self._hidden and super().exists(path)

    def read(self, path: str) -> bytes | None:
        return None if path in self._hidden else super().read(path)


def without_ignored(brain: View, home: View, notes: list[str]) -> tuple[View, View]:
    """The views to publish: of the brain, and of the repository that holds the research."""
    shared = {view: _shared(view) for view in {brain, home}}
    if missed := sorted(path for _, paths in shared.values() for path in paths):
        notes.append(f"ignored by git, so not shown without --ignored: {some(missed, 1)}")
    return shared[brain][0], shared[home][0]


def _shared(view: View) -> tuple[View, set[str]]:
    """The view without its ignored files, and the files that a reader might miss in it."""
    if not isinstance(work := view.snapshot, WorkTree):
        return view, set()
    layout, (skills, installed) = view.layout, _skill_folders(view)
    work.differing([*layout.folders, layout.state, report.FOLDER, *skills])
    # Where git ignores the skills folder, the lock still gives every clone the installed ones.
    hidden = {path for path in work.ignored if not (installed and within(path, installed))}
    missed = {
        path
        for path in hidden
        if places.has_role(layout, path, *DOCUMENTS)
        or (within(path, [layout.path(OWN_SKILLS)]) and path.endswith(".md"))
        or path.endswith((f"/{skill.FILE}", f"/{report.FILE}"))
    }
    return (view.of(_Without(work, hidden)) if hidden else view), missed


def _skill_folders(view: View) -> tuple[list[str], list[str]]:
    """The folder of all skills, and those of the installed ones."""
    inventory = Inventory(view)
    with suppress(BrainError):  # Then the site shows no skill, and says why.
        return [inventory.folder], list(map(inventory.folder_of, inventory.lock.installed))
    return [], []
