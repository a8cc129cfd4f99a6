"""Reverts. A commit that says it is one, and exactly undoes earlier commits, breaks no rule.

The message says which commits are meant: by id, by quoted subject, or by pull request. A rebase or
a squash can leave it naming none that this history has, and then the content alone must fit.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from brain_git.formats import revert_message
from brain_git.formats.page import Page
from brain_git.formats.page_rules import same_rules
from brain_git.formats.revert_message import RevertMessage
from brain_git.formats.sameness import essences, same_truth
from brain_git.git import log, merge
from brain_git.git.entries import Difference
from brain_git.git.log import Commit
from brain_git.git.repository import Repository

Pages = Mapping[str, Page]

_WHOLE: log.Merges = "as one change"
_LOOK_BACK = 200
"""How many of the latest commits to the pages are tried for a revert that gives no id."""


class PageChanges(NamedTuple):
    """What one commit did to pages."""

    old: Pages
    new: Pages

    @property
    def added_entries(self) -> set[str]:
        return _entries(self.new) - _entries(self.old)


def waiting_message(repo: Repository) -> str:
    """What git will offer as the next commit's message. A commit hook is shown no other."""
    files = (repo.git_dir / name for name in ("SQUASH_MSG", "MERGE_MSG"))
    return "\n".join(file.read_text("utf-8", "replace") for file in files if file.is_file())


def is_under_way(repo: Repository) -> bool:
    """Whether `git revert` has left a change that is waiting to be committed."""
    return all((repo.git_dir / name).is_file() for name in ("REVERT_HEAD", "MERGE_MSG"))


def name_in_message(repo: Repository, ids: Sequence[str]) -> None:
    """Add commits to the waiting message. After reverting several, git names only the last."""
    file = repo.git_dir / "MERGE_MSG"
    message = file.read_bytes()
    completed = revert_message.with_commits(message, ids)
    if completed != message:
        file.write_bytes(completed)


class Revert(NamedTuple):
    """A change that is announced as a revert."""

    repo: Repository
    message: RevertMessage
    parent: str
    pages_of: Callable[[Difference], Pages]
    before: Callable[[Collection[str]], Pages]
    after: Callable[[Collection[str]], Pages]

    def exact_pages(self, paths: Sequence[str]) -> set[str]:
        """Those of these pages where the change does nothing but undo the commits."""
        best: set[str] = set()
        for steps in self._candidates(paths):
            best = max(best, self._explained(steps, paths), key=len)
            if len(best) == len(paths):
                break
        return best

    def _candidates(self, paths: Sequence[str]) -> Iterator[list[PageChanges]]:
        """The sets of commits that the message can mean, each newest first."""
        by_id = self._named_by_id()
        merged = self._recent(paths, _WHOLE)
        single = self._recent(paths, "skip")
        recent = {commit.id: commit for commit in (*merged, *single, *by_id)}.values()
        ids = {commit.id for commit in by_id}
        subjects = set(self.message.mentioned_subjects) - {commit.subject for commit in by_id}
        pulls = self.message.mentioned_pulls
        named = [each for each in recent if each.id in ids or _is_named(each, subjects, pulls)]
        if named:
            yield self._undone(named)
            return
        for commit in recent:
            yield self._undone([commit])
        yield self._undone(self._lost(merged))
        yield self._undone(self._lost(single))

    def _named_by_id(self) -> list[Commit]:
        """The commits whose ids the message gives, as far as this clone has them."""
        commits: list[Commit] = []
        for typed in self.message.mentioned_ids:
            id = self.repo.resolve(typed)
            if id:
                commits += log.commits(self.repo, id, limit=1, merges=_WHOLE)
        return commits

    def lost_commits(self, paths: Sequence[str]) -> list[str]:
        """The ids of the commits whose entries the change takes from these pages."""
        return [commit.id for commit in self._lost(self._recent(paths, "skip"))]

    def _lost(self, commits: Sequence[Commit]) -> list[Commit]:
        """Those of the commits whose entries are there before the change, and none after it."""
        lost = []
        for commit in commits:
            for step in self._undone([commit]):
                if step.added_entries & _entries(self.before(step.new)):
                    lost.append(commit)
        return lost

    def _recent(self, paths: Sequence[str], merges: log.Merges) -> list[Commit]:
        """The latest commits before the change that touched these pages."""
        commits = log.commits(
            self.repo,
            self.parent,
            paths=paths,
            merges=merges,
            limit=_LOOK_BACK,
            changes="everywhere",
        )
        return list(commits)

    def _undone(self, commits: Sequence[Commit]) -> list[PageChanges]:
        """What these commits did to pages, for each of which the change leaves no entry."""
        steps = []
        for commit in commits:
            old = self.pages_of({path: step.old for path, step in commit.changes.items()})
            new = self.pages_of({path: step.new for path, step in commit.changes.items()})
            changes = PageChanges(old, new)
            if changes.added_entries.isdisjoint(_entries(self.after(new))):
                steps.append(changes)
        return steps

    def _explained(self, steps: Sequence[PageChanges], paths: Sequence[str]) -> set[str]:
        """The paths that undoing these steps explains; empty if any page differs from that."""
        touched: set[str] = set()
        taken_back: set[str] = set()
        for step in steps:
            touched.update(step.old, step.new)
            taken_back |= step.added_entries
        before, after = self.before(touched), self.after(touched)
        lost = _entries(before) - _entries(after)
        if not lost <= taken_back:
            return set()
        for path in before.keys() & after.keys():
            expected = before[path]
            versions = [expected, *(step.old[path] for step in steps if path in step.old)]
            if not any(same_rules(version, after[path]) for version in versions):
                return set()
            for step in steps:
                if path in step.old and path in step.new:
                    expected = _without(expected, step.old[path], step.new[path])
            if not same_truth(expected, after[path]):
                return set()
        return touched.intersection(paths)


def _is_named(commit: Commit, subjects: Collection[str], pulls: Collection[str]) -> bool:
    """Whether a commit has one of these subjects, or landed one of these pull requests."""
    if revert_message.pull_number(commit.subject) in pulls:
        return True
    title = revert_message.without_pull_number(commit.subject)
    return commit.subject in subjects or title in subjects


def _entries(pages: Pages) -> set[str]:
    """The essence of every timeline entry on these pages."""
    keys: set[str] = set()
    for page in pages.values():
        keys |= essences(page)
    return keys


def _without(page: Page, old: Page, new: Page) -> Page:
    """A page with one change to its truth taken back, and later changes kept."""
    if same_truth(page, new):
        return old
    base, ours, theirs = (f"{side.truth}\n".encode() for side in (new, page, old))
    merged = merge.merge_text(base, ours, theirs)
    return page if merged.conflict else page.with_truth(merged.data.decode())
