"""The transaction: commit a change's paths on top of HEAD, and touch nothing else.

    lock, recover -> draft -> objects -> index.lock -> journal -> prepare refs
                  -> work tree and moves -> index -> commit refs

HEAD moves last and under `index.lock`. In any other order a `git commit` running beside us can
pair the new HEAD with the old index, and so revert the change without a word.

A staged write takes the same steps, but for the commit and the refs.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from brain_git import progress
from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.git import commits, hidden_edits, locks, refs, signals
from brain_git.git.refs import RaceError
from brain_git.git.repository import Repository
from brain_git.store.change import Result, WriteMode
from brain_git.write import record
from brain_git.write.draft import Draft
from brain_git.write.journal import Journal, UntouchedError

ATTEMPTS = 12
_PAUSE_SECONDS = 0.01
_IF_READ_ONLY = (
    "in an agent's sandbox, ask to run this command outside it; the user can permit that for good "
    "with `git brain install-hooks --agent --allow`. Elsewhere, check the folder's permissions"
)

Fill = Callable[[Draft], list[Finding]]
"""Fills a draft and returns any warnings about it. It runs again after a lost race."""

Then = Callable[[Draft], None]
"""Is shown the draft that has landed, while the brain is still locked."""


class _Landed(NamedTuple):
    draft: Draft
    result: Result


def preview(repo: Repository, fill: Fill, *, commit: WriteMode) -> Result:
    """What `execute` would do, with its diff. Nothing is changed."""
    draft = Draft(repo, repo.head(), commit)
    findings = fill(draft)
    subject = _subject(draft)
    result = Result(None, [], draft.paths, subject, draft.change.notes, findings, draft.patch())
    return replace(result, is_partial=draft.change.is_partial)


def execute(repo: Repository, fill: Fill, *, commit: WriteMode, then: Then | None = None) -> Result:
    """Carry out a write whole, or raise and leave everything as it was."""
    if not os.access(repo.git_dir, os.W_OK):
        raise BrainError(f"{repo.git_dir} is read-only, so nothing was written", _IF_READ_ONLY)
    while True:
        # The hooks that we wait for may need the brain's lock themselves.
        hidden_edits.wait(repo, commits=commit is not WriteMode.FILES)
        with suppress(hidden_edits.HiddenError):
            return _execute_locked(repo, fill, commit, then)


def _execute_locked(repo: Repository, fill: Fill, mode: WriteMode, then: Then | None) -> Result:
    """Take the brain's lock, finish any write that was cut short, and then do this one."""
    with locks.of_brain(repo) as lock:
        recovery_notes = _recover(repo, lock)
        draft, result = _attempt_until_won(repo, fill, lock, mode)
        if then:
            then(draft)
    if result.commit:
        commits.pack_now_and_then(repo)
    result.notes[:0] = recovery_notes
    return result


def _attempt_until_won(repo: Repository, fill: Fill, lock: int, mode: WriteMode) -> _Landed:
    """Attempt a write again after each lost race, and let the last attempt's error through.

    The first attempt leaves git usable while it computes. Later ones hold `index.lock` throughout.
    """
    with suppress(RaceError):
        return _attempt(repo, fill, lock, mode)
    with _undisturbed(repo, lock_index=mode is not WriteMode.FILES):
        for lost in range(1, ATTEMPTS - 1):
            time.sleep(_PAUSE_SECONDS * lost)
            with suppress(RaceError):
                return _attempt(repo, fill, lock, mode)
        time.sleep(_PAUSE_SECONDS * (ATTEMPTS - 1))
        return _attempt(repo, fill, lock, mode)


def finish_interrupted(repo: Repository) -> list[str]:
    """Recover from a crash, unless a writer is at work and will see to it."""
    with suppress(locks.BusyError), locks.of_brain(repo, wait=0) as lock:
        return _recover(repo, lock)
    return []


def is_interrupted(repo: Repository) -> bool:
    """Whether a write was cut short. One that is still running was not."""
    if not repo.has_pending_write():
        return False
    with suppress(locks.BusyError), locks.of_brain(repo, wait=0):
        return repo.has_pending_write()
    return False


def refuse_unfinished_business(repo: Repository) -> None:
    """Refuse to commit during a merge, a rebase or the like, or from a commit hook.

    A commit made then would be swallowed, or thrown away by an `--abort`.
    """
    operation = repo.in_progress()
    if operation:
        raise BrainError(
            f"a {operation} is in progress",
            "finish or abort it first, or pass --no-commit to write the files only",
        )
    _refuse_commit_hook(repo, "commit")


def _refuse_commit_hook(repo: Repository, verb: str) -> None:
    """Raise if a commit hook started us. `verb` says what cannot be done there."""
    if repo.is_in_commit_hook():
        raise BrainError(
            f"cannot {verb} from inside a commit hook", "pass --no-commit to write the files only"
        )


def _attempt(repo: Repository, fill: Fill, lock: int, mode: WriteMode) -> _Landed:
    """Draft the write, store its objects, and land it. Raises `RaceError` if something moved."""
    if mode is WriteMode.STAGE:
        _refuse_commit_hook(repo, "stage")
    elif mode is WriteMode.COMMIT:
        refuse_unfinished_business(repo)
    draft = Draft(repo, repo.head(), mode)
    findings = fill(draft)
    subject = _subject(draft)
    draft.check_staged()
    draft.store()
    new, tags = _create_commit(draft)
    staged = draft.stages and bool(draft.committed)
    if new or draft.paths or draft.change.moves.after:
        with _undisturbed(repo, lock_index=bool(new) or staged):
            hidden_edits.refuse(repo, commits=draft.commits)
            progress.last_chance.get()()
            _land(draft, subject, new, tags, lock)
    if new and draft.head.ref == "HEAD":
        draft.change.notes.append("HEAD is detached, so this commit is on no branch")
    if staged and draft.change.tags:
        draft.change.notes.append("no tag was made, since there is no commit yet")
    names = [ref.removeprefix("refs/").removeprefix("tags/") for ref in tags]
    result = Result(new, names, draft.paths, subject, draft.change.notes, findings, staged=staged)
    return _Landed(draft, replace(result, is_partial=draft.change.is_partial))


def _subject(draft: Draft) -> str:
    """The subject of the write's commit. Empty if there is nothing to write."""
    if draft.paths or draft.change.commit:
        return record.subject(draft.repo, draft.described())
    return ""


def _create_commit(draft: Draft) -> tuple[str | None, dict[str, str]]:
    """Store the write's commit and tags. Returns the commit, if any, and the tags' ids by ref."""
    repo = draft.repo
    change = draft.change
    if draft.stages or not draft.commits:
        return None, {}
    if change.commit:  # The operation has brought a finished one.
        return change.commit, {}
    if not draft.committed:
        return None, {}
    tree = draft.store_tree()
    parents = [draft.head.commit] if draft.head.commit else []
    new = commits.create_commit(repo, tree, parents, record.message(repo, draft.described()))
    return new, record.create_tags(repo, change, new)


@contextmanager
def _undisturbed(repo: Repository, *, lock_index: bool) -> Iterator[None]:
    """Hold signals back, and git's other users off the index if this is not done already."""
    index_lock = locks.IndexLock(repo)
    with signals.deferred() as is_signal_waiting, ExitStack() as stack:
        if lock_index and not index_lock.held():
            stack.callback(index_lock.release)
            index_lock.acquire(is_signal_waiting)
        yield


def _land(draft: Draft, subject: str, new: str | None, tags: dict[str, str], lock: int) -> None:
    """Make the write visible. An error on the way takes back what was done."""
    repo = draft.repo
    try:
        journal = Journal.prepare(draft, subject, new, tags)
        draft.check_unmoved()
        journal.save()
    except BaseException:
        Journal.discard(repo)
        raise
    try:
        _roll_forward(journal, lock, resumed=False)
    except BaseException as error:
        if isinstance(error, UntouchedError):
            _take_back(journal.take_back_moves)
        elif not new or repo.head().commit != new:  # Once HEAD has moved, the write stands.
            _take_back(journal.take_back)
        Journal.discard(repo)
        raise
    Journal.discard(repo)


def _take_back(undo: Callable[[], None]) -> None:
    """Undo a write that has failed. If that fails too, the journal stays for the next command."""
    try:
        undo()
    except (BrainError, OSError) as error:
        raise BrainError(
            f"the write failed halfway, and could not be taken back: {error}",
            "mend that; the next `git brain` command then finishes the write",
        ) from None


def _roll_forward(journal: Journal, lock: int, *, resumed: bool) -> None:
    """Carry out a saved journal: the work tree, the moves, the index, and last the refs."""
    repo = journal.repo
    intent = journal.intent
    if not intent.new:
        journal.check_out(resumed=resumed)
        journal.finish_moves()
        if intent.writes_index:
            journal.replace_index()
        return
    with refs.prepared(repo, intent.old, intent.new, intent.tags, intent.subject, lock) as commit:
        # A rebase or a switch can leave HEAD at the same commit. Neither can begin from here on.
        refuse_unfinished_business(repo)
        if repo.head().ref != intent.ref:
            raise RaceError("the branch keeps changing", "try again")
        journal.check_out(resumed=resumed)
        journal.finish_moves()
        journal.replace_index()
        commit()


def _recover(repo: Repository, lock: int) -> list[str]:
    """Finish what a killed process left, and return a note of it. Hold the brain's lock for it."""
    if not repo.has_pending_write():
        return []
    index_lock = locks.IndexLock(repo)
    journal = Journal.load(repo)
    with signals.deferred() as is_signal_waiting, ExitStack() as stack:
        stack.callback(index_lock.release)
        Journal.refuse_older(repo)
        if not journal:
            Journal.discard(repo)
            return []
        intent = journal.intent
        if intent.new:
            refs.remove_dead_locks(repo, [intent.ref, *intent.tags], journal.saved_at)
        if intent.writes_index:
            index_lock.acquire(is_signal_waiting)
        problem = _resume(journal, lock)
        if problem:
            return [_abandon(journal, problem)]
        Journal.discard(repo)
    return [f"finished an interrupted write: {intent.subject}"]


def _abandon(journal: Journal, problem: str) -> str:
    """Give up an interrupted write. Returns a note if it has left no trace, and else raises."""
    intent = journal.intent
    kept = journal.abandon_moves()
    if kept:
        problem = f"{problem}; the files that it was moving are in {kept}"
    is_gone = journal.has_left_no_trace()
    Journal.discard(journal.repo)
    if is_gone:
        return f"dropped an interrupted write ({intent.subject}): {problem}"
    raise BrainError(
        f"an interrupted write ({intent.subject}) cannot be finished: {problem}",
        f"`git status` shows what it had written, and `git show {intent.before[:10]}:FILE` "
        "a file as it was before; put those right, then repeat that command",
    )


def _resume(journal: Journal, lock: int) -> str | None:
    """Roll a journal forward, or say why that is no longer safe."""
    repo = journal.repo
    intent = journal.intent
    if intent.writes_index:
        head = repo.head()
        if intent.new and head.commit and repo.is_ancestor(intent.new, head.commit):
            refs.point(repo, intent.tags)
            return None
        has_moved = head.commit != intent.old or head.ref != intent.ref
        if has_moved or (intent.new and repo.in_progress()):
            return "HEAD has moved since"
        if repo.is_in_commit_hook():
            return "a commit has begun since"
    changed = journal.changed_since()
    if changed:
        return f"{changed[0]} has changed since"
    _roll_forward(journal, lock, resumed=True)
    return None
