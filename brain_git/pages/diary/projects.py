"""Projects: the pages that diary entries belong to, and that tie the other entities together."""

import datetime
import posixpath
from collections import defaultdict
from typing import NamedTuple

from brain_git.errors import AmbiguousError, NotFoundError, suggest
from brain_git.formats import diary
from brain_git.formats.text import fold, slug
from brain_git.pages import read
from brain_git.pages.diary.entries import PENDING, DiaryEntry
from brain_git.pages.read import PageContent, PageInfo
from brain_git.store.resolver import edges
from brain_git.store.rows import Row, is_project, project_names
from brain_git.store.view import View


class ProjectInfo(NamedTuple):
    """A project in a list."""

    id: str
    title: str
    status: str
    path: str
    open_count: int
    """Its diary entries that are not closed."""
    next_date: datetime.date | None
    """The date of the first of those."""


class Project(NamedTuple):
    """A project's page, with what surrounds it."""

    page: PageContent
    entities: list[PageInfo]
    """The pages in its folder, and those that it or its diary links to, or that point to it."""
    diary: list[DiaryEntry]


def rows(view: View) -> list[Row]:
    return [row for row in view.catalog.possible_projects() if is_project(view.layout, row)]


def find(view: View, name: str) -> Row:
    """The project with this id, path or title."""
    view.require_brain()
    known, wanted = rows(view), fold(diary.project({"project": name}))
    for column in ("id", "title"):
        if found := [row for row in known if fold(getattr(row, column)) in (wanted, slug(wanted))]:
            if len(ids := sorted({row.id for row in found})) > 1:
                raise AmbiguousError(
                    f"several projects are called {name!r}", f"say which: {' or '.join(ids)}"
                )
            return found[0]
    if found := [row for row in known if wanted in project_names(row)]:
        return found[0]
    category = "projects" if view.layout.personal else "project"
    make = f"make it with `git brain create-page --category {category} --title TITLE`"
    raise NotFoundError(
        f"there is no project {name!r}", suggest(name, [row.id for row in known], make)
    )


def select(view: View, found: list[DiaryEntry], project: str | None) -> list[DiaryEntry]:
    """The entries of one project, or all for None. A project that entries name needs no page."""
    if project is None:
        return found
    named = [entry for entry in found if fold(entry.project or "") == fold(project)]
    ids = _ids(view)
    if named and fold(project) not in ids:
        return named
    wanted = ids.get(fold(project)) or fold(find(view, project).id)
    return [entry for entry in found if ids.get(fold(entry.project or "")) == wanted]


def _ids(view: View) -> dict[str, str]:
    """The folded id of the project that each name means. An id goes before another's old name."""
    known = rows(view)
    names = {name: fold(row.id) for row in known for name in project_names(row)}
    return names | {fold(row.id): fold(row.id) for row in known}


def overview(view: View, found: list[DiaryEntry]) -> list[ProjectInfo]:
    due, ids = defaultdict(list), _ids(view)
    for entry in found:
        if entry.state in PENDING:
            due[ids.get(fold(entry.project or ""))].append(entry.date)
    projects = []
    for row in rows(view):
        days = due[fold(row.id)]
        first = min(days, default=None)
        projects.append(ProjectInfo(row.id, row.title, row.status, row.path, len(days), first))
    return projects


def gather(view: View, name: str, found: list[DiaryEntry]) -> Project:
    project = find(view, name)
    own_entries = select(view, found, project.id)
    pages = view.catalog.with_role(["page"])
    folder = posixpath.dirname(project.path) + "/" if project.path.endswith("/index.md") else None
    own = {project.path, *(row.path for row in pages if folder and row.path.startswith(folder))}
    sources = own | {entry.path for entry in own_entries}
    names = project_names(project)
    tied = own | {row.path for row in pages if fold(diary.project(row.fields)) in names}
    for source, target in edges(view.catalog, view.resolver):
        if source in sources:
            tied.add(target)
        elif target in own:
            tied.add(source)
    entities = [read.info(row) for row in pages if row.path in tied and row != project]
    return Project(read.read(view, project.path), entities, own_entries)
