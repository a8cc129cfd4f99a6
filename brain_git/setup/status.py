"""The brain at a glance. It runs only the checks that need not read every page."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from brain_git.agents import global_hooks
from brain_git.audit import doctor_clone
from brain_git.clone import hooks, use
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
    global_hooks: list[str]
    """The agents that have our hooks in the user's own settings."""


def gather(workspace: Workspace) -> Status:
    """Collect the brain's status. A settings file that cannot be read becomes a finding."""
    view = workspace.view()
    layout = view.layout
    path = view.folder
    hooked = [agent.name for agent in global_hooks.installed()]
    if not view.has_brain():
        return Status(
            path=path,
            kind=None,
            pages={},
            skills=[],
            plugs=[],
            due=[],
            uncommitted=[],
            findings=[],
            global_hooks=hooked,
        )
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
        kind=layout.label,
        pages=view.catalog.page_counts(),
        skills=unless_broken(lambda: Inventory(view).names),
        plugs=unless_broken(lambda: personal.plugs(view)),
        due=due.late + due.today,
        uncommitted=sorted(edited.keys() - view.repo.ignored(list(edited))),
        findings=findings,
        global_hooks=hooked,
    )


def _problems(view: View) -> list[Finding]:
    """What the quick checks find, failures first."""
    edited = sorted(view.snapshot.outline(places.folders(view), ignored=False))
    conflicts = hygiene.conflicts(view, edited)
    if conflicts:
        return conflicts  # All else is noise until these are settled.
    findings = [
        *structure.check(view, view.catalog.broken_paths()),
        *links.check(view),
        *index.check(view),
        *_clone_problems(view),
    ]
    return sorted(findings, key=lambda finding: finding.severity != "fail")


def _clone_problems(view: View) -> list[Finding]:
    """A hook that is left over, or a missing hook or driver. Both missing is one finding."""
    if hooks.is_configured(view.repo) and use.is_taken_out(view):
        return [Finding("hooks", "warn", None, None, use.LEFT_OVER, use.TO_CLEAN)]
    findings = [*doctor_clone.missing_hook(view), *doctor_clone.missing_driver(view)]
    if len(findings) < 2:
        return findings
    command = "install" if view.snapshot.exists(view.layout.lock) else "init"
    return [replace(findings[0], hint=f"run `git brain {command}`")]
