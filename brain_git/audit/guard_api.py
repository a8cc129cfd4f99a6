"""`Brain.guard`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain_git.store.change import Result
from brain_git.write.workspace import Part

if TYPE_CHECKING:
    from brain_git.audit.verify import Verification


class Guard(Part):
    """Keeping history honest: verifying it, and mending it after a hand edit."""

    def verify(self, range: str | None = None) -> "Verification":
        """Find the commits of `A..B` that broke a rule and were not mended.

        With no range: what is unpushed or, if nothing is, everything since `init`.
        """
        from brain_git.audit.verify import verify_named

        return verify_named(self._workspace, range)

    def commit(
        self,
        why: str,
        paths: Sequence[str] = (),
        *,
        source: str | None = None,
        since: str | None = None,
        reinstate: str | None = None,
    ) -> Result:
        """Commit hand edits with the entries that they owe, and restore those that they dropped.

        Unpushed commits are mended too, or with `since` all those after that one. `paths` are
        pages, or files and folders relative to the path that the brain was opened with.
        """
        from brain_git.audit.commit import commit

        start, names = self._workspace.start, [paths] if isinstance(paths, str) else paths
        return self._workspace.write(
            lambda view: commit(
                view, start, why, names, source=source, since=since, reinstate=reinstate
            )
        )

    def redact(self, text: str, *, why: str | None = None) -> Result:
        """Replace a text by `[REDACTED]` throughout the brain. Git's history keeps it."""
        from brain_git.audit.redact import redact

        return redact(self._workspace, text, why)

    def redact_found(self, *, why: str | None = None) -> Result:
        """Redact every secret that `doctor` reports."""
        from brain_git.audit.redact import redact

        return redact(self._workspace, None, why)
