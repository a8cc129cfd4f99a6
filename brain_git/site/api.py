"""`Brain.site`."""

import os
from pathlib import Path
from typing import NamedTuple

from brain_git.recall.asking import brain_tip
from brain_git.rules import unread
from brain_git.site import build, library, panels
from brain_git.site.folder import Folder
from brain_git.site.sharing import Included, Sharing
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
        private: bool = False,
    ) -> BuiltSite:
        """Write the site. It opens from disk and uses no network.

        Args:
            out: A folder that is new, empty, or holds an earlier site. The default is inside the
                git directory, where `git status` never looks.
            ignored: Also show the files that git ignores.
            encrypted: Also show the files that a git filter encrypts.
            private: Also show private notes, a vault's excluded files, and `%%` comments.
        """
        workspace = self._workspace
        view = workspace.view()
        view.require_brain()
        folder = Folder(view, None if out is None else Path(out))
        included = Included(ignored, encrypted, private)
        brain = Sharing(view, included)
        workspace.notes += brain.notes
        home = brain
        if workspace.home is not workspace.repo:
            home = Sharing(workspace.at_home().view(), included)
            workspace.notes += home.notes
        shown = panels.gather(workspace, brain, home)
        loaded = library.load(brain, shown.likely_wrong, brain_tip(workspace))
        files = build.render(workspace, brain.shown, loaded, shown)
        folder.replace_site(files)
        workspace.notes += [*loaded.problems, *unread.in_place(brain.shown)]
        return BuiltSite(folder.path / "index.html", len(loaded.documents), len(files))
