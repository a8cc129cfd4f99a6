"""The queries that search makes of the full-text tables.

They live in the catalog's database. `search/fulltext_store.py` keeps them current, and
`search/ranking.py` decides how the results are ordered.
"""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from brain_git.search.fts import Vocabulary, one_of_each
from brain_git.store.database import IN_LIST, as_list

SHIFT = 16
"""A section's number holds its document's above this many bits. Its last bit marks the past."""

ITS_SECTIONS = f"number BETWEEN ?1 << {SHIFT} AND ((?1 + 1) << {SHIFT}) - 1"
_SECTIONS_PER_DOCUMENT = 3
"""So many sections are asked for at first, for each document that is wanted."""
_NO_LIMIT = -1


class Section(NamedTuple):
    """A few passages of a document."""

    is_past: bool
    terms: str
    text: str


class IndexedFile(NamedTuple):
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


class FullText(Vocabulary):
    """The tables, within one transaction of the catalog."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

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

    def with_digests(self, digests: Iterable[str]) -> list[IndexedFile]:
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
            f"SELECT rowid >> {SHIFT} FROM postings"
            f" WHERE postings MATCH ? AND (? OR NOT rowid & 1) AND rowid >> {SHIFT} {allowed}"
            f" ORDER BY bm25(postings, {head_weight}, 1) LIMIT ?"
        )
        expression = one_of_each(groups)
        limit = _SECTIONS_PER_DOCUMENT * count
        rows = self._execute(sql, [expression, history, limit]).fetchall()
        if len(rows) == limit and len(set(rows)) < count:
            # A few long pages took every place, so ask again with no limit.
            rows = self._execute(sql, [expression, history, _NO_LIMIT]).fetchall()
        return [number for (number,) in dict.fromkeys(rows)][:count]

    def numbered(self, numbers: Iterable[int]) -> list[IndexedFile]:
        return self._documents(f"number {IN_LIST}", as_list(numbers))

    def at(self, paths: Iterable[str]) -> list[IndexedFile]:
        return self._documents(f"path {IN_LIST}", as_list(paths))

    def _documents(self, where: str, parameter: str) -> list[IndexedFile]:
        sql = f"SELECT {', '.join(IndexedFile._fields)} FROM documents WHERE {where}"
        return list(map(IndexedFile._make, self._execute(sql, [parameter])))

    def sections(self, document: int, *, history: bool) -> list[Section]:
        """A document's sections. With `history`, those of its timeline too."""
        sql = f"SELECT number & 1, terms, text FROM sections WHERE {ITS_SECTIONS}"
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
            f" AND number IN (SELECT rowid >> {SHIFT} FROM postings WHERE postings MATCH ?)",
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
