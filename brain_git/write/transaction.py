"""The transaction: commit a change's paths on top of HEAD, and touch nothing else.

    lock, recover -> draft -> objects -> index.lock -> journal -> prepare refs
                  -> work tree -> index -> commit refs

HEAD moves last and under `index.lock`. In any other order a `git commit` running beside us can
pair the new HEAD with the old index, and so revert the change without a word.

Packing what our commits leave loose.

Each commit stores the tree of all pages anew. Git's own `gc --auto` counts objects, not bytes, and
would let hundreds of megabytes of those pile up.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.git import commits, locks, process, refs
from brain_git.git.repository import Repository
from brain_git.store.change import Result
from brain_git.write.draft import Draft, RaceError
from brain_git.write.journal import Journal

ATTEMPTS = 12

Plan = Callable[[Draft], list[Finding]]
"""Fills a draft and returns any warnings about it. It runs again after a lost race."""


def preview(repo: Repository, plan: Plan, *, commit: bool) -> Result:
    """What `execute` would do."""
    draft = Draft(repo, repo.head(), commits=commit)
    findings = plan(draft)
    subject = _subject(draft)
    return Result(None, [], draft.paths, subject, draft.change.notes, findings, draft.patch())


def execute(repo: Repository, plan: Plan, *, commit: bool) -> Result:
    """Carry out a plan whole, or raise and leave everything as it was."""
    index_lock = locks.IndexLock(repo)
    with locks.exclusive(repo.private_dir / "lock") as lock:
        notes = _recover(repo, lock)
        try:
            for attempt in range(1, ATTEMPTS + 1):
                if commit:
                    refuse_unfinished_business(repo)
                try:
                    result = _attempt(repo, plan, lock, commit=commit)
                    break
                except RaceError:
                    if attempt == ATTEMPTS:
                        raise
                    # The first attempt leaves git usable while it computes; later ones must win.
                    if commit:
                        index_lock.acquire()
                    time.sleep(0.01 * attempt)
        finally:
            index_lock.release()
    result.notes[:0] = notes
    return result


def finish_interrupted(repo: Repository) -> list[str]:
    """Recover from a crash, unless a writer is at work and will see to it."""
    with suppress(locks.BusyError), locks.exclusive(repo.private_dir / "lock", wait=0) as lock:
        return _recover(repo, lock)
    return []


def is_interrupted(repo: Repository) -> bool:
    """Whether a write was cut short. One that is still running was not."""
    if not repo.has_pending_write():
        return False
    with suppress(locks.BusyError), locks.exclusive(repo.private_dir / "lock", wait=0):
        return repo.has_pending_write()
    return False


def refuse_unfinished_business(repo: Repository) -> None:
    """A commit made now would be swallowed, or thrown away by an `--abort`."""
    if operation := repo.in_progress():
        raise BrainError(
            f"a {operation} is in progress",
            "finish or abort it first, or pass --no-commit to write the files only",
        )
    if "GIT_INDEX_FILE" in os.environ:
        raise BrainError(
            "cannot commit from inside a commit hook", "pass --no-commit to write the files only"
        )


def _attempt(repo: Repository, plan: Plan, lock: int, *, commit: bool) -> Result:
    draft = Draft(repo, repo.head(), commits=commit)
    findings = plan(draft)
    change, subject = draft.change, _subject(draft)
    draft.store()
    new, tags = _write_commit(draft)
    if new or draft.written:
        if new:
            locks.IndexLock(repo).acquire()
        try:
            journal = Journal.prepare(draft, new, subject, tags)
            draft.check_unmoved()
            journal.save()
            _land(repo, journal, lock)
        finally:
            Journal.discard(repo)
    if new:
        after_commit(repo)
        if draft.head.ref == "HEAD":
            change.notes.append("HEAD is detached, so this commit is on no branch")
    names = [ref.removeprefix("refs/").removeprefix("tags/") for ref in tags]
    return Result(new, names, draft.paths, subject, change.notes, findings)


def _subject(draft: Draft) -> str:
    return commits.subject(draft.repo, draft.change) if draft.paths or draft.change.commit else ""


def _write_commit(draft: Draft) -> tuple[str | None, dict[str, str]]:
    repo, change, head = draft.repo, draft.change, draft.head
    if change.commit or not draft.committed:
        return change.commit if draft.commits else None, {}
    edits = {path: edit.entry for path, edit in draft.committed.items()}
    tree = repo.objects.edit_tree(head.tree, edits)
    parents = [head.commit] if head.commit else []
    new = commits.create_commit(repo, tree, parents, commits.message(repo, change))
    namespace, note = commits.tag_namespace(repo) if change.tags else (None, None)
    change.notes += [note] if note else []
    return new, commits.create_tags(repo, change.tags, new, namespace) if namespace else {}


def _land(repo: Repository, journal: Journal, lock: int) -> None:
    """Make the journalled write visible. An error on the way takes back what was done."""
    try:
        _roll_forward(repo, journal, lock)
    except BaseException:
        if not journal.new or repo.head().commit != journal.new:
            journal.revert_index(repo)
            journal.revert_files(repo)
        raise


def _roll_forward(repo: Repository, journal: Journal, lock: int) -> None:
    if not journal.new:
        journal.apply_files(repo)
        return
    with refs.prepared(repo, journal, lock) as commit_refs:
        journal.apply_files(repo)
        journal.apply_index(repo)
        commit_refs()


def _recover(repo: Repository, lock: int) -> list[str]:
    """Finish what a killed process left. Call it with the brain's lock held."""
    if not repo.has_pending_write():
        return []
    index_lock = locks.IndexLock(repo)
    try:
        journal = Journal.load(repo)
        problem = journal and _resume(repo, journal, lock)
        Journal.discard(repo)
    finally:
        index_lock.release()
    if journal and problem:
        redo = f", or run `git cherry-pick {journal.new[:10]}`" if journal.new else ""
        raise BrainError(
            f"an interrupted write ({journal.subject}) cannot be finished: {problem}",
            f"`git status` shows what it had written; repeat that command{redo}",
        )
    return [f"finished an interrupted write: {journal.subject}"] if journal else []


def _resume(repo: Repository, journal: Journal, lock: int) -> str | None:
    """Roll a journal forward, or say why that is no longer safe."""
    if journal.new:
        refs.remove_dead_locks(repo, journal)
        locks.IndexLock(repo).acquire()
        head = repo.head()
        if head.commit and repo.is_ancestor(journal.new, head.commit):
            for ref, oid in journal.tags.items():
                repo.git("update-ref", ref, oid)
            return None
        if (head.commit, head.ref) != (journal.old, journal.ref) or repo.in_progress():
            return "HEAD has moved since"
    if moved := journal.moved_files(repo):
        return f"{moved[0]} has changed since"
    _roll_forward(repo, journal, lock)
    return None


PACK_EVERY = 100


def after_commit(repo: Repository) -> None:
    """Every so many commits, pack in the background, unless the user turned that off for git."""
    if repo.config.get("gc.auto") == "0" or not repo.flag("maintenance.auto", True):
        return
    tally = repo.private_dir / "unpacked"
    # The commit has landed: nothing that goes wrong here may be reported as its failure.
    with suppress(OSError):
        with tally.open("ab") as file:
            file.write(b".")
        if tally.stat().st_size >= PACK_EVERY:
            tally.unlink()
            both = "alias.brain-pack=!git repack -d -l -q && git gc --auto -q"
            process.start(["-c", both, "brain-pack"], repo.top, detach=True)
