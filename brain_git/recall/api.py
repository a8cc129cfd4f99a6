"""`Brain.recall`: search, context, and questions about links, code and the past."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brain_git.methods import Unloaded, action
from brain_git.pages.operations import RecallOperations
from brain_git.write.workspace import Workspace

if TYPE_CHECKING:
    from brain_git.recall import commits, origins, pages
    from brain_git.recall import context as briefing
    from brain_git.recall import fitting as prompts
    from brain_git.recall import leads as leading
    from brain_git.recall import why as explaining
    from brain_git.search.search import Hit
else:
    commits = Unloaded("brain_git.recall.commits")
    briefing = Unloaded("brain_git.recall.context")
    prompts = Unloaded("brain_git.recall.fitting")
    pages = Unloaded("brain_git.recall.pages")
    leading = Unloaded("brain_git.recall.leads")
    origins = Unloaded("brain_git.recall.origins")
    explaining = Unloaded("brain_git.recall.why")


class Recall(RecallOperations):
    """Getting knowledge back out of a brain."""

    _is_long_lived = False

    context = action(briefing.context, masked=True)
    fitting = action(prompts.fitting, masked=True)
    leads = action(leading.leads, masked=True)
    links = action(pages.links, masked=True)
    read = action(pages.read)
    search_commits = action(commits.search_commits, masked=True)
    stale = action(pages.stale, masked=True)
    timeline = action(pages.timeline, masked=True)
    why = action(explaining.why, masked=True)
    why_commits = action(origins.why_commits, masked=True)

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
        from brain_git.recall.search import search
        from brain_git.search.ranking import Scope
        from brain_git.write.quoting import mask

        workspace = self._workspace
        if self._is_long_lived and not workspace.layout.implies_global:
            workspace = Workspace(workspace.start, workspace.options)
            workspace.notes = self._workspace.notes
        hits = search(workspace, query, limit, Scope(history, category, tag))
        return mask(self._workspace).data(hits)

    def stay_warm(self) -> None:
        """For a process that runs long: find the brain anew before each search.

        Searches then follow a brain that is made, or redirected, after the process has started.
        """
        self._is_long_lived = True
