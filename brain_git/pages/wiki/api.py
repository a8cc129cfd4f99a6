"""`Brain.wiki`."""

from brain_git.methods import operation
from brain_git.pages import lookup, read
from brain_git.pages.operations import WikiOperations
from brain_git.pages.wiki import entities, kinds, merge
from brain_git.pages.wiki.kinds import Kind
from brain_git.store.change import Result


class Wiki(WikiOperations):
    """Kinds, and the shape of their entities. `Brain.pages` reads and writes the entities' text."""

    def kinds(self) -> list[Kind]:
        """Every kind, by name. A file that cannot be read is named in a note."""
        view = self._workspace.view()
        all_kinds = kinds.list_kinds(view)
        self._workspace.notes += read.unreadable(view)
        return all_kinds

    move = operation(entities.move)
    set = operation(entities.set_fields)

    def merge(self, source: str, target: str) -> Result:
        """Fold one page into another. Both texts and both timelines are kept, and links follow."""
        return self._workspace.write(
            lambda view: merge.merge(view, lookup.find(view, source), lookup.find(view, target))
        )
