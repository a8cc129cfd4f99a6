"""What a `redact` took out. `undo` must not bring it back, nor `sync` publish it."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from brain_git.formats.sameness import REDACTED, essence
from brain_git.formats.timeline import Entry
from brain_git.git import log
from brain_git.git.entries import EXECUTABLE, FILE
from brain_git.git.log import Commit
from brain_git.git.snapshot import Snapshot
from brain_git.history.merge.prose import taken_out
from brain_git.store.places import is_index
from brain_git.store.view import View, around


class Redaction:
    """A `redact` commit. It does not record the text that it took out, so its diff is read."""

    def __init__(self, view: View, commit: Commit) -> None:
        self._layout, self.commit = view.layout, commit
        before, after = (side.snapshot for side in around(view, commit))
        self._texts = {
            text
            for path in self._sources(commit.changes)
            for text in _replaced(_text(before, path).split(), _text(after, path).split())
        }

    def is_in(self, text: str) -> bool:
        plain = _plain(text)
        return any(secret in plain for secret in self._texts)

    def is_added(self, before: Snapshot, after: Snapshot, paths: Iterable[str]) -> bool:
        """Whether these files hold the redacted text afterwards, and did not before."""
        sources = self._sources(paths)
        has, had = (
            any(self.is_in(_text(side, path)) for path in sources) for side in (after, before)
        )
        return has and not had

    def _sources(self, paths: Iterable[str]) -> list[str]:
        """Leave out the indexes, which only repeat their pages and may cut a text short."""
        return [path for path in paths if not is_index(self._layout, path)]


def among(view: View, *revisions: str) -> list[Redaction]:
    """The redactions in a range of commits."""
    commits = log.commits(view.repo, *revisions, operation="redact")
    return [Redaction(view, commit) for commit in commits]


def _replaced(old: list[str], new: list[str]) -> Iterable[str]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace" and REDACTED in (redacted := " ".join(new[new_start:new_end])):
            yield from taken_out(redacted, " ".join(old[start:end]))


def _text(snapshot: Snapshot, path: str) -> str:
    entry = snapshot.entry(path)
    if not entry or entry.mode not in (FILE, EXECUTABLE):
        return ""
    return _plain((snapshot.read(path) or b"").decode(errors="replace"))


def _plain(text: str) -> str:
    return essence(Entry(text))
