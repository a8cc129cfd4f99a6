"""`search`: the project's pages, then the global brain's, with notes on what may be amiss."""

from brain_git.pages.read import stale_note, unreadable
from brain_git.recall.asking import check_limit
from brain_git.search import global_pages
from brain_git.search import search as searching
from brain_git.search.index import SearchIndex
from brain_git.search.ranking import Scope
from brain_git.search.search import Hit
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


def search(
    workspace: Workspace,
    query: str,
    *,
    limit: int = 10,
    category: str | None = None,
    tag: str | None = None,
    history: bool = False,
) -> list[Hit]:
    """The best matches for keywords or a question. Words in double quotes must occur as given.

    `history` adds timelines and archived pages. Pages of the global brain come last.
    """
    check_limit(limit)
    scope = Scope(history, category, tag)
    view = workspace.view()
    notes = workspace.notes
    global_view = global_pages.view_beside(workspace)
    if global_view:
        global_hits = global_pages.matches(global_view, query, limit, notes, scope)
        if global_hits:
            own = []
            if view.has_brain():
                own = _hits(SearchIndex(view, notes), query, limit, scope)
            return global_pages.after(own, global_view, global_hits, limit)
    return search_one_brain(view, query, limit, scope, notes)


def search_one_brain(
    view: View, query: str, limit: int, scope: Scope, notes: list[str]
) -> list[Hit]:
    """The best hits of one brain. If there is none, notes say what could not be searched."""
    index = SearchIndex(view, notes)
    hits = _hits(index, query, limit, scope)
    if not hits:
        from brain_git.rules import unread

        notes += unreadable(view)
        notes += searching.unused_filters(index, scope)
        notes += unread.in_place(view)
    return hits


def _hits(index: SearchIndex, query: str, limit: int, scope: Scope) -> list[Hit]:
    """The best hits of an index, with a note that names the stale ones."""
    hits = searching.search(index, query, limit, scope)
    index.notes += stale_note(index.view, [hit.path for hit in hits])
    return hits
