"""`Brain.recall`: search, context, and questions about links, code and the past."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brain_git.methods import Unloaded, action
from brain_git.pages.operations import RecallOperations

if TYPE_CHECKING:
    from brain_git.recall import commits, origins, pages
    from brain_git.recall import context as briefing
    from brain_git.recall import fitting as prompts
    from brain_git.recall import leads as leading
    from brain_git.recall import search as searching
    from brain_git.recall import why as explaining
else:
    commits = Unloaded("brain_git.recall.commits")
    briefing = Unloaded("brain_git.recall.context")
    prompts = Unloaded("brain_git.recall.fitting")
    pages = Unloaded("brain_git.recall.pages")
    leading = Unloaded("brain_git.recall.leads")
    origins = Unloaded("brain_git.recall.origins")
    searching = Unloaded("brain_git.recall.search")
    explaining = Unloaded("brain_git.recall.why")


class Recall(RecallOperations):
    """Getting knowledge back out of a brain."""

    context = action(briefing.context, masked=True)
    fitting = action(prompts.fitting, masked=True)
    leads = action(leading.leads, masked=True)
    links = action(pages.links, masked=True)
    read = action(pages.read)
    search = action(searching.search, masked=True)
    search_commits = action(commits.search_commits, masked=True)
    stale = action(pages.stale, masked=True)
    timeline = action(pages.timeline, masked=True)
    why = action(explaining.why, masked=True)
    why_commits = action(origins.why_commits, masked=True)
