"""What a `redact` took out. No later step may bring it back, or publish the commits that had it."""

from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher

from brain_git.formats.sameness import REDACTED, essence
from brain_git.formats.timeline import Entry as TimelineEntry
from brain_git.git import log
from brain_git.git.entries import EXECUTABLE, FILE, Entry
from brain_git.git.log import Commit, Step
from brain_git.history.merge.prose import taken_out
from brain_git.store.places import is_index
from brain_git.store.view import View


class Redaction:
    """A redaction records no text, so that is read from its diff."""

    def __init__(self, view: View, commit: Commit) -> None:
        self._view, self.commit = view, commit
        self._texts = {
            text
            for step in self._written(commit.changes)
            for text in _replaced(self._text(step.old).split(), self._text(step.new).split())
        }

    def is_in(self, text: str) -> bool:
        plain = _plain(text)
        return any(secret in plain for secret in self._texts)

    def is_added_by(self, changes: Mapping[str, Step]) -> bool:
        steps = self._written(changes)
        return self._is_in_any(s.new for s in steps) and not self._is_in_any(s.old for s in steps)

    def _is_in_any(self, files: Iterable[Entry | None]) -> bool:
        return any(self.is_in(self._text(entry)) for entry in files)

    def _written(self, changes: Mapping[str, Step]) -> list[Step]:
        """An index only repeats its pages, and may cut a text short."""
        return [step for path, step in changes.items() if not is_index(self._view.layout, path)]

    def _text(self, entry: Entry | None) -> str:
        if not entry or entry.mode not in (FILE, EXECUTABLE):
            return ""
        return _plain(self._view.repo.objects.read(entry.oid).decode(errors="replace"))


def among(view: View, *revisions: str) -> list[Redaction]:
    commits = log.commits(view.repo, *revisions, options=["--grep=^Brain-Op: redact$"])
    return [Redaction(view, commit) for commit in commits]


def _replaced(old: list[str], new: list[str]) -> Iterable[str]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace" and REDACTED in (redacted := " ".join(new[new_start:new_end])):
            yield from taken_out(redacted, " ".join(old[start:end]))


def _plain(text: str) -> str:
    return essence(TimelineEntry(text))
