"""What the catalog keeps about one file.

An entity is a page in its own right: a file in a collection, or a folder with an `index.md`.
"""

import json
import posixpath
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import claims, decisions, links, listing, notes, yaml_read
from brain_git.formats.page import Page
from brain_git.formats.text import fold, one_line
from brain_git.git.entries import EXECUTABLE, FILE, Entry
from brain_git.store.layout import READABLE, ROOT_PAGES, Layout, Role, page_id

_COMMENT = re.compile(r"<!--(?<!`<!--)(?:(?!<!--).)*?-->", re.S)
_LINK_END = re.compile(r"\][\](:]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Row(NamedTuple):
    path: str
    blob: str
    role: Role
    id: str
    name: str
    """What links to the file are matched against."""
    alias: str | None = None
    """A second name: the header's `id` or else `name`, where that is not the file's."""
    collection: str | None = None
    shard: int | None = None
    title: str = ""
    category: str = ""
    status: str = ""
    tags: str = ""
    """One to a line."""
    summary: str = ""
    links: str = ""
    """Link candidates of the current text, one to a line. See `pack_links`."""
    header: str = "{}"
    """As JSON."""
    broken: bool = False
    """The file or its header cannot be read; the other columns hold what could be."""
    reverses: str = ""
    """The timeline's reversals and reinstatements. See `claims.events`."""
    heading: str = ""
    """The first H1."""
    aliases: str = ""
    """The header's other names for it, one to a line."""
    retired: bool = False
    """It is archived, superseded or rejected, and must not be served as current.

    Every reader asks this, never the status. `decisions.standing` says which words retire a page,
    and `succession.settle` adds the records that another one supersedes.
    """
    successor: str = ""
    """What replaced it, as it names that. `Resolver.successor` finds the file."""
    supersedes: str = ""
    """The records that it replaces, as it names them, one to a line."""
    own_status: str = ""
    """The status that the file gives itself, if another record has retired it."""

    @property
    def alias_list(self) -> list[str]:
        return self.aliases.split("\n") if self.aliases else []

    @property
    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(self.header)
        return fields

    @property
    def tag_list(self) -> list[str]:
        return self.tags.split("\n") if self.tags else []


COLUMNS = ", ".join(Row._fields).replace("header", "json(header)")
"""The SQL that selects a row. `json` raises on a damaged header, so the catalog is rebuilt."""


@dataclass(frozen=True)
class ListedPage:
    """What every answer that lists pages says of each."""

    id: str
    title: str
    category: str
    """For what is not a page: `root`, `diary`, `guide`, `skill`, or else `document` or,
    for a decision record that is read in place, `decision`."""
    status: str
    tags: list[str]
    path: str


def role_of(layout: Layout, path: str, entry: Entry) -> Role:
    """A link or a submodule is never read as a document, whatever its name."""
    role = layout.role(path)
    if entry.mode in (FILE, EXECUTABLE):
        return role
    return "picture" if role in ("document", "picture") else "asset"


def bare_row(path: str, entry: Entry, role: Role, alias: str | None = None) -> Row:
    """A row with nothing in it of what the file says."""
    name = links.name(path)
    return Row(path, entry.oid, role, page_id(path) if path.endswith(".md") else name, name, alias)


def describe(layout: Layout, path: str, entry: Entry, role: Role, data: bytes) -> Row:
    """A file's row. `data` matters only for a document."""
    if role not in READABLE:
        return bare_row(path, entry, role)
    name = links.name(path)
    try:
        page, unreadable = as_read(layout, path, Page.from_bytes(data)), False
    except FormatError:
        page, unreadable = Page(""), True
    names = (fold(page.get(field)) for field in ("id", "name"))
    collection = layout.collection(path) if role == "page" else None
    found = links.in_header(page.text, page.header.span)
    found += [link for span in _current(page) for link in links.candidates(page.text, *span)]
    facts = facts_of(layout, path, page)
    return Row(
        path,
        entry.oid,
        role,
        facts.id,
        name,
        next((declared for declared in names if declared and declared != name), None),
        collection,
        listing.shard_of(name) if collection else None,
        facts.title,
        facts.category,
        facts.standing.status,
        "\n".join(facts.tags),
        _summary(page, facts) if role == "document" else listing.summary(page.truth),
        pack_links(found),
        _encode(page.header.fields),
        unreadable or page.header.error is not None,
        "" if role == "document" else claims.record(page),
        notes.first_heading(page),
        "\n".join(notes.aliases(page)),
        facts.standing.retired,
        facts.standing.successor,
        "\n".join(facts.standing.supersedes),
    )


class Facts(NamedTuple):
    """What a list says of a page."""

    id: str
    title: str
    category: str
    standing: decisions.Standing
    tags: list[str]


def facts_of(layout: Layout, path: str, page: Page) -> Facts:
    """A document goes by its path, since many folders have a `README.md`."""
    role = layout.role(path)
    is_record = role in ("page", "document") and decisions.is_record(path, page)
    category = layout.kind(path) or (page.get("category") or page.get("type")).lower()
    is_belief = category in ("decision", "decisions") or layout.collection(path) == layout.pages
    standing = decisions.standing(page, is_record=is_record, is_belief=is_belief)
    if role == "document":
        title = page.get("title") or notes.first_heading(page) or page.get("name") or page_id(path)
        return Facts(path, title, "decision" if is_record else role, standing, notes.tags(page))
    tags = notes.tags(page) if layout.rules.has_inline_tags else page.get_list("tags")
    title = notes.title(page, page_id(path)) if layout.is_note(path) else page.title
    return Facts(page_id(path), title or page_id(path), category, standing, tags)


def _summary(page: Page, facts: Facts) -> str:
    """What a record decides, or what a document says of itself."""
    decided = decisions.decision(page) if facts.category == "decision" else ""
    return decided or one_line(page.get("description"), 200) or listing.summary(notes.visible(page))


def as_read(layout: Layout, path: str, page: Page) -> Page:
    """In a document or a plain note, a list of dates under "Timeline" is text like any other."""
    return page.as_note() if layout.is_in_place(path) else page


def page_or_blank(data: bytes) -> Page:
    """The page that these bytes hold, or a blank one if they cannot be read."""
    try:
        return Page.from_bytes(data)
    except FormatError:
        return Page("")


def links_in(page: Page) -> list[links.Link]:
    """The links that must hold: all but those in the timeline and in a generated list."""
    found = links.in_header(page.text, page.header.span)
    return found + [link for span in _current(page) for link in links.find(page.text, *span)]


def _current(page: Page) -> list[tuple[int, int]]:
    """The truth, and whatever was written above it or below the timeline."""
    spans, text = linkable(page), page.text
    if page.truth_marker and text.find("]", page.header.body_start, page.truth_marker[0]) >= 0:
        spans.insert(0, (page.header.body_start, page.truth_marker[0]))
    if page.timeline_marker and _LINK_END.search(text, page.timeline_marker[1]):
        end = page.entry_spans[-1][1] if page.entry_spans else page.timeline_marker[1]
        spans.append((end, len(text)))
    return spans


def linkable(page: Page) -> list[tuple[int, int]]:
    """Where the truth is, without any generated list."""
    start, end = page.truth_span
    if listing.BLOCK.begin not in page.text:
        return [(start, end)]
    try:
        block = listing.BLOCK.span(page.text)
    except FormatError:
        block = None
    if not block or not start <= block[0] < block[1] <= end:
        return [(start, end)]
    return [(start, block[0]), (block[1], end)]


def prose(page: Page) -> str:
    """What a page's truth says, without comments and generated lists."""
    return without_comments("\n".join(page.text[start:end] for start, end in linkable(page)))


def prose_and_afterword(page: Page) -> str:
    return f"{prose(page).rstrip()}\n\n{without_comments(page.afterword)}"


def is_blank_root(path: str, page: Page) -> bool:
    """As `init` makes one: it has only its heading."""
    return page_id(path) in ROOT_PAGES and bool(re.fullmatch(r"# .*", prose(page).strip()))


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def pack_links(found: list[links.Link]) -> str:
    """A wiki link is stored as its target, a Markdown link after a `]`. Positions are not kept."""
    return "\n".join([link.target if link.wiki else f"]{link.target}" for link in found])


def unpack_links(packed: str) -> list[links.Link]:
    lines = packed.split("\n") if packed else ()
    return [links.Link(line.removeprefix("]"), not line.startswith("]"), 0, 0) for line in lines]


def home(path: str) -> str:
    """What moves when a page does: its file, or the folder that it is the index of."""
    return path.removesuffix("/index.md")


def is_entity(layout: Layout, path: str) -> bool:
    """Whether a page is more than one of the documents in another's folder."""
    return posixpath.dirname(home(path)) == layout.collection(path)


def declared_type(row: Row) -> str:
    """What a page's header says that it is, which may not be the kind that it is filed under."""
    fields = row.fields
    return yaml_read.as_text(fields.get("type") or fields.get("category")).strip().lower()


def project_names(row: Row) -> set[str]:
    """What diary entries may call a project, folded. One renamed by hand keeps its header's id."""
    return {fold(name) for name in (row.id, row.alias, *row.alias_list) if name}


def is_project(layout: Layout, row: Row) -> bool:
    """An entity of the kind `projects`, or any whose header calls it a project."""
    if row.role != "page" or not (is_entity(layout, row.path) or layout.is_note(row.path)):
        return False
    return row.category.lower() in ("project", "projects") or declared_type(row) == "project"
