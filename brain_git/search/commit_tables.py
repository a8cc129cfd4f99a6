"""The tables of the commit index. `search/commit_index.py` decides what goes into them.

All work trees share them, so they hold the commits of every branch that was searched. A search
first chooses its own history, and then no query sees any other commit.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from brain_git.git.repository import Repository
from brain_git.search.fts import Vocabulary, one_of_each, phrase_pattern
from brain_git.store.database import (
    IN_LIST,
    META_TABLE,
    Database,
    as_list,
    clear,
    read_meta,
    write_meta,
)

FILE_NAME = "commits-4.sqlite"
"""Raise the number when the tables or what goes into them change."""

_EARLIER_FILES = "commits-[123].sqlite*"
"""Earlier indexes. The first two held the secrets of changed lines."""
_MOST_HISTORIES = 20
_PATIENCE_MS = 1000
"""How long a search waits for its turn to write. Storing one batch takes a tenth of that."""


class LockedError(Exception):
    """Another process has kept the right to write."""


class CommitReading(NamedTuple):
    """The key under which a commit is stored. Two branches may store one commit differently."""

    id: str
    arrival: str
    sources: str
    """A digest of what the clone had to tell of it; empty for a whole clone and no discussion."""


class IndexedBranch(NamedTuple):
    """What the tables hold of one branch."""

    numbers: list[int]
    """The row numbers of its commits' readings."""
    commit_count: int
    """How many of them were kept as commits."""
    usual_sizes: list[float]
    """The mean size of each field."""
    is_cut: bool
    """Whether the branch has more commits than may be searched."""


class Fields(NamedTuple):
    """The terms of a commit, by where they come from."""

    subject: str
    reason: str
    merge: str
    paths: str
    names: str
    """The words that its changed lines brought in or took out."""
    compounds: str
    """The words of names like `temp_dir` among them, in order."""
    sentences: str
    """The running text that it added: comments, documents, messages and the names of tests."""


class StoredCommit(NamedTuple):
    id: str
    arrival: str
    """The id of the merge that brought it in, `edge` where a shallow clone is cut, or empty."""
    author: str
    time: str
    subject: str
    reason: str
    merge: str
    """What that merge says."""
    pull: str
    """The pull request that it names, like `#12`."""
    branch: str
    """The branch that it names."""
    paths: str
    undoes: str
    """Like `paths`, one on each line."""

    @property
    def searched_merge(self) -> str:
        """The merge's text, number and branch, as the one text that is searched."""
        if self.pull:
            return f"{self.merge}\n\n({self.pull} from {self.branch})".strip()
        if self.branch:
            return f"{self.merge}\n\n(from {self.branch})".strip()
        return self.merge


_ABOUT = ", ".join(StoredCommit._fields)
_TERMS = ", ".join(f"{field}_terms" for field in Fields._fields)
_LISTED = f"FROM commits WHERE number {IN_LIST}"
_OWN_MATCHES = "FROM postings(?) WHERE +rowid IN own"
"""The `+` keeps SQLite from running the full-text query anew for each commit of the history."""
_SCHEMA = (
    META_TABLE,
    """CREATE TABLE readings (
        number INTEGER PRIMARY KEY, id, arrival, sources, UNIQUE (id, arrival, sources)
    )""",
    "CREATE TABLE histories (state TEXT NOT NULL UNIQUE, history TEXT NOT NULL)",
    f"CREATE TABLE commits (number INTEGER PRIMARY KEY, {_ABOUT}, {_TERMS})",
    "CREATE INDEX by_id ON commits (id)",
    "CREATE INDEX reverts ON commits (id) WHERE undoes != ''",
    f"""CREATE VIRTUAL TABLE postings USING fts5(
        {_TERMS}, content=commits, content_rowid=number, tokenize="ascii tokenchars '+#'"
    )""",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(postings, row)",
)


def database(repo: Repository) -> Database:
    """The index's file. Any that an earlier release left is deleted."""
    for file in (repo.common_dir / "brain").glob(_EARLIER_FILES):
        with suppress(OSError):
            file.unlink()
    return Database(repo, FILE_NAME, _SCHEMA)


class CommitTables(Vocabulary):
    """The tables. Use them within `reading` or `writing`.

    If `is_patient`, a write waits for its turn as long as with any other cache.
    """

    def __init__(self, connection: sqlite3.Connection, *, is_patient: bool) -> None:
        self._is_patient = is_patient
        self._connection = connection
        self._execute = connection.execute
        self.history = IndexedBranch([], 0, [], is_cut=False)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A transaction that sees one state of the tables, also while another process writes."""
        with self._connection:
            self._execute("BEGIN")
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that may write. Raises `LockedError` if its turn does not come soon."""
        [(usual,)] = self._execute("PRAGMA busy_timeout")
        if not self._is_patient:
            self._execute(f"PRAGMA busy_timeout = {_PATIENCE_MS}")
        try:
            self._execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise LockedError from None
            raise
        finally:
            self._execute(f"PRAGMA busy_timeout = {usual}")
        with self._connection:
            yield

    # What is stored, of all branches.

    def erased(self) -> dict[str, str]:
        """The redactions and the digest of secrets that the tables are known to be free of."""
        return read_meta(self._connection)

    def record_erased(self, secrets: dict[str, str]) -> None:
        write_meta(self._connection, secrets)

    def clear(self) -> None:
        """Start anew. Unlike `forget`, this leaves no word behind in the full-text index."""
        clear(self._connection, _SCHEMA)

    def readings(self) -> dict[CommitReading, int]:
        """The number of each commit that was read, whether it was then kept or not."""
        rows = self._execute("SELECT id, arrival, sources, number FROM readings")
        return {
            CommitReading(id, arrival, sources): number for id, arrival, sources, number in rows
        }

    def add(self, reading: CommitReading, kept: tuple[StoredCommit, Fields] | None) -> None:
        """Record that a commit was read, and store it if it is kept. A repeat changes nothing."""
        added = self._execute("INSERT OR IGNORE INTO readings VALUES (NULL, ?, ?, ?)", reading)
        if not added.rowcount or not kept:
            return
        commit, fields = kept
        number = added.lastrowid
        self._insert("commits", ["number", *commit._fields, _TERMS], number, *commit, *fields)
        self._insert("postings", ["rowid", _TERMS], number, *fields)

    def _insert(self, table: str, columns: list[str], *values: object) -> None:
        marks = ", ".join("?" * len(values))
        self._execute(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", values)

    def forget(self, numbers: list[int]) -> None:
        """Drop these readings, with their terms and the histories that had one of them."""
        if not numbers:
            return
        listed = [as_list(numbers)]
        self._execute(
            f"INSERT INTO postings (postings, rowid, {_TERMS})"
            f" SELECT 'delete', number, {_TERMS} {_LISTED}",
            listed,
        )
        self._execute(f"DELETE {_LISTED}", listed)
        self._execute(f"DELETE FROM readings WHERE number {IN_LIST}", listed)
        shared = f"SELECT 1 FROM json_each(history, '$.numbers') WHERE value {IN_LIST}"
        self._execute(f"DELETE FROM histories WHERE EXISTS ({shared})", listed)

    def erase_with(self, terms: Iterable[str]) -> None:
        """Drop the commits that have all of these terms, and leave no word of them in the file."""
        pattern = one_of_each([phrase_pattern([term])] for term in terms)
        if not pattern:
            return
        rows = self._execute("SELECT rowid FROM postings(?)", [pattern])
        numbers = [number for (number,) in rows]
        if numbers:
            self.forget(numbers)
            self._execute("INSERT INTO postings (postings) VALUES ('optimize')")

    # Histories.

    def measure(self, numbers: list[int], *, is_cut: bool) -> IndexedBranch:
        """Count the commits among these readings, and the mean size of each of their fields."""
        means = ", ".join(f"avg(length({name}_terms))" for name in Fields._fields)
        [(count, *sizes)] = self._execute(f"SELECT count(*), {means} {_LISTED}", [as_list(numbers)])
        return IndexedBranch(numbers, count, [max(size or 0, 1) for size in sizes], is_cut)

    def save(self, state: str, history: IndexedBranch) -> None:
        """Keep a history that was read whole, among the latest few."""
        self._execute(
            "REPLACE INTO histories VALUES (?, ?)", [state, json.dumps(history._asdict())]
        )
        latest = "SELECT rowid FROM histories ORDER BY rowid DESC LIMIT ?"
        self._execute(f"DELETE FROM histories WHERE rowid NOT IN ({latest})", [_MOST_HISTORIES])

    def saved(self, state: str) -> IndexedBranch | None:
        """The history that `save` has kept for this state of a branch, if there is one."""
        for (text,) in self._execute("SELECT history FROM histories WHERE state = ?", [state]):
            return IndexedBranch(**json.loads(text))
        return None

    def choose(self, history: IndexedBranch) -> None:
        """Have the queries below see the commits of this history, and no others."""
        self.history = history
        self._execute("CREATE TEMP TABLE IF NOT EXISTS own (number INTEGER PRIMARY KEY)")
        self._execute("DELETE FROM own")
        self._execute("INSERT INTO own SELECT value FROM json_each(?)", [as_list(history.numbers)])

    # Queries of the chosen history.

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many commits hold each of these terms, for those that any does."""
        counts = {term: self.count(phrase_pattern([term])) for term in super().frequencies(terms)}
        return {term: count for term, count in counts.items() if count}

    def count(self, pattern: str) -> int:
        """How many commits match."""
        [(count,)] = self._execute(f"SELECT count(*) {_OWN_MATCHES}", [pattern])
        return int(count)

    def count_described(self, pattern: str) -> int:
        """How many commits match by their message or paths, whatever their changed lines say."""
        return self.count(f"{{subject_terms reason_terms merge_terms paths_terms}} : {pattern}")

    def best(
        self, groups: Sequence[Sequence[str]], weights: Sequence[float], count: int
    ) -> list[tuple[StoredCommit, Fields]]:
        """The likeliest commits, of those that match a pattern of each group."""
        rank = f"bm25(postings, {', '.join(map(str, weights))})"
        likeliest = f"SELECT rowid {_OWN_MATCHES} ORDER BY {rank} LIMIT ?"
        return self._commits(f"number IN ({likeliest})", one_of_each(groups), count)

    def with_ids(self, ids: Iterable[str]) -> list[tuple[StoredCommit, Fields]]:
        return self._commits(f"id {IN_LIST} AND +number IN own", as_list(ids))

    def ids(self) -> list[str]:
        rows = self._execute("SELECT id FROM commits WHERE +number IN own ORDER BY id")
        return [id for (id,) in rows]

    def reverts(self) -> list[StoredCommit]:
        rows = self._execute(f"SELECT {_ABOUT} FROM commits WHERE undoes != '' AND +number IN own")
        return list(map(StoredCommit._make, rows))

    def _commits(self, where: str, *parameters: object) -> list[tuple[StoredCommit, Fields]]:
        """The commits that meet an SQL condition, each with its terms."""
        rows = self._execute(f"SELECT {_ABOUT}, {_TERMS} FROM commits WHERE {where}", parameters)
        cut = len(StoredCommit._fields)
        return [(StoredCommit(*row[:cut]), Fields(*row[cut:])) for row in rows]
