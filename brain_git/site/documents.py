"""The brain's documents, rendered and linked to one another."""

import posixpath
import zlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from brain_git import progress
from brain_git.errors import FormatError
from brain_git.formats import dates, links, listing
from brain_git.formats.links import Link, Parts
from brain_git.formats.page import TOUCHED, Page
from brain_git.formats.text import clean, fold, one_line, slug
from brain_git.formats.timeline import Entry
from brain_git.git.entries import SYMLINK
from brain_git.knowledge.diary import entries, projects
from brain_git.knowledge.diary.entries import DiaryEntry
from brain_git.knowledge.pages import read
from brain_git.site import figures, markdown
from brain_git.store.layout import READABLE
from brain_git.store.rows import Row, as_read, linkable, project_names, unpack_links
from brain_git.store.view import View

EMBED_DEPTH = 4
PAGE_EMBEDS, SITE_EMBEDS = 10_000_000, 200_000_000
"""How many characters of HTML embeds may add to one page, and to the site."""
_LEAST_EMBED = 5_000
"""What each embed counts for on top of its length."""

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg")
_GROUPS = {"root": "foundation", "boot": "foundation", "diary": "diary", "guide": "guide"}
_IN_HEADING = ("title", "tags", "tag")


class Event(NamedTuple):
    """A timeline entry."""

    time: datetime | None
    stamp: str
    """The time as written, for when it cannot be read."""
    kind: str
    summary: Markup
    source: str
    reverses: Markup
    reinstates: Markup


@dataclass(eq=False)
class Document:
    row: Row
    url: str
    """From the site's top."""
    group: str
    """What it is listed and coloured under."""
    title: str
    html: Markup = field(default_factory=Markup)
    text: str = ""
    """What a reader sees, without markup."""
    summary: str = ""
    headings: list[markdown.Heading] = field(default_factory=list)
    properties: dict[str, list[Markup]] = field(default_factory=dict)
    """The header of a note or of a document that is read in place."""
    events: list[Event] = field(default_factory=list)
    """Newest first."""
    covers: list[str] = field(default_factory=list)
    updated: datetime | None = None
    problem: str = ""
    task: DiaryEntry | None = None
    project: "Document | None" = None
    successor: "Document | None" = None
    links: list["Document"] = field(default_factory=list)
    backlinks: list["Document"] = field(default_factory=list)

    @property
    def status(self) -> str:
        """Empty if there is nothing to say. A successor is named apart."""
        status = self.row.status.partition(" by ")[0] if self.row.successor else self.row.status
        return "" if status == "active" else one_line(status, 40)


@dataclass
class Library:
    documents: dict[str, Document]
    """By path."""
    pictures: dict[str, bytes] = field(default_factory=dict)
    """By address."""
    problems: list[str] = field(default_factory=list)


def load(view: View) -> Library:
    rows = view.catalog.with_role(READABLE)
    library = Library(_addressed(view, rows), problems=read.unreadable(view))
    view.resolver.prepare((row.path, link) for row in rows for link in unpack_links(row.links))
    _date_tasks(view, library)
    embeds = _Embeds(view, library)
    for document in progress.track(library.documents.values(), "Rendering pages", len(rows)):
        try:
            _fill(view, library, document, embeds)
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


def _addressed(view: View, rows: list[Row]) -> dict[str, Document]:
    names = addresses([row.id for row in rows], [row.path for row in rows])
    return {
        row.path: Document(
            row, f"pages/{name}.html", _group(view, row), listing.unlinked(row.title)
        )
        for row, name in zip(rows, names, strict=True)
    }


def _group(view: View, row: Row) -> str:
    """A note with no category goes under its top folder."""
    if name := _GROUPS.get(row.role) or listing.unlinked(row.category):
        return name
    inside = view.layout.vault and view.layout.vault.inside(row.path)
    return inside.partition("/")[0] if inside and "/" in inside else "other"


def _date_tasks(view: View, library: Library) -> None:
    """Give each diary entry its state, its date and its project."""
    if not (tasks := entries.entries(view)):
        return
    known = projects.rows(view)
    named = {name: row for row in known for name in project_names(row)}
    named |= {fold(row.id): row for row in known}
    for task in tasks:
        document = library.documents[task.path]
        document.task = task
        if row := named.get(fold(task.project or "")):
            document.project = library.documents[row.path]
        elif task.project:
            document.project = _Targets(view, library, document).find(
                Link(task.project, True, 0, 0)
            )


def _read(view: View, row: Row) -> Page:
    page = Page.from_bytes(view.snapshot.content(row.path, row.blob), row.path)
    return as_read(view.layout, row.path, page)


def _body(page: Page, targets: "_Targets") -> markdown.Body:
    truth = clean("".join(page.text[slice(*span)] for span in linkable(page)))
    return markdown.Body(truth, targets)


def _fill(view: View, library: Library, document: Document, embeds: "_Embeds") -> None:
    row, page = document.row, _read(view, document.row)
    present = _Targets(view, library, document)
    body = _body(page, present)
    document.title = body.drop_title(row.title)
    document.html = embeds.page(document, body)
    document.text, document.headings = body.text, body.headings
    document.summary = one_line(body.lead[:400], 200)
    if row.role == "document" and (row.category == "decision" or page.get("description")):
        document.summary = markdown.render_line(row.summary, present).striptags()
    # Links in the timeline are shown, but make no backlink and no edge in the graph.
    past = _Targets(view, library, document)
    document.events = [_event(entry, past) for entry in reversed(page.entries)]
    if row.role == "document" or (view.layout.is_note(row.path) and not page.truth_marker):
        document.properties = _properties(page, past)
    for link in links.in_header(page.text, page.header.span):
        present.find(link)
    if successor := view.resolver.successor(row):
        document.successor = library.documents.get(successor.path)
    reached = [*present.reached, document.project]
    document.links = [one for one in dict.fromkeys(reached) if one and one is not document]
    document.covers = page.get_list("covers")
    stamps = [page.get(name) for name in TOUCHED]
    stamps.insert(1, page.entries[-1].get("time") if page.entries else "")
    times = (dates.parse_time(stamp, view.now.tzinfo) for stamp in stamps if stamp)
    document.updated = next(filter(None, times), None)
    if page.header.error:
        raise page.header.error.at(row.path)


def _event(entry: Entry, targets: "_Targets") -> Event:
    summary, reverses, reinstates = (
        markdown.render_line(entry.get(key), targets)
        for key in ("summary", "reverses", "reinstates")
    )
    time, stamp = dates.parse_time(entry.get("time")), entry.get("time")
    return Event(time, stamp, entry.kind, summary, entry.get("source"), reverses, reinstates)


def _properties(page: Page, targets: "_Targets") -> dict[str, list[Markup]]:
    def texts(value: Any) -> list[str]:
        if isinstance(value, dict):
            return [f"{key}: {', '.join(texts(inner))}" for key, inner in value.items()]
        if isinstance(value, list):
            # YAML reads a link without quotes as a list in a list.
            if len(value) == 1 and isinstance(value[0], list) and len(texts(value[0])) == 1:
                return [f"[[{texts(value[0])[0].strip('[]')}]]"]
            return [text for item in value for text in texts(item)]
        return [str(value)] if value else []

    return {
        key: [markdown.render_line(text, targets) for text in values]
        for key, value in page.header.fields.items()
        if key not in _IN_HEADING and (values := texts(value))
    }


class _Targets:
    def __init__(self, view: View, library: Library, source: Document) -> None:
        self._view, self._library, self._row = view, library, source.row
        self.reached: dict[Document, None] = {}
        vault = view.layout.vault if source.row.role in ("page", "diary") else None
        self.in_vault = vault is not None
        self.breaks = vault is not None and not vault.strict_line_breaks

    def find(self, link: Link) -> Document | None:
        rows = self._view.resolver.resolve(self._row.path, link)
        found = list(filter(None, (self._library.documents.get(row.path) for row in rows)))
        self.reached |= dict.fromkeys(found)
        return found[0] if found else None

    def page(self, link: Link) -> tuple[str, str] | None:
        found = self.find(link)
        return (posixpath.basename(found.url), listing.unlinked(found.row.title)) if found else None

    def picture(self, link: Link) -> str | None:
        rows = self._view.resolver.resolve(self._row.path, link)
        return next(filter(None, map(self._picture, rows)), None)

    def _picture(self, row: Row) -> str | None:
        suffix, snapshot = posixpath.splitext(row.path)[1].lower(), self._view.snapshot
        address = f"pictures/{row.blob[:16]}{suffix}"
        if address not in self._library.pictures:
            entry = snapshot.entry(row.path) if suffix in _PICTURES else None
            if not entry or entry.mode == SYMLINK:
                return None
            if suffix == ".svg":
                return figures.drawing(snapshot.content(row.path, entry.oid))
            self._library.pictures[address] = snapshot.content(row.path, entry.oid)
        return f"../{address}"

    def has_file(self, link: Link) -> bool:
        return bool(self._view.resolver.resolve(self._row.path, link))

    def has_tag(self, tag: str) -> bool:
        return f"\n{fold(tag)}\n" in f"\n{fold(self._row.tags)}\n"

    def note(self, message: str) -> None:
        if message not in self._library.problems:
            self._library.problems.append(message)


class _Embeds:
    """Shows one document inside another. Only the library's can be, so none that is left out."""

    def __init__(self, view: View, library: Library) -> None:
        self._view, self._library = view, library
        self._bodies: dict[Document, markdown.Body] = {}
        self._spent = self._limit = 0

    def page(self, document: Document, body: markdown.Body) -> Markup:
        self._limit = min(self._spent + PAGE_EMBEDS, SITE_EMBEDS)
        return body.html(partial(self._embed, [(document, "")]))

    def _embed(self, around: list[tuple[Document, str]], link: Link, parts: Parts) -> str:
        """`around` has the documents and anchors that this one is shown inside, outermost first."""
        host, anchor = around[-1][0], markdown.place(parts)
        targets = _Targets(self._view, self._library, host)
        document = (link.target and targets.find(link)) or host
        home, body = posixpath.basename(document.url), self._body(document)
        if not body.has(anchor):
            inside = Markup('<p class="soft">It has no part called “{}”.</p>')
            inside = inside.format(parts.heading or parts.block)
        elif (document, anchor) in around or len(around) > EMBED_DEPTH:
            inside = Markup()
        elif self._spent >= self._limit:
            targets.note("there is too much embedded text, so some embeds are only links")
            inside = Markup()
        else:
            path = [*around, (document, anchor)]
            self._spent += _LEAST_EMBED
            inside = body.html(partial(self._embed, path), anchor, home)
            self._spent += len(inside)
        words = listing.unlinked(document.row.title)
        title = f'<a href="{escape(markdown.address(home, parts))}">{escape(words)}</a>'
        if document.row.retired:
            title += f' <span class="pill" data-tone="warn">{escape(document.status)}</span>'
        return f'<div class="embed"><p class="title">{title}</p>{inside}</div>'

    def _body(self, document: Document) -> markdown.Body:
        if document not in self._bodies:
            try:
                page = _read(self._view, document.row)
            except FormatError:
                page = Page("")  # Its own screen says why.
            self._bodies[document] = _body(page, _Targets(self._view, self._library, document))
            self._bodies[document].drop_title(document.row.title)
        return self._bodies[document]
