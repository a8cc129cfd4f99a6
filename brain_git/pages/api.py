"""`Brain.pages`."""

import builtins
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from brain_git.methods import Unloaded, action
from brain_git.pages import lookup, read
from brain_git.pages.operations import PageOperations
from brain_git.pages.read import PageContent, PageInfo
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.pages import reindex as reindexing
    from brain_git.pages import share as sharing
    from brain_git.store.change import Change
else:
    reindexing = Unloaded("brain_git.pages.reindex")
    sharing = Unloaded("brain_git.pages.share")


class Pages(PageOperations):
    """Pages, root pages and their index. An `id` may also be `KIND/ID` or a path."""

    share = action(sharing.share)
    reindex = action(reindexing.reindex)

    def list(
        self, *, category: str | None = None, status: str | None = None, tag: str | None = None
    ) -> builtins.list[PageInfo]:
        """Every page, by path. One with a broken header is listed, and named in a note."""
        view = self._workspace.view()
        pages = read.list_pages(view, category, status, tag)
        self._workspace.notes += read.unreadable(view)
        if category or status or tag:
            self._workspace.notes += read.stale_note(view, [page.path for page in pages])
        else:
            self._workspace.notes += read.stale_note(view)
        return pages

    def overview(self) -> Sequence[tuple[str, str, str, str]]:
        """Every page's id, title, category and status. On a large brain it beats `list`."""
        view = self._workspace.view()
        rows = read.overview(view)
        self._workspace.notes += read.unreadable(view) + read.stale_note(view)
        return rows

    def read(self, id: str) -> PageContent:
        """A page. `global:ID` is one of the global brain, as a search names it."""
        view = self._workspace.with_code().holder(id).view()
        page = read.read(view, lookup.find(view, id, to_read=True))
        self._workspace.notes += read.superseded_note(view, page.path)
        if page.stale:
            self._workspace.notes.append(read.stale_warning(page.id))
        return lookup.labelled(self._workspace, view, page)

    def text(self, id: str) -> str:
        """A page's file as it is, without the cost of parsing it."""
        view = self._workspace.with_code().holder(id).view()
        path = lookup.find(view, id, to_read=True)
        text = view.text(path) or ""
        self._workspace.notes += read.warnings(view, path, text)
        return text

    def read_root(self, slug: str) -> PageContent:
        """One of the six root pages that outline a project."""
        view = self._workspace.view()
        path = lookup.find_root(view, slug)
        view.require_brain()
        return read.read(view, path)

    def vet_writes(self, vet: Callable[[View, "Change"], None]) -> None:
        """Show each later write of this brain to `vet`, which may refuse it by raising an error."""
        self._workspace.vet = vet
