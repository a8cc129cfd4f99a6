"""Questions about all of a snapshot's files, asked of the table that `mirror` keeps current."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from brain_git import progress
from brain_git.git.entries import Difference
from brain_git.git.snapshot import Snapshot
from brain_git.store.database import (
    COVERS,
    IN_LIST,
    MAY_COVER,
    Database,
    as_list,
)
from brain_git.store.layout import Layout
from brain_git.store.mirror import TableMirror
from brain_git.store.rows import COLUMNS, Row, as_read, page_or_blank

if TYPE_CHECKING:
    from brain_git.formats.page import Page

T = TypeVar("T")

_MAY_RULE = """role = 'page' AND NOT retired
    AND (instr(header, '"forbid"') OR instr(header, '"require"'))"""
_UNDER = "path > ? AND path < ?"
_OWN = "role NOT IN ('document', 'picture')"
"""Leaves out what is read in place, which nothing may judge, move or rewrite."""


def _bounds(folder: str) -> tuple[str, str]:
    """The two values between which all paths below a folder sort. "0" comes right after "/"."""
    return f"{folder}/", f"{folder}0"


class Catalog:
    def __init__(self, database: Database, layout: Layout, snapshot: Snapshot) -> None:
        self._database = database
        self._layout = layout
        self._snapshot = snapshot
        self._mirror = TableMirror(database, layout, snapshot)

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` while the table mirrors this snapshot. It must not ask another catalog."""
        state = self._mirror.state

        def synced(connection: sqlite3.Connection) -> T:
            sql = "SELECT 1 FROM meta WHERE key = 'state' AND value = ?"
            is_current = connection.execute(sql, [state]).fetchone()
            if not is_current:
                self._mirror.sync(connection)
                self.settle(connection)
            return work(connection)

        return self._database.run(synced)

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        return self.run(lambda connection: connection.execute(sql, parameters).fetchall())

    def _rows(self, where: str = "1", *parameters: object) -> list[Row]:
        """The rows that meet an SQL condition, in order of path."""
        # The `+` keeps SQLite from choosing the index on paths just for the order.
        sql = f"SELECT {COLUMNS} FROM files WHERE {where} ORDER BY +path"
        return [Row._make(values) for values in self._query(sql, *parameters)]

    def _column(self, sql: str, *parameters: object) -> list[str]:
        return [value for (value,) in self._query(sql, *parameters)]

    def _any(self, where: str, *parameters: object) -> bool:
        return bool(self._query(f"SELECT 1 FROM files WHERE {where} LIMIT 1", *parameters))

    # Whole rows, in order of path.

    def at(self, paths: Iterable[str]) -> list[Row]:
        return self._rows(f"path {IN_LIST}", as_list(paths))

    def named(self, names: Iterable[str]) -> list[Row]:
        """The files that go by any of these folded names."""
        wanted = as_list(names)
        return self._rows(f"name {IN_LIST} OR alias {IN_LIST}", wanted, wanted)

    def under(self, folder: str) -> list[Row]:
        return self._rows(f"{_UNDER} AND {_OWN}", *_bounds(folder))

    def with_role(self, roles: Sequence[str]) -> list[Row]:
        return self._rows(f"role {IN_LIST}", as_list(roles))

    def without_role(self, roles: Sequence[str]) -> list[Row]:
        return self._rows(f"role NOT {IN_LIST} AND {_OWN}", as_list(roles))

    def with_path_part(self, part: str) -> list[Row]:
        return self._rows(f"instr(path, ?) AND {_OWN}", part)

    def with_header_word(self, word: str) -> list[Row]:
        """The files whose header has this word as a key or as a value, in any letter case."""
        return self._rows(f"header LIKE ? AND {_OWN}", f'%"{word}"%')

    def pages_with_id(self, page_id: str) -> list[Row]:
        return self._rows("role = 'page' AND id = ?", page_id)

    def pages_that_may_cover(self, paths: Iterable[str] | None = None) -> list[Row]:
        """The pages that are not retired and may have `covers`, among these or among all."""
        if paths is None:
            return self._rows(MAY_COVER)
        return self._rows(f"path {IN_LIST} AND {MAY_COVER}", as_list(paths))

    def pages_that_may_have_rules(self) -> list[Row]:
        """The pages that are not retired and may have `forbid` or `require`."""
        return self._rows(_MAY_RULE)

    def pages_with_fields_in_lists(self) -> list[Row]:
        """The pages that are not retired and may have a list item with a date or a field."""
        return self._rows("role = 'page' AND has_list_fields AND NOT retired")

    def paths_with_queries(self) -> list[str]:
        return self._column(f"SELECT path FROM files WHERE has_queries AND {_OWN}")

    def possible_projects(self) -> list[Row]:
        """Every page that `rows.is_project` accepts, and a few more."""
        return self._rows(
            """role = 'page' AND (category LIKE 'project%' OR header LIKE '%"project"%')"""
        )

    # Yes or no.

    def is_empty(self) -> bool:
        return not self._any(_OWN)

    def is_retired(self, path: str) -> bool:
        return self._any("path = ? AND retired", path)

    def may_have_rules(self) -> bool:
        return self._any(_MAY_RULE)

    def has_files_in(self, folder: str) -> bool:
        return self._any(_UNDER, *_bounds(folder))

    def has_role(self, roles: Sequence[str]) -> bool:
        return self._any(f"role {IN_LIST}", as_list(roles))

    def has_role_besides(self, roles: Sequence[str]) -> bool:
        """Whether any of the brain's own files has a role that is not one of these."""
        return self._any(f"role NOT {IN_LIST} AND {_OWN}", as_list(roles))

    def has_more_than(self, count: int, collection: str) -> bool:
        """Whether a collection has more than so many pages."""
        sql = "SELECT 1 FROM files WHERE collection = ? LIMIT 1 OFFSET ?"
        return bool(self._query(sql, collection, count))

    # A few columns, since whole rows are slow to read in a large brain.

    def paths(self) -> list[str]:
        return self._column(f"SELECT path FROM files WHERE {_OWN} ORDER BY path")

    def paths_in(self, collection: str) -> list[str]:
        return self._column("SELECT path FROM files WHERE collection = ?", collection)

    def paths_under(self, folder: str, roles: Sequence[str]) -> list[str]:
        sql = f"SELECT path FROM files WHERE role {IN_LIST} AND {_UNDER}"
        return self._column(sql, as_list(roles), *_bounds(folder))

    def retired_paths(self) -> set[str]:
        return set(self._column("SELECT path FROM files WHERE retired"))

    def broken_paths(self) -> list[str]:
        """The files that cannot be read, or whose header cannot."""
        return self._column(f"SELECT path FROM files WHERE broken AND {_OWN}")

    def visible_roles(self) -> dict[str, str]:
        """The role of each file that is not hidden, by path."""
        sql = f"SELECT path, role FROM files WHERE path NOT LIKE '%/.%' AND {_OWN}"
        return dict(self._query(sql))

    def ids(self) -> list[str]:
        return self._column("SELECT id FROM files")

    def page_ids(self) -> list[str]:
        return self._column("SELECT id FROM files WHERE role = 'page'")

    def page_blobs(self) -> list[tuple[str, str]]:
        """The path and blob id of each page."""
        return self._query("SELECT path, blob FROM files WHERE role = 'page'")

    def page_counts(self) -> dict[str, int]:
        """How many pages have each status."""
        sql = "SELECT status, count(*) FROM files WHERE role = 'page' GROUP BY status"
        return dict(self._query(sql))

    def page_overview(self) -> list[tuple[str, str, str, str]]:
        """The id, title, category and status of each page."""
        columns = "id, title, category, status"
        return self._query(f"SELECT {columns} FROM files WHERE role = 'page' ORDER BY path")

    def page_list(self) -> list[tuple[str, str, str, str, str, str]]:
        """The id, title, category, status, tags and path of each page."""
        columns = "id, title, category, status, tags, path"
        return self._query(f"SELECT {columns} FROM files WHERE role = 'page' ORDER BY path")

    def page_times(self, fields: Sequence[str]) -> list[tuple[str, str]]:
        """The path of each page that is not retired, and the first of these fields that it has."""
        values = ", ".join("nullif(json_extract(header, ?), '')" for _ in fields)
        return self._query(
            f"SELECT path, coalesce({values}, '') FROM files"
            " WHERE role = 'page' AND NOT retired ORDER BY path",
            *(f"$.{field}" for field in fields),
        )

    def covers_fields(self) -> list[tuple[str, str]]:
        """The path of each page that may have `covers`, and that field as text or as JSON."""
        return self._query(
            f"SELECT path, {COVERS} FROM files INDEXED BY by_covers WHERE {MAY_COVER}"
        )

    def collections(self) -> list[str]:
        return self._column("SELECT DISTINCT collection FROM files WHERE collection IS NOT NULL")

    def first_page_of_each_collection(self) -> list[str]:
        return self._column("SELECT min(path) FROM files WHERE role = 'page' GROUP BY collection")

    def statuses_in(self, collection: str) -> list[str]:
        where = "collection = ? AND status != ''"
        return self._column(
            f"SELECT DISTINCT status FROM files WHERE {where} ORDER BY 1", collection
        )

    def index_entries(self, collection: str, shard: int | None = None) -> list[tuple[str, ...]]:
        """The path, id, title, category, status, tags and summary of each page in an index.

        A line changes only with its page, so it has the status that the page gives itself.
        """
        status = "coalesce(nullif(own_status, ''), status)"
        columns = f"path, id, title, category, {status}, tags, summary"
        sql = f"SELECT {columns} FROM files WHERE collection = ?"
        if shard is None:
            return self._query(sql, collection)
        return self._query(f"{sql} AND shard = ?", collection, shard)

    def reversals(self) -> list[tuple[str, str]]:
        """The path and `Row.reverses` of each file that records any."""
        return self._query(
            "SELECT path, json(reverses) FROM files WHERE reverses != '' ORDER BY path"
        )

    def links(
        self, paths: Iterable[str] | None = None, *, documents: bool = False
    ) -> list[tuple[str, str]]:
        """The path and `Row.links` of the brain's files that have links, among these or all."""
        sql = "SELECT path, links FROM files WHERE links != ''"
        if not documents:
            sql += f" AND {_OWN}"
        if paths is None:
            return self._query(sql)
        return self._query(f"{sql} AND path {IN_LIST}", as_list(paths))

    def doubtful_links(self) -> list[tuple[str, str]]:
        """Each line of `Row.links` that is not exactly the id of a page, after its file's path.

        Nearly every link is such an id, and set arithmetic clears those in bulk.
        """
        [(ids, targets)] = self._query(
            "SELECT group_concat(id, char(10)) FILTER (WHERE role = 'page'),"
            f" group_concat(links, char(10)) FROM files WHERE {_OWN}"
        )
        doubtful = _lines(targets) - _lines(ids)
        if not doubtful:
            return []
        pairs = []
        for path, packed in self.links():
            pairs += [(path, line) for line in doubtful.intersection(packed.split("\n"))]
        return pairs

    # What pages say.

    def read_pages(self, rows: Sequence[Row]) -> Iterator["Page"]:
        """The page of each row, in order. One that cannot be read is blank."""
        contents = self._snapshot.contents([(row.path, row.blob) for row in rows])
        for row, data in zip(rows, contents, strict=True):
            yield as_read(self._layout, row.path, page_or_blank(data))

    def timelines(
        self, parse: Callable[["Page"], list[Any]], restore: Callable[[str, Any], T]
    ) -> list[T]:
        """Every page's entries. Parsing them is slow, so they are kept until the page changes.

        `parse` turns a page into a JSON item for each entry. `restore` is given a path and an item.
        """

        def read(connection: sqlite3.Connection) -> list[T]:
            self._refresh_timelines(connection, parse)
            restored = []
            sql = "SELECT path, entries FROM timelines ORDER BY path"
            for path, items in connection.execute(sql):
                restored += [restore(path, item) for item in json.loads(items)]
            return restored

        return self.run(read)

    def _refresh_timelines(
        self, connection: sqlite3.Connection, parse: Callable[["Page"], list[Any]]
    ) -> None:
        """Drop the stored timelines of pages that have changed, and parse the missing ones."""
        pages = "SELECT path, blob FROM files WHERE role = 'page'"
        connection.execute(f"DELETE FROM timelines WHERE (path, blob) NOT IN ({pages})")
        missing = f"{pages} AND path NOT IN (SELECT path FROM timelines)"
        files = connection.execute(missing).fetchall()
        contents = progress.track(self._snapshot.contents(files), "Reading timelines", len(files))
        for (path, blob), data in zip(files, contents, strict=True):
            items = json.dumps(parse(page_or_blank(data)))
            connection.execute("INSERT INTO timelines VALUES (?, ?, ?)", [path, blob, items])

    # Keeping the table current.

    def is_filled(self) -> bool:
        """Whether a question would read only the files that have changed."""
        return self._mirror.is_filled()

    def overlook_hand_edits(self, above: int) -> None:
        """Skip the search for hand edits if the brain has more than `above` files."""
        self._mirror.overlook_hand_edits(above)

    def follow_commit(self, old_tree: str, changes: Difference) -> None:
        """Bring the table to this snapshot, which a commit has just made of an older tree.

        The next command then finds it current. A table that is elsewhere is left as it is.
        """
        if self._database.is_open and self._mirror.is_at(old_tree):
            self._mirror.assume_commit(old_tree, changes)
            self.run(lambda _connection: None)

    def settle(self, connection: sqlite3.Connection) -> None:
        """Apply what files say of each other, once their rows are in the table."""
        from brain_git.store import succession
        from brain_git.store.resolver import Resolver

        succession.settle(connection, Resolver(self._layout, _OpenCatalog(self, connection)))


class _OpenCatalog(Catalog):
    """The table as it is, in a transaction that is under way."""

    def __init__(self, catalog: Catalog, connection: sqlite3.Connection) -> None:
        super().__init__(catalog._database, catalog._layout, catalog._snapshot)
        self._connection = connection

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return work(self._connection)


def _lines(text: str | None) -> set[str]:
    """The lines of a text that are not empty."""
    return set((text or "").split("\n")) - {""}
