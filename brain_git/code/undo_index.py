"""An index of a long history: for each commit, digests of the few longest lines that it changed.

A change that undoes a commit holds most of its lines, and so some of those. The longest in
each of its source files are kept too. The index is built in the background, in a copy that then
takes its place, so no reader waits for it.
"""

import hashlib
import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from brain_git.code import undo_lines
from brain_git.git import background, diffs, locks, patches, revisions
from brain_git.git.diffs import CommitDiff
from brain_git.git.repository import Repository
from brain_git.store.database import IN_LIST, META_TABLE, as_list, read_meta, write_meta

FILE_NAME = "undoings-2.sqlite"
"""Raise the number when the tables or what goes into them change."""

_LINES_A_SIDE = 3
_ID_DIGITS = 15
"""So many hexadecimal digits fit into one of SQLite's integers."""
_LOWEST_PRIORITY = 19
_SCHEMA = (
    META_TABLE,
    "CREATE TABLE seen (digest INTEGER PRIMARY KEY)",
    """CREATE TABLE lines (
        digest INTEGER, added INTEGER, id BLOB, path BLOB, among INTEGER,
        among_in_part INTEGER, part_size INTEGER,
        PRIMARY KEY (digest, added, id, path)
    ) WITHOUT ROWID""",
)


class IndexedLine(NamedTuple):
    """A line that was asked for, in a commit that added or removed it."""

    essence: bytes
    was_added: bool
    id: str
    path: str
    longest_in_commit: int
    """How many longest lines the whole commit has. Zero if this is not one of them."""
    longest_in_part: int
    """How many its patch to this file has. Zero if that does not count by itself."""
    part_size: int
    """How many lines that patch has in all."""


class _Line(NamedTuple):
    essence: bytes
    is_added: bool
    path: str


class _Row(NamedTuple):
    """A row of the table `lines`. The counts are those of `IndexedLine`."""

    digest: int
    is_added: bool
    id: bytes
    path: bytes
    longest_in_commit: int
    longest_in_part: int
    part_size: int


class UndoIndex:
    """The index as it is now. One that is missing, damaged or outdated is empty."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._file = repo.common_dir / "brain" / FILE_NAME
        self._edges = " ".join(sorted(revisions.shallow_edges(repo)))
        """Where a shallow clone's history ends. Deepening it outdates the index."""
        self.exists = False
        self.cut_at = 0
        """How many commits it was limited to, if that left the oldest out."""
        with suppress(sqlite3.DatabaseError), self._open() as connection:
            notes = read_meta(connection)
            if notes.get("edges") == self._edges:
                self.exists = True
                self.cut_at = int(notes.get("cut_at") or 0)

    def _open(self) -> closing[sqlite3.Connection]:
        """Open the file for reading. It is only ever replaced whole, so no lock is needed."""
        return closing(sqlite3.connect(f"{self._file.as_uri()}?immutable=1&mode=ro", uri=True))

    def _select(self, query: str, digests: Iterable[int]) -> list[Any]:
        """The rows with these digests. A damaged file gives none, and is deleted."""
        if not self.exists:
            return []
        try:
            with self._open() as connection:
                query += f" WHERE digest {IN_LIST}"
                return connection.execute(query, [as_list(digests)]).fetchall()
        except sqlite3.DatabaseError:
            self.exists = False
            with suppress(OSError):
                self._file.unlink()
            return []

    def seen(self, ids: Iterable[str]) -> set[str]:
        """Those of the commits that are in the index. So are all their ancestors."""
        by_digest = {_id_digest(id): id for id in ids}
        return {by_digest[row[0]] for row in self._select("SELECT digest FROM seen", by_digest)}

    def hits(self, lines: Iterable[bytes]) -> Iterator[IndexedLine]:
        """Each place where a commit added or removed one of these lines."""
        if not self.exists:
            return
        by_digest = {_digest(line): line for line in lines}
        query = "SELECT digest, added, id, path, among, among_in_part, part_size FROM lines"
        for digest, added, id, path, *counts in self._select(query, by_digest):
            yield IndexedLine(by_digest[digest], bool(added), id.hex(), os.fsdecode(path), *counts)

    def extend_later(self, tip: str, limit: int) -> bool:
        """Have another process run `extend`, unless one is at it. False if none may be started."""
        repo = self._repo
        if revisions.clone_filter(repo) or not background.is_allowed(repo):
            return False
        try:
            repo.make_folder(self._file.parent)
            lock = self._file.with_suffix(".lock")
            with locks.exclusive(lock, wait=0):  # Only to learn that it is free.
                repo.share(lock)
            background.start(__name__, str(repo.top), tip, str(limit))
        except locks.BusyError:
            return True
        except OSError:
            return False
        return True

    def extend(self, tip: str, limit: int) -> None:
        """Add the latest `limit` commits up to a tip. The caller holds the lock."""
        ids = list(patches.graph(self._repo, tip, limit + 1))
        seen = self.seen(ids)
        unread = [id for id in ids[:limit] if id not in seen]
        draft = self._file.with_suffix(".draft")
        draft.write_bytes(self._file.read_bytes() if self.exists else b"")
        with closing(sqlite3.connect(draft)) as connection, connection:
            connection.execute("PRAGMA journal_mode = OFF")
            if not self.exists:
                connection.executescript(";".join(_SCHEMA))
            for commit in self._read(unread):
                rows = _rows(commit)
                connection.executemany("REPLACE INTO lines VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            digests = [(_id_digest(id),) for id in unread]
            connection.executemany("REPLACE INTO seen VALUES (?)", digests)
            cut_at = str(limit) if len(ids) > limit else ""
            write_meta(connection, {"edges": self._edges, "cut_at": cut_at})
        self._repo.share(draft)
        draft.replace(self._file)

    def _read(self, ids: list[str]) -> Iterator[CommitDiff]:
        """The diffs of the commits that change some code, and not too many files."""
        for start in range(0, len(ids), patches.AT_ONCE):
            commits = patches.read(self._repo, ids[start : start + patches.AT_ONCE])
            with_code = [commit for commit in commits if _has_code(commit.paths)]
            yield from diffs.of_readable(self._repo, with_code, context=0)


def _has_code(paths: list[str]) -> bool:
    """Whether any of the paths is source code, a test or a setting."""
    return any(undo_lines.kind(path) != "other" for path in paths)


def _digest(line: bytes) -> int:
    """A line's key in the index."""
    return int.from_bytes(hashlib.blake2b(line, digest_size=5).digest())


def _id_digest(id: str) -> int:
    """A commit's key in the index."""
    return int(id[:_ID_DIGITS], 16)


def _rows(commit: CommitDiff) -> Iterator[_Row]:
    """A row for each of the longest lines of a commit, and of its patch to each source file."""
    core = undo_lines.core(commit.files)
    of_commit = _longest(core)
    part_counts = dict.fromkeys(of_commit, (0, 0))
    for part in undo_lines.parts(core):
        of_part = _longest([part])
        part_counts |= dict.fromkeys(of_part, (len(of_part), part.size))
    for line, (longest_in_part, part_size) in part_counts.items():
        yield _Row(
            digest=_digest(line.essence),
            is_added=line.is_added,
            id=bytes.fromhex(commit.id),
            path=os.fsencode(line.path),
            longest_in_commit=len(of_commit) if line in of_commit else 0,
            longest_in_part=longest_in_part,
            part_size=part_size,
        )


def _longest(core: list[undo_lines.Patch]) -> list[_Line]:
    """The few longest lines that some patches added, and the few longest that they removed."""
    added: dict[bytes, str] = {}
    removed: dict[bytes, str] = {}
    for patch in core:
        added |= dict.fromkeys(patch.added, patch.file.path)
        removed |= dict.fromkeys(patch.removed, patch.file.path)
    longest = []
    for is_added, paths in ((True, added), (False, removed)):
        by_length = sorted(paths, key=lambda line: (len(line), line))
        longest += [_Line(line, is_added, paths[line]) for line in by_length[-_LINES_A_SIDE:]]
    return longest


def build(repo: Repository, tip: str, limit: int) -> None:
    """Bring the index up to a tip. Raises `BusyError` if another process is doing so."""
    with locks.exclusive((repo.common_dir / "brain" / FILE_NAME).with_suffix(".lock"), wait=0):
        UndoIndex(repo).extend(tip, limit)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(_LOWEST_PRIORITY)
    build(Repository(Path(sys.argv[1])), sys.argv[2], int(sys.argv[3]))
