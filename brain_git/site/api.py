"""`Brain.site`."""

import os
from pathlib import Path
from typing import NamedTuple

from brain_git.workspace import Part


class BuiltSite(NamedTuple):
    """A site on disk."""

    path: Path
    """The file to open."""
    pages: int
    """How many of the brain's documents it shows."""
    files: int


class Site(Part):
    """A static site of the whole brain."""

    def build(self, out: str | os.PathLike[str] | None = None) -> BuiltSite:
        """Write the site. It opens from disk and uses no network.

        Args:
            out: A folder that is new, empty, or holds an earlier site. The default is inside the
                git directory, where `git status` never looks.
        """
        from brain_git.site import building, documents
        from brain_git.site.folder import Folder

        workspace = self._workspace
        view = workspace.view()
        view.require_brain()
        folder = Folder(view, None if out is None else Path(out))
        library = documents.load(view)
        files = building.render(workspace, view, library)
        folder.replace_site(files)
        workspace.notes += library.problems
        return BuiltSite(folder.path / "index.html", len(library.documents), len(files))
