"""The brain's documents, rendered and linked to one another."""

from collections.abc import Collection, Iterator
from contextlib import closing
from datetime import datetime
from typing import Any

from markupsafe import Markup

from brain_git import progress
from brain_git.errors import FormatError
from brain_git.formats import dates, decisions, links, listing
from brain_git.formats.links import Link
from brain_git.formats.page import TOUCHED, Page
from brain_git.formats.text import fold, one_line
from brain_git.pages import read
from brain_git.pages.diary import entries, projects
from brain_git.site import timelines
from brain_git.site.documents import Document, Library, addresses
from brain_git.site.embeds import Embeds
from brain_git.site.markdown.inline import render_line
from brain_git.site.sharing import Sharing
from brain_git.site.targets import DocumentTargets, as_page
from brain_git.store.layout import READABLE
from brain_git.store.rows import Row, project_names, unpack_links
from brain_git.store.view import View

_GROUPS = {"root": "foundation", "boot": "foundation", "diary": "diary", "guide": "guide"}
_IN_HEADING = ("title", "tags", "tag")
_SUMMARY_WIDTH = 200


def load(brain: Sharing, likely_wrong: Collection[str], tip: str) -> Library:
    """Render every document that may be shown, and link them to one another.

    `likely_wrong` has paths of pages. `tip` is the revision up to which renames are followed.
    """
    view = brain.shown
    rows = view.catalog.with_role(READABLE)
    library = Library(_addressed(view, rows), brain.mask, problems=read.unreadable(view))
    for path in likely_wrong:
        library.documents[path].is_likely_wrong = True
    view.resolver.prepare(_all_links(rows))
    _attach_tasks(view, library)
    embeds = Embeds(view, library)
    contents = list(view.snapshot.contents([(row.path, row.blob) for row in rows]))
    files = zip(library.documents.values(), contents, strict=True)
    with_timelines = {}
    with closing(library.figures):
        for document, data in progress.track(files, "Rendering pages", len(rows)):
            try:
                page = as_page(view, document.row, data)
                if page.entries or page.get_list("covers"):  # Confirmations are events too.
                    with_timelines[document] = page
                _fill(view, library, document, page, embeds)
            except FormatError as error:
                document.problem = f"{error.message}; {error.hint}"
            for other in document.links:
                other.backlinks.append(document)
        timelines.fill(brain, library, with_timelines, tip)
    return library


def _all_links(rows: list[Row]) -> Iterator[tuple[str, Link]]:
    """Each link in these files, with the path of the file that has it."""
    for row in rows:
        for link in unpack_links(row.links):
            yield row.path, link


def _addressed(view: View, rows: list[Row]) -> dict[str, Document]:
    """A document for each row, by path, with an address but no content yet."""
    names = addresses([row.id for row in rows], [row.path for row in rows])
    documents = {}
    for row, name in zip(rows, names, strict=True):
        title = listing.unlinked(row.title)
        documents[row.path] = Document(row, f"pages/{name}.html", _folder(view, row), title)
    return documents


def _folder(view: View, row: Row) -> tuple[str, ...]:
    """The list that a document goes in: that of its role, of its folder, or of its category.

    A note stays in its folder, whatever its `type`.
    """
    if row.role in _GROUPS:
        return (_GROUPS[row.role],)
    category = listing.unlinked(row.category)
    if row.role == "document" and category != "decision":
        return tuple(row.path.split("/")[:-1]) or (category,)
    if category and not view.layout.is_note(row.path):
        return (category,)
    folders = (view.layout.from_link_root(row.path) or "").split("/")[:-1]
    return tuple(folders) or ("other",)


def _attach_tasks(view: View, library: Library) -> None:
    """Give each diary entry its state, its date and its project."""
    tasks = entries.entries(view)
    if not tasks:
        return
    projects_by_name = _projects_by_name(view)
    for task in tasks:
        document = library.documents[task.path]
        document.task = task
        project = projects_by_name.get(fold(task.project or ""))
        if project:
            document.project = library.documents[project.path]
        elif task.project:
            link = Link(task.project, wiki=True, start=0, end=0)
            document.project = DocumentTargets(view, library, document).find(link)


def _projects_by_name(view: View) -> dict[str, Row]:
    """Each project under all of its names. An id wins over another project's title or alias."""
    rows = projects.rows(view)
    by_name = {}
    for row in rows:
        by_name.update(dict.fromkeys(project_names(row), row))
    return by_name | {fold(row.id): row for row in rows}


def _fill(view: View, library: Library, document: Document, page: Page, embeds: Embeds) -> None:
    """Render one document. If its header is broken, raise after filling in all the rest."""
    row = document.row
    targets = DocumentTargets(view, library, document)
    body = targets.body(page)
    document.title = body.drop_title(row.title)
    document.html = embeds.page(document, body)
    document.text = body.text
    document.headings = body.headings
    document.summary = one_line(body.lead[: 2 * _SUMMARY_WIDTH], _SUMMARY_WIDTH)
    if _has_own_summary(row, page):
        document.summary = render_line(row.summary, targets).striptags()

    is_plain_note = view.layout.is_note(row.path) and not page.truth_marker
    if row.role == "document" or is_plain_note:
        document.properties = _properties(page, DocumentTargets(view, library, document))

    for link in links.in_header(page.text, page.header.span):
        targets.find(link)  # This adds it to `targets.reached`.
    reached = dict.fromkeys([*targets.reached, document.project])
    document.links = [other for other in reached if other and other is not document]
    successor = view.resolver.successor(row)
    if successor:
        document.successor = library.documents.get(successor.path)
    document.covers = page.get_list("covers")
    document.updated = _last_update(view, page)
    if page.header.error:
        raise page.header.error.at(row.path)


def _has_own_summary(row: Row, page: Page) -> bool:
    """Whether the catalog has a better summary than the first paragraph, such as a decision."""
    if row.role == "document":
        return row.category == "decision" or bool(page.get("description"))
    return not page.truth_marker and decisions.is_numbered_record(row.path, page)


def _last_update(view: View, page: Page) -> datetime | None:
    """When a page last changed: by its main stamp, else its last entry, else another stamp."""
    stamps = [page.get(name) for name in TOUCHED]
    if page.entries:
        stamps.insert(1, page.entries[-1].get("time"))
    for stamp in filter(None, stamps):
        time = dates.parse_time(stamp, view.now.tzinfo)
        if time:
            return time
    return None


def _properties(page: Page, targets: DocumentTargets) -> dict[str, list[Markup]]:
    """The fields of a header that have a value and are not in the page's heading, as HTML."""
    properties = {}
    for key, value in page.header.fields.items():
        texts = _as_texts(value)
        if texts and key not in _IN_HEADING:
            properties[key] = [render_line(text, targets) for text in texts]
    return properties


def _as_texts(value: Any) -> list[str]:
    """A YAML value as a flat list of lines."""
    if isinstance(value, dict):
        return [f"{key}: {', '.join(_as_texts(inner))}" for key, inner in value.items()]
    if not isinstance(value, list):
        return [str(value)] if value else []
    texts = []
    for item in value:
        texts += _as_texts(item)
    # YAML reads a link without quotes as a list in a list.
    if len(value) == 1 and isinstance(value[0], list) and len(texts) == 1:
        return [f"[[{texts[0].strip('[]')}]]"]
    return texts
