"""`Brain.recall`: search, context, and questions about links, code and the past."""

import os

from brain_git.formats.text import count
from brain_git.git.revisions import commit_at
from brain_git.knowledge.pages.read import PageContent, read, unreadable
from brain_git.recall import confirm, links
from brain_git.recall.context import BUDGET, Briefing, brief, page_count
from brain_git.recall.index import Index, is_quick
from brain_git.recall.prompt import Fit, fitting
from brain_git.recall.ranking import Scope
from brain_git.recall.search import Hit, search, unused_filters
from brain_git.recall.stale import StalePage, explain, stale
from brain_git.recall.timeline import Event, timeline
from brain_git.recall.why import Explanation, from_top, staged_code, why
from brain_git.write.workspace import Part, Workspace, operation, reader


class Recall(Part):
    """Getting knowledge back out of a brain."""

    _is_long_lived = False

    links = reader(links.links_of)
    confirm = operation(confirm.confirm)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        category: str | None = None,
        tag: str | None = None,
        history: bool = False,
    ) -> list[Hit]:
        """The best matches for keywords or a question. Words in double quotes must occur as given.

        `history` adds timelines and archived pages.
        """
        workspace = self._workspace
        if self._is_long_lived:
            workspace = Workspace(workspace.start, workspace.options)
            workspace.notes = self._workspace.notes
        index = Index(workspace.view(), workspace.notes)
        scope = Scope(history, category, tag)
        if not (hits := search(index, query, limit, scope)):
            self._workspace.notes += unreadable(index.view) + unused_filters(index, scope)
        return hits

    def fitting(self, prompt: str) -> list[Fit]:
        """Up to three pages that clearly fit a prompt to an agent. Most prompts get none.

        It never waits: a large brain that nobody has searched yet gives none either.
        """
        view = self._workspace.view(recover=False)
        if not (is_quick(view) and view.has_brain()):
            return []
        return fitting(Index(view, self._workspace.notes), prompt)

    def read(self, id: str) -> PageContent:
        """The page, root page or diary entry that a search found, by its id or its path."""
        view = self._workspace.view()
        return read(view, links.find_document(view, id).path)

    def stay_warm(self) -> None:
        """For a process that runs long: find the brain anew before each search.

        Searches then follow a brain that is made, or redirected, after the process has started.
        """
        self._is_long_lived = True

    def timeline(
        self,
        id: str | None = None,
        *,
        kind: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int | None = None,
    ) -> list[Event]:
        """The entries of one page or of all, oldest first. `limit` keeps the latest."""
        view = self._workspace.view()
        events, undated = timeline(view, self._tip(), id, kind, since, until, limit)
        self._workspace.notes += [] if id else unreadable(view)
        if undated:
            left_out = count(undated, "entry", "entries")
            self._workspace.notes.append(f"left out for want of a readable time: {left_out}")
        return events

    def why(self, *paths: str | os.PathLike[str], staged: bool = False) -> list[Explanation]:
        """The pages that explain these files or folders, and with `staged` the staged files."""
        index = Index(self._workspace.view(), self._workspace.notes)
        start = self._workspace.start
        asked = [from_top(index.view, start, os.fspath(path)) for path in paths]
        changed = staged_code(index.view) if staged else []
        if not (pages := why(index, self._tip(code=True), asked + changed)):
            absent = (path for path in asked if not os.path.lexists(index.view.home.top / path))
            self._workspace.notes += [f"there is no {path} in the work tree" for path in absent]
        return pages

    def stale(self) -> list[StalePage]:
        """The pages whose covered code has changed since they were last written or confirmed."""
        view = self._workspace.view()
        view.require_brain()
        self._workspace.notes += unreadable(view)
        drifts = stale(view, notes=self._workspace.notes)
        return explain(view, self._tip(code=True), drifts)

    def context(self, words: str = "", *, budget: int | None = None) -> Briefing:
        """What an agent should read first, in at most `budget` characters (by default 10,000)."""
        budget, found = BUDGET if budget is None else budget, None
        if words.strip():
            found = self.search(words, limit=page_count(budget))
        return brief(self._workspace.view(), found, budget, self._workspace.notes)

    def _tip(self, *, code: bool = False) -> str:
        """The commit to read history from. `at` does not apply to code in another repository."""
        workspace = self._workspace
        if workspace.options.at is None or (code and workspace.home is not workspace.repo):
            return "HEAD"

        return commit_at(workspace.repo, workspace.options.at)
