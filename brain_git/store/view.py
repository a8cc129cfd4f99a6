"""A brain as one snapshot has it. Operations, queries and checks all read through a view."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from brain_git.errors import FormatError, NotFoundError
from brain_git.formats.text import decode
from brain_git.git.repository import Repository, global_folder, no_global_brain
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.store.layout import Layout

if TYPE_CHECKING:
    from brain_git.formats.page import Page
    from brain_git.git.log import Commit
    from brain_git.store.catalog import Catalog
    from brain_git.store.change import Change
    from brain_git.store.database import Database
    from brain_git.store.resolver import Resolver


class View:
    def __init__(
        self,
        layout: Layout,
        snapshot: Snapshot,
        database: Callable[[], "Database"],
        home: Repository,
    ) -> None:
        self.layout = layout
        self.snapshot = snapshot
        self.repo = snapshot.repo
        self._database = database
        self.home = home
        self._adding: dict[str, Commit | None] = {}

    @cached_property
    def code(self) -> Snapshot:
        """The code that pages cover, which a redirect can leave in another repository."""
        return self.snapshot if self.home is self.repo else WorkTree(self.home)

    @property
    def is_visiting(self) -> bool:
        """Whether this is the global brain, held against the code of some other repository."""
        return self.layout.implies_global and self.home is not self.repo

    @property
    def folder(self) -> Path:
        """Where the brain is, or would be."""
        # Until the global brain is made, a temporary repository stands in for it.
        top = global_folder() if self.repo.is_global else self.repo.top
        return top / self.layout.root

    @cached_property
    def now(self) -> datetime:
        return self.repo.now()

    @cached_property
    def catalog(self) -> "Catalog":
        # Imported late, since a command that reads one page has no need of SQLite.
        from brain_git.store.catalog import Catalog

        return Catalog(self._database(), self.layout, self.snapshot)

    @cached_property
    def resolver(self) -> "Resolver":
        from brain_git.store.resolver import Resolver

        return Resolver(self.layout, self.catalog)

    def of(self, snapshot: Snapshot) -> "View":
        """The same brain, as another snapshot has it."""
        return View(self.layout, snapshot, self._database, self.home)

    def earlier(self, commit: "Commit") -> "View":
        """The same brain, as a past commit has it. What was read of HEAD's history still holds."""
        view = self.of(Snapshot(self.repo, commit.tree))
        view._adding = self._adding
        return view

    def adding_commit(self, path: str) -> "Commit | None":
        """The latest commit of HEAD's history that added a file. Git is asked once."""
        from brain_git.git import log

        if path not in self._adding:
            self._adding[path] = log.adding(self.repo, path)
        return self._adding[path]

    def serving(self, home: Repository) -> "View":
        """The same snapshot, with the code of another repository."""
        if home is self.home:
            return self
        return View(self.layout, self.snapshot, self._database, home)

    def with_layout(self, layout: Layout) -> "View":
        """The same snapshot, as another layout reads it."""
        if layout is self.layout:
            return self
        return View(layout, self.snapshot, self._database, self.home)

    def skimmed(self) -> "View":
        """The same view for the link check alone, which need not wait for a new catalog."""
        from brain_git.store.skim import Skim

        if self.catalog.is_filled():
            return self
        view = self.of(self.snapshot)
        view.catalog = Skim(self._database(), self.layout, self.snapshot)
        return view

    def after(self, change: "Change") -> "View":
        """The brain as a change would leave it, at the same moment. Operations chain this way."""
        view = self.of(self.snapshot.with_edits(change.edits))
        view.now = self.now
        return view

    def text(self, path: str) -> str | None:
        """A file's text, BOM and line ends included; None if there is no such file."""
        data = self.snapshot.read(path)
        return None if data is None else decode(data, path)

    def page(self, path: str) -> "Page":
        """The page at a path. A document or a plain note is read as having no timeline."""
        from brain_git.formats.page import Page

        data = self.snapshot.read(path)
        if data is None:
            raise NotFoundError(f"there is no {path}", "`git brain list-pages` shows what there is")
        page = Page.from_bytes(data, path)
        return page.as_note() if self.layout.is_in_place(path) else page

    def page_or_blank(self, path: str) -> "Page":
        """The page at a path, or a blank one if it is gone or cannot be read."""
        from brain_git.formats.page import Page

        try:
            return self.page(path)
        except (FormatError, NotFoundError):
            return Page("")

    def has_brain(self) -> bool:
        """Whether there is a brain here at all, even one with only skills."""
        marks = (self.layout.index_of(self.layout.pages), self.layout.path("boot/brain.md"))
        return any(map(self.snapshot.exists, marks)) or not self.catalog.is_empty()

    def is_populated(self) -> bool:
        """Whether the brain holds any knowledge, as opposed to skills or settings alone."""
        return self.catalog.has_role(["page", "root", "boot"])

    def require_brain(self) -> None:
        if self.has_brain():
            return
        if self.repo.is_global:
            raise no_global_brain()
        raise NotFoundError(f"there is no brain at {self.folder}", "run `git brain init`")


def committed(view: View) -> View:
    """The view without whatever is staged or only on disk."""
    return view.of(Snapshot(view.repo, view.snapshot.tree))


def at_each(view: View, commits: Iterable[str]) -> list[View]:
    """One view for each of these commits that the repository has."""
    trees = (view.repo.resolve(commit, "tree") for commit in commits)
    return [view.of(Snapshot(view.repo, tree)) for tree in trees if tree]


def around(view: View, commit: "Commit") -> tuple[View, View]:
    """The views just before a commit's changes, and just after them."""
    from brain_git.store.change import Edit, Owner

    after = Snapshot(view.repo, commit.tree)
    undo = {path: Edit(step.old, None, Owner.BRAIN) for path, step in commit.changes.items()}
    return view.of(after.with_edits(undo)), view.of(after)
