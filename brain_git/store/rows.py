"""What the catalog keeps about one file.

An entity is a page in its own right: a file in a collection, or a folder with an `index.md`.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import yaml_read
from brain_git.formats.text import fold
from brain_git.store.layout import ROOT_PAGES, Layout, Role, page_id

# Links and lists are imported late, since the file hook reads rows and needs neither.
if TYPE_CHECKING:
    from brain_git.formats.links import Link
    from brain_git.formats.page import Page

_COMMENT = r"(?s)<!--(?<!`<!--)(?:(?!<!--).)*?-->"
_LINK_END = re.compile(r"\][\](:]")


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
    has_list_fields: bool = False
    """A list item in it may have a date or a field, and so be a diary entry."""
    has_queries: bool = False
    """It may have a query that selects notes."""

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
INSERT = f"INSERT OR REPLACE INTO files VALUES ({', '.join('?' * len(Row._fields))})"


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


def by_name(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Group rows by their name, and by their alias too if they have one."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.name].append(row)
        if row.alias:
            groups[row.alias].append(row)
    return groups


def as_read(layout: Layout, path: str, page: "Page") -> "Page":
    """A page as its place has it read. A document or a plain note has no timeline of ours."""
    return page.as_note() if layout.is_in_place(path) else page


def page_or_blank(data: bytes) -> "Page":
    """The page that these bytes hold, or a blank one if they cannot be read."""
    from brain_git.formats.page import Page

    try:
        return Page.from_bytes(data)
    except FormatError:
        return Page("")


def links_in(page: "Page") -> list["Link"]:
    """The links that must hold: all but those in the timeline and in a generated list."""
    from brain_git.formats import links

    page_links = links.in_header(page.text, page.header.span)
    for start, end in current_spans(page):
        page_links += links.find(page.text, start, end)
    return page_links


def current_spans(page: "Page") -> list[tuple[int, int]]:
    """Where the truth is, and any text above it or below the timeline that may hold a link."""
    spans = linkable(page)
    if page.truth_marker:
        start = page.header.body_start
        end = page.truth_marker[0]
        if "]" in page.text[start:end]:
            spans.insert(0, (start, end))
    if page.timeline_marker and _LINK_END.search(page.text, page.timeline_marker[1]):
        _, timeline_end = page.entry_spans[-1] if page.entry_spans else page.timeline_marker
        spans.append((timeline_end, len(page.text)))
    return spans


def linkable(page: "Page") -> list[tuple[int, int]]:
    """Where the truth is, without any generated list."""
    from brain_git.formats import listing

    if listing.BLOCK.begin not in page.text:
        return [page.truth_span]
    try:
        block = listing.BLOCK.span(page.text)
    except FormatError:
        block = None
    if not block:
        return [page.truth_span]
    truth_start, truth_end = page.truth_span
    list_start, list_end = block
    if truth_start <= list_start < list_end <= truth_end:
        return [(truth_start, list_start), (list_end, truth_end)]
    return [page.truth_span]


def prose(page: "Page") -> str:
    """What a page's truth says, without comments and generated lists."""
    return without_comments("\n".join(page.text[start:end] for start, end in linkable(page)))


def prose_and_afterword(page: "Page") -> str:
    """A page's `prose`, and then what is written below its timeline."""
    return f"{prose(page).rstrip()}\n\n{without_comments(page.afterword)}"


def is_blank_root(path: str, page: "Page") -> bool:
    """Whether a page is a root page with only its heading, as `init` makes one."""
    return page_id(path) in ROOT_PAGES and bool(re.fullmatch(r"# .*", prose(page).strip()))


def without_comments(text: str) -> str:
    return re.sub(_COMMENT, "", text)


def pack_links(page_links: list["Link"]) -> str:
    """Links as the catalog stores them: a target to a line, a Markdown link's after a `]`."""
    lines = [link.target if link.wiki else f"]{link.target}" for link in page_links]
    return "\n".join(lines)


def unpack_links(packed: str) -> list["Link"]:
    """The links that `pack_links` stored. Their positions are lost."""
    from brain_git.formats import links

    if not packed:
        return []
    unpacked = []
    for line in packed.split("\n"):
        is_wiki = not line.startswith("]")
        unpacked.append(links.Link(line.removeprefix("]"), is_wiki, 0, 0))
    return unpacked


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
    """Whether a page is an entity of the kind `projects`, or its header calls it one."""
    if row.role != "page" or not (is_entity(layout, row.path) or layout.is_note(row.path)):
        return False
    return row.category.lower() in ("project", "projects") or declared_type(row) == "project"
