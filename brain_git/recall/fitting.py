"""The pages that the prompt hook names."""

from brain_git.search import global_pages
from brain_git.search import prompt as prompts
from brain_git.search.index import SearchIndex, is_quick
from brain_git.search.prompt import Fit
from brain_git.write.workspace import Workspace


def fitting(workspace: Workspace, prompt: str) -> list[Fit]:
    """Up to three pages that clearly fit a prompt to an agent. Most prompts get none.

    It never waits: a large brain that nobody has searched yet gives none either.
    """
    view = workspace.view(recover=False)
    if not (is_quick(view) and view.has_brain()):
        return []
    fits = prompts.fitting(SearchIndex(view, workspace.notes), prompt)
    if fits and view.is_visiting:
        elsewhere = global_pages.for_elsewhere(view)
        return [fit for fit in fits if fit.path not in elsewhere]
    return fits
