"""The full-text tables. They live in the catalog's database and follow its `files` by blob id.

Only a search brings them up to date, so a write never pays for them.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from brain_git import progress
from brain_git.errors import FormatError
from brain_git.formats import links
from brain_git.formats.page import Page
from brain_git.git.entries import blob_id
from brain_git.recall import passages, words
from brain_git.recall.passages import BREAK, Content
from brain_git.store.rows import Row, unpack_links
from brain_git.store.view import View

T = TypeVar("T")

VERSION = "2"
"""Raise it when the tables, or the way that text becomes terms, change."""

SHIFT = 16
"""A section's id is its document's, then its number, then one bit that says "of the past"."""

_PASSAGES_PER_SECTION = 5
_FILES_PER_BATCH = 250
_TABLES = {
    "documents": """TABLE documents (
        number INTEGER PRIMARY KEY, path TEXT UNIQUE, blob, role,
        id, title, category, status, tags, title_terms, label_terms, present_size, past_size
    )""",
    "sections": "TABLE sections (number INTEGER PRIMARY KEY, head, terms, text)",
    "postings": """VIRTUAL TABLE postings USING fts5(
        head, terms, content=sections, content_rowid=number, tokenize="ascii tokenchars '+#'"
    )""",
    "mentions": "TABLE mentions (name, document, PRIMARY KEY (name, document)) WITHOUT ROWID",
    "totals": "TABLE totals (sections, present_size, past_size)",
}
_SEARCHED = "role IN ('page', 'root', 'diary', 'guide')"
_ITS_SECTIONS = f"number BETWEEN :document << {SHIFT} AND ((:document + 1) << {SHIFT}) - 1"


Document = tuple[Row, Content]


class Index:
    def __init__(self, view: View, outsiders: Sequence[Document]) -> None:
        """`outsiders` are to be found too, though they are no files of the brain."""
        self.view = view
        self._analyser = words.Analyser()
        self._outsiders = outsiders
        self._key = blob_id(ascii(outsiders).encode())

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` while the tables mirror the view."""

        def refreshed(connection: sqlite3.Connection) -> T:
            meta = dict(connection.execute("SELECT key, value FROM meta WHERE key != 'overlay'"))
            wanted = {
                "search version": f"{VERSION} {meta['scope']}",
                "search files": meta["state"],
                "search outsiders": self._key,
            }
            if meta.get("search version") != wanted["search version"]:
                _create(connection)
                meta = {}
            if outdated := {key for key in wanted if meta.get(key) != wanted[key]}:
                if "search outsiders" in outdated:
                    _forget(connection, f"NOT {_SEARCHED}")
                    self._add(connection, iter(self._outsiders))
                if "search files" in outdated:
                    self._follow_files(connection)
                _add_up(connection)
                connection.executemany("REPLACE INTO meta VALUES (?, ?)", wanted.items())
            return work(connection)

        return self.view.catalog.run(refreshed)

    def _follow_files(self, connection: sqlite3.Connection) -> None:
        same = "files.path = documents.path AND files.blob = documents.blob"
        _forget(
            connection,
            f"{_SEARCHED} AND NOT EXISTS (SELECT 1 FROM files WHERE {same} AND {_SEARCHED})",
        )
        fresh = connection.execute(
            f"SELECT * FROM files WHERE {_SEARCHED} AND path NOT IN (SELECT path FROM documents)"
        ).fetchall()
        rows = progress.track(map(Row._make, fresh), "Indexing for search", len(fresh))
        read = ((row, passages.of_page(row, stored_page(self.view, row.blob))) for row in rows)
        self._add(connection, read)

    def _add(self, connection: sqlite3.Connection, new: Iterator[Document]) -> None:
        [(first,)] = connection.execute("SELECT ifnull(max(number), 0) + 1 FROM documents")
        number = first
        while batch := list(islice(new, _FILES_PER_BATCH)):
            self._store(connection, number, batch)
            number += len(batch)
        connection.execute(
            "INSERT INTO postings (rowid, head, terms)"
            f" SELECT number, head, terms FROM sections WHERE number >= ? << {SHIFT}",
            [first],
        )

    def _store(self, connection: sqlite3.Connection, first: int, batch: list[Document]) -> None:
        split = [
            list(map(words.split, [title, labels, *present, *past]))
            for _, (title, labels, present, past) in batch
        ]
        self._analyser.learn(chain.from_iterable(chain.from_iterable(split)))
        documents, sections, mentions = [], [], []
        for number, ((row, content), found) in enumerate(zip(batch, split, strict=True), first):
            title, labels, *lines = map(self._analyser.line, found)
            present, past = lines[: len(content.present)], lines[len(content.present) :]
            sizes = [sum(map(len, part)) for part in (present, past)]
            about = (row.id, row.title, row.category or row.role, row.status, row.tags)
            documents.append((number, row.path, row.blob, row.role, *about, title, labels, *sizes))
            own = [*_sections(present or [""], content.present), *_sections(past, content.past, 1)]
            sections += [
                (number << SHIFT | n, "" if n & 1 else title + labels, terms, text)
                for n, terms, text in sorted(own)
            ]
            mentions += [(links.name(link.target), number) for link in unpack_links(row.links)]
        connection.executemany(f"INSERT INTO documents VALUES ({'?, ' * 12}?)", documents)
        connection.executemany("INSERT INTO sections VALUES (?, ?, ?, ?)", sections)
        connection.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?)", mentions)


def stored_page(view: View, blob: str) -> Page:
    """The page in a blob. One that cannot be read says nothing."""
    try:
        return Page.from_bytes(view.snapshot.blob(blob))
    except FormatError:
        return Page("")


def sections_of(connection: sqlite3.Connection, document: int, columns: str) -> sqlite3.Cursor:
    sql = f"SELECT {columns} FROM sections WHERE {_ITS_SECTIONS}"
    return connection.execute(sql, {"document": document})


def _sections(lines: list[str], texts: list[str], past: int = 0) -> Iterator[tuple[int, str, str]]:
    """A long page is several rows of the index, so that its length cannot bury one good passage."""
    for n, start in enumerate(range(0, len(lines), _PASSAGES_PER_SECTION)):
        part = slice(start, start + _PASSAGES_PER_SECTION)
        yield n << 1 | past, BREAK.join(lines[part]), BREAK.join(texts[part])


def _create(connection: sqlite3.Connection) -> None:
    for name, definition in _TABLES.items():
        connection.execute(f"DROP TABLE IF EXISTS {name}")
        connection.execute(f"CREATE {definition}")
    connection.execute("INSERT INTO postings (postings, rank) VALUES ('hashsize', 32000000)")
    connection.execute("CREATE INDEX by_document ON mentions (document)")
    connection.execute("CREATE INDEX archived ON documents (status) WHERE status = 'archived'")


def _forget(connection: sqlite3.Connection, where: str) -> None:
    gone = connection.execute(f"SELECT number FROM documents WHERE {where} ORDER BY 1").fetchall()
    old = [row for (n,) in gone for row in sections_of(connection, n, "number, head, terms")]
    connection.executemany(
        "INSERT INTO postings (postings, rowid, head, terms) VALUES ('delete', ?, ?, ?)", old
    )
    named = [{"document": n} for (n,) in gone]
    connection.executemany(f"DELETE FROM sections WHERE {_ITS_SECTIONS}", named)
    connection.executemany("DELETE FROM mentions WHERE document = ?", gone)
    connection.executemany("DELETE FROM documents WHERE number = ?", gone)


def _add_up(connection: sqlite3.Connection) -> None:
    connection.execute("DELETE FROM totals")
    connection.execute(
        "INSERT INTO totals SELECT (SELECT count(*) FROM postings_docsize),"
        " ifnull(avg(present_size), 0), ifnull(avg(past_size), 0) FROM documents"
    )
