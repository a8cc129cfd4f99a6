"""`reindex`: making the generated indexes anew."""

from brain_git.formats.text import count
from brain_git.formats.trailers import Record
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


def reindex(workspace: Workspace) -> Result:
    """Make every index anew from the committed pages."""

    def note_edits(view: View) -> Change:
        """An empty change, with a note if the index will leave out uncommitted pages."""
        view.require_brain()
        change = Change("reindex", record=Record("reindex"))
        edited = view.snapshot.outline(view.layout.folders)
        pages = [path for path in edited if view.layout.is_page(path)]
        if workspace.commits and pages:
            change.notes.append(
                f"the index leaves out uncommitted edits to {count(len(pages), 'page')}; "
                "`git brain commit -m WHY` commits them with it"
            )
        return change

    return workspace.write(note_edits, reindex=True)
