"""`Brain.wiki`."""

from collections.abc import Mapping, Sequence

from brain_git.knowledge.pages import lookup, read
from brain_git.knowledge.wiki import entities, kinds, merge
from brain_git.knowledge.wiki.kinds import Kind
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Part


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

        def operation(view: View) -> Change:
            view.require_brain()
            return kinds.add_kind(view, name, description, fields)

        return self._workspace.write(operation)

    def promote(self, id: str) -> Result:
        """Turn an entity's file into a folder with an `index.md`. Links follow."""
        return self._workspace.write(lambda view: entities.promote(view, id))

    def move(self, id: str, kind: str) -> Result:
        """File a page under another kind. Links follow."""
        return self._workspace.write(lambda view: entities.move(view, id, kind))

    def merge(self, source: str, target: str) -> Result:
        """Fold one page into another. Both texts and both timelines are kept, and links follow."""
        return self._workspace.write(
            lambda view: merge.merge(view, lookup.find(view, source), lookup.find(view, target))
        )

    def set(self, id: str, fields: Mapping[str, str]) -> Result:
        """Set header fields. An empty value removes one."""
        return self._workspace.write(lambda view: entities.set_fields(view, id, fields))
