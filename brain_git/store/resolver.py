"""Which files a link leads to."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator

from brain_git.formats import links
from brain_git.formats.links import Link
from brain_git.store.catalog import Catalog
from brain_git.store.layout import Layout
from brain_git.store.rows import Row, unpack_links


class Resolver:
    def __init__(self, layout: Layout, catalog: Catalog) -> None:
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
        """The files that a link in `source` leads to. Two wiki kinds may share a name."""
        self.prepare([(source, link)])
        rows = [row for name in self._names(source, link) for row in self._named[name]]
        if _is_relative(link):
            for place in map(links.stem, self.places(source, link)):
                if found := [row for row in rows if links.stem(row.path) == place]:
                    return list(dict.fromkeys(found))
            return []
        wanted = links.stem(link.target).lstrip("/")
        exact = [row for row in rows if links.ends_in(row.path, wanted)]
        return exact or [row for row in rows if row.alias == wanted or _is_moved(row, wanted)]

    def places(self, source: str, link: Link) -> list[str]:
        """The paths that a relative link may spell, likeliest first."""
        start = "" if link.target.startswith("/") else posixpath.dirname(source)
        target = link.target.lstrip("/")
        folders = (start, self._layout.wiki, self._layout.root)
        return [posixpath.normpath(posixpath.join(folder, target)) for folder in folders]

    def _names(self, source: str, link: Link) -> set[str]:
        if _is_relative(link):
            return {links.name(place) for place in self.places(source, link)}
        return {links.name(link.target)}


def _is_relative(link: Link) -> bool:
    return not link.wiki or link.target.startswith(("./", "../")) or link.target == "index"


def _is_moved(row: Row, wanted: str) -> bool:
    """A diary entry's date changes, so a link may leave it out or have an older one."""
    return row.role == "diary" and ("/" not in wanted or "diary" in wanted.split("/"))


def edges(catalog: Catalog, resolver: Resolver) -> Iterator[tuple[str, str]]:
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
