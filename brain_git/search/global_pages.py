"""The pages of the user's global brain, as `search` and `context` show them beside a project's."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from brain_git.errors import BrainError, UsageError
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
    """A broken global brain must not take a project's own pages away."""
    try:
        yield
    except UsageError:
        raise
    except (BrainError, OSError) as error:
        notes.append(f"the global brain was left out: {error}")


def view_beside(workspace: Workspace) -> View | None:
    """The global brain, if it has pages and this clone has not turned them off."""
    with forgiven(workspace.notes):
        other = workspace.global_brain()
        if other and workspace.home.flag("brain.globalPages", True):
            view = other.view(recover=False)
            return view if view.catalog.has_role(["page"]) else None
    return None


def matches(
    view: View, query: str, limit: int, notes: list[str], scope: Scope | None = None
) -> list[Hit]:
    # Imported late, since an agent's start searches for nothing.
    from brain_git.search import ranking, search
    from brain_git.search.index import Index

    with forgiven(notes):
        hits = search.search(Index(view, []), query, limit + _NOT_PAGES, scope or ranking.Scope())
        layout = view.layout
        pages = [h for h in hits if layout.holds(h.path) and layout.role(h.path) == "page"]
        return pages[:limit]
    return []


def name(view: View, id: str, path: str) -> str:
    """What `read-page` takes for one of them in a project."""
    has_namesake = view.catalog.page_ids().count(id) > 1
    return GLOBAL + (path if has_namesake else id)


def after(own: list[Hit], view: View, found: list[Hit], limit: int) -> list[Hit]:
    """The project's hits come first, since the scores of two brains cannot be compared."""
    found = found[: max(limit - len(own), limit // _SHARE)]
    own = own[: limit - len(found)]
    return own + [
        replace(
            hit,
            id=name(view, hit.id, hit.path),
            path=(view.repo.top / hit.path).as_posix(),
            score=min([hit.score, *(last.score for last in own[-1:])]),
            via=hit.via and GLOBAL + hit.via,
            is_global=True,
        )
        for hit in found
    ]
