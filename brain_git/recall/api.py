"""`Brain.recall`. Each method imports what it needs, so that a search starts fast."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain_git.knowledge.pages.read import PageContent, read, unreadable
from brain_git.store.change import Result
from brain_git.write.workspace import Part

if TYPE_CHECKING:
    from brain_git.recall.context import Briefing
    from brain_git.recall.links import Links
    from brain_git.recall.search import Hit, WarmIndex
    from brain_git.recall.stale import StalePage
    from brain_git.recall.timeline import Event
    from brain_git.recall.why import Explanation


class Recall(Part):
    """Getting knowledge back out of a brain."""

    _warm: "WarmIndex | None" = None

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        category: str | None = None,
        tag: str | None = None,
        history: bool = False,
    ) -> list["Hit"]:
        """The best matches for keywords or a question. Words in double quotes must occur as given.

        `history` adds timelines and archived pages.
        """
        from brain_git.recall.ranking import Scope
        from brain_git.recall.search import open_index, search, unused_filters

        index = self._warm.get() if self._warm else open_index(self._workspace)
        scope = Scope(history, category, tag)
        if not (hits := search(index, query, limit, scope)):
            self._workspace.notes += unreadable(index.view) + unused_filters(index, scope)
        return hits

    def read(self, id: str) -> PageContent:
        """The page, root page or diary entry that a search found, by its id or its path."""
        from brain_git.recall.links import find_document

        view = self._workspace.view()
        return read(view, find_document(view, id).path)

    def stay_warm(self) -> None:
        """Make later searches quicker, and as current, by watching the brain's folders on Linux."""
        from brain_git.recall.search import WarmIndex

        self._warm = self._warm or WarmIndex(self._workspace)

    def timeline(
        self,
        id: str | None = None,
        *,
        kind: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int | None = None,
    ) -> list["Event"]:
        """The entries of one page or of all, oldest first. `limit` keeps the latest."""
        from brain_git.formats.text import count
        from brain_git.recall.timeline import timeline

        view = self._workspace.view()
        events, undated = timeline(view, self._tip(), id, kind, since, until, limit)
        self._workspace.notes += [] if id else unreadable(view)
        if undated:
            left_out = count(undated, "entry", "entries")
            self._workspace.notes.append(f"left out for want of a readable time: {left_out}")
        return events

    def links(self, id: str) -> "Links":
        """What a page's current text links to, and what links to it."""
        from brain_git.recall.links import links_of

        return links_of(self._workspace.view(), id)

    def why(self, *paths: str | os.PathLike[str], staged: bool = False) -> list["Explanation"]:
        """The pages that explain these files or folders, and with `staged` the staged files."""
        from brain_git.recall import why
        from brain_git.recall.search import open_index

        # Not the warm index: it watches the brain, and would miss a change to the code.
        index, start = open_index(self._workspace), self._workspace.start
        asked = [why.from_top(index.view, start, os.fspath(path)) for path in paths]
        changed = why.staged(index.view) if staged else []
        if not (pages := why.why(index, self._tip(code=True), asked + changed)):
            absent = (path for path in asked if not os.path.lexists(index.view.home.top / path))
            self._workspace.notes += [f"there is no {path} in the work tree" for path in absent]
        return pages

    def stale(self) -> list["StalePage"]:
        """The pages whose covered code has changed since they were last written or confirmed."""
        from brain_git.recall import stale

        view = self._workspace.view()
        view.require_brain()
        self._workspace.notes += unreadable(view)
        drifts = stale.stale(view, notes=self._workspace.notes)
        return stale.explain(view, self._tip(code=True), drifts)

    def confirm(
        self,
        id: str,
        *,
        summary: str | None = None,
        source: str | None = None,
        covers: Sequence[str] | None = None,
    ) -> Result:
        """Record that a page holds for the code as it is now. `covers` replaces its globs."""
        from brain_git.recall.confirm import confirm

        return self._workspace.write(
            lambda view: confirm(view, id, summary=summary, source=source, globs=covers)
        )

    def context(self, words: str = "", *, budget: int | None = None) -> "Briefing":
        """What an agent should read first, in at most `budget` characters (by default 10,000)."""
        from brain_git.recall.context import BUDGET, brief, page_count

        budget, found = BUDGET if budget is None else budget, None
        if words.strip():
            found = self.search(words, limit=page_count(budget))
        return brief(self._workspace.view(), found, budget, self._workspace.notes)

    def _tip(self, *, code: bool = False) -> str:
        """The commit whose history is asked. `at` says nothing of code in another repository."""
        workspace = self._workspace
        if workspace.options.at is None or (code and workspace.home is not workspace.repo):
            return "HEAD"
        from brain_git.git.revisions import commit_at

        return commit_at(workspace.repo, workspace.options.at)
