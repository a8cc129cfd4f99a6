"""`Brain.wiki`."""

from collections.abc import Sequence

from brain_git.pages import lookup, read
from brain_git.pages.wiki import entities, kinds, merge
from brain_git.pages.wiki.kinds import Kind
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Part, operation


class Wiki(Part):
    """Kinds, and the shape of their entities. `Brain.pages` reads and writes the entities' text."""

    def kinds(self) -> list[Kind]:
        """Every kind, by name. A file that cannot be read is named in a note."""
        view = self._workspace.view()
        found = kinds.list_kinds(view)
        self._workspace.notes += read.unreadable(view)
        return found

    def add_kind(
        self, name: str, description: str, *, fields: Sequence[str] | None = None
    ) -> Result:
        """Write a kind's `index.md`: what belongs there, and the fields that an entity needs."""

        def describe(view: View) -> Change:
            view.require_brain()
            return kinds.add_kind(view, name, description, fields)

        return self._workspace.write(describe)

    promote = operation(entities.promote)
    move = operation(entities.move)
    set = operation(entities.set_fields)

    def merge(self, source: str, target: str) -> Result:
        """Fold one page into another. Both texts and both timelines are kept, and links follow."""
        return self._workspace.write(
            lambda view: merge.merge(view, lookup.find(view, source), lookup.find(view, target))
        )
