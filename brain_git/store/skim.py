"""A catalog that answers the link check without filling its table.

Filling it means parsing every header, and a fresh clone would pay that on each run. The check
needs only the names of files and whatever looks like a link.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from brain_git import progress
from brain_git.formats import frontmatter, links
from brain_git.git.entries import Entry, folders_of
from brain_git.store.catalog import Catalog
from brain_git.store.layout import AUTHORED, READABLE, Role, page_id
from brain_git.store.rows import Row, bare_row, describe, pack_links, role_of

_NAME_FIELD = re.compile(r"(?:id|name)\W*:")


class _Skimmed(NamedTuple):
    links: dict[str, str]
    """`Row.links` by path, but of the whole file: the timeline too."""
    aliases: dict[str, str | None]
    """`Row.alias` by path."""


class Skim(Catalog):
    def named(self, names: Iterable[str]) -> list[Row]:
        """These rows say where a file is and what it is called, and nothing else."""
        found = {row.path: row for name in names for row in self._by_name.get(name, ())}
        return [found[path] for path in sorted(found)]

    def ids(self) -> list[str]:
        return [row.id for row in self._bare_rows]

    def has_files_in(self, folder: str) -> bool:
        return folder in self._filled_folders

    def doubtful_links(self) -> list[tuple[str, str]]:
        ids = {page_id(path) for path, role in self._roles.items() if role == "page"}
        return [
            (path, line)
            for path, packed in self._skimmed.links.items()
            for line in packed.split("\n")
            if line not in ids
        ]

    @cached_property
    def _files(self) -> dict[str, Entry]:
        return {path: entry for path, entry in self._everything().items() if entry}

    @cached_property
    def _roles(self) -> dict[str, Role]:
        return {path: role_of(self._layout, path, entry) for path, entry in self._files.items()}

    @cached_property
    def _filled_folders(self) -> set[str]:
        return folders_of(self._files) - {""}

    @cached_property
    def _bare_rows(self) -> list[Row]:
        aliases = self._skimmed.aliases
        return [
            bare_row(path, self._files[path], role, aliases.get(path))
            for path, role in self._roles.items()
        ]

    @cached_property
    def _by_name(self) -> dict[str, list[Row]]:
        rows = defaultdict(list)
        for row in self._bare_rows:
            for name in filter(None, (row.name, row.alias)):
                rows[name].append(row)
        return rows

    @cached_property
    def _skimmed(self) -> _Skimmed:
        roles, found = self._roles, _Skimmed({}, {})
        files = [(path, e.oid) for path, e in self._files.items() if roles[path] in READABLE]
        contents = progress.track(self._snapshot.current(files), "Reading pages", len(files))
        for (path, _), data in zip(files, contents, strict=True):
            text = data.decode(errors="replace")
            if roles[path] in AUTHORED and (packed := pack_links(links.candidates(text))):
                found.links[path] = packed
            if _may_have_alias(path, text):
                row = describe(self._layout, path, self._files[path], roles[path], data)
                found.aliases[path] = row.alias
        return found


def _may_have_alias(path: str, text: str) -> bool:
    """Whether the header may give a name, besides an `id` that is the file's own."""
    others = frontmatter.source(text).replace(f"id: {page_id(path)}\n", "", 1)
    return bool(_NAME_FIELD.search(others.lower()))
