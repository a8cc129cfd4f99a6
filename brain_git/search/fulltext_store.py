"""Making the full-text tables and keeping them current. `search/index.py` decides what goes in."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from brain_git.git.repository import Repository
from brain_git.search.fts import batches
from brain_git.search.fulltext import ITS_SECTIONS, SHIFT, Section
from brain_git.store.database import FILE_NAME, read_meta, write_meta
from brain_git.store.rows import COLUMNS, Row

VERSION = "5"
"""Raise it when the tables, or the way that text becomes terms, change."""

_DOCUMENTS_PER_BATCH = 250
_PATIENCE_SECONDS = 0.5
_HELD_BYTES = 32_000_000
"""How much FTS5 gathers in memory before it writes. More means fewer segments to merge."""
_TABLES = {
    "documents": """TABLE documents (
        number INTEGER PRIMARY KEY, path TEXT UNIQUE, blob, role,
        id, title, category, status, tags, title_terms, label_terms, present_size, past_size,
        digest, retired
    )""",
    "sections": "TABLE sections (number INTEGER PRIMARY KEY, head, terms, text)",
    "postings": """VIRTUAL TABLE postings USING fts5(
        head, terms, content=sections, content_rowid=number, tokenize="ascii tokenchars '+#'"
    )""",
    "mentions": "TABLE mentions (name, document, PRIMARY KEY (name, document)) WITHOUT ROWID",
    "names": "TABLE names (terms, document, spelling)",
    "vocabulary": "VIRTUAL TABLE vocabulary USING fts5vocab(postings, row)",
    "totals": "TABLE totals (sections, present_size, past_size)",
}
_SEARCHED = "role IN ('page', 'root', 'diary', 'guide', 'document')"


class NewDocument(NamedTuple):
    """A file, ready to be stored."""

    row: Row
    title_terms: str
    label_terms: str
    present_size: int
    past_size: int
    sections: list[Section]
    mentions: list[str]
    """The names that its links may mean."""
    names: dict[str, str]
    """The spelling and the terms of its title, and of each other name that it goes by."""
    digest: str
    """Of its title and its current text."""


def indexed_tree(repo: Repository) -> str | None:
    """The tree that was last searched. Empty if none was; None while a process holds the tables."""
    address = f"{(repo.common_dir / 'brain' / FILE_NAME).as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(address, timeout=_PATIENCE_SECONDS, uri=True)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            meta = read_meta(connection)
    except sqlite3.DatabaseError as error:
        if "locked" in str(error):
            return None
        return ""
    if meta.get("search version") != VERSION:
        return ""
    return meta.get("search tree", "")


class FullTextStore:
    """Writes the tables, within one transaction of the catalog."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def refresh(
        self,
        read_files: Callable[[list[Row]], Iterator[NewDocument]],
        read_skills: Callable[[], Iterator[NewDocument]],
        skills_key: str,
    ) -> None:
        """Read the files that changed in the catalog, and the skills if their key has changed."""
        meta = read_meta(self._connection)
        wanted = {
            "search version": VERSION,
            "search files": meta["state"],
            "search tree": meta["tree"],
            "search skills": skills_key,
        }
        if meta.get("search version") != VERSION:
            self._create()
            meta = {}
        outdated = {key for key in wanted if meta.get(key) != wanted[key]}
        if "search skills" in outdated:
            self._forget(f"NOT {_SEARCHED}")
            self._add(read_skills())
        if "search files" in outdated:
            self._forget_changed_files()
            self._add(read_files(self._missing_files()))
        if outdated:
            self._add_up()
            write_meta(self._connection, wanted)

    def _forget_changed_files(self) -> None:
        """Drop the documents whose file the catalog lacks, or has with another text or status."""
        same = (
            "files.path = documents.path AND files.blob = documents.blob"
            f" AND files.status = documents.status AND {_SEARCHED}"
        )
        self._forget(f"{_SEARCHED} AND NOT EXISTS (SELECT 1 FROM files WHERE {same})")

    def _missing_files(self) -> list[Row]:
        """The catalog's searchable files that have no document yet."""
        missing = f"{_SEARCHED} AND path NOT IN (SELECT path FROM documents)"
        return list(map(Row._make, self._execute(f"SELECT {COLUMNS} FROM files WHERE {missing}")))

    def _create(self) -> None:
        """Make the tables anew, empty."""
        for name, definition in _TABLES.items():
            self._execute(f"DROP TABLE IF EXISTS {name}")
            self._execute(f"CREATE {definition}")
        self._execute(f"INSERT INTO postings (postings, rank) VALUES ('hashsize', {_HELD_BYTES})")
        self._execute("CREATE INDEX by_document ON mentions (document)")
        self._execute("CREATE INDEX names_by_terms ON names (terms)")
        self._execute("CREATE INDEX names_by_document ON names (document)")
        self._execute("CREATE INDEX digests ON documents (number, digest)")
        self._execute("CREATE INDEX retired ON documents (number) WHERE retired")

    def _forget(self, where: str) -> None:
        """Drop the documents that meet an SQL condition, with all that is stored of them."""
        gone = self._execute(f"SELECT number FROM documents WHERE {where} ORDER BY 1").fetchall()
        sql = f"SELECT number, head, terms FROM sections WHERE {ITS_SECTIONS}"
        sections = []
        for number in gone:
            sections += self._execute(sql, number).fetchall()
        self._connection.executemany(
            "INSERT INTO postings (postings, rowid, head, terms) VALUES ('delete', ?, ?, ?)",
            sections,
        )
        self._connection.executemany(f"DELETE FROM sections WHERE {ITS_SECTIONS}", gone)
        self._connection.executemany("DELETE FROM mentions WHERE document = ?", gone)
        self._connection.executemany("DELETE FROM names WHERE document = ?", gone)
        self._connection.executemany("DELETE FROM documents WHERE number = ?", gone)

    def _add(self, documents: Iterator[NewDocument]) -> None:
        """Store new documents, and add their sections to the full-text index."""
        [(first,)] = self._execute("SELECT ifnull(max(number), 0) + 1 FROM documents")
        numbered = enumerate(documents, first)
        for batch in batches(numbered, _DOCUMENTS_PER_BATCH):
            self._insert(batch)
        self._execute(
            "INSERT INTO postings (rowid, head, terms)"
            f" SELECT number, head, terms FROM sections WHERE number >= ? << {SHIFT}",
            [first],
        )

    def _insert(self, batch: list[tuple[int, NewDocument]]) -> None:
        """Store numbered documents with their sections, mentions and names."""
        documents = []
        sections = []
        mentions = []
        names = []
        for number, document in batch:
            documents.append(_document_values(number, document))
            sections += _section_values(number, document)
            mentions += [(name, number) for name in document.mentions]
            names += [(terms, number, spelling) for spelling, terms in document.names.items()]
        marks = ", ".join("?" * len(documents[0]))
        self._connection.executemany(f"INSERT INTO documents VALUES ({marks})", documents)
        self._connection.executemany("INSERT INTO sections VALUES (?, ?, ?, ?)", sections)
        self._connection.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?)", mentions)
        self._connection.executemany("INSERT INTO names VALUES (?, ?, ?)", names)

    def _add_up(self) -> None:
        """Count the sections and the mean sizes anew."""
        self._execute("DELETE FROM totals")
        self._execute(
            "INSERT INTO totals SELECT (SELECT count(*) FROM postings_docsize),"
            " ifnull(avg(present_size), 0), ifnull(avg(past_size), 0) FROM documents"
        )


def _document_values(number: int, document: NewDocument) -> tuple[object, ...]:
    """A document's row of the `documents` table."""
    row = document.row
    return (
        number,
        row.path,
        row.blob,
        row.role,
        row.id,
        row.title,
        row.category or row.role,
        row.status,
        row.tags,
        document.title_terms,
        document.label_terms,
        document.present_size,
        document.past_size,
        document.digest,
        row.retired,
    )


def _section_values(number: int, document: NewDocument) -> list[tuple[int, str, str, str]]:
    """A document's rows of the `sections` table.

    Current sections get the even numbers, with the title and labels. Past ones get the odd numbers.
    """
    first = number << SHIFT
    head = document.title_terms + document.label_terms
    present = [section for section in document.sections if not section.is_past]
    past = [section for section in document.sections if section.is_past]
    values = []
    for place, section in enumerate(present):
        values.append((first + 2 * place, head, section.terms, section.text))
    for place, section in enumerate(past):
        values.append((first + 2 * place + 1, "", section.terms, section.text))
    return sorted(values)
