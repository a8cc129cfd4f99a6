"""The brain's documents, rendered and linked to one another."""

from contextlib import closing
from typing import Any

from markupsafe import Markup

from brain_git import progress
from brain_git.errors import FormatError
from brain_git.formats import dates, links, listing
from brain_git.formats.links import Link
from brain_git.formats.mask import Mask
from brain_git.formats.page import TOUCHED, Page
from brain_git.formats.text import fold, one_line
from brain_git.formats.timeline import Entry
from brain_git.pages import read
from brain_git.pages.diary import entries, projects
from brain_git.site import markdown
from brain_git.site.documents import Document, Event, Library, addresses
from brain_git.site.embeds import Embeds
from brain_git.site.targets import Targets, read_page
from brain_git.store.layout import READABLE
from brain_git.store.rows import Row, project_names, unpack_links
from brain_git.store.view import View

_GROUPS = {"root": "foundation", "boot": "foundation", "diary": "diary", "guide": "guide"}
_IN_HEADING = ("title", "tags", "tag")


def load(view: View, mask: Mask) -> Library:
    rows = view.catalog.with_role(READABLE)
    library = Library(_addressed(view, rows), mask, problems=read.unreadable(view))
    view.resolver.prepare((row.path, link) for row in rows for link in unpack_links(row.links))
    _date_tasks(view, library)
    embeds = Embeds(view, library)
    with closing(library.figures):
        for document in progress.track(library.documents.values(), "Rendering pages", len(rows)):
            try:
                _fill(view, library, document, embeds)
            except FormatError as error:
                document.problem = f"{error.message}; {error.hint}"
            for other in document.links:
                other.backlinks.append(document)
    return library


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
    inside = view.layout.from_link_root(row.path)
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
            document.project = Targets(view, library, document).find(Link(task.project, True, 0, 0))


def _fill(view: View, library: Library, document: Document, embeds: Embeds) -> None:
    row, page = document.row, read_page(view, document.row)
    present = Targets(view, library, document)
    body = present.body(page)
    document.title = body.drop_title(row.title)
    document.html = embeds.page(document, body)
    document.text, document.headings = body.text, body.headings
    document.summary = one_line(body.lead[:400], 200)
    if row.role == "document" and (row.category == "decision" or page.get("description")):
        document.summary = markdown.render_line(row.summary, present).striptags()
    # Links in the timeline are shown, but make no backlink and no edge in the graph.
    past = Targets(view, library, document)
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


def _event(entry: Entry, targets: Targets) -> Event:
    summary, reverses, reinstates = (
        markdown.render_line(entry.get(key), targets)
        for key in ("summary", "reverses", "reinstates")
    )
    time, stamp = dates.parse_time(entry.get("time")), entry.get("time")
    return Event(time, stamp, entry.kind, summary, entry.get("source"), reverses, reinstates)


def _properties(page: Page, targets: Targets) -> dict[str, list[Markup]]:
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
