"""A catalog that answers the link check without filling its table.

Filling it means parsing every header, and a fresh clone would pay that on each run. The check
needs only the names of files and whatever looks like a link.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from brain_git import progress
from brain_git.formats import frontmatter, links
from brain_git.git.entries import Entry, folders_of
from brain_git.store.catalog import Catalog
from brain_git.store.describe import bare_row, describe, role_of
from brain_git.store.layout import AUTHORED, READABLE, Role, page_id
from brain_git.store.rows import Row, by_name, pack_links

_NAME_FIELD = re.compile(r"(?:id|name)\W*:")


class _Skimmed(NamedTuple):
    links: dict[str, str]
    """`Row.links` by path, but of the whole file: the timeline too."""
    aliases: dict[str, str | None]
    """`Row.alias` by path."""


class Skim(Catalog):
    def named(self, names: Iterable[str]) -> list[Row]:
        """The files that go by these names. Their rows hold nothing of what they say."""
        rows = {}
        for name in names:
            for row in self._by_name.get(name, ()):
                rows[row.path] = row
        return [rows[path] for path in sorted(rows)]

    def ids(self) -> list[str]:
        return [row.id for row in self._bare_rows]

    def has_files_in(self, folder: str) -> bool:
        return folder in self._filled_folders

    def doubtful_links(self) -> list[tuple[str, str]]:
        """Each link that is not exactly the id of a page, after its file's path."""
        ids = {page_id(path) for path, role in self._roles.items() if role == "page"}
        doubtful = []
        for path, packed in self._skimmed.links.items():
            doubtful += [(path, line) for line in packed.split("\n") if line not in ids]
        return doubtful

    @cached_property
    def _files(self) -> dict[str, Entry]:
        return {path: entry for path, entry in self._mirror.everything().items() if entry}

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
        return by_name(self._bare_rows)

    @cached_property
    def _skimmed(self) -> _Skimmed:
        """Read every Markdown file for its links, and parse only those that may have an alias."""
        skimmed = _Skimmed(links={}, aliases={})
        paths = [path for path, role in self._roles.items() if role in READABLE]
        contents = self._snapshot.current([(path, self._files[path].oid) for path in paths])
        tracked = progress.track(contents, "Reading pages", len(paths))
        for path, data in zip(paths, tracked, strict=True):
            role = self._roles[path]
            text = data.decode(errors="replace")
            packed = pack_links(links.candidates(text)) if role in AUTHORED else ""
            if packed:
                skimmed.links[path] = packed
            if _may_have_alias(path, text):
                row = describe(self._layout, path, self._files[path], role, data)
                skimmed.aliases[path] = row.alias
        return skimmed


def _may_have_alias(path: str, text: str) -> bool:
    """Whether the header may give a name, besides an `id` that is the file's own."""
    others = frontmatter.source(text).replace(f"id: {page_id(path)}\n", "", 1)
    return bool(_NAME_FIELD.search(others.lower()))
