"""Reverts. A commit that says it is one, and exactly undoes earlier commits, breaks no rule.

The message says which commits are meant: by id, by quoted subject, or by pull request. A rebase or
a squash can leave it naming none that this history has, and then the content alone must fit.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from brain_git.formats.page import Page
from brain_git.formats.sameness import essences, same_truth
from brain_git.git import log, merge
from brain_git.git.entries import Difference
from brain_git.git.log import Commit
from brain_git.git.repository import Repository

Pages = Mapping[str, Page]

_SAYS_SO = re.compile(r"^[ \t*-]*(?:[\w()]+!?: )?(?:this )?(?:revert|reapply)", re.I | re.M)
_ID = re.compile(r"\b(?:reverts?|refs:)\s+(?:commit\s+)?([0-9a-f]{7,64})\b", re.I)
_SUBJECT = re.compile(r'(?:revert|reapply):? "(.*)"', re.I)
_PULL = re.compile(r"\breverts? +(?:[\w.-]+/[\w.-]+)?#(\d+)", re.I)
_WHOLE: log.Merges = "as one change"
_LOOK_BACK = 200
"""How many of the latest commits to the pages are tried for a revert that gives no id."""


class PageChanges(NamedTuple):
    """What one commit did to pages."""

    old: Pages
    new: Pages


def is_announced(message: str) -> bool:
    return bool(_SAYS_SO.search(message))


def waiting_message(repo: Repository) -> str:
    """What git will offer as the next commit's message. A commit hook is shown no other."""
    files = (repo.git_dir / name for name in ("SQUASH_MSG", "MERGE_MSG"))
    return "\n".join(file.read_text("utf-8", "replace") for file in files if file.is_file())


def is_under_way(repo: Repository) -> bool:
    return all((repo.git_dir / name).is_file() for name in ("REVERT_HEAD", "MERGE_MSG"))


def name_in_message(repo: Repository, ids: Sequence[str]) -> None:
    """Add commits to the waiting message. After reverting several, git names only the last."""
    file = repo.git_dir / "MERGE_MSG"
    subject, _, body = file.read_bytes().partition(b"\n\n")
    lines = [f"This reverts commit {id}.\n".encode() for id in ids if id[:7].encode() not in body]
    if lines:
        file.write_bytes(subject + b"\n\n" + b"".join(lines) + body)


class Revert(NamedTuple):
    """A change that is announced as a revert."""

    repo: Repository
    message: str
    parent: str
    pages_of: Callable[[Difference], Pages]
    before: Callable[[Collection[str]], Pages]
    after: Callable[[Collection[str]], Pages]

    def exact_pages(self, paths: Sequence[str]) -> set[str]:
        """Those of these pages where the change does nothing but undo the commits."""
        best: set[str] = set()
        for steps in self._candidates(paths):
            if len(best := max(best, self._explained(steps, paths), key=len)) == len(paths):
                break
        return best

    def _candidates(self, paths: Sequence[str]) -> Iterator[list[PageChanges]]:
        """The sets of commits that the message can mean, each newest first."""
        ids = list(filter(None, map(self.repo.resolve, _ID.findall(self.message))))
        by_id = [c for id in ids for c in log.commits(self.repo, id, limit=1, merges=_WHOLE)]
        merged, single = self._recent(paths, _WHOLE), self._recent(paths, "skip")
        recent = {commit.id: commit for commit in (*merged, *single, *by_id)}.values()
        subjects = set(_SUBJECT.findall(self.message)) - {commit.subject for commit in by_id}
        pulls = _PULL.findall(self.message)
        named = [c for c in recent if c.id in ids or _is_named(c, subjects, pulls)]
        if named:
            yield self._undone(named)
            return
        yield from (self._undone([commit]) for commit in recent)
        yield from (self._undone(self._lost(commits)) for commits in (merged, single))

    def lost_commits(self, paths: Sequence[str]) -> list[str]:
        """The ids of the commits whose entries the change takes from these pages."""
        return [commit.id for commit in self._lost(self._recent(paths, "skip"))]

    def _lost(self, commits: Sequence[Commit]) -> list[Commit]:
        """Those of the commits whose entries are there before the change, and none after it."""
        return [
            commit
            for commit in commits
            for old, new in self._undone([commit])
            if (_entries(new) - _entries(old)) & _entries(self.before(new))
        ]

    def _recent(self, paths: Sequence[str], merges: log.Merges) -> list[Commit]:
        found = log.commits(
            self.repo,
            self.parent,
            paths=paths,
            merges=merges,
            limit=_LOOK_BACK,
            changes="everywhere",
        )
        return list(found)

    def _undone(self, commits: Sequence[Commit]) -> list[PageChanges]:
        """Those of the commits of which no entry is left."""
        steps = []
        for commit in commits:
            old = self.pages_of({path: step.old for path, step in commit.changes.items()})
            new = self.pages_of({path: step.new for path, step in commit.changes.items()})
            if (_entries(new) - _entries(old)).isdisjoint(_entries(self.after(new))):
                steps.append(PageChanges(old, new))
        return steps

    def _explained(self, steps: Sequence[PageChanges], paths: Sequence[str]) -> set[str]:
        """Nothing, unless every page of the steps is as undoing them leaves it."""
        touched = {path for step in steps for path in (*step.old, *step.new)}
        before, after = self.before(touched), self.after(touched)
        taken_back = {key for step in steps for key in _entries(step.new) - _entries(step.old)}
        if not _entries(before) - _entries(after) <= taken_back:
            return set()
        for path in before.keys() & after.keys():
            expected = before[path]
            for step in (step for step in steps if path in step.old and path in step.new):
                expected = _without(expected, step.old[path], step.new[path])
            if not same_truth(expected, after[path]):
                return set()
        return touched.intersection(paths)


def _is_named(commit: Commit, subjects: Collection[str], pulls: Collection[str]) -> bool:
    number = re.search(r"^Merge pull request #(\d+)| \(#(\d+)\)$", commit.subject)
    if number and (number[1] or number[2]) in pulls:
        return True
    return commit.subject in subjects or re.sub(r" \(#\d+\)$", "", commit.subject) in subjects


def _entries(pages: Pages) -> set[str]:
    return {key for page in pages.values() for key in essences(page)}


def _without(page: Page, old: Page, new: Page) -> Page:
    """A page with one change to its truth taken back, and later changes kept."""
    if same_truth(page, new):
        return old
    base, ours, theirs = (f"{side.truth}\n".encode() for side in (new, page, old))
    merged = merge.merge_text(base, ours, theirs)
    return page if merged.conflict else page.with_truth(merged.data.decode())
