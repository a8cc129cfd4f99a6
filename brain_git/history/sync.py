"""`sync`: take in what the team has written, and publish what this clone has.

    fetch -> merge and land -> check -> push
    overtaken: fetch -> merge in memory -> push, until one wins; then land that merge

A push succeeds only if no one else pushed since its fetch. So later rounds are kept short: with
slow ones, a clone that has much to merge would always be overtaken by those that have nothing.
"""

import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from brain_git.audit.verify import verify
from brain_git.clone import machine_file
from brain_git.errors import BrainError, RefusedError, UsageError
from brain_git.findings import Finding
from brain_git.formats.text import count
from brain_git.git import remote
from brain_git.git.remote import Upstream
from brain_git.git.repository import Repository
from brain_git.git.revisions import count_commits, tree_of
from brain_git.git.snapshot import Snapshot
from brain_git.history import sync_branch, sync_checks
from brain_git.history.merge.commits import join
from brain_git.rules import gate
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change, Result
from brain_git.store.layout import CLAUDE_SKILLS
from brain_git.store.places import Places
from brain_git.store.view import View
from brain_git.write import transaction
from brain_git.write.workspace import Workspace

ROUNDS = 100
_STANDSTILL_ROUNDS = 5
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 1.5


@dataclass(frozen=True)
class Synced(Result):
    """`commit` is where HEAD moved to, if it did."""

    upstream: str = ""
    """The remote branch that was pushed to."""
    received: int = 0
    sent: int = 0
    """Commits, not counting merges."""
    sent_tags: list[str] = field(default_factory=list)
    rounds: int = 1
    dry_run: bool = False
    branch_exists: bool = True
    """False if a `branch` was asked for, and there was nothing to put on it."""


def sync(workspace: Workspace, *, branch: str | None = None, onto: str | None = None) -> Synced:
    """Fetch, merge and push the brain's commits, and never the user's code.

    With `branch`, this clone stays as it is, and the brain's changes go to that remote branch.
    They go on top of the remote's `onto`, or else of the branch that this one follows.
    """
    if workspace.options.at is not None:
        raise UsageError("the past cannot be synced", "leave out `at`")
    if onto is not None and branch is None:
        raise UsageError("--onto needs --branch", "name the branch that gets the brain's changes")
    workspace.require_repository()
    run = _Sync(workspace, branch, onto)
    while True:
        try:
            run.round()
            return run.finish()
        except remote.OvertakenError:
            # If the remote stands still, no one is overtaking us, and waiting will not help.
            stands_still = run.tips.count(run.tips[-1]) == _STANDSTILL_ROUNDS
            if stands_still or len(run.tips) == ROUNDS:
                raise
        # Random pauses keep a crowd from colliding again in step.
        longest = min(_FIRST_PAUSE_SECONDS * 2 ** len(run.tips), _LONGEST_PAUSE_SECONDS)
        time.sleep(random.uniform(0, longest))


class _Sync:
    """One run of `sync`, and what its rounds have found and done so far."""

    def __init__(self, workspace: Workspace, branch: str | None, onto: str | None) -> None:
        self._workspace = workspace
        self._repo = repo = workspace.repo
        self._view = workspace.view()
        self._places = Places(self._view)
        self._dry_run = workspace.options.dry_run
        transaction.refuse_unfinished_business(repo)
        self._ref = repo.head().ref
        if onto is None:
            self._upstream = remote.upstream(repo, self._ref)
        else:
            self._upstream = sync_branch.base_named(repo, self._ref, onto)
        self._proposes = branch is not None
        self._target = Upstream(
            remote.push_remote(repo, self._ref) or self._upstream.remote,
            self._upstream.branch if branch is None else branch,
        )
        self._check_request()
        notes = machine_file.settle(workspace)
        self._done = Synced(upstream=str(self._target), dry_run=self._dry_run, notes=notes)
        self._vetted: str | None = None
        """This clone's work, once it is known to be fit for the remote."""
        self._ours: str | None = None
        self._theirs: str | None = None
        self._known: list[str] = []
        """Commits that the remote has: its branch's tip, or all tips if the branch is new."""
        self.tips: list[str | None] = []
        """Where each round found the remote branch."""

    def round(self) -> None:
        """Fetch, merge and push once."""
        self.tips.append(None)
        repo = self._repo
        source = self._upstream
        self._theirs = published = remote.fetch(repo, source, tags=not self._dry_run)
        if published:
            self._known = [published]
        else:
            self._known = remote.known_tips(repo, source.remote)
        if self._proposes:
            published = remote.fetch(repo, self._target, tags=False)
        self.tips[-1] = published
        self._ours = ours = self._offer(published)
        if ours and ours != published:
            sent = _count(repo, ours, published, *self._known)
            known = self._on_remote(published)
            sync_checks.refuse_plain_text(self._view, ours, known)
            if self._workspace.options.verify:
                sync_checks.refuse_forbidden_skills(self._view, self._theirs, ours)
            if sent or published:  # With nothing to put on it, no branch is made.
                self._push(ours)
            self._done = replace(self._done, sent=sent)

    def finish(self) -> Synced:
        """After the last round: push the tags, land its merge here, and say what was done."""
        ours = self._ours
        findings = []
        if ours and not self._dry_run:
            self._push_tags(ours)
        if ours != self._vetted and not self._proposes:
            try:
                self._land(ours, vet=False)
            except BrainError as error:
                problem = f"your commits are on {self._target}, but {error.message}"
                raise BrainError(problem, error.hint) from None
        if ours and self._theirs and self._done.sent and self._workspace.options.verify:
            findings = _broken_together(self._view, self._theirs, ours)
        if self._proposes and not (self._done.sent or self.tips[-1]):
            self._done = replace(self._done, branch_exists=False)
            self._done.notes.append(
                f"{self._upstream} has all of the brain's changes here; "
                "to carry them to another branch, add `--onto BASE`"
            )
        done = self._done
        notes = [*dict.fromkeys(done.notes), *_reminders(self._workspace.view(), done)]
        return replace(done, notes=notes, findings=done.findings + findings, rounds=len(self.tips))

    def _on_remote(self, published: str | None) -> list[str]:
        """The commits that the remote is known to have, with the tip of the target branch."""
        if published:
            return [*self._known, published]
        return self._known

    def _check_request(self) -> None:
        """Refuse a target that the user's settings would not push to, or a run without commits."""
        own = self._ref.removeprefix("refs/heads/")
        if self._proposes:
            remote.check_branch(self._repo, self._target.branch)
            if self._target == self._upstream:
                raise UsageError(f"{self._target} is the upstream itself", "name another branch")
        elif self._target != self._upstream:
            raise BrainError(
                f"{own} follows {self._upstream}, but git is set to push to {self._target.remote}",
                "`git brain sync --branch NAME` pushes there, for a pull request",
            )
        elif own != self._target.branch and self._repo.config.get("push.default") != "upstream":
            raise BrainError(
                f"{own} follows {self._target}, a branch of another name",
                f"to push there, run `git config push.default upstream`; "
                f"for a pull request, `git brain sync --branch {own}`",
            )
        if not self._workspace.commits:
            raise BrainError(
                "sync moves branches, and commits are turned off",
                "leave out --no-commit and --stage, or run `git -c brain.commit=true brain sync`",
            )

    def _offer(self, published: str | None) -> str | None:
        """The commit to push. It has what the remote has, so no push needs force."""
        view, theirs = self._view, self._theirs
        if not self._vetted:
            sync_checks.refuse_dropped(view, theirs, self._upstream)
        if self._proposes:
            ours = sync_branch.proposal(
                view, self._places, theirs, published, self._upstream, self._target
            )
        elif self._vetted:
            joined = join(view, self._vetted, theirs, self._upstream)
            self._done.notes.extend(joined.notes)
            return joined.commit
        else:
            ours = self._land(theirs, vet=True)
        if ours and ours != published and self._workspace.options.verify:
            self._verify(ours, published)
        self._vetted = ours
        return ours

    def _verify(self, ours: str, published: str | None) -> None:
        """Refuse if the commits to be pushed fail a check, and else keep their warnings."""
        report = verify(self._workspace, self._theirs, ours)
        if not report.ok:
            message = "the unpushed commits fail a check, so nothing was pushed"
            raise RefusedError(report.findings, message)
        known = self._on_remote(published)
        sync_checks.refuse_buried_secrets(self._view, ours, known)
        self._done = replace(self._done, findings=report.findings)

    def _land(self, theirs: str | None, *, vet: bool) -> str | None:
        """Bring a commit into this branch. Returns the commit that has both."""
        tip = None
        received = 0

        def operation(view: View) -> Change:
            nonlocal tip, received
            head = self._repo.head()
            if head.ref != self._ref:
                raise BrainError("the branch was switched during the sync", "sync again")
            if vet:
                sync_checks.refuse_code(view, self._places, head.commit, self._known)
            joined = join(view, head.commit, theirs, self._upstream)
            tip = joined.commit
            received = _count(self._repo, theirs, head.commit)
            new = None if tip == head.commit else tip
            return Change(f"sync with {self._upstream}", notes=joined.notes, commit=new)

        landed = self._workspace.write(operation)
        done = self._done
        self._done = replace(
            done,
            commit=landed.commit or done.commit,
            paths=sorted({*done.paths, *landed.paths}),
            subject=landed.subject,
            notes=done.notes + landed.notes,
            diff=landed.diff,
            received=done.received + received,
        )
        return tip

    def _push(self, ours: str) -> None:
        """Push a commit by its id, since HEAD may have gained code since the check."""
        if self._dry_run:
            return
        try:
            remote.push(
                self._repo, self._target.remote, [f"{ours}:refs/heads/{self._target.branch}"]
            )
        except remote.RejectedError as error:
            raise BrainError(
                f"the push to {self._target} was refused: {error.message}",
                "your commits are safe here; if the branch is protected, "
                "`git brain sync --branch NAME` pushes them for a pull request",
            ) from None

    def _push_tags(self, ours: str) -> None:
        """Push our tags on a commit. They follow the branch, since a tag publishes commits."""
        tags = remote.tags_on(self._repo, ours)
        if not tags:
            return
        refspecs = [f"{tag}:{tag}" for tag in tags]
        try:
            moved = remote.push(self._repo, self._target.remote, refspecs)
        except remote.RejectedError as error:
            raise BrainError(
                f"the commits are on {self._target}, but its tags were refused: {error.message}",
                "allow tags under brain/ there, or delete them and set `brain.tags` to off",
            ) from None
        names = [ref.removeprefix("refs/").removeprefix("tags/") for ref in moved]
        self._done = replace(self._done, sent_tags=names)


def _count(repo: Repository, tip: str | None, *known: str | None) -> int:
    """How many commits the tip has beyond the known ones. None stands for an unborn branch."""
    return count_commits(repo, tip, *filter(None, known)) if tip else 0


def _broken_together(view: View, theirs: str, ours: str) -> list[Finding]:
    """Warnings for the links that were right on each side, and that the merge broke."""
    before = view.of(Snapshot(view.repo, tree_of(view.repo, theirs)))
    after = view.of(Snapshot(view.repo, tree_of(view.repo, ours)))
    changed = after.snapshot.changes_since(before.snapshot, *view.layout.folders)
    found = gate.new_bad_links(before, after, changed) if changed else []
    return [replace(finding, severity="warn") for finding in found]


def _reminders(view: View, done: Synced) -> Iterator[str]:
    """Notes on what the sync left out: uncommitted edits, and skills that git ignores."""
    layout = view.layout
    edited = view.snapshot.overlay(layout.folders, ignored=False)
    pages = [path for path in edited if layout.role(path) == "page"]
    if pages:
        yield (
            f"uncommitted edits to {count(len(pages), 'page')} stay here; "
            "`git brain commit -m WHY` commits them"
        )
    commits_skills = layout.reach.commits_skills
    if commits_skills and view.snapshot.overlay([Inventory(view).folder], ignored=False):
        yield "uncommitted edits to skills stay here; `git brain commit -m WHY` commits them"
    if layout.lock in done.paths and view.repo.ignored([f"{CLAUDE_SKILLS}/any"]):
        yield "the lock changed and git ignores the skills here; `git brain install` fetches them"
