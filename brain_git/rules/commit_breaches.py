"""The history rule at a commit, whose message or parents may excuse a breach."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from brain_git.findings import Finding
from brain_git.formats import trailers
from brain_git.git.index import commit_index
from brain_git.git.snapshot import Snapshot
from brain_git.rules import append_only
from brain_git.rules.append_only import Breach
from brain_git.store.layout import page_id
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.rules.reverts import Revert


def judge(
    before: View, after: View, changed: Collection[str], parents: Sequence[str] = ()
) -> list[Finding]:
    """The findings for a commit that breaks the history rule. `parents` are those of a merge."""
    found = find(before, after, changed, parents)
    if not found:
        return []
    from brain_git.git import amend
    from brain_git.rules import breach_findings

    if commit_index() and amend.is_under_way():
        found = _of_amended(after)
    mend = breach_findings.MEND
    if after.repo.in_progress():  # In the middle of a merge, only git can make the commit.
        mend += " --no-commit"
    findings: list[Finding] = []
    for breach in found:
        findings += breach_findings.describe(breach, mend)
    return list(dict.fromkeys(findings))


def _of_amended(after: View) -> list[Breach]:
    """The breaches of the commit that replaces HEAD, which has HEAD's parents."""
    from brain_git.git import log, revisions

    repo = after.repo
    head = log.read(repo, "HEAD")
    parent = head.first_parent
    before = after.of(Snapshot(repo, revisions.tree_of(repo, parent)))
    changed = after.snapshot.changes_since(before.snapshot, *after.layout.folders)
    found = find(before, after, changed, head.parents)
    return unreverted(before, after, found, head.message, parent)


def unreverted(
    before: View, after: View, found: list[Breach], message: str, parent: str | None
) -> list[Breach]:
    """Leave out the breaches that a revert explains.

    The message must announce a revert, and the page must be exactly as that would leave it.
    """
    if not found or not parent:
        return found
    revert = _revert(before, after, message, parent)
    if not revert.message.announced:
        return found
    exact = revert.exact_pages(sorted({breach.old_path for breach in found}))
    return [breach for breach in found if breach.old_path not in exact]


def name_reverted(head: View) -> None:
    """Add to git's prepared message each commit that `git revert --no-commit` has taken back."""
    from brain_git.rules import reverts

    repo = head.repo
    if not reverts.is_under_way(repo):
        return
    # Git keeps there what its reverts made, without anything that was staged afterwards.
    tree = repo.resolve("AUTO_MERGE", "tree")
    if not tree:
        return
    after = head.of(Snapshot(repo, tree))
    changed = after.snapshot.changes_since(head.snapshot, *head.layout.folders)
    paths = sorted({breach.old_path for breach in append_only.between(head, after, changed)})
    if paths:
        revert = _revert(head, after, "", "HEAD")
        reverts.name_in_message(repo, revert.lost_commits(paths))


def _revert(before: View, after: View, message: str, parent: str) -> "Revert":
    """The step between two views, to be judged as a revert with this message."""
    from brain_git.formats import revert_message
    from brain_git.rules import reverts

    return reverts.Revert(
        after.repo,
        revert_message.parse(message),
        parent,
        pages_of=partial(append_only.pages_of, after),
        before=partial(append_only.pages_at, before),
        after=partial(append_only.pages_at, after),
    )


def find(
    before: View, after: View, changed: Collection[str], parents: Sequence[str] = ()
) -> list[Breach]:
    """The breaches of a commit in the making, unless its message or a parent excuses them."""
    found = append_only.between(before, after, changed)
    if found:
        from brain_git.rules import reverts

        message = reverts.waiting_message(after.repo)
        found = [breach for breach in found if not archived_in_squash(breach, message)]
        found = unreverted(before, after, found, message, "HEAD")
    for side in append_only.other_sides(after, parents):
        differing = after.snapshot.changes_since(side.snapshot, *after.layout.folders)
        found += append_only.between(side, after, differing)
    if found and len(parents) > 1:
        return list(append_only.own_to_merge(after, found, parents))
    return found


def archived_in_squash(breach: Breach, message: str) -> bool:
    """Whether a deleted page was archived first, by a commit that a squash's message quotes."""
    if breach.after:
        return False
    return trailers.quotes_operation(message, "archive-page", page_id(breach.path))
