"""`sync`: take in what the team has written, and publish what this clone has."""

import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from brain_git.checks import gate
from brain_git.errors import BrainError, RefusedError, UsageError
from brain_git.findings import Finding
from brain_git.formats.text import count, one_line
from brain_git.git import entries, remote, transaction
from brain_git.git.change import Change, Owner
from brain_git.git.remote import Upstream
from brain_git.git.result import Result
from brain_git.git.snapshot import Snapshot
from brain_git.guard.verifying import verify
from brain_git.history import joining, proposing
from brain_git.history.merge.trees import tree_of
from brain_git.history.places import Places
from brain_git.layout import CLAUDE_SKILLS
from brain_git.view import View
from brain_git.workspace import Workspace

ROUNDS = 40
_STANDSTILL_ROUNDS = 5
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3.0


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


def sync(workspace: Workspace, branch: str | None) -> Synced:
    if workspace.options.at is not None:
        raise UsageError("the past cannot be synced", "leave out `at`")
    run = _Sync(workspace, branch)
    while True:
        try:
            return run.round()
        except remote.OvertakenError:
            # If the remote stands still, no one is overtaking us, and waiting will not help.
            if len(run.tips) == ROUNDS or run.tips.count(run.tips[-1]) == _STANDSTILL_ROUNDS:
                raise
        # Random pauses keep a crowd from colliding again in step.
        longest = min(_FIRST_PAUSE_SECONDS * 2 ** len(run.tips), _LONGEST_PAUSE_SECONDS)
        time.sleep(random.uniform(0, longest))


class _Sync:
    def __init__(self, workspace: Workspace, branch: str | None) -> None:
        self._workspace = workspace
        self._repo = repo = workspace.repo
        self._view = workspace.view()
        self._places = Places(self._view)
        self._dry_run = workspace.options.dry_run
        transaction.refuse_unfinished_business(repo)
        self._ref = repo.head().ref
        self._upstream = remote.upstream(repo, self._ref)
        self._proposes = branch is not None
        self._target = self._upstream if branch is None else Upstream(self._upstream.remote, branch)
        self._check_request()
        self._done = Synced(upstream=str(self._target), dry_run=self._dry_run)
        self.tips: list[str | None] = []
        """Where each round found the remote branch."""

    def round(self) -> Synced:
        """Fetch, merge and push once. What earlier rounds took in is part of the result."""
        self.tips.append(None)
        theirs = remote.fetch(self._repo, self._upstream, tags=not self._dry_run)
        if self._proposes:
            published = remote.fetch(self._repo, self._target, tags=False)
            ours = proposing.proposal(self._view, self._places, theirs, published, self._target)
        else:
            ours, published = self._take_in(theirs), theirs
        self.tips[-1] = published
        if ours and ours != published:
            self._publish(ours, theirs, published)
        if ours and not self._dry_run:
            self._publish_tags(ours)
        notes = [*dict.fromkeys(self._done.notes), *_reminders(self._workspace.view(), self._done)]
        return replace(self._done, notes=notes, rounds=len(self.tips))

    def _check_request(self) -> None:
        own = self._ref.removeprefix("refs/heads/")
        if self._proposes:
            remote.check_branch(self._repo, self._target.branch)
            if self._target == self._upstream:
                raise UsageError(f"{self._target} is the upstream itself", "name another branch")
        elif own != self._target.branch and self._repo.config.get("push.default") != "upstream":
            raise BrainError(
                f"{own} follows {self._target}, a branch of another name",
                f"to push there, run `git config push.default upstream`; "
                f"for a pull request, `git brain sync --branch {own}`",
            )
        if not self._workspace.commits:
            raise BrainError(
                "sync moves branches, and commits are turned off",
                "leave out --no-commit, or run `git -c brain.commit=true brain sync`",
            )

    def _take_in(self, theirs: str | None) -> str | None:
        """Land upstream's commits. Returns the commit that has both sides', and no code of ours."""
        tip, received = None, 0

        def operation(view: View) -> Change:
            nonlocal tip, received
            head = self._repo.head()
            if head.ref != self._ref:
                raise BrainError("the branch was switched during the sync", "sync again")
            self._refuse_code(head.commit, theirs)
            joined = joining.join(view, head.commit, theirs, self._upstream)
            tip, received = joined.commit, joining.count(self._repo, theirs, head.commit)
            change = Change(f"sync with {self._upstream}", notes=joined.notes)
            if tip != head.commit:
                change.commit = tip
                self._lay_out(change, head.tree, tree_of(self._repo, tip))
            return change

        landed, done = self._workspace.write(operation), self._done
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

    def _lay_out(self, change: Change, old: str, new: str) -> None:
        layout = self._view.layout
        for path, entry in entries.diff_trees(self._repo.top, old, new).items():
            generated = layout.holds(path) and layout.role(path) == "index"
            owner = Owner.GENERATED if generated else Owner.BRAIN
            if entry:
                change.graft(path, entry, owner)
            else:
                change.delete(path, owner)

    def _refuse_code(self, ours: str | None, theirs: str | None) -> None:
        code = proposing.code_commits(self._view, self._places, ours, self._known(theirs))
        if code:
            first = f"{code[-1].id[:7]} ({one_line(code[-1].subject, 50)})"
            more = f" and {count(len(code) - 1, 'other commit')}" if code[1:] else ""
            raise BrainError(
                f"sync would publish work outside the brain, so it did nothing: {first}{more}",
                "push that yourself when it is ready; "
                "`git brain sync --branch NAME` pushes the brain's changes alone",
            )

    def _known(self, theirs: str | None) -> list[str]:
        """The commits that need no publishing. A new branch starts from any of the remote's."""
        if theirs:
            return [theirs]
        pattern = f"refs/remotes/{self._upstream.remote}/"
        return self._repo.line("for-each-ref", "--format=%(objectname)", pattern).split()

    def _publish(self, ours: str, theirs: str | None, published: str | None) -> None:
        findings = self._check(ours, theirs) if self._workspace.options.verify else []
        sent = joining.count(self._repo, ours, published, *self._known(theirs))
        if not self._dry_run:
            try:
                # The commit that was checked, by its id: HEAD may have gained code since.
                refspec = f"{ours}:refs/heads/{self._target.branch}"
                remote.push(self._repo, self._target.remote, [refspec])
            except remote.RejectedError as error:
                raise BrainError(
                    f"the push to {self._target} was refused: {error.message}",
                    "your commits are safe here; if the branch is protected, "
                    "`git brain sync --branch NAME` pushes them for a pull request",
                ) from None
        self._done = replace(self._done, sent=sent, findings=findings)

    def _check(self, ours: str, theirs: str | None) -> list[Finding]:
        """Lost history stops the push. A link that the two sides broke together only warns."""
        report = verify(self._workspace, theirs, ours)
        if not report.ok:
            raise RefusedError(report.findings)
        if not theirs:
            return report.findings
        trees = (tree_of(self._repo, commit) for commit in (theirs, ours))
        before, after = (self._view.of(Snapshot(self._repo, tree)) for tree in trees)
        changed = after.snapshot.changes_since(before.snapshot, *after.layout.folders)
        links = gate.new_bad_links(before, after, changed) if changed else []
        return report.findings + [replace(finding, severity="warn") for finding in links]

    def _publish_tags(self, ours: str) -> None:
        """After the branch and not with it: a tag would carry a refused commit past the refusal."""
        if not (tags := remote.tags_on(self._repo, ours)):
            return
        try:
            moved = remote.push(self._repo, self._target.remote, [f"{t}:{t}" for t in tags])
        except remote.RejectedError as error:
            raise BrainError(
                f"the commits are on {self._target}, but its tags were refused: {error.message}",
                "allow tags under brain/ there, or delete them and set `brain.tags` to off",
            ) from None
        names = [ref.removeprefix("refs/").removeprefix("tags/") for ref in moved]
        self._done = replace(self._done, sent_tags=names)


def _reminders(view: View, done: Synced) -> Iterator[str]:
    """What a sync cannot carry."""
    layout = view.layout
    edited = view.snapshot.overlay(layout.folders, ignored=False)
    if pages := sum(layout.role(path) == "page" for path in edited):
        yield (
            f"uncommitted edits to {count(pages, 'page')} stay here; "
            "`git brain commit -m WHY` commits them"
        )
    if layout.lock in done.paths and view.repo.ignored([f"{CLAUDE_SKILLS}/any"]):
        yield "the lock changed and git ignores the skills here; `git brain install` fetches them"
