"""The brain at a glance. It runs only the checks that need not read every page."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from brain_git.audit import doctor_clone
from brain_git.errors import FormatError
from brain_git.findings import Finding
from brain_git.formats.plugs import Plug
from brain_git.pages.diary import agenda
from brain_git.pages.diary.entries import DiaryEntry
from brain_git.rules import hygiene, index, links, structure
from brain_git.setup import personal
from brain_git.skills.inventory import Inventory
from brain_git.store import places
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

T = TypeVar("T")


class Status(NamedTuple):
    path: Path
    kind: str | None
    """`project` or `personal`; None where there is no brain yet."""
    pages: dict[str, int]
    """How many there are of each status."""
    skills: list[str]
    plugs: list[Plug]
    due: list[DiaryEntry]
    """The diary's late entries, then today's."""
    uncommitted: list[str]
    findings: list[Finding]


def gather(workspace: Workspace) -> Status:
    view = workspace.view()
    layout, path = view.layout, view.folder
    if not view.has_brain():
        return Status(path, None, {}, [], [], [], [], [])
    findings = _problems(view)

    def unless_broken(read: Callable[[], list[T]]) -> list[T]:
        try:
            return read()
        except FormatError as error:
            findings.append(error.finding("settings"))
            return []

    due = agenda.agenda(view, days=0, notes=workspace.notes)
    edited = view.snapshot.outline(layout.folders)
    return Status(
        path=path,
        kind="personal" if layout.personal else "project",
        pages=view.catalog.page_counts(),
        skills=unless_broken(lambda: Inventory(view).names),
        plugs=unless_broken(lambda: personal.plugs(view)),
        due=due.late + due.today,
        uncommitted=sorted(edited.keys() - view.repo.ignored(list(edited))),
        findings=findings,
    )


def _problems(view: View) -> list[Finding]:
    edited = sorted(view.snapshot.outline(places.folders(view), ignored=False))
    if conflicts := hygiene.conflicts(view, edited):
        return conflicts  # All else is noise until these are settled.
    broken = view.catalog.broken_paths()
    found = [*structure.check(view, broken), *links.check(view), *index.check(view)]
    if unready := [*doctor_clone.missing_hook(view), *doctor_clone.missing_driver(view)]:
        is_set_up = view.snapshot.exists(view.layout.lock)
        hint = "run `git brain install`" if is_set_up else "run `git brain init`"
        # With both missing the clone is simply new, and one command readies it.
        found += [replace(unready[0], hint=hint)] if unready[1:] else unready
    return sorted(found, key=lambda finding: finding.severity != "fail")
