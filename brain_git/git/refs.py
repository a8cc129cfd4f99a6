"""Moving HEAD and making tags in one ref transaction that is prepared first and committed last."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from brain_git.git import process
from brain_git.git.repository import Repository
from brain_git.write.draft import RaceError
from brain_git.write.journal import Journal

_GRACE_SECONDS = 0.3
_OURS_WITHIN_SECONDS = 30


@contextmanager
def prepared(repo: Repository, journal: Journal, lock: int) -> Iterator[Callable[[], None]]:
    """Lock the refs, and yield the call that moves them. Without that call nothing moves."""
    args = ["update-ref", "-m", journal.subject, "--stdin"]
    updates = [f"update HEAD {journal.new} {journal.old or '0' * 40}"]
    updates += [f"update {ref} {oid}" for ref, oid in journal.tags.items()]
    # The child keeps the brain's lock, so if we die, recovery waits until it has gone too.
    with process.start(args, repo.top, stdin=True, inherit=[lock]) as child:

        def send(*lines: str) -> bool:
            assert child.stdin and child.stdout
            with suppress(BrokenPipeError):
                child.stdin.write(os.fsencode("".join(f"{line}\n" for line in lines)))
                child.stdin.flush()
            return f"{lines[-1]}: ok\n".encode() in iter(child.stdout.readline, b"")

        def commit() -> None:
            if not send("commit"):
                raise process.failure(args, child.communicate()[1])

        if not send("start", *updates, "prepare"):
            error = process.failure(args, child.communicate()[1])
            raise RaceError(error.message, error.hint) if "lock" in error.message else error
        yield commit


def remove_dead_locks(repo: Repository, journal: Journal) -> None:
    """Remove the ref locks of a transaction that was killed along with its child.

    A lock is taken for ours if it is on one of our refs, was made just after the journal, and
    outlasts the moment for which a living git would hold it.
    """
    locks = [repo.git_dir / "HEAD.lock"]
    locks += [
        repo.common_dir / f"{ref}.lock" for ref in (journal.ref, *journal.tags) if ref != "HEAD"
    ]
    locks += [folder / "reftable/tables.list.lock" for folder in {repo.git_dir, repo.common_dir}]
    written = journal.file.stat().st_mtime
    found = {}
    for lock in locks:
        with suppress(OSError):
            found[lock] = lock.stat()
    if found:
        time.sleep(_GRACE_SECONDS)
    for lock, before in found.items():
        with suppress(FileNotFoundError):
            unchanged = lock.stat().st_mtime_ns == before.st_mtime_ns
            if unchanged and 0 <= before.st_mtime - written <= _OURS_WITHIN_SECONDS:
                lock.unlink()
