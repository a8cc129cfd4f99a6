"""The check of the code that a commit hook runs."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from brain_git.check import changes, undoing, vanished
from brain_git.check.diff import Diff
from brain_git.check.in_time import hurried, in_time
from brain_git.check.run import judge, of_range, rule_checks
from brain_git.findings import Finding
from brain_git.git import amend
from brain_git.write import quoting
from brain_git.write.workspace import Workspace

_RULE_SECONDS = 60.0


def findings(workspace: Workspace) -> list[Finding]:
    """What the checks find in the staged code, within the hooks' time limits."""
    commit = cache(_Commit)  # Both checks get the same workspace, and so share one diff.
    found = in_time(
        workspace,
        lambda own: commit(own).warnings(),
        rules=lambda own: commit(own).breaches,
        rule_seconds=_RULE_SECONDS,
    )
    return quoting.mask(workspace).data(found) if found else []


class _Commit:
    """The index, or the range that `pre-commit run --from-ref A --to-ref B` names."""

    def __init__(self, workspace: Workspace) -> None:
        start = os.environ.get("PRE_COMMIT_FROM_REF")
        end = os.environ.get("PRE_COMMIT_TO_REF")
        self._parents: Callable[[], list[Diff]]
        """Gives the same work as a change from each other parent. A finding must hold in all."""
        if start and end:
            self._diff = hurried(of_range(workspace, f"{start}..{end}"))
            self._parents = list
        else:
            self._diff = hurried(changes.staged(workspace))
            self._parents = cache(partial(_from_other_parents, workspace))
        self.breaches = list(judge(self._diff, self._parents, rule_checks(workspace)))

    def warnings(self) -> Iterator[Finding]:
        """What the other checks find. A commit that is stopped does not wait for them."""
        if any(finding.severity == "fail" for finding in self.breaches):
            return
        yield from judge(self._diff, self._parents, [vanished.find])
        yield from judge(self._diff, self._parents_and_message, [undoing.find])

    def _parents_and_message(self) -> list[Diff]:
        """The change from each other parent, and with its message, which may excuse an undoing."""
        return self._parents() + _with_message(self._diff)


def _from_other_parents(workspace: Workspace) -> list[Diff]:
    """The staged work as a change from each commit besides HEAD that will be its parent."""
    repo = workspace.home
    parents = repo.merge_heads()
    if amend.is_under_way():
        parents = repo.line("rev-parse", "HEAD^@").split()
    return [hurried(changes.staged(workspace, parent)) for parent in parents]


def _with_message(diff: Diff) -> list[Diff]:
    """The change with the message of `git commit -m`, if there is one."""
    message = amend.typed_message()
    return [replace(diff, messages=[message])] if message else []
