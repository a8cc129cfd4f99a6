"""The pages of the user's global brain, as `search` and `context` show them beside a project's."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from brain_git.errors import BrainError, UsageError
from brain_git.formats.yaml_read import as_list
from brain_git.store.view import View
from brain_git.write.workspace import GLOBAL, Workspace

if TYPE_CHECKING:
    from brain_git.search.ranking import Scope
    from brain_git.search.search import Hit

_NOT_PAGES = 30
"""Room for the skills, boot files and guides that a search finds too."""
_SHARE = 3
"""A third of a search's hits are kept for the global brain."""


@contextmanager
def forgiven(notes: list[str]) -> Iterator[None]:
    """Turn a failure of the global brain into a note, so that a project's own pages still come."""
    try:
        yield
    except UsageError:
        raise
    except (BrainError, OSError) as error:
        notes.append(f"the global brain was left out: {error}")


def view_beside(workspace: Workspace) -> View | None:
    """The global brain, if it has pages and this clone has not turned them off."""
    with forgiven(workspace.notes):
        global_brain = beside(workspace)
        if global_brain:
            view = global_brain.view(recover=False)
            if view.catalog.has_role(["page"]):
                return view
    return None


def beside(workspace: Workspace) -> Workspace | None:
    """The global brain, unless this clone has turned its pages off."""
    with forgiven(workspace.notes):
        global_brain = workspace.global_brain()
        if global_brain and workspace.home.flag("brain.globalPages", True):
            return global_brain
    return None


def for_elsewhere(view: View) -> set[str]:
    """The paths of the pages that cover code in other repositories, and none in this one."""
    from brain_git.code import covers

    paths = set()
    for row in view.catalog.pages_that_may_cover(None):
        anchors = covers.declared(as_list(row.fields.get("covers")))
        if any(map(covers.repository_of, anchors)) and not covers.here(view, anchors):
            paths.add(row.path)
    return paths


def matches(
    view: View, query: str, limit: int, notes: list[str], scope: Scope | None = None
) -> list[Hit]:
    """The global brain's pages that best match a query. If it fails, there is a note instead."""
    # Imported late, since an agent's start searches for nothing.
    from brain_git.search import ranking, search
    from brain_git.search.index import SearchIndex

    with forgiven(notes):
        hits = search.search(
            SearchIndex(view, []), query, limit + _NOT_PAGES, scope or ranking.Scope()
        )
        pages = [hit for hit in hits if view.layout.role(hit.path) == "page"]
        return pages[:limit]
    return []


def name(view: View, id: str, path: str) -> str:
    """The name by which `read-page` finds a global page from within a project."""
    has_namesake = view.catalog.page_ids().count(id) > 1
    return GLOBAL + (path if has_namesake else id)


def after(own: list[Hit], view: View, global_hits: list[Hit], limit: int) -> list[Hit]:
    """The project's hits and then the global brain's, at most `limit` in all.

    They are not mixed, since the scores of two brains cannot be compared.
    """
    global_hits = global_hits[: max(limit - len(own), limit // _SHARE)]
    hits = own[: limit - len(global_hits)]
    ceiling = hits[-1].score if hits else math.inf
    for hit in global_hits:
        marked = replace(
            hit,
            id=name(view, hit.id, hit.path),
            path=(view.repo.top / hit.path).as_posix(),
            score=min(hit.score, ceiling),
            via=GLOBAL + hit.via if hit.via else None,
            is_global=True,
        )
        hits.append(marked)
    return hits
