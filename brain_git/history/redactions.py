"""What a `redact` took out. `undo` must not bring it back, nor `sync` publish it."""

from collections.abc import Iterable

from brain_git.git import log
from brain_git.git.log import Commit
from brain_git.git.snapshot import Snapshot
from brain_git.rules import redacted
from brain_git.store.places import is_index
from brain_git.store.view import View


class Redaction:
    """A `redact` commit, and the text that it took out."""

    def __init__(self, view: View, commit: Commit) -> None:
        self._layout, self.commit = view.layout, commit
        self._texts = redacted.taken_out_by(view, commit)

    def is_in(self, text: str) -> bool:
        plain = redacted.plain(text)
        return any(secret in plain for secret in self._texts)

    def is_added(self, before: Snapshot, after: Snapshot, paths: Iterable[str]) -> bool:
        """Whether these files hold the redacted text afterwards, and did not before."""
        sources = self._sources(paths)
        has, had = (
            any(self.is_in(redacted.text_of(side, path)) for path in sources)
            for side in (after, before)
        )
        return has and not had

    def _sources(self, paths: Iterable[str]) -> list[str]:
        """Leave out the indexes, which only repeat their pages and may cut a text short."""
        return [path for path in paths if not is_index(self._layout, path)]


def among(view: View, *revisions: str) -> list[Redaction]:
    """The redactions in a range of commits."""
    commits = log.commits(view.repo, *revisions, operation="redact")
    return [Redaction(view, commit) for commit in commits]
