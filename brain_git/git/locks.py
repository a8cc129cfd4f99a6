"""The two locks of a write: the brain's own, and git's `index.lock`."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from brain_git.errors import BrainError
from brain_git.git.repository import Repository

QUEUE_SECONDS = 300.0
INDEX_SECONDS = 10.0

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _unlock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


class BusyError(BrainError):
    """Another process holds the lock."""


@contextmanager
def exclusive(file: Path, wait: float = QUEUE_SECONDS) -> Iterator[int]:
    """Hold a lock that dies with its holders. Yields a descriptor for child processes to keep."""
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        if not keep_trying(lambda: _lock(descriptor), (BlockingIOError, PermissionError), wait):
            raise BusyError("another git brain command is still writing", "wait for it, or stop it")
        try:
            yield descriptor
        finally:
            _unlock(descriptor)
    finally:
        os.close(descriptor)


def of_brain(repo: Repository, wait: float = QUEUE_SECONDS) -> AbstractContextManager[int]:
    """The lock on which the writers of one work tree queue."""
    file = repo.private_dir / "lock"
    if not file.exists():
        repo.make_folder(repo.private_dir)
        file.touch()
        repo.share(file)
    return exclusive(file, wait)


class IndexLock:
    """Git's `index.lock`, taken as a hard link so that the inode proves it ours after a crash."""

    def __init__(self, repo: Repository) -> None:
        self._lock = repo.git_dir / "index.lock"
        self._repo = repo
        self.token = repo.index_token

    def held(self) -> bool:
        """Whether `index.lock` is there and is ours."""
        try:
            return self.token.samefile(self._lock)
        except FileNotFoundError:
            return False

    def acquire(self, give_up: Callable[[], bool]) -> None:
        """Take the lock, after waiting for git's other users. Raise once `give_up` is true."""
        if self.held():
            return
        self.token.touch()
        self._repo.share(self.token)

        def link() -> None:
            if give_up():
                raise BrainError("interrupted", "run the command again")
            self._lock.hardlink_to(self.token)

        if not keep_trying(link, (FileExistsError,), INDEX_SECONDS):
            raise BusyError(
                f"another git process holds {self._lock}",
                "let it finish; if none is running, delete that file",
            )

    def release(self) -> None:
        """Remove the lock if it is ours, and last the token, which proves it ours."""
        with suppress(OSError):
            if self.held():
                self._lock.unlink()
            self.token.unlink()


def keep_trying(
    action: Callable[[], object], busy: tuple[type[Exception], ...], wait: float
) -> bool:
    """Repeat an action for some seconds while it raises a `busy` error. True if it succeeded."""
    deadline = time.monotonic() + wait
    pause = 0.002
    while True:
        with suppress(*busy):
            action()
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, 0.02)
