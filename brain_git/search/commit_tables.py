"""The tables of the commit index. `search/commit_index.py` decides what goes into them."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from brain_git.git.repository import Repository
from brain_git.search.fulltext import Vocabulary, one_of_each
from brain_git.store.database import (
    IN_LIST,
    META_TABLE,
    Database,
    as_list,
    clear,
    read_meta,
    write_meta,
)

FILE_NAME = "commits-2.sqlite"
"""Raise the number when the tables or what goes into them change."""


class Fields(NamedTuple):
    """The terms of a commit, by where they come from."""

    subject: str
    reason: str
    merge: str
    paths: str
    names: str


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
    paths: str
    undoes: str
    """Like `paths`, one on each line."""


_ABOUT = ", ".join(StoredCommit._fields)
_TERMS = ", ".join(f"{field}_terms" for field in Fields._fields)
_LISTED = f"FROM commits WHERE id {IN_LIST}"
_SCHEMA = (
    META_TABLE,
    "CREATE TABLE seen (id TEXT PRIMARY KEY, arrival TEXT NOT NULL) WITHOUT ROWID",
    f"CREATE TABLE commits (number INTEGER PRIMARY KEY, {_ABOUT}, {_TERMS})",
    "CREATE UNIQUE INDEX by_id ON commits (id)",
    "CREATE INDEX reverts ON commits (id) WHERE undoes != ''",
    f"""CREATE VIRTUAL TABLE postings USING fts5(
        {_TERMS}, content=commits, content_rowid=number, tokenize="ascii tokenchars '+#'"
    )""",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(postings, row)",
    f"CREATE TABLE totals (commits, {_TERMS})",
    f"INSERT INTO totals VALUES (0{', 0' * len(Fields._fields)})",
)


def database(repo: Repository) -> Database:
    return Database(repo, FILE_NAME, _SCHEMA)


class CommitTables(Vocabulary):
    """The tables, within one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def notes(self) -> dict[str, str]:
        """What was noted of the branch that the tables mirror."""
        return read_meta(self._connection)

    def note(self, **notes: str) -> None:
        write_meta(self._connection, notes)

    def clear(self) -> None:
        """Start anew. Unlike `forget`, this leaves no word behind in the full-text index."""
        clear(self._connection, _SCHEMA)

    def seen(self) -> dict[str, str]:
        """The arrival of each commit that was read, whether it was then kept or not."""
        return dict(self._execute("SELECT id, arrival FROM seen"))

    def forget(self, ids: Iterable[str]) -> None:
        """Drop these commits, with their terms."""
        listed = [as_list(ids)]
        self._add_up("-", listed)
        self._execute(
            f"INSERT INTO postings (postings, rowid, {_TERMS})"
            f" SELECT 'delete', number, {_TERMS} {_LISTED}",
            listed,
        )
        self._execute(f"DELETE {_LISTED}", listed)
        self._execute(f"DELETE FROM seen WHERE id {IN_LIST}", listed)

    def add(self, seen: dict[str, str], kept: Sequence[tuple[StoredCommit, Fields]]) -> None:
        """Record the arrival of each commit that was read, and store those that are kept."""
        self._connection.executemany("INSERT INTO seen VALUES (?, ?)", seen.items())
        marks = ", ?" * (len(StoredCommit._fields) + len(Fields._fields))
        rows = ((*commit, *fields) for commit, fields in kept)
        self._connection.executemany(f"INSERT INTO commits VALUES (NULL{marks})", rows)
        listed = [as_list(seen)]
        self._add_up("+", listed)
        self._execute(
            f"INSERT INTO postings (rowid, {_TERMS}) SELECT number, {_TERMS} {_LISTED} ORDER BY 1",
            listed,
        )

    def _add_up(self, sign: str, listed: list[str]) -> None:
        """Add the listed commits' count and sizes to the totals, or with `-` take them off."""
        sizes = ", ".join(f"total(length({name}_terms))" for name in Fields._fields)
        [change] = self._execute(f"SELECT count(*), {sizes} {_LISTED}", listed)
        columns = ("commits", *_TERMS.split(", "))
        steps = ", ".join(f"{column} = {column} {sign} ?" for column in columns)
        self._execute(f"UPDATE totals SET {steps}", change)

    def totals(self) -> tuple[int, list[float]]:
        """How many commits there are, and the mean size of each field."""
        [(commits, *sizes)] = self._execute("SELECT * FROM totals")
        return commits, [max(size / max(commits, 1), 1) for size in sizes]

    def count(self, pattern: str) -> int:
        """How many commits match."""
        [(count,)] = self._execute("SELECT count(*) FROM postings(?)", [pattern])
        return int(count)

    def best(
        self, groups: Sequence[Sequence[str]], weights: Sequence[float], count: int
    ) -> list[tuple[StoredCommit, Fields]]:
        """The likeliest commits, of those that match a pattern of each group."""
        rank = f"bm25(postings, {', '.join(map(str, weights))})"
        likeliest = f"SELECT rowid FROM postings(?) ORDER BY {rank} LIMIT ?"
        return self._commits(f"number IN ({likeliest})", one_of_each(groups), count)

    def with_ids(self, ids: Iterable[str]) -> list[tuple[StoredCommit, Fields]]:
        return self._commits(f"id {IN_LIST}", as_list(ids))

    def ids(self) -> list[str]:
        return [id for (id,) in self._execute("SELECT id FROM commits ORDER BY id")]

    def reverts(self) -> list[StoredCommit]:
        rows = self._execute(f"SELECT {_ABOUT} FROM commits WHERE undoes != ''")
        return list(map(StoredCommit._make, rows))

    def _commits(self, where: str, *parameters: object) -> list[tuple[StoredCommit, Fields]]:
        """The commits that meet an SQL condition, each with its terms."""
        rows = self._execute(f"SELECT {_ABOUT}, {_TERMS} FROM commits WHERE {where}", parameters)
        cut = len(StoredCommit._fields)
        return [(StoredCommit(*row[:cut]), Fields(*row[cut:])) for row in rows]
