"""A cache of symbols' digests, so that each version of a source file is parsed once."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import closing
from typing import NamedTuple

from brain_git import progress
from brain_git.git.repository import Repository
from brain_git.store.database import IN_LIST, Database, as_list
from brain_git.store.view import View

FILE_NAME = "symbols-4.sqlite"
"""Raise the number when a name can come to mean other code."""

Key = tuple[str, str, str]
"""A file's path, its blob id, and a name."""


class Digests(NamedTuple):
    """A symbol's digest with all that bears on it, and that of its definitions alone.

    Both are empty for a name that the file does not define.
    """

    whole: str
    definitions: str


_SCHEMA = (
    """CREATE TABLE symbols (
        path TEXT NOT NULL, blob TEXT NOT NULL, name TEXT NOT NULL, whole TEXT NOT NULL,
        definitions TEXT NOT NULL, PRIMARY KEY (blob, path, name)
    ) WITHOUT ROWID""",
)


def digests_of(view: View, keys: set[Key]) -> dict[Key, Digests]:
    """The digests of these symbols, from the cache or else from the parser.

    Whatever else the cache knows of the same blobs comes with them.
    """
    repo = view.home
    cached = _load(repo, {blob for _, blob, _ in keys})
    missing = keys - cached.keys()
    if not missing:
        return cached
    parsed = _parse(view, missing)
    # Behind a filter, what a blob says depends on whether this clone has the key.
    filtered = repo.filters.filtered({path for path, _, _ in missing})
    _save(repo, {key: digests for key, digests in parsed.items() if key[0] not in filtered})
    return cached | parsed


def _parse(view: View, keys: set[Key]) -> dict[Key, Digests]:
    """Compute the digests of these symbols, parsing each file once."""
    from brain_git.code import code_tokens, symbols

    names = defaultdict(list)
    for path, blob, name in sorted(keys):
        names[path, blob].append(name)
    digests = dict.fromkeys(keys, Digests("", ""))
    files = zip(names, view.code.contents(list(names)), strict=True)
    for (path, blob), data in progress.track(files, "Parsing code", len(names)):
        source = symbols.parse(path, data)
        if not source:
            continue
        for name in names[path, blob]:
            whole = code_tokens.fingerprint(source, name)
            definitions = code_tokens.definitions_digest(source, name)
            digests[path, blob, name] = Digests(whole or "", definitions or "")
    return digests


def _load(repo: Repository, blobs: Collection[str]) -> dict[Key, Digests]:
    """All that the cache knows of these blobs."""

    def query(connection: sqlite3.Connection) -> dict[Key, Digests]:
        rows = connection.execute(f"SELECT * FROM symbols WHERE blob {IN_LIST}", [as_list(blobs)])
        return {(path, blob, name): Digests(*digests) for path, blob, name, *digests in rows}

    with closing(Database(repo, FILE_NAME, _SCHEMA)) as database:
        return database.run(query)


def _save(repo: Repository, digests: Mapping[Key, Digests]) -> None:
    """Add digests to the cache, but for paths and names that are not plain text."""
    rows = [(*key, *both) for key, both in digests.items() if "".join(key).isprintable()]
    with closing(Database(repo, FILE_NAME, _SCHEMA)) as database:
        database.run(lambda db: db.executemany("REPLACE INTO symbols VALUES (?, ?, ?, ?, ?)", rows))
