"""How the commit index follows a branch.

A search reads the commits that the index lacks, the newest first, for a few seconds. Each batch is
stored by itself, and no lock is held while git runs. So a search that is stopped loses one batch,
and other searches go on meanwhile.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from sqlite3 import Connection
from typing import TypeVar

from brain_git import progress
from brain_git.formats.mask import Mask
from brain_git.formats.text import digest
from brain_git.git import patches, revisions
from brain_git.git.repository import Repository
from brain_git.rules.redacted import Redacted
from brain_git.search import commit_terms, commits, discussions
from brain_git.search.commit_tables import (
    CommitReading,
    CommitTables,
    IndexedBranch,
    LockedError,
    database,
)
from brain_git.search.fts import batches

T = TypeVar("T")

_SECONDS = 6
"""After so long, a search answers from what the index has. It always reads one batch."""
_BATCH = 250
_QUICK = 5000
"""This many commits are read in a few seconds."""


class CommitIndex:
    """The commits that lead to a tip.

    Without `wait`, none is read if thousands are unread. With `whole`, all are, however long that
    takes.
    """

    def __init__(
        self,
        repo: Repository,
        tip: str,
        notes: list[str],
        redacted: Redacted,
        mask: Mask,
        *,
        wait: bool,
        whole: bool = False,
    ) -> None:
        self.mask = mask
        self.repo = repo
        self.tip = tip
        self.notes = notes
        self.wait = wait
        self._whole = whole
        self._deadline = time.monotonic() + _SECONDS
        self._has_read = False
        self._limit = commits.most_commits(repo)
        self._filter = revisions.clone_filter(repo)
        self._discussions = discussions.texts(repo)
        self._reader = commit_terms.CommitReader(repo, redacted, mask, self._discussions)
        self._to_erase = {"redactions": " ".join(redacted.commits), "mask": _digest(mask.values)}
        """What the tables must be free of: the redacted texts, and the values of `.env`."""
        edges = sorted(revisions.shallow_edges(repo))
        self._state = _digest([tip, self._limit, edges, self._filter, self._discussions])
        """The key of this branch's saved history. It changes with all that the history rests on."""
        self._database = database(repo)

    def run(self, work: Callable[[CommitTables], T]) -> T:
        """Index this branch's unread commits while there is time, then run `work` on the tables."""

        def caught_up(connection: Connection) -> T:
            tables = CommitTables(connection, is_patient=self._whole)
            with tables.reading():
                history = tables.saved(self._state)
                if history and tables.erased() == self._to_erase:
                    self._choose(tables, history)
                    return work(tables)
            with suppress(LockedError):
                self._catch_up(tables)
            with tables.reading():
                self._choose(tables, self._history_so_far(tables))
                return work(tables)

        return self._database.run(caught_up, locked=False)

    def _choose(self, tables: CommitTables, history: IndexedBranch) -> None:
        """Have the tables answer from this history, and note if the limit has cut it."""
        tables.choose(history)
        if history.is_cut:
            self._note(
                f"the search stops at the latest {self._limit:,} commits; "
                f"`git config brain.maxCommits {2 * self._limit}` raises the limit"
            )

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    @cached_property
    def _graph(self) -> dict[str, list[str]]:
        """The branch's commits with their parents, up to one past the limit."""
        return patches.graph(self.repo, self.tip, self._limit + 1)

    @cached_property
    def _wanted(self) -> list[CommitReading]:
        """What the index should hold of this branch, the newest first."""
        arrived = commits.arrivals(self.repo, dict(islice(self._graph.items(), self._limit)))
        return [CommitReading(id, arrival, self._sources(id)) for id, arrival in arrived.items()]

    def _sources(self, id: str) -> str:
        """A digest of the clone's filter and a commit's discussion. Empty if it has neither."""
        if not self._filter and id not in self._discussions:
            return ""
        return _digest([self._filter, self._discussions.get(id)])

    def _is_late(self) -> bool:
        """Whether to stop reading: time is up, a batch is stored, and not all was asked for."""
        return self._has_read and not self._whole and time.monotonic() > self._deadline

    def _catch_up(self, tables: CommitTables) -> None:
        """Drop what is obsolete, read on for a while, and save the history if it is whole."""
        obsolete = self._obsolete(tables)
        with tables.writing():
            self._erase_secrets(tables)
            stored = tables.readings()
            tables.forget([stored[reading] for reading in obsolete if reading in stored])
        unread = [reading for reading in self._wanted if reading not in stored]
        if len(unread) > _QUICK and not self.wait:
            return
        for batch in batches(progress.track(unread, "Indexing commits", len(unread)), _BATCH):
            if self._is_late():
                return
            self._store(tables, batch)
            self._has_read = True
        with tables.writing():
            history = self._measured(tables)
            if len(history.numbers) == len(self._wanted):
                tables.save(self._state, history)

    def _obsolete(self, tables: CommitTables) -> list[CommitReading]:
        """The readings that no branch can use: the commit is gone, or more is now known of it."""
        others = tables.readings().keys() - self._wanted
        if not others:
            return []
        reachable = revisions.reachable(self.repo)
        obsolete = []
        for reading in others:
            if reading.id not in reachable or reading.sources != self._sources(reading.id):
                obsolete.append(reading)
        return obsolete

    def _store(self, tables: CommitTables, batch: list[CommitReading]) -> None:
        """Read some commits, and store them in a transaction of their own."""
        kept = self._reader.read({reading.id: reading.arrival for reading in batch})
        with tables.writing():
            self._erase_secrets(tables)
            for reading in batch:
                tables.add(reading, kept.get(reading.id))

    def _erase_secrets(self, tables: CommitTables) -> None:
        """Erase what was stored before a text was redacted, or before a value came into `.env`."""
        erased = tables.erased()
        if erased == self._to_erase:
            return
        if erased.get("redactions", "") != self._to_erase["redactions"]:
            tables.clear()
        for value in self.mask.values:
            for terms in commit_terms.traces(value):
                tables.erase_with(terms)
        tables.record_erased(self._to_erase)

    def _measured(self, tables: CommitTables) -> IndexedBranch:
        """What the tables hold of this branch. It is nothing if they may hold redacted text."""
        stored = {}
        if tables.erased().get("redactions") == self._to_erase["redactions"]:
            stored = tables.readings()
        numbers = [stored[reading] for reading in self._wanted if reading in stored]
        return tables.measure(numbers, is_cut=len(self._graph) > self._limit)

    def _history_so_far(self, tables: CommitTables) -> IndexedBranch:
        """The history to answer from, with a note if commits are missing from it."""
        history = self._measured(tables)
        if len(history.numbers) < len(self._wanted):
            self._note(
                f"only {len(history.numbers):,} of {len(self._wanted):,} commits are indexed and "
                "were searched; `git brain search --commits` reads on, the newest first, and with "
                "`--whole` to the end"
            )
        return history


def _digest(value: object) -> str:
    return digest(ascii(value).encode())
