"""The brain that each call gets. The SDK runs calls in threads, and a `Brain` serves only one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from brain_git.brain import Brain

MAX_CHARACTERS = 60_000
"""Claude Code takes at most 25,000 tokens from a tool."""


class Access:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._warm: Brain | None = None
        self._lock = Lock()

    @contextmanager
    def brain(self, *, warm: bool) -> Iterator[Brain]:
        """A new brain, which sees today's git settings, or the one that is kept for searching."""
        if not warm:
            yield Brain(self._folder)
            return
        with self._lock:
            self._warm = self._warm or Brain(self._folder)
            self._warm.recall.stay_warm()
            yield self._warm
