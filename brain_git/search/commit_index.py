"""The commit index: what is searched of each commit, and how the index follows the branch.

It holds one branch at a time. When the tip moves, the ids are listed again, and only the commits
that came or went are read or dropped.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from itertools import chain, islice
from typing import TypeVar

from brain_git import progress
from brain_git.formats import words
from brain_git.formats.mask import Mask
from brain_git.formats.text import digest
from brain_git.git import patches, revisions
from brain_git.git.patches import Hunk
from brain_git.git.repository import Repository
from brain_git.rules.redacted import Redacted
from brain_git.search import commits
from brain_git.search.commit_tables import CommitTables, Fields, StoredCommit, database
from brain_git.search.fulltext import batches

T = TypeVar("T")

_MASKED = "masked"
"""Noted with the redactions, so that an index which stored secrets as they were is wiped."""
_QUICK = 5000
"""This many commits are read in a few seconds."""
_MOST_NAMES = 200
_NAME = re.compile(rb"[A-Za-z][A-Za-z0-9]{2,40}")


class TooManyUnreadError(Exception):
    """Bringing the index up to date would take longer than the caller wants to wait."""


class CommitIndex:
    """The commits that lead to a tip. Without `wait`, it refuses to read thousands of them."""

    def __init__(
        self,
        repo: Repository,
        tip: str,
        notes: list[str],
        redacted: Redacted,
        mask: Mask,
        *,
        wait: bool,
    ) -> None:
        self._redacted = redacted
        self.mask = mask
        self.repo = repo
        self.tip = tip
        self.notes = notes
        self.wait = wait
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
        """Read the commits that came onto the branch, and drop those that left it."""
        partial = revisions.clone_filter(self.repo)
        edges = sorted(revisions.shallow_edges(self.repo))
        redactions = " ".join([_MASKED, *self._redacted.commits])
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
        current = set()
        if notes.get("filter") == partial:  # A clone that became whole has more to say of each.
            current = {id for id, arrival in seen.items() if wanted.get(id) == arrival}
        unread = [id for id in wanted if id not in current]
        if len(unread) > _QUICK and not self.wait:
            raise TooManyUnreadError
        tables.forget(seen.keys() - current)
        for ids in batches(
            progress.track(unread, "Indexing commits", len(unread)), patches.AT_ONCE
        ):
            arrived = {id: wanted[id] for id in ids}
            tables.add(arrived, self._read(arrived))
        tables.note(
            state=state, filter=partial, redactions=redactions, is_cut="yes" if is_cut else ""
        )

    def _read(self, arrived: dict[str, str]) -> list[tuple[StoredCommit, Fields]]:
        """Of these commits, each that a person wrote, with its terms."""
        authored = list(filter(commits.is_authored, patches.read(self.repo, list(arrived))))
        whole = [commit for commit in authored if arrived[commit.id] != commits.EDGE]
        names = {id: _names(hunks) for id, hunks in patches.patches(self.repo, whole)}
        kept = commits.with_merges(self.repo, authored, arrived)
        kept = list(map(self._without_secrets, kept))
        if self._redacted.texts:
            names = self._without_redacted_names(names)
        split_commits = []
        vocabulary: set[str] = set()
        for commit in kept:
            fields = [_split(text) for text in _texts(commit)]
            fields.append(names.get(commit.id, []))
            vocabulary.update(*fields)
            split_commits.append(fields)
        analyser = words.Analyser()
        analyser.learn(vocabulary)
        lines = [Fields(*map(analyser.line, fields)) for fields in split_commits]
        return list(zip(kept, lines, strict=True))

    def _without_redacted_names(self, names: dict[str, list[str]]) -> dict[str, list[str]]:
        """Each commit's changed names, without any that is or holds a part of a redacted text."""
        erased = set(_split(" ".join(self._redacted.texts)))

        def is_shown(name: str) -> bool:
            return name not in erased and self._redacted.hide(name) == name

        return {id: list(filter(is_shown, its_names)) for id, its_names in names.items()}

    def _without_secrets(self, commit: StoredCommit) -> StoredCommit:
        """The commit with secrets and redacted text taken out of its message."""

        def hide(text: str) -> str:
            return self.mask.text(self._redacted.hide(text))

        return commit._replace(
            subject=hide(commit.subject),
            reason=hide(commit.reason),
            merge=hide(commit.merge),
            undoes=hide(commit.undoes),
        )


def _split(text: str) -> list[str]:
    return words.split(words.composed(text))


def _texts(commit: StoredCommit) -> tuple[str, str, str, str]:
    """A commit's subject, reason, merge and paths as texts to search. Each folder comes once."""
    files = commit.paths.splitlines()[: patches.MAX_FILES]
    parts = (posixpath.splitext(path)[0].split("/") for path in files)
    paths = " ".join(dict.fromkeys(chain.from_iterable(parts)))
    return commit.subject, commit.reason, commit.merge, paths


def _names(hunks: list[Hunk]) -> list[str]:
    """The words that a commit brought in or took out, and those of the functions that it is in."""
    added = Counter(_NAME.findall(b"".join(chain.from_iterable(hunk.added for hunk in hunks))))
    removed = Counter(_NAME.findall(b"".join(chain.from_iterable(hunk.removed for hunk in hunks))))
    counts = Counter[bytes]()
    for name in chain(added, removed):
        if added[name] != removed[name]:
            counts[name] = abs(added[name] - removed[name])
    function_names = _NAME.findall(b"".join(hunk.place for hunk in hunks))
    counts.update(dict.fromkeys(function_names, 1))
    return [name.decode() for name, _ in counts.most_common(_MOST_NAMES)]
