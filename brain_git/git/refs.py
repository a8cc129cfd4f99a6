"""Moving HEAD and making tags, in one ref transaction that is prepared first and committed last."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO

from brain_git.errors import BrainError
from brain_git.git import process, temporary
from brain_git.git.repository import Repository

_GRACE_SECONDS = 0.3
_OURS_WITHIN_SECONDS = 30


class RaceError(BrainError):
    """Something moved while a change was being computed. Another attempt may succeed."""


@contextmanager
def prepared(
    repo: Repository, old: str | None, new: str, tags: Mapping[str, str], why: str, lock: int
) -> Iterator[Callable[[], None]]:
    """Lock HEAD and the tags, and yield the call that moves them. Without it nothing moves.

    HEAD must be at `old`, and goes to `new`. `why` is for the reflog, and `lock` is the brain's.
    """
    updates = [f"update HEAD {new} {old or '0' * len(new)}"]
    updates += [f"update {ref} {oid}" for ref, oid in tags.items()]
    args = ["update-ref", "-m", why, "--stdin"]
    # The child keeps the brain's lock, so if we die, recovery waits until it has gone too.
    # What a hook prints goes to a file: at a full pipe, git would wait for us as we wait for it.
    with (
        temporary.file() as errors,
        repo.start(args, stdin=True, stderr=errors, inherit=[lock]) as child,
    ):
        try:
            _send(child, errors, ["start", *updates, "prepare"])
        except process.CommandError as error:
            if "lock" in error.reason:
                raise RaceError(error.message, error.hint) from None
            raise
        yield lambda: _send(child, errors, ["commit"])


def _send(child: "subprocess.Popen[bytes]", errors: IO[bytes], orders: list[str]) -> None:
    """Give orders to `git update-ref --stdin`, and raise unless it confirms the last one."""
    assert child.stdin and child.stdout
    with suppress(BrokenPipeError):
        child.stdin.write(os.fsencode("".join(f"{order}\n" for order in orders)))
        child.stdin.flush()
    confirmation = f"{orders[-1]}: ok\n".encode()
    for line in child.stdout:
        if line == confirmation:
            return
    child.communicate()
    errors.seek(0)
    raise process.failure(["update-ref"], errors.read())


def point(repo: Repository, refs: Mapping[str, str]) -> None:
    """Make each ref name an object."""
    for ref, oid in refs.items():
        repo.git("update-ref", ref, oid)


def remove_dead_locks(repo: Repository, refs: Iterable[str], since: float) -> None:
    """Remove the ref locks of a transaction that began at `since` and was killed with its child.

    A lock is taken for ours if it is on one of our refs, was made just after that time, and
    outlasts the moment for which a living git would hold it.
    """
    locks = [repo.git_dir / "HEAD.lock"]
    locks += [repo.common_dir / f"{ref}.lock" for ref in refs if ref != "HEAD"]
    locks += [folder / "reftable/tables.list.lock" for folder in {repo.git_dir, repo.common_dir}]
    existing = {}
    for lock in locks:
        with suppress(OSError):
            existing[lock] = lock.stat()
    if existing:
        time.sleep(_GRACE_SECONDS)
    for lock, before in existing.items():
        with suppress(FileNotFoundError):
            unchanged = lock.stat().st_mtime_ns == before.st_mtime_ns
            if unchanged and 0 <= before.st_mtime - since <= _OURS_WITHIN_SECONDS:
                lock.unlink()
