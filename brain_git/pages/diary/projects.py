"""Projects: the pages that diary entries belong to, and that tie the other entities together."""

import datetime
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from brain_git.errors import AmbiguousError, NotFoundError, suggest
from brain_git.formats import diary, links
from brain_git.formats.text import fold, slug
from brain_git.pages import lookup, read
from brain_git.pages.diary.entries import PENDING, DiaryEntry
from brain_git.pages.read import PageContent, PageInfo
from brain_git.store.layout import page_id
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


def rows(view: View, entries: Sequence[DiaryEntry] = ()) -> list[Row]:
    """The catalog's row of each project. In a vault, a note that an entry names is one too."""
    projects = [row for row in view.catalog.possible_projects() if is_project(view.layout, row)]
    if view.layout.rules.any_page_is_a_project:
        names = set(map(_project_name, entries)) - {fold(row.id) for row in projects}
        notes = view.catalog.named(map(links.name, names))
        projects += [row for row in notes if row.role == "page" and fold(row.id) in names]
    return projects


def find(view: View, name: str) -> Row:
    """The project with this id, path or title, or else with this as another name."""
    view.require_brain()
    projects = rows(view)
    wanted = fold(diary.project({"project": name}))
    spellings = (wanted, slug(wanted))
    matches = [row for row in projects if fold(row.id) in spellings]
    if not matches:
        matches = [row for row in projects if fold(row.title) in spellings]
    ids = sorted({row.id for row in matches})
    if len(ids) > 1:
        raise AmbiguousError(
            f"several projects are called {name!r}", f"say which: {' or '.join(ids)}"
        )
    if not matches:
        matches = [row for row in projects if wanted in project_names(row)]
    if matches:
        return matches[0]
    if view.layout.rules.any_page_is_a_project:
        return view.catalog.at([lookup.find(view, name)])[0]
    category = view.layout.project_category
    make = f"make it with `git brain create-page --category {category} --title TITLE`"
    hint = suggest(name, [row.id for row in projects], make)
    raise NotFoundError(f"there is no project {name!r}", hint)


def select(view: View, entries: list[DiaryEntry], project: str | None) -> list[DiaryEntry]:
    """The entries of one project, or all for None. A project that entries name needs no page."""
    if project is None:
        return entries
    named = [entry for entry in entries if _project_name(entry) == fold(project)]
    ids = _ids_by_name(rows(view, entries))
    if named and fold(project) not in ids:
        return named
    wanted = ids.get(fold(project)) or fold(find(view, project).id)
    return _owned_by(wanted, entries, ids)


def _owned_by(wanted: str, entries: list[DiaryEntry], ids: dict[str, str]) -> list[DiaryEntry]:
    """The entries of the project with this folded id."""
    return [entry for entry in entries if wanted in _owners(entry, ids)]


def _owners(entry: DiaryEntry, ids: dict[str, str]) -> set[str | None]:
    """The folded ids of the project that an entry names, and of the note that it stands in."""
    owners = {ids.get(_project_name(entry))}
    if entry.line:
        owners.add(fold(page_id(entry.path)))
    return owners


def _project_name(entry: DiaryEntry) -> str:
    """The folded name that an entry gives its project."""
    return fold(entry.project or "")


def _ids_by_name(projects: list[Row]) -> dict[str, str]:
    """The folded id of the project that each name means. An id goes before another's old name."""
    ids = {}
    for row in projects:
        for name in project_names(row):
            ids[name] = fold(row.id)
    for row in projects:
        ids[fold(row.id)] = fold(row.id)
    return ids


def overview(view: View, entries: list[DiaryEntry]) -> list[ProjectInfo]:
    """Every project, with how many of these entries are open for it and when the first is due."""
    project_rows = rows(view, entries)
    ids = _ids_by_name(project_rows)
    due = defaultdict(list)
    for entry in entries:
        if entry.state in PENDING:
            for owner in _owners(entry, ids):
                due[owner].append(entry.date)
    projects = []
    for row in project_rows:
        days = due[fold(row.id)]
        first = min(days, default=None)
        projects.append(ProjectInfo(row.id, row.title, row.status, row.path, len(days), first))
    return projects


def gather(view: View, name: str, entries: list[DiaryEntry]) -> Project:
    """A project's page, the pages tied to it, and those of the entries that are its."""
    project = find(view, name)
    its_entries = _owned_by(fold(project.id), entries, _ids_by_name(rows(view, entries)))
    pages = view.catalog.with_role(["page"])
    its_pages = {project.path}
    if project.path.endswith("/index.md"):
        folder = posixpath.dirname(project.path) + "/"
        its_pages |= {row.path for row in pages if row.path.startswith(folder)}
    its_files = its_pages | {entry.path for entry in its_entries if not entry.line}
    names = project_names(project)
    tied = its_pages | {row.path for row in pages if fold(diary.project(row.fields)) in names}
    for source, target in edges(view.catalog, view.resolver):
        if source in its_files:
            tied.add(target)
        elif target in its_pages:
            tied.add(source)
    entities = [read.info(row) for row in pages if row.path in tied and row != project]
    return Project(read.read(view, project.path), entities, its_entries)
