"""Reading a file to make its row in the catalog."""

import json
from typing import NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import claims, decisions, links, listing, notes
from brain_git.formats.page import Page
from brain_git.formats.text import fold, one_line
from brain_git.git.entries import EXECUTABLE, FILE, Entry
from brain_git.store.layout import READABLE, Layout, Role, page_id
from brain_git.store.rows import Row, as_read, current_spans, pack_links

_SUMMARY_LENGTH = 200
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Facts(NamedTuple):
    """What a list says of a page."""

    id: str
    title: str
    category: str
    standing: decisions.PageStanding
    tags: list[str]


def role_of(layout: Layout, path: str, entry: Entry) -> Role:
    """A file's role, given that a link or a submodule is never read, whatever its name."""
    role = layout.role(path)
    if entry.mode in (FILE, EXECUTABLE):
        return role
    if role in ("document", "picture"):
        return "picture"
    return "asset"


def bare_row(path: str, entry: Entry, role: Role, alias: str | None = None) -> Row:
    """A row with nothing in it of what the file says."""
    name = links.name(path)
    row_id = page_id(path) if path.endswith(".md") else name
    return Row(path, entry.oid, role, row_id, name, alias)


def describe(layout: Layout, path: str, entry: Entry, role: Role, data: bytes) -> Row:
    """Make a file's row. Its `data` is read only if it is Markdown that someone wrote."""
    if role not in READABLE:
        return bare_row(path, entry, role)
    try:
        page = as_read(layout, path, Page.from_bytes(data))
        is_broken = page.header.error is not None
    except FormatError:
        page = Page("")
        is_broken = True
    name = links.name(path)
    collection = layout.collection(path) if role == "page" else None
    facts = facts_of(layout, path, page)
    return Row(
        path=path,
        blob=entry.oid,
        role=role,
        id=facts.id,
        name=name,
        alias=_alias(page, name),
        collection=collection,
        shard=listing.shard_of(name) if collection else None,
        title=facts.title,
        category=facts.category,
        status=facts.standing.status,
        tags="\n".join(facts.tags),
        summary=_summary(path, page, role, facts.category),
        links=pack_links(_link_candidates(page)),
        header=_encode(page.header.fields),
        broken=is_broken,
        reverses="" if role == "document" else claims.record(page),
        heading=notes.first_heading(page),
        aliases="\n".join(notes.aliases(page)),
        retired=facts.standing.retired,
        successor=facts.standing.successor,
        supersedes="\n".join(facts.standing.supersedes),
        has_list_fields=layout.rules.has_tasks_in_notes and notes.may_have_list_fields(page),
        has_queries=layout.rules.has_queries and notes.may_have_queries(page),
    )


def facts_of(layout: Layout, path: str, page: Page) -> Facts:
    """A page's id, title, category, standing and tags.

    A document's id is its path, since many folders have a `README.md`.
    """
    role = layout.role(path)
    is_record = role in ("page", "document") and decisions.is_record(path, page)
    category = layout.kind(path) or (page.get("category") or page.get("type")).lower()
    is_belief = category in ("decision", "decisions") or layout.collection(path) == layout.pages
    standing = decisions.standing(page, is_record=is_record, is_belief=is_belief)
    if role == "document":
        title = page.get("title") or notes.first_heading(page) or page.get("name") or page_id(path)
        category = "decision" if is_record else "document"
        return Facts(path, title, category, standing, notes.tags(page))
    if layout.rules.has_inline_tags:
        tags = notes.tags(page)
    else:
        tags = notes.without_signs(page.get_list("tags"))
    title = notes.title(page, page_id(path)) if layout.is_note(path) else page.title
    return Facts(page_id(path), title or page_id(path), category, standing, tags)


def _alias(page: Page, name: str) -> str | None:
    """The header's `id` or else its `name`, where that is not the file's own name."""
    for field in ("id", "name"):
        declared = fold(page.get(field))
        if declared and declared != name:
            return declared
    return None


def _link_candidates(page: Page) -> list[links.Link]:
    """Whatever looks like a link in a page's header and current text, even inside code."""
    candidates = links.in_header(page.text, page.header.span)
    for start, end in current_spans(page):
        candidates += links.candidates(page.text, start, end)
    return candidates


def _summary(path: str, page: Page, role: Role, category: str) -> str:
    """One line on a page: how its truth opens, what a record decides, or a description."""
    if role != "document":
        if not page.truth_marker and decisions.is_numbered_record(path, page):
            return decisions.gist(page)
        return listing.summary(page.truth)
    if category == "decision":
        return decisions.decision(page) or _description(page) or decisions.gist(page)
    return _description(page) or listing.summary(notes.visible(page))


def _description(page: Page) -> str:
    return one_line(page.get("description"), _SUMMARY_LENGTH)
