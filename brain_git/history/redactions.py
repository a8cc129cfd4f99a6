"""What a `redact` took out. `undo` must not bring it back, nor `sync` publish it."""

from collections.abc import Iterable

from brain_git.git import log
from brain_git.git.log import Commit
from brain_git.git.snapshot import Snapshot
from brain_git.rules import redacted
from brain_git.store.view import View


class Redaction:
    """A `redact` commit, and the text that it took out."""

    def __init__(self, view: View, commit: Commit) -> None:
        self.commit = commit
        self._layout = view.layout
        self._texts = redacted.taken_out_by(view, commit)

    def is_in(self, text: str) -> bool:
        """Whether a text holds anything that was redacted, however it is spaced or quoted."""
        plain = redacted.plain(text)
        return any(secret in plain for secret in self._texts)

    def is_added(self, before: Snapshot, after: Snapshot, paths: Iterable[str]) -> bool:
        """Whether these files hold the redacted text afterwards, and did not before."""
        # An index only repeats its pages, and may cut a text short.
        sources = [path for path in paths if not self._layout.is_index(path)]
        return self._is_in_files(after, sources) and not self._is_in_files(before, sources)

    def _is_in_files(self, snapshot: Snapshot, paths: list[str]) -> bool:
        return any(self.is_in(redacted.text_of(snapshot, path)) for path in paths)


def among(view: View, *revisions: str) -> list[Redaction]:
    """The redactions in a range of commits."""
    commits = log.commits(view.repo, *revisions, operation="redact")
    return [Redaction(view, commit) for commit in commits]
