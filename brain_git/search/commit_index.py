"""The commit index: what is searched of each commit, and how the index follows the branch.

It holds one branch at a time. When the tip moves, the ids are listed again, and only the commits
that came or went are read or dropped.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import TypeVar

from brain_git import progress
from brain_git.formats import words
from brain_git.formats.text import digest
from brain_git.git import patches, revisions
from brain_git.git.patches import Hunk
from brain_git.git.repository import Repository
from brain_git.rules.redacted import Redacted
from brain_git.search import commits
from brain_git.search.commit_tables import CommitTables, Fields, StoredCommit, database

T = TypeVar("T")

_QUICK = 5000
"""This many commits are read in a few seconds."""
_MOST_NAMES = 200
_NAME = re.compile(rb"[A-Za-z][A-Za-z0-9]{2,40}")


class TooManyUnreadError(Exception):
    """Bringing the index up to date would take longer than the caller wants to wait."""


class CommitIndex:
    def __init__(
        self, repo: Repository, tip: str, notes: list[str], redacted: Redacted, *, wait: bool
    ) -> None:
        self._redacted = redacted
        self.repo, self.tip = repo, tip
        self.notes, self.wait = notes, wait
        self._limit = commits.most_commits(repo)

    def run(self, work: Callable[[CommitTables], T]) -> T:
        """Run `work` while the tables mirror the branch."""

        def refreshed(tables: CommitTables) -> T:
            self._refresh(tables)
            if tables.notes()["is_cut"]:
                self.notes.append(
                    f"only the latest {self._limit:,} commits were searched; "
                    f"`git config brain.maxCommits {2 * self._limit}` raises the limit"
                )
            return work(tables)

        return database(self.repo).run(lambda connection: refreshed(CommitTables(connection)))

    def _refresh(self, tables: CommitTables) -> None:
        partial = revisions.clone_filter(self.repo)
        edges = sorted(revisions.shallow_edges(self.repo))
        redactions = " ".join(self._redacted.commits)
        state = digest(ascii([self.tip, self._limit, edges, partial, redactions]).encode())
        notes = tables.notes()
        if notes.get("state") == state:
            return
        if notes.get("redactions", "") != redactions:
            tables.clear()
        graph = patches.graph(self.repo, self.tip, self._limit + 1)
        is_cut = len(graph) > self._limit
        wanted = commits.arrivals(self.repo, dict(islice(graph.items(), self._limit)))
        seen = tables.seen()
        # A clone that is no longer partial has more to say of every commit.
        current = dict(seen.items() & wanted.items()) if notes.get("filter") == partial else {}
        unread = [id for id in wanted if id not in current]
        if len(unread) > _QUICK and not self.wait:
            raise TooManyUnreadError
        tables.forget(seen.keys() - current.keys())
        waiting = progress.track(unread, "Indexing commits", len(unread))
        while batch := {id: wanted[id] for id in islice(waiting, patches.AT_ONCE)}:
            tables.add(batch, list(self._read(batch)))
        tables.note(
            state=state, filter=partial, redactions=redactions, is_cut="yes" if is_cut else ""
        )

    def _read(self, arrived: dict[str, str]) -> Iterator[tuple[StoredCommit, Fields]]:
        found = list(filter(commits.is_authored, patches.read(self.repo, list(arrived))))
        whole = [commit for commit in found if arrived[commit.id] != commits.EDGE]
        names = {id: _names(hunks) for id, hunks in patches.patches(self.repo, whole)}
        kept = commits.with_merges(self.repo, found, arrived)
        if self._redacted.texts:
            kept = list(map(self._without_redacted, kept))
            gone = set(_split(" ".join(self._redacted.texts)))
            for id, own in names.items():
                names[id] = [n for n in own if n not in gone and self._redacted.hide(n) == n]
        split = [[*map(_split, _texts(commit)), names.get(commit.id, [])] for commit in kept]
        analyser = words.Analyser()
        analyser.learn(chain.from_iterable(chain.from_iterable(split)))
        for commit, fields in zip(kept, split, strict=True):
            yield commit, Fields(*map(analyser.line, fields))

    def _without_redacted(self, commit: StoredCommit) -> StoredCommit:
        hide = self._redacted.hide
        return commit._replace(
            subject=hide(commit.subject),
            reason=hide(commit.reason),
            merge=hide(commit.merge),
            undoes=hide(commit.undoes),
        )


def _split(text: str) -> list[str]:
    return words.split(words.composed(text))


def _texts(commit: StoredCommit) -> tuple[str, str, str, str]:
    """A folder counts once, however many of its files changed."""
    files = commit.paths.splitlines()[: patches.MAX_FILES]
    parts = (posixpath.splitext(path)[0].split("/") for path in files)
    paths = " ".join(dict.fromkeys(chain.from_iterable(parts)))
    return commit.subject, commit.reason, commit.merge, paths


def _names(hunks: list[Hunk]) -> list[str]:
    """The words that a commit brought in or took out, and those of the functions that it is in."""
    changed = Counter(_NAME.findall(b"".join(line for hunk in hunks for line in hunk.added)))
    changed.subtract(
        Counter(_NAME.findall(b"".join(line for hunk in hunks for line in hunk.removed)))
    )
    counts = Counter({name: abs(count) for name, count in changed.items() if count})
    counts.update(dict.fromkeys(_NAME.findall(b"".join(hunk.place for hunk in hunks)), 1))
    return [name.decode() for name, _ in counts.most_common(_MOST_NAMES)]
