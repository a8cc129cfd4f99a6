"""`Brain.site`."""

import os
from pathlib import Path
from typing import NamedTuple

from brain_git.audit.doctor import examine
from brain_git.audit.examination import Examination
from brain_git.site import build, library, panels, sharing
from brain_git.site.folder import Folder
from brain_git.write.workspace import Part


class BuiltSite(NamedTuple):
    """A site on disk."""

    path: Path
    """The file to open."""
    page_count: int
    """How many of the brain's documents it shows."""
    file_count: int


class Site(Part):
    """A static site of the whole brain."""

    def build(
        self,
        out: str | os.PathLike[str] | None = None,
        *,
        ignored: bool = False,
        encrypted: bool = False,
    ) -> BuiltSite:
        """Write the site. It opens from disk and uses no network.

        Args:
            out: A folder that is new, empty, or holds an earlier site. The default is inside the
                git directory, where `git status` never looks.
            ignored: Also show the files that git ignores.
            encrypted: Also show the files that a git filter encrypts.
        """
        workspace = self._workspace
        view = workspace.view()
        view.require_brain()
        folder = Folder(view, None if out is None else Path(out))
        home = view if workspace.home is workspace.repo else workspace.at_home().view()
        if not ignored:
            view, home = sharing.without_ignored(view, home, workspace.notes)
        whole = view
        if not encrypted:
            view, home = sharing.without_encrypted(view, home, workspace.notes)

        def health() -> Examination:
            # A site may be read anywhere, so it says nothing of this machine's hooks and keys.
            # Encrypted pages are checked too, or the index and links to them would seem broken.
            found = examine(whole, machine=False)
            return found if encrypted else sharing.without_quotes(whole, found)

        loaded = library.load(view)
        shown = panels.gather(workspace, view, home, health)
        files = build.render(workspace, view, loaded, shown)
        folder.replace_site(files)
        workspace.notes += loaded.problems
        return BuiltSite(folder.path / "index.html", len(loaded.documents), len(files))
