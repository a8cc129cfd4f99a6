"""Opening the search index on the present: the brain's files, and the skills on hand."""

from typing import TYPE_CHECKING

from brain_git.catalog.rows import Row
from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.layout import PREFERENCES
from brain_git.recall import passages, words
from brain_git.recall.index import Document, Index
from brain_git.skills.installed import Inventory
from brain_git.view import View
from brain_git.workspace import Workspace

if TYPE_CHECKING:
    from brain_git.recall.watching import Watcher


class WarmIndex:
    """An index that is opened again only when a file that it rests on may have changed."""

    def __init__(self, workspace: Workspace) -> None:
        from brain_git.recall.watching import Watcher

        self._workspace = workspace
        self._watcher = Watcher()
        self._index: Index | None = None

    def get(self) -> Index:
        if not (self._watcher.is_quiet() and self._index):
            self._index, old = None, self._workspace
            # The brain may have been made, or redirected, since the process started.
            self._watcher.watch_tree(old.home.top, PREFERENCES)
            workspace = Workspace(old.start, old.options)
            workspace.notes = old.notes
            self._index = open_index(workspace, self._watcher)
        return self._index


def open_index(workspace: Workspace, watcher: "Watcher | None" = None) -> Index:
    """With a watcher, everything is watched before it is read."""
    if watcher:
        # In a linked worktree, HEAD is in the one, and git's config and our cache in the other.
        watcher.watch([workspace.repo.git_dir, workspace.repo.common_dir])
        for folder in workspace.layout.folders:
            watcher.watch_tree(workspace.repo.top, folder)
    view = workspace.view()
    view.require_brain()
    inventory, skills = Inventory(view), []
    try:
        if watcher:
            watcher.watch_tree(view.repo.top, inventory.folder, depth=1)
            # A skill's folder may be a link, which the walk above does not follow.
            watcher.watch(view.repo.top / inventory.folder_of(name) for name in inventory.names)
        skills = [
            _outsider(found.name, f"{found.folder}/{skill.FILE}", found.header.description)
            for found in inventory.all()
            if found.header and not found.disabled and not _is_page(view, found.folder)
        ]
    except BrainError as error:
        workspace.notes.append(f"skills were not searched: {error.message}")
    return Index(view, skills)


def _is_page(view: View, folder: str) -> bool:
    """A skill that is kept among the brain's pages is found as one of them."""
    return view.layout.holds(folder) and view.layout.role(f"{folder}/{skill.FILE}") == "page"


def _outsider(name: str, path: str, description: str) -> Document:
    row = Row(path, "", "asset", name, name, title=name, category="skill", status="active")
    return row, passages.Content(words.composed(name), "", passages.cut(description), [])
