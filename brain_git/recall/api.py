"""`Brain.recall`: search, context, and questions about links, code and the past."""

import os
from collections.abc import Sequence
from dataclasses import replace

from brain_git.code.stale import StalePage, explain, stale
from brain_git.errors import UsageError
from brain_git.formats.text import count
from brain_git.git.revisions import commit_at
from brain_git.pages import confirm, lookup
from brain_git.pages.links import Links, find_document, links_of
from brain_git.pages.read import PageContent, read, stale_note, unreadable
from brain_git.pages.timeline import Event, timeline
from brain_git.recall.context import (
    BUDGET,
    HITS_PER_PAGE,
    Briefing,
    brief,
    global_section,
    page_count,
)
from brain_git.recall.leads import Leads, leads
from brain_git.recall.origins import origins
from brain_git.recall.target import Target, absence, locate
from brain_git.recall.why import Explanation, staged_code, why
from brain_git.rules import secrets, unread
from brain_git.rules.redacted import Redacted
from brain_git.search import commit_search, global_pages, meaning
from brain_git.search.commit_index import CommitIndex, TooManyUnreadError
from brain_git.search.commit_search import CommitHit
from brain_git.search.commits import PastCommit, lacks, without
from brain_git.search.index import Index, is_quick
from brain_git.search.prompt import Fit, fitting
from brain_git.search.ranking import Scope
from brain_git.search.search import Hit, search, unused_filters
from brain_git.store.view import View
from brain_git.write.quoting import mask, masked
from brain_git.write.workspace import Part, Workspace, operation


class Recall(Part):
    """Getting knowledge back out of a brain."""

    _is_long_lived = False

    confirm = operation(confirm.confirm)

    @masked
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

        `history` adds timelines and archived pages. Pages of the global brain come last.
        """
        _check_limit(limit)
        workspace, notes = self._workspace, self._workspace.notes
        if self._is_long_lived and not workspace.home.is_global:
            workspace = Workspace(workspace.start, workspace.options)
            workspace.notes = notes
        view, scope = workspace.view(), Scope(history, category, tag)
        beside = global_pages.view_beside(workspace)
        found = global_pages.matches(beside, query, limit, notes, scope) if beside else []
        if not (beside and found):
            return self._search(view, query, limit, scope)
        own = self._search(view, query, limit, scope, alone=False) if view.has_brain() else []
        return global_pages.after(own, beside, found, limit)

    def _search(
        self, view: View, query: str, limit: int, scope: Scope, *, alone: bool = True
    ) -> list[Hit]:
        index = Index(view, self._workspace.notes)
        if not (hits := search(index, query, limit, scope)) and alone:
            self._workspace.notes += unreadable(view) + unused_filters(index, scope)
            self._workspace.notes += unread.in_place(view)
        self._workspace.notes += stale_note(view, [hit.path for hit in hits])
        return hits

    @masked
    def search_commits(self, query: str, *, limit: int = 10, wait: bool = True) -> list[CommitHit]:
        """The commits of this branch that best match, by message, paths and changed names.

        It needs no brain. Without `wait`, it gives none if thousands must first be indexed.
        """
        home, notes = self._workspace.home, self._workspace.notes
        home.forget_config()
        _check_limit(limit)
        if not (tip := self._code_commit()):
            return []
        redacted = Redacted(self._workspace.view())
        try:
            index = CommitIndex(home, tip, notes, redacted, wait=wait)
            model = meaning.configured(home, notes) if wait else None
            hits = commit_search.search(index, query, limit, model, mask(self._workspace))
        except TooManyUnreadError:
            notes.append("`git brain search --commits` indexes the commits, and searches them too")
            return []
        notes += lacks(home)
        return hits

    @masked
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
        view = self._workspace.holder(id).view()
        return lookup.labelled(self._workspace, view, read(view, find_document(view, id).path))

    @masked
    def links(self, id: str) -> Links:
        """What a page's current text links to, and what links to it."""
        view = self._workspace.holder(id).view()
        found = links_of(view, id)
        ends = [end.path for end in (*found.outgoing, *found.incoming) if end.path]
        self._workspace.notes += stale_note(view, {found.path, *ends})
        return found

    def stay_warm(self) -> None:
        """For a process that runs long: find the brain anew before each search.

        Searches then follow a brain that is made, or redirected, after the process has started.
        """
        self._is_long_lived = True

    @masked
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
        if (holder := self._workspace.holder(id)) is not self._workspace:
            return Recall(holder).timeline(id, kind=kind, since=since, until=until, limit=limit)
        view = self._workspace.view()
        events, undated = timeline(view, self._tip(), id, kind, since, until, limit)
        self._workspace.notes += [] if id else unreadable(view)
        self._workspace.notes += stale_note(view, {event.path for event in events})
        if undated:
            left_out = count(undated, "entry", "entries")
            self._workspace.notes.append(f"left out for want of a readable time: {left_out}")
        return events

    @masked
    def why(self, *paths: str | os.PathLike[str], staged: bool = False) -> list[Explanation]:
        """The pages that explain these files or folders, and with `staged` the staged files.

        `PATH:LINE` and `PATH::Name` leave out the pages about the file's other symbols.
        """
        view, notes = self._workspace.view(), self._workspace.notes
        targets = self._targets(view, paths, staged)
        pages = why(Index(view, notes), self._tip(code=True), targets) if view.has_brain() else []
        if not pages:
            asked = (target.path for target in targets[: len(paths)])
            absent = (path for path in asked if not os.path.lexists(view.home.top / path))
            notes += [absence(view, path) for path in absent]
        return pages

    @masked
    def why_commits(
        self, *paths: str | os.PathLike[str], staged: bool = False, limit: int = 5
    ) -> list[PastCommit]:
        """The commits that best explain the same code as `why` takes. It needs no brain."""
        _check_limit(limit)
        view = self._workspace.view()
        targets = self._targets(view, paths, staged)
        if not (targets and (tip := self._code_commit())):
            return []
        self._workspace.notes += lacks(view.home)
        return without(Redacted(view), origins(view, tip, targets, limit))

    @masked
    def leads(self, *, limit: int = 10) -> Leads:
        """Reverts, the best explained commits, and the most changed code that no page covers."""
        _check_limit(limit)
        view = self._workspace.view()
        if not (tip := self._code_commit()):
            return Leads(0, 0, 0, [], [], [], [])
        self._workspace.notes += lacks(view.home)
        found, redacted = leads(view, tip, limit), Redacted(view)
        return replace(
            found,
            reverts=without(redacted, found.reverts),
            explained=without(redacted, found.explained),
            questions=[text for text in found.questions if redacted.hide(text) == text],
        )

    @masked
    def stale(self, *ids: str, diff: bool = False) -> list[StalePage]:
        """The pages whose covered code has changed since they were last written or confirmed.

        `ids` asks about these pages alone. `diff` adds each truth, and how its code has changed.
        """
        view = self._workspace.view()
        view.require_brain()
        self._workspace.notes += unreadable(view)
        paths = [lookup.find(view, id) for id in ids] or None
        drifts = stale(view, paths, self._workspace.notes, shown=self._workspace.options.at is None)
        pages = explain(view, self._tip(code=True), drifts, diff=diff)
        if not pages:
            return []
        redacted = Redacted(view)
        return [_quotable(view, redacted, page) for page in pages]

    @masked
    def context(
        self, words: str = "", *, budget: int | None = None, quoted: bool = False
    ) -> Briefing:
        """What an agent should read first, in at most `budget` characters (by default 10,000).

        With `quoted`, each line that comes from a page starts with `>`.
        """
        budget, found = BUDGET if budget is None else budget, None
        workspace = self._workspace
        view, start = workspace.view(), workspace.start
        beside = global_section(workspace, words, budget, quoted=quoted)
        if beside and not view.has_brain():
            workspace.notes.append("this repository has no brain; `git brain init` makes one")
        elif words.strip():
            found = self._search(view, words, page_count(budget) * HITS_PER_PAGE, Scope())
        notes = workspace.notes
        return brief(view, found, budget, notes, start=start, quoted=quoted, beside=beside)[0]

    def _targets(
        self, view: View, paths: Sequence[str | os.PathLike[str]], staged: bool
    ) -> list[Target]:
        start, notes = self._workspace.start, self._workspace.notes
        asked = [locate(view, start, os.fspath(path), notes) for path in paths]
        return asked + [Target(path) for path in (staged_code(view) if staged else [])]

    def _code_commit(self) -> str | None:
        """The id of the commit that the code is at. None on an unborn branch."""
        return self._workspace.home.resolve(self._tip(code=True))

    def _tip(self, *, code: bool = False) -> str:
        """The commit to read history from. `at` does not apply to code in another repository."""
        workspace = self._workspace
        if workspace.options.at is None or (code and workspace.home is not workspace.repo):
            return "HEAD"

        return commit_at(workspace.repo, workspace.options.at)


def _quotable(view: View, redacted: Redacted, page: StalePage) -> StalePage:
    """A stale page without redacted text, and without the lines of a key that its diff cuts."""
    causes = [cause._replace(subject=redacted.hide(cause.subject)) for cause in page.commits]
    if not page.diff:
        return replace(page, commits=causes)
    code = "\n".join(secrets.text_of(view.code, path) for path in page.files)
    return replace(page, commits=causes, diff=secrets.mask(view).part(page.diff, code))


def _check_limit(limit: int) -> None:
    if limit < 1:
        raise UsageError("the limit is less than 1", "ask for at least one result")
