"""Questions about all of a snapshot's files.

The `files` table mirrors one snapshot at a time. Before each question it is moved to the asker's,
by reading only the files whose blob id differs.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from brain_git import progress
from brain_git.errors import FormatError, GitError
from brain_git.formats.text import digest
from brain_git.git import entries
from brain_git.git.entries import Difference, Entry
from brain_git.git.snapshot import Snapshot
from brain_git.store.database import (
    COVERS,
    IN_LIST,
    MAY_COVER,
    Database,
    as_list,
    clear,
    read_meta,
    write_meta,
)
from brain_git.store.layout import READABLE, Layout
from brain_git.store.rows import COLUMNS, Row, as_read, page_or_blank

if TYPE_CHECKING:
    from brain_git.formats.page import Page

T = TypeVar("T")

_INSERT = f"INSERT OR REPLACE INTO files VALUES ({', '.join('?' * len(Row._fields))})"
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

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` while the table mirrors this snapshot. It must not ask another catalog."""
        state = self._state

        def synced(connection: sqlite3.Connection) -> T:
            sql = "SELECT 1 FROM meta WHERE key = 'state' AND value = ?"
            is_current = connection.execute(sql, [state]).fetchone()
            if not is_current:
                self._sync(connection)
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
        return self._database.run(read_meta).get("scope") == self._scope

    def overlook_hand_edits(self, above: int) -> None:
        """In a brain of more files than this, look only at those that were uncommitted last time.

        Commits and writes still count. Any other hand edit waits for the next reader.
        """
        count = "SELECT count(*) FROM files"
        meta = self._database.run(read_meta)
        (row_count,) = self._database.run(lambda connection: connection.execute(count).fetchone())
        if row_count > above and meta.get("scope") == self._scope:
            paths = json.loads(meta["overlay"])
            self._overlay = {path: self._snapshot.entry(path) for path in paths}

    @cached_property
    def _overlay(self) -> Difference:
        """The uncommitted changes, without the ignored files in committed folders of documents.

        Those are a build's. A folder of documents that is in no commit is read whole.
        """
        snapshot = self._snapshot
        documents = self._layout.documents
        changes = snapshot.outline(self._layout.folders)
        if documents:
            changes = changes | snapshot.outline(documents, ignored=False)
        uncommitted = [folder for folder in documents if not self._is_committed(folder)]
        if uncommitted:
            changes = changes | snapshot.outline(uncommitted)
        return self._listed(changes)

    def _is_committed(self, folder: str) -> bool:
        snapshot = self._snapshot
        return folder == "." or bool(snapshot.repo.objects.entry(snapshot.tree, folder))

    @cached_property
    def _folders(self) -> tuple[str, ...]:
        """The folders and files that may get rows."""
        return (*self._layout.folders, *self._layout.documents)

    def _listed(self, files: Mapping[str, Entry | None]) -> Difference:
        """Of the files in `_folders`, those that get a row."""
        layout = self._layout
        if not layout.reads_in_place:
            return dict(files)
        return {
            path: entry for path, entry in files.items() if _is_utf8(path) and layout.lists(path)
        }

    @cached_property
    def _scope(self) -> str:
        """What every row depends on: the layout, and the filters that git applies.

        Unlocking git-crypt changes what files say, but no blob.
        """
        repo = self._snapshot.repo
        filters = repo.filters.fingerprint([f"{top}/_" for top in self._folders], repo.common_dir)
        return json.dumps([self._layout.key, filters])

    @cached_property
    def _state(self) -> str:
        """A text that differs whenever two snapshots would fill the table differently."""
        overlay = json.dumps(self._overlay, sort_keys=True).encode()
        return f"{self._scope} {self._snapshot.tree} {digest(overlay)}"

    def _sync(self, connection: sqlite3.Connection) -> None:
        """Bring the table to this snapshot, by reading the files that differ from its rows."""
        meta = read_meta(connection)
        changes = None
        if meta.get("scope") == self._scope:
            changes = self._changes(connection, meta)
        if changes is None or self._snapshot.repo.filters.depend_on(changes):
            clear(connection)
            changes = self._changes(connection, {})
        gone = [(path,) for path, entry in changes.items() if not entry]
        fresh = [(path, entry) for path, entry in changes.items() if entry]
        for path, _ in fresh:
            if not _is_utf8(path):
                raise FormatError("the file's name is not UTF-8", "rename it", path=path)
        connection.executemany("DELETE FROM files WHERE path = ?", gone)
        if fresh:
            rows = progress.track(self._describe(fresh), "Reading pages", len(fresh))
            connection.executemany(_INSERT, rows)
        self.settle(connection)
        meta = {
            "state": self._state,
            "scope": self._scope,
            "tree": self._snapshot.tree,
            "overlay": as_list(self._overlay),
        }
        write_meta(connection, meta)

    def settle(self, connection: sqlite3.Connection) -> None:
        """Apply what files say of each other, once their rows are in the table."""
        from brain_git.store import succession
        from brain_git.store.resolver import Resolver

        succession.settle(connection, Resolver(self._layout, _OpenCatalog(self, connection)))

    def _changes(self, connection: sqlite3.Connection, meta: dict[str, str]) -> Difference:
        """The paths where the table is wrong, with what is right."""
        suspects = self._suspects(meta)
        if suspects is None:
            stored_blobs = dict(connection.execute("SELECT path, blob FROM files"))
            suspects = {**dict.fromkeys(stored_blobs), **self._everything()}
        else:
            sql = f"SELECT path, blob FROM files WHERE path {IN_LIST}"
            stored_blobs = dict(connection.execute(sql, [as_list(suspects)]))
        changes: dict[str, Entry | None] = {}
        for path, entry in suspects.items():
            blob = entry.oid if entry else None
            if stored_blobs.get(path) != blob:
                changes[path] = entry
        return changes

    def _everything(self) -> Difference:
        """Every file that gets a row, and the committed ones that are gone."""
        stored = entries.list_tree(self._snapshot.repo, self._snapshot.tree, self._folders)
        return self._listed(stored) | self._overlay

    def _describe(self, files: list[tuple[str, Entry]]) -> Iterator[Row]:
        """The row of each file. Only Markdown that someone wrote is read."""
        # Imported late, since a table that is current needs no parser.
        from brain_git.store.describe import describe, role_of

        roles = {path: role_of(self._layout, path, entry) for path, entry in files}
        readable = [(path, entry.oid) for path, entry in files if roles[path] in READABLE]
        contents = self._snapshot.contents(readable)
        for path, entry in files:
            data = next(contents) if roles[path] in READABLE else b""
            yield describe(self._layout, path, entry, roles[path], data)

    def _suspects(self, meta: dict[str, str]) -> Difference | None:
        """The paths where the table may be wrong, with what is right. None if any may be."""
        if not meta:
            return None
        snapshot = self._snapshot
        try:
            moved = entries.diff_trees(snapshot.repo, meta["tree"], snapshot.tree, self._folders)
        except GitError:
            return None  # The old tree has been pruned.
        suspects = self._listed(moved) | self._overlay
        for path in json.loads(meta["overlay"]):
            if path not in suspects:
                suspects[path] = Snapshot.entry(snapshot, path)
        return suspects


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


def _is_utf8(path: str) -> bool:
    """Whether a name is valid UTF-8. Python holds any other byte as a surrogate."""
    return path.isascii() or not any("\ud800" <= char <= "\udfff" for char in path)
