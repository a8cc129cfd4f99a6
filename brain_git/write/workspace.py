"""A brain in its repository: views of it for reading, and the one path by which it is written."""

from __future__ import annotations

import os
from collections.abc import Callable
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from brain_git.errors import UsageError
from brain_git.git.repository import NoWorkTreeError, Repository, global_folder
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.store import layout
from brain_git.store.layout.rules import EVERY_REPOSITORY
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.rules.gate import Stage
    from brain_git.store.change import Change, Result, WriteMode
    from brain_git.store.database import Database

GLOBAL = EVERY_REPOSITORY.id_prefix
"""Before an id, it names a page of the global brain."""

Operation = Callable[[View], "Change"]
"""Reads a view of the work tree and says what to write.

It runs under the brain's lock and again after a lost race, so it must not prompt, use the network
or store anything.
"""


class Options(NamedTuple):
    """The flags that all readers or all writers share."""

    dry_run: bool = False
    commit: bool | None = None
    """False writes the files only. None leaves that to `stage` and the settings."""
    verify: bool = True
    at: str | None = None
    stage: bool = False


class Workspace:
    """One brain, the repository that holds it, and the options with which it was opened."""

    def __init__(self, start: Path, options: Options, home: Repository | None = None) -> None:
        """Find the brain from `start`. `home` names the repository, if that is another one."""
        self.start = start.resolve()
        self.options = options
        self.home = home or _open(self.start, options)
        """Where the user is. Only a redirect to another repository makes it differ from `repo`."""
        if not home:
            _refuse_other_git_dir(self.start, self.home)
        self.repo, self.layout = layout.locate(self.home, current_files(self.home))
        self.notes: list[str] = []
        """What readers have to tell the user, beside their answer."""
        self.for_skills: Stage | None = None
        """The gate's check of skills. It lives in a higher layer, so `Brain` hands it down."""
        self.vet: Callable[[View, Change], None] | None = None
        """Sees each operation's change under the brain's lock, and may refuse it."""
        self.forget_database()

    def with_options(self, options: Options) -> Workspace:
        """A copy of this workspace with other options."""
        other = copy(self)
        other.options = options
        return other

    def at_home(self) -> Workspace:
        """A workspace for the repository that the user is in, wherever the brain may be.

        The files that agents read are written through it.
        """
        if self.home is self.repo:
            return self
        other = copy(self)
        other.repo = self.home
        other.layout = layout.ProjectLayout("brain")
        other.forget_database()
        return other

    def with_code(self) -> Workspace:
        """The workspace for questions about code: this one. The global brain overrides this."""
        return self

    def with_code_in(self, view: View) -> View:
        """The view for questions about code: the same one. The global brain overrides this."""
        return view

    def reopened(self) -> Workspace:
        """The same brain and code, with nothing open in common, for another thread to read."""
        other = Workspace(self.start, self.options)
        if self.layout.implies_global:
            other = other.global_brain() or other
        other.notes = self.notes
        return other

    def forget_database(self) -> None:
        """Open the catalog anew when it is next needed, as `repo` has changed."""
        self._database = cache(partial(_open_database, self.repo))
        self._past_database = cache(partial(_open_past_database, self.repo))

    def global_brain(self) -> Workspace | None:
        """The user's own brain, to be read beside this one. The past is read without it."""
        folder = global_folder()
        is_another_brain = (folder / ".git").exists() and self.repo.top != folder
        if self.options.at is not None or not is_another_brain:
            return None
        other = Workspace(folder, self.options, Repository(folder))
        other.home = self.home
        other.start = self.start
        other.notes = self.notes
        return other

    def holder(self, id: str | None) -> Workspace:
        """The brain that has a page: the global one for `global:ID`, and else this one."""
        if id and id.lstrip(" [").startswith(GLOBAL):
            return self.global_brain() or self
        return self

    def require_repository(self) -> None:
        """Refuse if there is no repository yet, which only the global brain may lack."""

    @property
    def mode(self) -> WriteMode:
        """How a write lands: as the options say, or else as `brain.commit` does."""
        from brain_git.store.change import WriteMode

        commit = self.options.commit
        if commit is None:
            if self.options.stage or self.repo.config.get("brain.commit", "").lower() == "stage":
                return WriteMode.STAGE
            commit = self.repo.flag("brain.commit", True)
        return WriteMode.COMMIT if commit else WriteMode.FILES

    @property
    def commits(self) -> bool:
        """Whether a write ends in a commit."""
        return self.mode.makes_commit

    def view(self, *, recover: bool = True) -> View:
        """The brain as the user sees it now, or as it was at the time that the options name."""
        self.repo.forget_config()  # A long-lived Brain must follow today's settings.
        if self.options.at is not None:
            from brain_git.git.revisions import tree_at

            past = Snapshot(self.repo, tree_at(self.repo, self.options.at))
            return View(self.layout, past, self._past_database, self.home)
        if recover and self.repo.has_pending_write():
            from brain_git.write.transaction import finish_interrupted

            self.notes += finish_interrupted(self.repo)
        return self.view_of(WorkTree(self.repo))

    def view_of(self, snapshot: Snapshot) -> View:
        return View(self.layout, snapshot, self._database, self.home)

    def write(self, operation: Operation, *, reindex: bool = False, adopt: bool = False) -> Result:
        """Land an operation as one commit, with the indexes it affects (or all) made anew.

        With `adopt`, the files are taken as they are: their flaws warn, and only secrets refuse.
        """
        from brain_git.rules import secrets
        from brain_git.write import transaction
        from brain_git.write.plan import Plan

        if self.options.at is not None:
            raise UsageError("the past cannot be written to", "leave out `at`")
        self.repo.forget_config()
        if self.vet:
            operation = partial(_vetted, operation, self.vet)
        plan = Plan(operation, self.view_of, self.options.verify, reindex, adopt, self.for_skills)
        written = None
        try:
            if self.options.dry_run:
                preview = transaction.preview(self.repo, plan.fill, commit=self.mode)
                return secrets.mask_result(self.view(recover=False), preview)
            written = transaction.execute(self.repo, plan.fill, commit=self.mode, then=plan.follow)
            return written
        finally:
            if not written:  # The gate has shown the catalog a text that may hold a secret.
                self._database().forget_overlay()


def _vetted(operation: Operation, vet: Callable[[View, Change], None], view: View) -> Change:
    """Run an operation, and show its change to `vet`, which may refuse it."""
    change = operation(view)
    vet(view, change)
    return change


def _open_database(repo: Repository) -> Database:
    from brain_git.store.database import Database

    return Database(repo)


def _open_past_database(repo: Repository) -> Database:
    """The catalog for reading the past. After a `redact`, that must not be written to disk."""
    from brain_git.rules import redacted

    database = _open_database(repo)
    if redacted.commit_ids(repo):
        database.keep_in_memory()
    return database


def _open(start: Path, options: Options) -> Repository:
    """Open the repository that holds a folder. Reading the past needs no work tree."""
    try:
        return Repository(start)
    except NoWorkTreeError:
        if options.at is None:
            raise
        return Repository(start, bare=True)


def current_files(repo: Repository) -> Snapshot:
    """The files of the work tree, or in a bare clone those of HEAD."""
    if repo.is_bare:
        return Snapshot(repo, repo.head().tree)
    return WorkTree(repo)


def _refuse_other_git_dir(start: Path, found: Repository) -> None:
    """Refuse if GIT_DIR names another repository than the one that holds the current folder.

    We find a repository by its folder, and must not write to one that the user did not mean.
    """
    named = os.environ.get("GIT_DIR")
    if named and start == Path.cwd() and Path(named).resolve() != found.git_dir:
        raise UsageError(
            f"--git-dir and GIT_DIR are not supported, and {named} is not this folder's repository",
            "run the command inside that repository's work tree",
        )


class Part:
    """One of the groups of methods that `Brain` offers."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
