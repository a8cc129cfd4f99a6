"""`Brain.diary`."""

import builtins
from collections.abc import Sequence
from datetime import date

from brain_git.errors import UsageError, one_of
from brain_git.knowledge.diary import entries, projects
from brain_git.knowledge.diary.agenda import Agenda, agenda
from brain_git.knowledge.diary.entries import STATES, DiaryEntry
from brain_git.knowledge.diary.projects import Project, ProjectInfo
from brain_git.store.change import Result
from brain_git.store.view import View
from brain_git.write.workspace import Part


class Diary(Part):
    """Dated entries: what happened, and what to look at next.

    An `id` is an entry's file name without its date, or a path. A day is a `date`, or text such as
    `2026-06-22`, `tomorrow`, `friday` or `+3d`.
    """

    def list(self, *, state: str | None = None, project: str | None = None) -> list[DiaryEntry]:
        """The entries, oldest first."""
        wanted = STATES if state is None else [one_of("state", state, STATES)]
        view = self._view()
        found = projects.select(view, entries.entries(view, self._workspace.notes), project)
        return [entry for entry in found if entry.state in wanted]

    def agenda(self, *, project: str | None = None, days: int | None = None) -> Agenda:
        """What is late, due today and coming, within `days` if that is given."""
        if days is not None and days < 0:
            raise UsageError("the number of days is less than 0", "give 0 to look at today alone")
        return agenda(self._view(), project, days, self._workspace.notes)

    def projects(self) -> builtins.list[ProjectInfo]:
        """Every project, with how much of its diary is open."""
        view = self._view()
        return projects.overview(view, entries.entries(view, self._workspace.notes))

    def project(self, id: str) -> Project:
        """A project's page, the entities tied to it, and its diary."""
        view = self._view()
        return projects.gather(view, id, entries.entries(view, self._workspace.notes))

    def add(
        self,
        title: str,
        *,
        project: str,
        due: date | str | None = None,
        on: date | str | None = None,
        body: str = "",
        tags: Sequence[str] = (),
    ) -> Result:
        """Add a task that is `due` on a day, or else a note of today or of the day `on`."""
        from brain_git.knowledge.diary.tasks import add

        return self._workspace.write(
            lambda view: add(view, title, project, due=due, on=on, body=body, tags=tags)
        )

    def postpone(self, id: str, to: date | str) -> Result:
        """Move an entry to another day, and record the move."""
        from brain_git.knowledge.diary.tasks import postpone

        return self._workspace.write(lambda view: postpone(view, id, to))

    def done(self, id: str) -> Result:
        """Tick an entry's boxes and move it to today."""
        from brain_git.knowledge.diary.tasks import done

        return self._workspace.write(lambda view: done(view, id))

    def drop(self, id: str) -> Result:
        """Let an entry go: mark it as dropped and move it to today."""
        from brain_git.knowledge.diary.tasks import drop

        return self._workspace.write(lambda view: drop(view, id))

    def _view(self) -> View:
        view = self._workspace.view()
        view.require_brain()
        return view
