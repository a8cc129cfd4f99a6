"""The full-text tables, and the queries that search needs.

They live in the catalog's database. `search/index.py` decides what goes into them, and
`search/ranking.py` how the results are ordered.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple, TypeVar

from brain_git.git.repository import Repository
from brain_git.store.database import FILE_NAME, IN_LIST, as_list, read_meta, write_meta
from brain_git.store.rows import COLUMNS, Row

T = TypeVar("T")

VERSION = "5"
"""Raise it when the tables, or the way that text becomes terms, change."""

_SHIFT = 16
"""A section's number holds its document's above this many bits. Its last bit marks the past."""

_DOCUMENTS_PER_BATCH = 250
_PATIENCE_SECONDS = 0.5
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
_ITS_SECTIONS = f"number BETWEEN ?1 << {_SHIFT} AND ((?1 + 1) << {_SHIFT}) - 1"


class Section(NamedTuple):
    """A few passages of a document."""

    is_past: bool
    terms: str
    text: str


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


class Document(NamedTuple):
    """A file as it is stored."""

    number: int
    path: str
    role: str
    id: str
    title: str
    category: str
    status: str
    tags: str
    title_terms: str
    label_terms: str
    digest: str
    retired: bool

    @property
    def is_knowledge(self) -> bool:
        """Whether it says what holds now, as a skill, a guide and a day's notes do not."""
        return self.role not in ("asset", "guide", "diary")


class Totals(NamedTuple):
    sections: int
    present_size: float
    """The mean size of a document's current text."""
    past_size: float
    """The mean size of its timeline."""

    def usual_size(self, *, history: bool) -> float:
        """The mean size of the text that a search reads of a document, and at least 1."""
        if history:
            return max(self.present_size + self.past_size, 1)
        return max(self.present_size, 1)


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """The items in lists of this size, of which the last may be shorter."""
    rest = iter(items)
    batch = list(islice(rest, size))
    while batch:
        yield batch
        batch = list(islice(rest, size))


def phrase_pattern(terms: Iterable[str]) -> str:
    """A pattern that finds these terms in a row."""
    return f'"{" ".join(terms)}"'


def one_of_each(groups: Iterable[Iterable[str]]) -> str:
    """A pattern that needs a match from every group of patterns."""
    return " AND ".join(f"({' OR '.join(group)})" for group in groups)


def in_head(pattern: str) -> str:
    """A pattern that looks only at titles and labels."""
    return f"head : {pattern}"


def prefix_pattern(start: str) -> str:
    """A pattern that finds the terms that begin this way."""
    return f'"{start}" *'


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


class Vocabulary:
    """The terms of an index that has a `vocabulary` table."""

    _execute: Callable[..., sqlite3.Cursor]

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many rows hold each of these terms, for those that any does."""
        sql = f"SELECT term, doc FROM vocabulary WHERE term {IN_LIST}"
        return dict(self._execute(sql, [as_list(terms)]))

    def frequencies_from(self, letter: str) -> dict[str, int]:
        """How many rows hold each term that begins with a letter."""
        sql = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ?"
        return dict(self._execute(sql, [letter, chr(ord(letter) + 1)]))


class FullText(Vocabulary):
    """The tables, within one transaction of the catalog."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    # Keeping the tables current.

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
        self._execute("INSERT INTO postings (postings, rank) VALUES ('hashsize', 32000000)")
        self._execute("CREATE INDEX by_document ON mentions (document)")
        self._execute("CREATE INDEX names_by_terms ON names (terms)")
        self._execute("CREATE INDEX names_by_document ON names (document)")
        self._execute("CREATE INDEX digests ON documents (number, digest)")
        self._execute("CREATE INDEX retired ON documents (number) WHERE retired")

    def _forget(self, where: str) -> None:
        """Drop the documents that meet an SQL condition, with all that is stored of them."""
        gone = self._execute(f"SELECT number FROM documents WHERE {where} ORDER BY 1").fetchall()
        sql = f"SELECT number, head, terms FROM sections WHERE {_ITS_SECTIONS}"
        sections = []
        for number in gone:
            sections += self._execute(sql, number).fetchall()
        self._connection.executemany(
            "INSERT INTO postings (postings, rowid, head, terms) VALUES ('delete', ?, ?, ?)",
            sections,
        )
        self._connection.executemany(f"DELETE FROM sections WHERE {_ITS_SECTIONS}", gone)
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
            f" SELECT number, head, terms FROM sections WHERE number >= ? << {_SHIFT}",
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
        self._connection.executemany(f"INSERT INTO documents VALUES ({'?, ' * 14}?)", documents)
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

    # Queries.

    def totals(self) -> Totals:
        [row] = self._execute("SELECT * FROM totals")
        return Totals(*row)

    def count(self, pattern: str) -> int:
        """How many sections match."""
        [(count,)] = self._execute("SELECT count(*) FROM postings(?)", [pattern])
        return int(count)

    def named(self, terms: str) -> list[tuple[int, str]]:
        """The number of each document that has a name of just these terms, and its spelling."""
        sql = "SELECT document, spelling FROM names WHERE terms = ?"
        return self._execute(sql, [terms]).fetchall()

    def digests(self) -> dict[int, str]:
        """The digest of each document's text, by its number."""
        return dict(self._execute("SELECT number, digest FROM documents INDEXED BY digests"))

    def with_digests(self, digests: Iterable[str]) -> list[Document]:
        numbers = f"SELECT number FROM documents INDEXED BY digests WHERE digest {IN_LIST}"
        return self._documents(f"number IN ({numbers})", as_list(digests))

    def best(
        self,
        groups: Sequence[Sequence[str]],
        count: int,
        *,
        head_weight: float,
        history: bool,
        admits: Callable[[str, bool, str], bool] | None,
    ) -> list[int]:
        """The numbers of the documents with the best sections that match a pattern of each group.

        `admits` is given a category, `retired` and tags. Without it, only `history` narrows.
        """
        allowed = "NOT NULL"
        if admits:
            self._connection.create_function("admits", 3, admits)
            allowed = "IN (SELECT number FROM documents WHERE admits(category, retired, tags))"
        elif not history:
            allowed = "NOT IN (SELECT number FROM documents WHERE retired)"
        sql = (
            f"SELECT rowid >> {_SHIFT} FROM postings"
            f" WHERE postings MATCH ? AND (? OR NOT rowid & 1) AND rowid >> {_SHIFT} {allowed}"
            f" ORDER BY bm25(postings, {head_weight}, 1) LIMIT ?"
        )
        expression = one_of_each(groups)
        limit = 3 * count
        rows = self._execute(sql, [expression, history, limit]).fetchall()
        if len(rows) == limit and len(set(rows)) < count:
            # A few long pages took every place, so ask again with no limit.
            rows = self._execute(sql, [expression, history, -1]).fetchall()
        return [number for (number,) in dict.fromkeys(rows)][:count]

    def numbered(self, numbers: Iterable[int]) -> list[Document]:
        return self._documents(f"number {IN_LIST}", as_list(numbers))

    def at(self, paths: Iterable[str]) -> list[Document]:
        return self._documents(f"path {IN_LIST}", as_list(paths))

    def _documents(self, where: str, parameter: str) -> list[Document]:
        sql = f"SELECT {', '.join(Document._fields)} FROM documents WHERE {where}"
        return list(map(Document._make, self._execute(sql, [parameter])))

    def sections(self, document: int, *, history: bool) -> list[Section]:
        """A document's sections. With `history`, those of its timeline too."""
        sql = f"SELECT number & 1, terms, text FROM sections WHERE {_ITS_SECTIONS}"
        rows = self._execute(f"{sql} AND (?2 OR NOT number & 1)", [document, history])
        sections = [Section(bool(is_past), terms, text) for is_past, terms, text in rows]
        if not sections:  # Even an empty page has one, so the catalog is damaged.
            raise LookupError(f"document {document} has no section")
        return sections

    def categories_and_tags(self) -> list[tuple[str, str]]:
        """Each distinct pair of a document's category and its tags, which are one on each line."""
        return self._execute("SELECT DISTINCT category, tags FROM documents").fetchall()

    def current_pages_with(self, pattern: str) -> list[str]:
        """The paths of the pages, root pages and documents that match and are not retired."""
        rows = self._execute(
            "SELECT path FROM documents WHERE role IN ('page', 'root', 'document')"
            " AND NOT retired"
            f" AND number IN (SELECT rowid >> {_SHIFT} FROM postings WHERE postings MATCH ?)",
            [pattern],
        )
        return [path for (path,) in rows]

    def linking_to(self, names: Iterable[str], limit: int) -> list[str]:
        """The paths of the documents with a link that may mean one of these names."""
        rows = self._execute(
            "SELECT path FROM mentions JOIN documents ON document = number"
            f" WHERE name {IN_LIST} LIMIT ?",
            [as_list(names), limit],
        )
        return [path for (path,) in rows]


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
    """A document's rows of the `sections` table. Only current ones have its title and labels."""
    first = number << _SHIFT
    head = document.title_terms + document.label_terms
    present = [section for section in document.sections if not section.is_past]
    past = [section for section in document.sections if section.is_past]
    values = []
    for place, section in enumerate(present):
        values.append((first + 2 * place, head, section.terms, section.text))
    for place, section in enumerate(past):
        values.append((first + 2 * place + 1, "", section.terms, section.text))
    return sorted(values)
