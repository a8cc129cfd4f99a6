"""`Brain.diary`."""

import builtins

from brain_git.errors import UsageError, one_of
from brain_git.pages.diary import projects
from brain_git.pages.diary.agenda import Agenda, agenda, everything
from brain_git.pages.diary.entries import STATES, DiaryEntry
from brain_git.pages.diary.projects import Project, ProjectInfo
from brain_git.pages.operations import DiaryOperations
from brain_git.store.view import View


class Diary(DiaryOperations):
    """Dated entries: what happened, and what to look at next.

    An `id` is an entry's file name without its date, or a path. A day is a `date`, or text such as
    `2026-06-22`, `tomorrow`, `friday` or `+3d`.
    """

    def list(
        self, *, state: str | None = None, project: str | None = None
    ) -> builtins.list[DiaryEntry]:
        """The entries, oldest first."""
        if state is not None:
            state = one_of("state", state, STATES)
        view = self._view()
        selected = projects.select(view, everything(view, self._workspace.notes), project)
        return [entry for entry in selected if state is None or entry.state == state]

    def agenda(self, *, project: str | None = None, days: int | None = None) -> Agenda:
        """What is late, due today and coming, within `days` if that is given."""
        if days is not None and days < 0:
            raise UsageError("the number of days is less than 0", "give 0 to look at today alone")
        return agenda(self._view(), project, days, self._workspace.notes)

    def projects(self) -> builtins.list[ProjectInfo]:
        """Every project, with how much of its diary is open."""
        view = self._view()
        return projects.overview(view, everything(view, self._workspace.notes))

    def project(self, id: str) -> Project:
        """A project's page, the entities tied to it, and its diary."""
        view = self._view()
        return projects.gather(view, id, everything(view, self._workspace.notes))

    def _view(self) -> View:
        """A view of the brain. Refuses where there is no brain."""
        view = self._workspace.view()
        view.require_brain()
        return view
