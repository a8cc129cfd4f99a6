"""The check of the code that a commit hook runs."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from brain_git.check import changes, undoing
from brain_git.check.diff import Diff
from brain_git.check.in_time import hurried, in_time
from brain_git.check.run import CHECKS, judge, of_range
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
        yield from judge(hurried(of_range(workspace, f"{start}..{end}")))
        return
    diff = hurried(changes.staged(workspace))
    parents = cache(partial(_from_other_parents, workspace))
    for find in CHECKS:
        if find is undoing.find:  # Only a revert can be excused by its message.
            yield from judge(diff, lambda: parents() + _with_message(diff), [find])
        else:
            yield from judge(diff, parents, [find])


def _from_other_parents(workspace: Workspace) -> list[Diff]:
    """The staged work as a change from each commit besides HEAD that will be its parent."""
    repo = workspace.home
    parents = changes.merged_in(repo)
    if amend.is_under_way():
        parents = repo.line("rev-parse", "HEAD^@").split()
    return [hurried(changes.staged(workspace, parent)) for parent in parents]


def _with_message(diff: Diff) -> list[Diff]:
    """The change with the message of `git commit -m`, if there is one."""
    message = amend.typed_message()
    return [replace(diff, messages=[message])] if message else []
