"""Making every index anew."""

from brain_git.formats.text import count
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


def reindex(workspace: Workspace) -> Result:
    def operation(view: View) -> Change:
        view.require_brain()
        change = Change("reindex", trailers=[("Brain-Op", "reindex")])
        edited = view.snapshot.overlay(view.layout.folders)
        pages = [path for path in edited if view.layout.role(path) == "page"]
        if workspace.commits and pages:
            change.notes.append(
                f"the index leaves out uncommitted edits to {count(len(pages), 'page')}; "
                "`git brain commit -m WHY` commits them with it"
            )
        return change

    return workspace.write(operation, reindex=True)
