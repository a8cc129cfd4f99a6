"""`why --leads`: where a repository's history has something to put on a page."""

import posixpath
import re
import shlex
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from brain_git.code import covers
from brain_git.code.stale import claims
from brain_git.git import patches
from brain_git.git.log import Commit
from brain_git.search import commits, message
from brain_git.search.commit_tables import StoredCommit
from brain_git.search.commits import PastCommit, Reverts, is_source
from brain_git.store.view import View

LATEST = 2000
"""How many commits are read. Older reasons are less likely to hold still."""

_EXPLAINED_FROM = 60
"""Characters of prose after the subject."""
_SWEEP = 30
"""A commit that changes more files than this does not count as a change of each."""
_PLAIN_WORDS = re.compile(r"(?:\S+[:.] )?((?:[^\W\d]|\b[ -]){3,60}?)\.?(?: \(.*\))?")
"""A short title of words alone, without its prefix, such as `fix:`, or a last bracket."""


class ChangedFile(NamedTuple):
    path: str
    commit_count: int


@dataclass(frozen=True)
class Leads:
    """What the latest commits have to teach, the most promising first."""

    commit_count: int
    """How many were read, without merges and those of bots."""
    explained_count: int
    """How many of those give a reason."""
    revert_count: int
    reverts: list[PastCommit]
    explained: list[PastCommit]
    uncovered: list[ChangedFile]
    """The most changed source files that no page covers."""
    questions: list[str]
    """Commands that already have an answer here."""


def leads(view: View, tip: str, limit: int) -> Leads:
    repo = view.home
    arrived = commits.arrivals(repo, patches.graph(repo, tip, commits.most_commits(repo)))
    ids = list(arrived)[:LATEST]
    found: list[Commit] = []
    kept: list[StoredCommit] = []
    for start in range(0, len(ids), patches.AT_ONCE):
        batch = patches.read(repo, ids[start : start + patches.AT_ONCE])
        found += (batch := list(filter(commits.is_authored, batch)))
        kept += commits.with_merges(repo, batch, arrived)
    reverts = Reverts(repo, tip, kept)
    worth = {each: message.worth(each.subject, commits.explanation(each)) for each in kept}
    best = sorted(kept, key=worth.__getitem__, reverse=True)
    explained = [c for c in best if len(commits.explanation(c)) >= _EXPLAINED_FROM]
    undone = [each for each in best if each.undoes or each.subject.lower().startswith("revert ")]
    standing = [each for each in explained if each not in undone and not reverts.of(each)]
    about_code = sorted(standing, key=lambda c: not any(map(is_source, c.paths.split("\n"))))
    uncovered = _uncovered(view, [c for c in found if arrived[c.id] != commits.EDGE])
    return Leads(
        len(kept),
        len(explained),
        len(undone),
        list(map(reverts.shown, undone[:limit])),
        list(map(reverts.shown, about_code[:limit])),
        uncovered[:limit],
        _questions(view, uncovered, about_code or best),
    )


def _questions(view: View, files: list[ChangedFile], best: list[StoredCommit]) -> list[str]:
    """One about the most changed file, one about a commit, and one about a document."""
    documents = [row for row in view.catalog.with_role(["document"]) if not row.retired]
    documents.sort(key=lambda row: row.category != "decision")
    asked = [["why", file.path] for file in files[:1]]
    for command, titles in (
        (["search", "--commits"], [commit.subject for commit in best]),
        (["search"], [row.title for row in documents]),
    ):
        plain = (found[1] for title in titles if (found := _PLAIN_WORDS.fullmatch(title)))
        asked += [[*command, words.lower()] for words in islice(plain, 1)]
    return [shlex.join(["git", "brain", *words]) for words in asked]


def _uncovered(view: View, found: list[Commit]) -> list[ChangedFile]:
    """`found` comes newest first, so a file that was moved is counted under today's name."""
    changes, today = Counter[str](), dict[str, str]()
    for commit in found:
        steps = commit.changes.items()
        added = {posixpath.basename(path): path for path, step in steps if not step.old}
        for path, step in steps:
            if not step.new and (moved := added.get(posixpath.basename(path))):
                today[path] = today.get(moved, moved)
        if len(commit.changes) <= _SWEEP:
            changes.update({today.get(path, path) for path in commit.changes})
    present = changes.keys() & view.code.paths(ignored=False)
    code = sorted(p for p in present if covers.is_code(view, p) and is_source(p))
    covered = covers.select((glob for globs in claims(view).values() for glob in globs), code)
    files = [ChangedFile(path, changes[path]) for path in set(code).difference(covered)]
    return sorted(files, key=lambda file: (-file.commit_count, file.path))
