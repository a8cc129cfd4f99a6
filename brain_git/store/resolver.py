"""Which files a link leads to."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from brain_git.formats import links
from brain_git.formats.links import Link
from brain_git.formats.text import fold
from brain_git.store.layout import READABLE, Layout
from brain_git.store.rows import Row, by_name, unpack_links

_NUMBER = r"(?i)(?:^\W*|\b(?:adr|decision|record)[-_ #]*)(\d+)"


class Files(Protocol):
    """What is asked here of the catalog."""

    def at(self, paths: Iterable[str]) -> list[Row]: ...

    def named(self, names: Iterable[str]) -> list[Row]: ...

    def paths_under(self, folder: str, roles: Sequence[str]) -> list[str]: ...

    def links(self) -> list[tuple[str, str]]: ...


class Resolver:
    def __init__(self, layout: Layout, catalog: Files) -> None:
        self._layout = layout
        self._catalog = catalog
        self._named: dict[str, list[Row]] = {}

    def prepare(self, pairs: Iterable[tuple[str, Link]]) -> None:
        """Look up in one query what these links, each with its source, will need."""
        names: set[str] = set()
        for source, link in pairs:
            names |= self._names(source, link)
        missing = names.difference(self._named)
        if not missing:
            return
        rows = by_name(self._catalog.named(missing))
        for name in missing:
            self._named[name] = rows.get(name, [])

    def resolve(self, source: str, link: Link) -> list[Row]:
        """The files that a link in `source` leads to. Two wiki kinds may share a name.

        With no source, it is a name that someone typed, and leads to every file of that name.
        """
        candidates = self._candidates(source, link)
        if _is_relative(link):
            for place in self.places(source, link):
                there = [row for row in candidates if links.stem(row.path) == links.stem(place)]
                if there:
                    return self._choose(source, place, there)
            # Obsidian reads a Markdown link's address as it reads a wiki link.
            if not self._layout.rules.links_as_obsidian or link.target.startswith(("./", "../")):
                return []
        return self._choose(source, link.target, self._by_ending(source, link, candidates))

    def _candidates(self, source: str, link: Link) -> list[Row]:
        """Every file that has a name which a link may mean, once each."""
        self.prepare([(source, link)])
        rows = {}
        for name in self._names(source, link):
            for row in self._named[name]:
                rows[row.path] = row
        return list(rows.values())

    def _by_ending(self, source: str, link: Link, candidates: list[Row]) -> list[Row]:
        """The candidates whose path ends as a link does, or else those that it is an alias of.

        Those on the source's side come first, so that a document takes no link from a page.
        """
        wanted = links.stem(link.target).lstrip("/")
        by_path = [row for row in candidates if links.ends_in(row.path, wanted)]
        if self._layout.rules.links_as_obsidian and link.target.startswith("/"):
            by_path = [row for row in by_path if links.stem(row.path) == wanted]
        if by_path and not self._layout.documents:
            return by_path
        by_alias = [row for row in candidates if row.alias == wanted or _is_moved(row, wanted)]
        for rows in (by_path, by_alias):
            near = [row for row in rows if self._is_on_same_side(source, row)]
            if near:
                return near
        return by_path or by_alias

    def _is_on_same_side(self, source: str, row: Row) -> bool:
        """Whether both are the brain's own, or both are read in place."""
        from_document = self._layout.role(source) == "document"
        to_document = row.role in ("document", "picture")
        return from_document == to_document

    def _choose(self, source: str, target: str, rows: list[Row]) -> list[Row]:
        """Narrow a link's files to the one that Obsidian would open, where its rule holds.

        That is the file at this very path, else one below the source's folder, else the nearest
        to the top.
        """
        if len(rows) < 2 or not self._layout.rules.links_as_obsidian:
            return rows
        spelled = "/" + fold(target).lstrip("/").removesuffix(".md")
        ending_so = [row for row in rows if self._spelling(row).endswith(spelled)]
        exact = [row for row in ending_so if self._spelling(row) == spelled]
        best = exact or ending_so or rows
        if not source:
            return best
        below_source = [row for row in best if row.path.startswith(posixpath.dirname(source) + "/")]
        return [min(below_source or best, key=lambda row: (len(row.path), row.path))]

    def _spelling(self, row: Row) -> str:
        """A file's whole path as a link spells it, folded and after a slash."""
        path = self._layout.from_link_root(row.path) or row.path
        return "/" + fold(path).removesuffix(".md")

    def successor(self, row: Row) -> Row | None:
        """The record that replaced a retired one."""
        if row.own_status:  # Another record retired it, and so `successor` is that one's path.
            return self._catalog.at([row.successor])[0]
        if row.successor:
            return self.record(row.path, row.successor)
        return None

    def record(self, source: str, name: str) -> Row | None:
        """The record that `source` names by a link, an id, or the number of one in its folder."""
        for link in links.candidates(name) or [Link(name, True, 0, 0)]:
            rows = [row for row in self.resolve(source, link) if row.role in READABLE]
            if rows:
                beside = [row for row in rows if _is_beside(row.path, source)]
                return (beside or rows)[0]
        number = re.search(_NUMBER, name)
        if not number or "://" in name:
            return None
        return self._numbered(source, number[1])

    def _numbered(self, source: str, number: str) -> Row | None:
        """The one record in or below the source's folder whose file's name has this number."""
        start = re.compile(rf"(?:adr[-_ ]?)?0*{number.lstrip('0')}(?!\d)", re.IGNORECASE)
        below = self._catalog.paths_under(posixpath.dirname(source), READABLE)
        numbered = [path for path in below if start.match(posixpath.basename(path))]
        beside = [path for path in numbered if _is_beside(path, source)]
        paths = beside or numbered
        if len(paths) != 1:
            return None
        return self._catalog.at(paths)[0]

    def places(self, source: str, link: Link) -> list[str]:
        """The paths that a relative link may spell, likeliest first."""
        start = "" if link.target.startswith("/") else posixpath.dirname(source)
        target = link.target.lstrip("/")
        folders = [start, self._layout.wiki, self._layout.root]
        if self._layout.rules.links_as_obsidian:
            folders.insert(1, self._layout.link_root)
        return [posixpath.normpath(posixpath.join(folder, target)) for folder in folders]

    def _names(self, source: str, link: Link) -> set[str]:
        """The folded names under which the catalog may have a link's file."""
        if _is_relative(link):
            return {links.name(place) for place in [*self.places(source, link), link.target]}
        return {links.name(link.target)}


def _is_beside(path: str, other: str) -> bool:
    return posixpath.dirname(path) == posixpath.dirname(other)


def _is_relative(link: Link) -> bool:
    """Whether a link spells a way from its own file, and not a name."""
    return not link.wiki or link.target.startswith(("./", "../")) or link.target == "index"


def _is_moved(row: Row, wanted: str) -> bool:
    """Whether a link may mean a diary entry, though it leaves out its date or has an older one."""
    return row.role == "diary" and ("/" not in wanted or "diary" in wanted.split("/"))


def edges(catalog: Files, resolver: Resolver) -> Iterator[tuple[str, str]]:
    """Each link between two files as a pair of paths. One quoted in code counts too."""
    pairs = []
    for source, packed in catalog.links():
        pairs += [(source, link) for link in dict.fromkeys(unpack_links(packed))]
    resolver.prepare(pairs)
    for source, link in pairs:
        for row in resolver.resolve(source, link):
            if row.path != source:
                yield source, row.path
