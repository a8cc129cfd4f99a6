"""The user's own brain, which `--global` chooses. The first write that has work to do makes it."""

import shutil
import weakref
from copy import copy
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from brain_git.errors import BrainError, FormatError, NotFoundError
from brain_git.formats.trailers import Record
from brain_git.git import entries, repository, revisions
from brain_git.git.repository import Repository, global_folder, no_global_brain
from brain_git.skills import user_folders
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change, Edit, Owner, Result
from brain_git.store.layout import bare_layout
from brain_git.store.view import View
from brain_git.write.workspace import Operation, Options, Workspace

_KINDS = {
    "decision": "How you have chosen to work in every repository, and why.",
    "concept": "An idea or a term that comes up in more than one repository.",
    "reference": "Facts to look up: tools, machines and commands.",
}
"""So that the categories of a project's pages serve here too."""
_ELSEWHERE = f"set {repository.GLOBAL_VARIABLE} to another folder"


class GlobalWorkspace(Workspace):
    """Until the brain is made, an empty repository in a temporary folder stands in for it."""

    def __init__(self, start: Path, options: Options) -> None:
        self._folder = global_folder()
        repo = self._made()
        self._is_stand_in = not repo
        if not repo:
            repo = _empty(Path(mkdtemp()))
            weakref.finalize(repo, shutil.rmtree, repo.top, ignore_errors=True)
        super().__init__(start, options, repo)
        if self._is_stand_in:
            self.layout = bare_layout(repo, "", personal=True)
        elif self.layout.root or not self.layout.rules.owns_whole_root:
            raise BrainError(
                f"{self._folder} is to be the global brain, but is no personal brain",
                f"run `git -C {self._folder} brain init --personal`, or {_ELSEWHERE}",
            )

    def write(self, operation: Operation, *, reindex: bool = False, adopt: bool = False) -> Result:
        """Write as any workspace does, but make the brain first and link its skills too."""
        notes = []
        if self._is_stand_in:
            with TemporaryDirectory() as folder:
                trial = _founded(_empty(Path(folder)), commit=False)
                trial.options = self.options._replace(dry_run=True)
                preview = trial.write(operation, reindex=reindex, adopt=adopt)
            if self.options.dry_run:
                return preview
            if not preview.paths:
                return replace(preview, diff=None)
            notes = self.make()

        def with_links(view: View) -> Change:
            change = operation(view)
            if not self.options.dry_run:
                change.notes += self._link(change)
            return change

        done = super().write(with_links, reindex=reindex, adopt=adopt)
        return replace(done, notes=notes + done.notes)

    def with_code(self) -> Workspace:
        """A copy whose code is that of the repository which the user is in."""
        other = copy(self)
        other.home = self._around() or self.home
        return other

    def with_code_in(self, view: View) -> View:
        """The view, with the code of the repository which the user is in."""
        return view.serving(self._around() or view.home)

    def _around(self) -> Repository | None:
        """The repository that the user is in, unless that is the global brain's."""
        try:
            around = Repository(self.start)
        except NotFoundError:
            return None
        return None if around.is_global else around

    def require_repository(self) -> None:
        """Refuse unless the brain's folder is a repository, and work in that from now on."""
        if self._is_stand_in and not (self._folder / ".git").exists():
            raise no_global_brain()
        if self._is_stand_in:  # A clone of an empty repository, which `sync` may fill.
            self._use(Repository(self._folder))

    def make(self) -> list[str]:
        """Make the brain, unless it is there. Returns notes."""
        if not self._is_stand_in:
            return []
        if not (self._folder / ".git").exists():
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            # It appears whole or not at all.
            with TemporaryDirectory(dir=self._folder.parent) as scratch:
                top = _founded(_empty(Path(scratch, "brain")), commit=True).repo.top
                try:
                    top.replace(self._folder)
                except OSError:
                    if not self._made():  # Else another process was quicker.
                        raise
        elif not self._made():
            _founded(Repository(self._folder), commit=True)
        self._use(Repository(self._folder))
        return [f"made your global brain in {user_folders.shown(self._folder)}"]

    def _use(self, repo: Repository) -> None:
        """Work in the real repository from now on, and not in the stand-in."""
        self.home = self.repo = repo
        self._is_stand_in = False
        self.forget_database()

    def _made(self) -> Repository | None:
        """The brain's repository, or None if it has no commit. Refuses what is in its way."""
        folder = self._folder
        if not (folder / ".git").exists():
            if folder.is_file() or any(folder.glob("*")):
                raise BrainError(
                    f"{folder} is in the way: the global brain should be there",
                    f"move it, or {_ELSEWHERE}",
                )
            return None
        repo = Repository(folder)
        if repo.head().commit:
            return repo
        branch = repo.any_branch()
        if branch:
            raise BrainError(
                f"the global brain in {folder} has no branch checked out",
                f"run `git switch {branch}`",
            )
        return None

    def _link(self, change: Change) -> list[str]:
        """Make the agents' links part of a change. Returns notes."""
        view = self.view(recover=False)
        edits = dict(change.edits)
        if change.commit:
            tree = revisions.tree_of(self.repo, change.commit)
            for path, entry in entries.diff_trees(self.repo, view.snapshot.tree, tree).items():
                edits[path] = Edit(entry, None, Owner.BRAIN)
        try:
            return user_folders.follow(Inventory(view.after(Change(edits=edits))), change.moves)
        except FormatError as error:
            return [f"the agents' links were left as they are: {error.message}"]


def _empty(folder: Path) -> Repository:
    """Make an empty repository that counts as the global brain's, wherever it is."""
    (folder / "skills").mkdir(parents=True)
    repo = repository.create(folder)
    repo.is_global = True
    return repo


def _founded(repo: Repository, *, commit: bool) -> Workspace:
    """Write a global brain's first files in a repository, and return a workspace for it."""
    # Imported late, since it is needed once.
    from brain_git.pages.wiki.kinds import add_kind
    from brain_git.setup import init, personal

    def scaffold(view: View) -> Change:
        change = Change("start the global brain", record=Record("init"))
        change.include(personal.scaffold(view, {}))
        change.include(init.git_files(view))
        for kind, description in _KINDS.items():
            change.include(Change(edits=add_kind(view, kind, description).edits))
        return change

    workspace = Workspace(repo.top, Options(commit=commit), repo)
    workspace.layout = bare_layout(repo, "", personal=True)
    workspace.write(scaffold, reindex=True)
    if commit:
        init.ready_clone(workspace)
    return workspace
