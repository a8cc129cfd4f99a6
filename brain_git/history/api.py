"""`Brain.history`."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from brain_git.store.change import Result
from brain_git.write.quoting import masked
from brain_git.write.workspace import Part

if TYPE_CHECKING:
    from brain_git.history.log import LoggedCommit
    from brain_git.history.resolve import Resolution
    from brain_git.history.sync import Synced


class History(Part):
    """The brain's past and its other clones."""

    @masked
    def log(self, name: str | None = None, *, limit: int | None = None) -> list["LoggedCommit"]:
        """The commits that touched the brain, or one page or skill, newest first."""
        from brain_git.history.log import history

        return history(self._workspace, name, limit)

    def undo(self, commit: str | None = None) -> Result:
        """Take back a commit with a new one. By default, the last operation that still stands."""
        from brain_git.history.undo.inverse import undo

        return undo(self._workspace, commit)

    def batch(
        self, operations: str | Iterable[Mapping[str, Any]], *, message: str | None = None
    ) -> Result:
        """Land many operations as one commit, or none of them.

        Each is a mapping like `{"op": "set-tags", "id": "queue", "tags": ["jobs"]}`, or a line of
        a text that has one as JSON. A `FormatError` has the number of the one that failed.
        """
        from brain_git.history.batch import batch

        return batch(self._workspace, operations, message)

    def resolve(self, *, prefer: Literal["ours", "theirs"] | None = None) -> "Resolution":
        """Merge the brain's conflicted files, and finish the merge or rebase if nothing is left.

        With `prefer`, that side also wins each real disagreement.
        """
        from brain_git.history.resolve import resolve

        return resolve(self._workspace, prefer)

    def sync(self, *, branch: str | None = None, onto: str | None = None) -> "Synced":
        """Fetch, merge and push the brain's commits, and never the user's code.

        With `branch`, this clone stays as it is, and the brain's changes go to that remote branch.
        They go on top of the remote's `onto`, or else of the branch that this one follows.
        """
        from brain_git.history.sync import sync

        return sync(self._workspace, branch, onto)
