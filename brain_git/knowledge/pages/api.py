"""`Brain.pages`. Writers import their operations when called, so that reading starts fast.

Making every index anew.
"""

from collections.abc import Sequence

from brain_git.formats.text import count
from brain_git.knowledge.pages import lookup, read
from brain_git.knowledge.pages.read import PageContent, PageInfo
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Part, Workspace


class Pages(Part):
    """Pages, root pages and their index. An `id` may also be `KIND/ID` or a path."""

    def list(
        self, *, category: str | None = None, status: str | None = None, tag: str | None = None
    ) -> list[PageInfo]:
        """Every page, by path. One with a broken header is listed, and named in a note."""
        view = self._workspace.view()
        pages = read.list_pages(view, category, status, tag)
        self._workspace.notes += read.unreadable(view)
        return pages

    def overview(self) -> Sequence[tuple[str, str, str, str]]:
        """Every page's id, title, category and status. On a large brain it beats `list`."""
        view = self._workspace.view()
        rows = read.overview(view)
        self._workspace.notes += read.unreadable(view)
        return rows

    def read(self, id: str) -> PageContent:
        view = self._workspace.view()
        return read.read(view, lookup.find(view, id))

    def text(self, id: str) -> str:
        """A page's file as it is, without the cost of parsing it."""
        view = self._workspace.view()
        return view.text(lookup.find(view, id)) or ""

    def read_root(self, slug: str) -> PageContent:
        view = self._workspace.view()
        path = lookup.find_root(view, slug)
        view.require_brain()
        return read.read(view, path)

    def create(
        self,
        *,
        title: str,
        category: str,
        id: str | None = None,
        tags: Sequence[str] = (),
        status: str = "active",
        source: str | None = None,
        truth: str | None = None,
        covers: Sequence[str] = (),
        reinstate: str | None = None,
    ) -> Result:
        """Make a page. Its id comes from the title unless one is given."""
        from brain_git.knowledge.pages.create import create_page

        return self._workspace.write(
            lambda view: create_page(
                view,
                title=title,
                category=category,
                id=id,
                tags=tags,
                status=status,
                source=source,
                truth=truth,
                covers=covers,
                reinstate=reinstate,
            )
        )

    def update_truth(
        self,
        id: str,
        truth: str,
        *,
        summary: str | None = None,
        source: str | None = None,
        kind: str | None = None,
        expect: str | None = None,
        covers: Sequence[str] | None = None,
        reverses: str | None = None,
        reinstate: str | None = None,
    ) -> Result:
        """Replace the truth and append the reason, in one commit."""
        from brain_git.knowledge.pages.beliefs import update_truth

        return self._workspace.write(
            lambda view: update_truth(
                view,
                id,
                truth,
                summary=summary,
                source=source,
                kind=kind,
                expect=expect,
                covers=covers,
                reverses=reverses,
                reinstate=reinstate,
            )
        )

    def append_timeline(
        self,
        id: str,
        *,
        kind: str,
        summary: str,
        source: str | None = None,
        affects: Sequence[str] = (),
        reverses: str | None = None,
    ) -> Result:
        """Add an entry and leave the truth. An exact repeat of the last one changes nothing."""
        from brain_git.knowledge.pages.beliefs import append_timeline

        return self._workspace.write(
            lambda view: append_timeline(
                view,
                id,
                kind=kind,
                summary=summary,
                source=source,
                affects=affects,
                reverses=reverses,
            )
        )

    def archive(self, id: str, *, reversal_summary: str | None = None) -> Result:
        from brain_git.knowledge.pages.beliefs import archive_page

        return self._workspace.write(
            lambda view: archive_page(view, id, reversal_summary=reversal_summary)
        )

    def set_tags(self, id: str, tags: Sequence[str]) -> Result:
        from brain_git.knowledge.pages.beliefs import set_tags

        return self._workspace.write(lambda view: set_tags(view, id, tags))

    def rename(self, old: str, new: str) -> Result:
        """Rename a page and the links to it."""
        from brain_git.knowledge.pages.move import rename_page

        return self._workspace.write(lambda view: rename_page(view, old, new))

    def update_root(self, slug: str, text: str) -> Result:
        from brain_git.knowledge.pages.roots import update_root

        return self._workspace.write(lambda view: update_root(view, slug, text))

    def reindex(self) -> Result:
        """Make every index anew from the committed pages."""
        return reindex(self._workspace)


def reindex(workspace: Workspace) -> Result:
    def operation(view: View) -> Change:
        view.require_brain()
        change = Change("reindex", trailers=[("Brain-Op", "reindex")])
        edited = view.snapshot.outline(view.layout.folders)
        pages = [path for path in edited if view.layout.role(path) == "page"]
        if workspace.commits and pages:
            change.notes.append(
                f"the index leaves out uncommitted edits to {count(len(pages), 'page')}; "
                "`git brain commit -m WHY` commits them with it"
            )
        return change

    return workspace.write(operation, reindex=True)
