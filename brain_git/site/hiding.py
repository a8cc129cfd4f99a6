"""How a site hides what `sharing.py` leaves out: files on disk, and text that was redacted."""

from collections.abc import Sequence

from brain_git.formats import redaction
from brain_git.git.entries import Difference, Entry
from brain_git.git.snapshot import WorkTree
from brain_git.rules.redacted import Redacted
from brain_git.store.view import View


class Without(WorkTree):
    """The work tree, as if some files had been deleted."""

    def __init__(self, whole: WorkTree, hidden: set[str]) -> None:
        super().__init__(whole.repo, whole.tree)
        self._hidden = hidden

    def overlay(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        difference: Difference = {}
        for path in self.differing(folders, ignored=ignored):
            difference[path] = None if path in self._hidden else self._disk_entry(path)
        return difference

    def outline(self, folders: Sequence[str] = (), *, ignored: bool = True) -> Difference:
        difference = super().outline(folders, ignored=ignored)
        return difference | dict.fromkeys(difference.keys() & self._hidden)

    def entry(self, path: str) -> Entry | None:
        return None if path in self._hidden else super().entry(path)

    def exists(self, path: str) -> bool:
        return path not in self._hidden and super().exists(path)

    def read(self, path: str) -> bytes | None:
        return None if path in self._hidden else super().read(path)


def redacted_since(view: View) -> redaction.Pattern | None:
    """A pattern for the redacted texts that a view of the past may still hold, if there are any."""
    if isinstance(view.snapshot, WorkTree):
        return None
    texts = Redacted(view).texts
    return redaction.pattern(texts) if texts else None
