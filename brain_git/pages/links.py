"""`links`: what a page links to, and what links to it."""

from typing import NamedTuple

from brain_git.errors import NotFoundError
from brain_git.formats import links
from brain_git.formats.links import Link
from brain_git.formats.text import line_at
from brain_git.pages import lookup
from brain_git.store.layout import READABLE
from brain_git.store.rows import Row, as_read, links_in, unpack_links
from brain_git.store.view import View


class Neighbour(NamedTuple):
    """The other end of a link."""

    id: str
    title: str
    status: str
    """`missing` if the link leads nowhere."""
    path: str | None
    line: int
    """Of the first such link, in the file that holds it."""


class Links(NamedTuple):
    """A page with its neighbours."""

    id: str
    path: str
    outgoing: list[Neighbour]
    incoming: list[Neighbour]


def links_of(view: View, id: str) -> Links:
    """What a page's current text links to, and what links to it."""
    row = find_document(view, id)
    return Links(row.id, row.path, _outgoing(view, row), _incoming(view, row))


def find_document(view: View, id: str) -> Row:
    """A page, or else any one document that a link could name, such as a root page."""
    try:
        return view.catalog.at([lookup.find(view, id)])[0]
    except NotFoundError:
        named = view.resolver.resolve("", Link(id, True, 0, 0))
        documents = [row for row in named if row.role in READABLE]
        if len(documents) != 1:
            raise
        return documents[0]


def _outgoing(view: View, row: Row) -> list[Neighbour]:
    """The other files that a page links to, and its wiki links that lead nowhere, once each."""
    neighbours: dict[str, Neighbour] = {}
    for link, line in _real_links(view, row):
        ends = view.resolver.resolve(row.path, link)
        for end in ends:
            if end.path != row.path:
                neighbours.setdefault(end.path, _neighbour(end, line))
        if not ends and link.wiki:
            neighbours.setdefault(link.target, Neighbour(link.target, "", "missing", None, line))
    return list(neighbours.values())


def _incoming(view: View, row: Row) -> list[Neighbour]:
    """The other files that link to a page."""
    neighbours = []
    for source in _possible_sources(view, row):
        for link, line in _real_links(view, source):
            if row in view.resolver.resolve(source.path, link):
                neighbours.append(_neighbour(source, line))
                break
    return neighbours


def _possible_sources(view: View, row: Row) -> list[Row]:
    """The files with something that looks like a link to the page."""
    names = {row.name, row.alias}
    paths = []
    for path, packed in view.catalog.links(documents=True):
        targets = (_name(view, path, link) for link in unpack_links(packed))
        if path != row.path and not names.isdisjoint(targets):
            paths.append(path)
    return view.catalog.at(paths)


def _name(view: View, source: str, link: Link) -> str:
    """The name that a link is matched by. For `index.md` and `..`, it is their folder's."""
    name = links.name(link.target)
    if name in ("index", ".", ".."):
        return links.name(view.resolver.places(source, link)[0])
    return name


def _real_links(view: View, row: Row) -> list[tuple[Link, int]]:
    """Each link of a file's current text, with its line. Examples in code are no links."""
    if not row.links:
        return []
    page = as_read(view.layout, row.path, view.page_or_blank(row.path))
    found = links_in(page)
    view.resolver.prepare((row.path, link) for link in found)
    return [(link, line_at(page.text, link.start)) for link in found]


def _neighbour(row: Row, line: int) -> Neighbour:
    return Neighbour(row.id, row.title, row.status, row.path, line)
