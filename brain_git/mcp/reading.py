"""What a client has read, so that none of its writes replaces text that it has not seen."""

from threading import Lock
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats.page import Page
from brain_git.formats.text import digest
from brain_git.pages import rewrite
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.view import View

PART = 20_000
"""How much of a truth one answer holds. In Chinese, each character takes about a token."""


class TruthPassage(NamedTuple):
    """The part of a truth that one answer gives."""

    path: str
    truth: str
    start: int
    length: int
    """Of the whole truth as it is shown, with its secrets hidden."""


class Reading:
    """One client's reading. A truth is known by its text, so a new entry does not outdate it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._paths: set[str] = set()
        self._starts: dict[str, set[int]] = {}
        self._finished: set[str] = set()

    def add(self, passage: TruthPassage) -> None:
        """Record that the client was given a passage."""
        key = _key(passage.truth)
        with self._lock:
            self._paths.add(passage.path)
            self._starts.setdefault(key, set()).add(passage.start)
            if self._first_unread(key) >= passage.length:
                self._finished.add(key)

    def vet(self, view: View, change: Change, *, has_blob: bool) -> None:
        """Refuse a change that replaces unread text. What the client writes counts as read.

        `has_blob` says that the call named the page's present blob. That comes with the first
        part, so it proves that a short truth was read, perhaps from an earlier server.
        """
        for path, edit in change.edits.items():
            if edit.data is None or view.layout.role(path) not in ("page", "root"):
                continue
            old = rewrite.replaceable(view, path, view.page_or_blank(path))
            new = rewrite.replaceable(view, path, Page.from_bytes(edit.data, path))
            if new == old:
                continue
            is_proved = has_blob and len(old) <= PART
            with self._lock:
                is_read = is_proved or _key(old) in self._finished
                if not is_read and not rewrite.is_unwritten(old):
                    raise self._refusal(path, _key(old))
                self._paths.add(path)
                self._finished.add(_key(new))

    def _first_unread(self, key: str) -> int:
        """The offset up to which the client has read a truth without a gap."""
        reached = 0
        for start in sorted(self._starts[key]):
            if start <= reached:
                reached = start + PART
        return reached

    def _refusal(self, path: str, key: str) -> BrainError:
        """The error for replacing a truth that was read in part, in an older state, or never."""
        name = page_id(path)
        then = "then send the whole text again, with all that still holds"
        if key in self._starts:
            return BrainError(
                f"you have read only part of {name}, and this would replace all of it",
                f"call `read_page` with offset {self._first_unread(key)}, go on until there is no "
                f"`next_offset`, {then}",
            )
        hint = f"call `read_page` on it, {then}"
        if path in self._paths:
            return BrainError(f"{name} has changed since you read it", hint)
        return BrainError(f"you have not read {name}, and this would replace its text", hint)


def _key(truth: str) -> str:
    """The digest by which a truth is known."""
    return digest(truth.encode())
