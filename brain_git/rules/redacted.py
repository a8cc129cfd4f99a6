"""What `redact` took out. Its commit does not record the text, so the commit's diff is read."""

import json
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from sqlite3 import Connection
from weakref import WeakKeyDictionary

from brain_git.formats import redaction
from brain_git.formats.mask import Mask, hide
from brain_git.formats.sameness import REDACTED, essence
from brain_git.formats.secret_shapes import Secret
from brain_git.formats.timeline import TimelineEntry
from brain_git.git import log, patches
from brain_git.git.entries import EXECUTABLE, FILE
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot
from brain_git.rules import redacted_messages
from brain_git.store.database import META_TABLE, Database, read_meta, write_meta
from brain_git.store.view import View, around

SHORTEST = 3

_FILE_NAME = "redactions-1.sqlite"
_DEEPEST = 50_000
"""How far back the first search for redactions goes, along first parents."""
_BY_VIEW: "WeakKeyDictionary[View, Redacted]" = WeakKeyDictionary()
"""A reader asks for a mask for each page that it quotes, and the diffs are read once."""


class Redacted:
    """All that was redacted in this clone. The history still holds it, and must not show it."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.commits = commit_ids(view.repo)

    @cached_property
    def texts(self) -> set[str]:
        """Each redacted text, both as it was written and as `plain` spells it."""
        if not self.commits:
            return set()
        found: set[str] = set()
        for commit in patches.read(self._view.repo, self.commits):
            for old, new in _versions(self._view, commit):
                found.update(_replaced(old, new), _replaced(plain(old), plain(new)))
            found.update(redacted_messages.taken_out_by(self._view, commit))
        return {text for text in found if len(text) >= SHORTEST}

    def hide(self, text: str) -> str:
        """A message without these texts, in any letter case, and without the start of a cut one."""
        if not self.texts:
            return text
        return hide(self._pattern.sub(REDACTED, text), self.texts)

    def spellings_in(self, text: str) -> set[str]:
        """The redacted texts that a text holds, as it spells and wraps them."""
        return set(self._pattern.findall(text)) - {REDACTED}

    @cached_property
    def _pattern(self) -> redaction.Pattern:
        return re.compile(redaction.pattern(self.texts).pattern, re.IGNORECASE)


class _RedactingMask(Mask):
    """Takes out what was redacted, and then does what another mask does."""

    def __init__(self, mask: Mask, redacted: Redacted) -> None:
        super().__init__()
        self._mask = mask
        self._redacted = redacted

    @property
    def values(self) -> list[str]:
        return self._mask.values

    def secrets(self, text: str) -> list[Secret]:
        return self._mask.secrets(text)

    def text(self, text: str) -> str:
        return self._mask.text(self._redacted.hide(text))

    def part(self, text: str, whole: str) -> str:
        """Mask a passage, which may hold only some lines of a redacted text."""
        spellings = self._redacted.spellings_in(whole)
        their_lines = hide(self._redacted.hide(text), spellings)
        return self._mask.part(their_lines, whole)

    def json(self, data: object, indent: int | None = None) -> str:
        return json.dumps(self.data(data), ensure_ascii=False, indent=indent)


def added_to(mask: Mask, view: View) -> Mask:
    """The mask for what is quoted from the past: it also takes out all that was redacted."""
    if view not in _BY_VIEW:
        _BY_VIEW[view] = Redacted(view.of(view.snapshot))  # A copy, so that the key can be freed.
    redacted = _BY_VIEW[view]
    return _RedactingMask(mask, redacted) if redacted.texts else mask


def taken_out_by(view: View, commit: Commit) -> set[str]:
    """The texts that one commit redacted, as `plain` spells them."""
    found: set[str] = set()
    for old, new in _versions(view, commit):
        found.update(_replaced(plain(old), plain(new)))
    return found


def plain(text: str) -> str:
    """A text without the spacing and quoting that a redaction may change."""
    return essence(TimelineEntry(text))


def text_of(snapshot: Snapshot, path: str) -> str:
    """A file's text; empty if it is missing, or is a link or a submodule."""
    entry = snapshot.entry(path)
    if not entry or entry.mode not in (FILE, EXECUTABLE):
        return ""
    return (snapshot.read(path) or b"").decode(errors="replace")


def _versions(view: View, commit: Commit) -> Iterator[tuple[str, str]]:
    """The text of each file before and after a commit, but for indexes, which cut texts short."""
    before, after = around(view, commit)
    for path in commit.changes:
        if not view.layout.is_index(path):
            yield text_of(before.snapshot, path), text_of(after.snapshot, path)


def _replaced(before: str, after: str) -> Iterable[str]:
    """The passages of `before` in whose place `after` has the redaction marker."""
    old, new = before.split(), after.split()
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        marked = " ".join(new[new_start:new_end])
        if kind == "replace" and REDACTED in marked:
            yield from redaction.taken_out(marked, " ".join(old[start:end]))


def commit_ids(repo: Repository) -> list[str]:
    """The `redact` commits of every branch that was read here. Only new commits are searched."""
    tip = repo.resolve("HEAD")
    if not tip:
        return []

    def catch_up(connection: Connection) -> list[str]:
        """Add the `redact` commits since the last search to those that are noted."""
        notes = read_meta(connection)
        ids = set(notes.get("commits", "").split())
        if notes.get("tip") != tip:
            seen = notes.get("tip", f"{tip}~{_DEEPEST}")
            new = log.commits(repo, tip, f"^{seen}", operation="redact", changes=False)
            ids.update(commit.id for commit in new)
            write_meta(connection, {"tip": tip, "commits": " ".join(ids)})
        return sorted(ids)

    return Database(repo, _FILE_NAME, [META_TABLE]).run(catch_up)
