"""The check of the code that a commit hook runs."""

import os
from collections.abc import Iterator
from dataclasses import replace

from brain_git.check import changes
from brain_git.check.diff import Diff
from brain_git.check.in_time import hurried, in_time
from brain_git.check.run import judge, of_range
from brain_git.findings import Finding
from brain_git.git import amend
from brain_git.write import quoting
from brain_git.write.workspace import Workspace


def findings(workspace: Workspace) -> list[Finding]:
    """What the checks find in the staged code, within the hooks' time limit."""
    found = in_time(workspace, _judge)
    return quoting.mask(workspace).data(found) if found else []


def _judge(workspace: Workspace) -> Iterator[Finding]:
    """Judge the index, or the range that `pre-commit run --from-ref A --to-ref B` names."""
    start = os.environ.get("PRE_COMMIT_FROM_REF")
    end = os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:
        return judge(hurried(of_range(workspace, f"{start}..{end}")))
    diff = hurried(changes.staged(workspace))
    return judge(diff, lambda: _other_sides(workspace, diff))


def _other_sides(workspace: Workspace, diff: Diff) -> list[Diff]:
    """The staged work as a change from each other parent to be, and with its typed message.

    Finding those out takes time, so it is done only once there is something to report.
    """
    repo = workspace.home
    parents = changes.merged_in(repo)
    if amend.is_under_way():
        parents = repo.line("rev-parse", "HEAD^@").split()
    sides = [hurried(changes.staged(workspace, parent)) for parent in parents]
    message = amend.typed_message()
    if message:
        sides.append(replace(diff, messages=[message]))
    return sides
