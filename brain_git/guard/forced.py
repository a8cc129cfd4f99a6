"""Secrets and overturned claims that a commit took past the gate, and that are still there."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from brain_git.checks import claims, secrets, views
from brain_git.findings import Finding
from brain_git.git.log import Commit
from brain_git.view import View

Judge = Callable[[View, View, Collection[str]], list[Finding]]


def past_the_gate(head: View, commits: Sequence[Commit]) -> Iterator[tuple[Finding, Commit]]:
    """Each such finding at the head, with the last commit that brought it in."""
    touched = {path for commit in commits for path in commit.changes}
    by_commit = defaultdict(list)
    for commit in reversed(commits):
        by_commit[commit.id].append(commit)
    for module in (secrets, claims):
        yield from _trace(head, module.check(head, touched), list(by_commit.values()), module.judge)


def _trace(
    head: View, standing: list[Finding], newest_first: list[list[Commit]], judge: Judge
) -> Iterator[tuple[Finding, Commit]]:
    """Each commit comes as its diffs against its parents."""
    places = {finding: {finding.path or ""} for finding in standing}
    for diffs in newest_first:
        commit = diffs[0]
        concerned = [f for f, paths in places.items() if not paths.isdisjoint(commit.changes)]
        # A merge that equals one of its parents brings nothing of its own.
        if not concerned or len(diffs) < len(commit.parents):
            continue
        refused = set.intersection(*(_refusals(head, diff, judge) for diff in diffs))
        for finding in concerned:
            if any((path, finding.message) in refused for path in places[finding]):
                del places[finding]
                yield replace(finding, severity="fail"), commit
            else:
                # The text may have moved here from a file that this commit removed.
                places[finding] |= {path for path, step in commit.changes.items() if not step.new}


def _refusals(head: View, commit: Commit, judge: Judge) -> set[tuple[str | None, str]]:
    found = judge(*views.around(head, commit), commit.changes)
    return {(finding.path, finding.message) for finding in found if finding.severity == "fail"}
