"""A site may be published, so it leaves out the files that git ignores or encrypts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from brain_git.audit.examination import Examination
from brain_git.capabilities.survey import OWN_SKILLS
from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.formats.text import some
from brain_git.git.entries import Difference, Entry, within
from brain_git.git.snapshot import WorkTree
from brain_git.research import report
from brain_git.skills.inventory import Inventory
from brain_git.store import places
from brain_git.store.change import Change
from brain_git.store.layout import AUTHORED, CLAUDE_SKILLS
from brain_git.store.view import View


class _Without(WorkTree):
    """The work tree, as if some files had been deleted."""

    def __init__(self, whole: WorkTree, hidden: set[str]) -> None:
        super().__init__(whole.repo, whole.tree)
        self._hidden = hidden

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        paths = self.differing(folders, ignored=ignored)
        return {path: None if path in self._hidden else self._disk_entry(path) for path in paths}

    def outline(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        return self._hide(super().outline(folders, ignored=ignored))

    def _hide(self, found: Difference) -> Difference:
        return found | dict.fromkeys(found.keys() & self._hidden)

    def entry(self, path: str) -> Entry | None:
        return None if path in self._hidden else super().entry(path)

    def exists(self, path: str) -> bool:
        return path not in self._hidden and super().exists(path)

    def read(self, path: str) -> bytes | None:
        return None if path in self._hidden else super().read(path)


def without_ignored(brain: View, home: View, notes: list[str]) -> tuple[View, View]:
    """The views to publish: of the brain, and of the repository that holds the research."""
    shared = {view: _unignored(view) for view in {brain, home}}
    if missed := sorted(path for _, paths in shared.values() for path in paths):
        notes.append(f"ignored by git, so not shown without --ignored: {some(missed, 1)}")
    return shared[brain][0], shared[home][0]


def _unignored(view: View) -> tuple[View, set[str]]:
    """The view without its ignored files, and the files that a reader might miss in it."""
    if not isinstance(work := view.snapshot, WorkTree):
        return view, set()
    layout, installed = view.layout, _installed_skills(view)
    work.differing(_folders(view))  # This fills `work.ignored`.
    # Where git ignores the skills folder, the lock still gives every clone the installed ones.
    hidden = {path for path in work.ignored if not (installed and within(path, installed))}
    missed = {
        path
        for path in hidden
        if places.has_role(layout, path, *AUTHORED)
        or (places.is_read_in_place(layout, path) and layout.role(path) == "document")
        or (within(path, [layout.path(OWN_SKILLS)]) and path.endswith(".md"))
        or path.endswith((f"/{skill.FILE}", f"/{report.FILE}"))
    }
    return (view.of(_Without(work, hidden)) if hidden else view), missed


def without_encrypted(brain: View, home: View, notes: list[str]) -> tuple[View, View]:
    """The same two views, as if the encrypted files had been deleted."""
    shown: dict[View, View] = {}
    missed: list[str] = []
    for view in {brain, home}:
        deletion = Change()
        for path in view.repo.filters.encrypted(view.snapshot.files(*_folders(view))):
            deletion.delete(path)
        shown[view] = view.after(deletion) if deletion.edits else view
        missed += deletion.edits
    if missed:
        first = some(sorted(missed), 1)
        notes.append(f"encrypted in git, so not shown without --encrypted: {first}")
    return shown[brain], shown[home]


def without_quotes(view: View, health: Examination) -> Examination:
    """A finding may quote its file, so one in an encrypted file keeps only its place."""
    secret = view.repo.filters.encrypted(item.path for item in health.findings if item.path)
    findings = [
        replace(item, message="this file is encrypted", hint="run `git brain doctor`")
        if item.path in secret
        else item
        for item in health.findings
    ]
    return replace(health, findings=findings)


def _folders(view: View) -> list[str]:
    """Every folder from which the site may show something."""
    layout = view.layout
    skills = [layout.path("skills"), CLAUDE_SKILLS]
    with suppress(BrainError):  # Then the site shows no skill, and says why.
        skills.append(Inventory(view).folder)
    return [*layout.folders, *layout.documents, layout.state, report.FOLDER, *skills]


def _installed_skills(view: View) -> list[str]:
    inventory = Inventory(view)
    with suppress(BrainError):
        return [inventory.folder_of(name) for name in inventory.lock.installed]
    return []
