"""Which files a link leads to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from brain_git.formats import links
from brain_git.formats.links import Link
from brain_git.formats.text import fold
from brain_git.store.layout import READABLE, Layout
from brain_git.store.rows import Row, unpack_links

if TYPE_CHECKING:
    from brain_git.store.catalog import Catalog

_NUMBER = re.compile(r"(?:^\W*|\b(?:adr|decision|record)[-_ #]*)(\d+)", re.IGNORECASE)


class Resolver:
    def __init__(self, layout: Layout, catalog: "Catalog") -> None:
        self._layout = layout
        self._catalog = catalog
        self._named: dict[str, list[Row]] = {}

    def prepare(self, pairs: Iterable[tuple[str, Link]]) -> None:
        """Look up in one query what these links, each with its source, will need."""
        names = {name for source, link in pairs for name in self._names(source, link)}
        if missing := names.difference(self._named):
            found = defaultdict(list)
            for row in self._catalog.named(missing):
                for name in filter(None, (row.name, row.alias)):
                    found[name].append(row)
            self._named |= {name: found[name] for name in missing}

    def resolve(self, source: str, link: Link) -> list[Row]:
        """The files that a link in `source` leads to. Two wiki kinds may share a name.

        With no source, it is a name that someone typed, and leads to every file of that name.
        """
        self.prepare([(source, link)])
        names = self._names(source, link)
        rows = list({row.path: row for name in names for row in self._named[name]}.values())
        if _is_relative(link):
            for place in self.places(source, link):
                if found := [row for row in rows if links.stem(row.path) == links.stem(place)]:
                    return self._choose(source, place, found)
            # Obsidian reads a Markdown link's address as it reads a wiki link.
            if not self._layout.vault or link.target.startswith(("./", "../")):
                return []
        wanted = links.stem(link.target).lstrip("/")
        found = [row for row in rows if links.ends_in(row.path, wanted)]
        if self._layout.vault and link.target.startswith("/"):
            found = [row for row in found if links.stem(row.path) == wanted]
        if not found or self._layout.documents:
            # A document of the same name must not take a link from the page that it has meant.
            also = [row for row in rows if row.alias == wanted or _is_moved(row, wanted)]
            near = [row for row in found if self._is_on_same_side(source, row)]
            found = near or [r for r in also if self._is_on_same_side(source, r)] or found or also
        return self._choose(source, link.target, found)

    def _is_on_same_side(self, source: str, row: Row) -> bool:
        """Whether both are the brain's own, or both are read in place."""
        from_document = self._layout.role(source) == "document"
        return from_document == (row.role in ("document", "picture"))

    def _choose(self, source: str, target: str, found: list[Row]) -> list[Row]:
        """In a vault a link leads to one file, as in Obsidian.

        That is the file at this very path, else one below the source's folder, else the nearest
        to the top.
        """
        if len(found) < 2 or not (vault := self._layout.vault):
            return found
        spelled = fold(target).lstrip("/").removesuffix(".md")

        def plain(row: Row) -> str:
            return fold(vault.inside(row.path) or row.path).removesuffix(".md")

        found = [row for row in found if f"/{plain(row)}".endswith(f"/{spelled}")] or found
        if len(exact := [row for row in found if plain(row) == spelled] or found) > 1 and source:
            folder = posixpath.dirname(source) + "/"
            return [min(exact, key=lambda r: (not r.path.startswith(folder), len(r.path), r.path))]
        return exact

    def successor(self, row: Row) -> Row | None:
        """The record that replaced a retired one."""
        if row.own_status:
            return self._catalog.at([row.successor])[0]
        return self.record(row.path, row.successor) if row.successor else None

    def record(self, source: str, name: str) -> Row | None:
        """The record that `source` names by a link, an id, or the number of one in its folder."""
        named = links.candidates(name)
        for link in named or [Link(name, True, 0, 0)]:
            found = [row for row in self.resolve(source, link) if row.role in READABLE]
            if found:
                return min(found, key=lambda row: not _is_beside(row.path, source))
        number = _NUMBER.search(name)
        if not number or "://" in name:
            return None
        start = re.compile(rf"(?:adr[-_ ]?)?0*{number[1].lstrip('0')}(?!\d)", re.IGNORECASE)
        below = self._catalog.paths_under(posixpath.dirname(source), READABLE)
        paths = [path for path in below if start.match(posixpath.basename(path))]
        paths = [path for path in paths if _is_beside(path, source)] or paths
        return self._catalog.at(paths)[0] if len(paths) == 1 else None

    def places(self, source: str, link: Link) -> list[str]:
        """The paths that a relative link may spell, likeliest first."""
        start = "" if link.target.startswith("/") else posixpath.dirname(source)
        target = link.target.lstrip("/")
        folders = [start, self._layout.wiki, self._layout.root]
        if vault := self._layout.vault:
            folders.insert(1, vault.folder)
        return [posixpath.normpath(posixpath.join(folder, target)) for folder in folders]

    def _names(self, source: str, link: Link) -> set[str]:
        if _is_relative(link):
            return {links.name(place) for place in [*self.places(source, link), link.target]}
        return {links.name(link.target)}


def _is_beside(path: str, other: str) -> bool:
    return posixpath.dirname(path) == posixpath.dirname(other)


def _is_relative(link: Link) -> bool:
    return not link.wiki or link.target.startswith(("./", "../")) or link.target == "index"


def _is_moved(row: Row, wanted: str) -> bool:
    """A diary entry's date changes, so a link may leave it out or have an older one."""
    return row.role == "diary" and ("/" not in wanted or "diary" in wanted.split("/"))


def edges(catalog: "Catalog", resolver: Resolver) -> Iterator[tuple[str, str]]:
    """Each link between two files as a pair of paths. One quoted in code counts too."""
    sources = catalog.links()
    pairs = [
        (path, link) for path, packed in sources for link in dict.fromkeys(unpack_links(packed))
    ]
    resolver.prepare(pairs)
    for source, link in pairs:
        yield from (
            (source, row.path) for row in resolver.resolve(source, link) if row.path != source
        )
