"""The brain's documents, rendered and linked to one another."""

import posixpath
import zlib
from base64 import b64encode
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from markupsafe import Markup

from brain_git import progress
from brain_git.errors import FormatError
from brain_git.formats import dates, diary
from brain_git.formats.links import Link
from brain_git.formats.page import TOUCHED, Page
from brain_git.formats.text import clean, slug
from brain_git.formats.timeline import Entry
from brain_git.git.entries import SYMLINK
from brain_git.knowledge.pages import read
from brain_git.site import markdown
from brain_git.store.layout import READABLE
from brain_git.store.rows import Row, as_read, linkable, unpack_links
from brain_git.store.view import View

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")
_GROUPS = {"root": "foundation", "boot": "foundation", "diary": "diary", "guide": "guide"}


class Event(NamedTuple):
    """A timeline entry."""

    time: datetime | None
    stamp: str
    """The time as written, for when it cannot be read."""
    kind: str
    summary: Markup
    source: str
    reverses: str
    reinstates: str


@dataclass(eq=False)
class Document:
    row: Row
    url: str
    """From the site's top."""
    body: markdown.Rendered = field(default_factory=lambda: markdown.Rendered(Markup(), "", []))
    events: list[Event] = field(default_factory=list)
    """Newest first."""
    covers: list[str] = field(default_factory=list)
    updated: datetime | None = None
    problem: str = ""
    links: list["Document"] = field(default_factory=list)
    backlinks: list["Document"] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.row.title

    @property
    def group(self) -> str:
        """What it is listed and coloured under."""
        return _GROUPS.get(self.row.role) or self.row.category or "other"

    @property
    def summary(self) -> str:
        return self.row.summary.replace("`", "").replace("**", "")


@dataclass
class Library:
    documents: dict[str, Document]
    """By path."""
    pictures: dict[str, bytes] = field(default_factory=dict)
    """By address."""
    problems: list[str] = field(default_factory=list)


def load(view: View) -> Library:
    rows = view.catalog.with_role(READABLE)
    library = Library(_addressed(rows), problems=read.unreadable(view))
    view.resolver.prepare((row.path, link) for row in rows for link in unpack_links(row.links))
    for document in progress.track(library.documents.values(), "Rendering pages", len(rows)):
        try:
            _fill(view, library, document)
        except FormatError as error:
            document.problem = f"{error.message}; {error.hint}"
        for other in document.links:
            other.backlinks.append(document)
    return library


def addresses(names: list[str], keys: list[str]) -> list[str]:
    """A safe, distinct file name for each name. A clash adds a hash of the key."""
    slugs = [slug(name)[:50] or "untitled" for name in names]
    uses = Counter(slugs)
    return [
        f"{name}.{zlib.crc32(key.encode(errors='replace')):08x}" if uses[name] > 1 else name
        for name, key in zip(slugs, keys, strict=True)
    ]


def _addressed(rows: list[Row]) -> dict[str, Document]:
    names = addresses([row.id for row in rows], [row.path for row in rows])
    return {
        row.path: Document(row, f"pages/{name}.html") for row, name in zip(rows, names, strict=True)
    }


def _fill(view: View, library: Library, document: Document) -> None:
    path = document.row.path
    page = Page.from_bytes(view.snapshot.content(path, document.row.blob), path)
    page = as_read(view.layout, path, page)
    truth = clean("".join(page.text[slice(*span)] for span in linkable(page)))
    present = _Targets(view, library, document)
    document.body = markdown.render(truth, document.title, present)
    if document.row.role == "diary" and (project := diary.project(page.header.fields)):
        present.page(Link(project, True, 0, 0))
    document.links = list(present.reached)
    # Links in the timeline are shown, but make no backlink and no edge in the graph.
    past = _Targets(view, library, document)
    document.events = [_event(entry, past) for entry in reversed(page.entries)]
    document.covers = page.get_list("covers")
    stamps = [page.get(name) for name in TOUCHED]
    stamps.insert(1, page.entries[-1].get("time") if page.entries else "")
    times = (dates.parse_time(stamp, view.now.tzinfo) for stamp in stamps if stamp)
    document.updated = next(filter(None, times), None)
    if page.header.error:
        raise page.header.error.at(path)


def _event(entry: Entry, targets: "_Targets") -> Event:
    return Event(
        dates.parse_time(entry.get("time")),
        entry.get("time"),
        entry.kind,
        markdown.render_line(entry.get("summary"), targets),
        *map(entry.get, ("source", "reverses", "reinstates")),
    )


class _Targets:
    def __init__(self, view: View, library: Library, source: Document) -> None:
        self._view, self._library, self._source = view, library, source
        self.reached: dict[Document, None] = {}

    def page(self, link: Link) -> tuple[str, str] | None:
        rows = self._view.resolver.resolve(self._source.row.path, link)
        found = list(filter(None, (self._library.documents.get(row.path) for row in rows)))
        self.reached |= {document: None for document in found if document is not self._source}
        return (posixpath.basename(found[0].url), found[0].title) if found else None

    def picture(self, link: Link) -> str | None:
        snapshot = self._view.snapshot
        for row in self._view.resolver.resolve(self._source.row.path, link):
            suffix, entry = posixpath.splitext(row.path)[1].lower(), snapshot.entry(row.path)
            if not entry or entry.mode == SYMLINK:
                continue
            if suffix == ".svg":
                # As a file of its own, it could be opened as a page and run its scripts.
                drawing = b64encode(snapshot.content(row.path, entry.oid)).decode()
                return f"data:image/svg+xml;base64,{drawing}"
            if suffix in _PICTURES:
                address = f"pictures/{entry.oid[:16]}{suffix}"
                self._library.pictures[address] = snapshot.content(row.path, entry.oid)
                return f"../{address}"
        return None
