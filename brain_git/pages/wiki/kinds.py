"""Kinds: the wiki's folders. Each one's `index.md` says what belongs there."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from brain_git.errors import NotFoundError, UsageError, errors_in, one_of, suggest
from brain_git.formats import frontmatter, listing, yaml_read, yaml_write
from brain_git.formats.categories import STATUSES
from brain_git.formats.page import OVER, UNDER_WAY, Page
from brain_git.formats.text import fold, in_style_of, one_line, slug
from brain_git.formats.trailers import Record
from brain_git.pages import create, edit
from brain_git.rules import kinds
from brain_git.store.change import Change
from brain_git.store.rows import is_entity
from brain_git.store.view import View

_FIELD = re.compile(r"[^\W\d][\w-]{0,59}")
_SHAPE = (
    "One entity to a file, or to a folder with an `index.md` once it needs several documents. "
    "Each should have the `fields` that this file's header names, if it names any."
)


class Kind(NamedTuple):
    """A kind of entity."""

    name: str
    description: str
    fields: list[str]
    entity_count: int
    path: str


def list_kinds(view: View) -> list[Kind]:
    """Every kind of the wiki, by name."""
    view.require_brain()
    return [_kind(view, name) for name in create.kinds(view)]


def _kind(view: View, name: str) -> Kind:
    """A kind, with what its `index.md` says of it if it has one."""
    folder = f"{view.layout.wiki}/{name}"
    entity_count = sum(is_entity(view.layout, path) for path in view.catalog.paths_in(folder))
    guides = view.catalog.at([view.layout.index_of(folder)])
    if not guides:
        return Kind(name, "", [], entity_count, folder)
    guide = guides[0]
    description = yaml_read.as_text(guide.fields.get("description"))
    if not description and not guide.broken:
        prose = listing.BLOCK.before(view.page(guide.path).truth)
        description = listing.summary(prose)
    return Kind(name, description, kinds.fields(guide), entity_count, folder)


def find(view: View, name: str) -> str:
    """The kind with this name in any letter case, as its folder spells it."""
    known = create.kinds(view)
    for kind in known:
        if fold(kind) == fold(name.strip()):
            return kind
    hint = suggest(name, known, "make it with `git brain wiki add-kind`")
    raise NotFoundError(f"there is no kind {name!r}", hint)


def add_kind(
    view: View, name: str, description: str, fields: Sequence[str] | None = None
) -> Change:
    """Describe a kind. One that exists keeps its prose, and its fields unless given others."""
    description = one_line(edit.required("description", description))
    known = {fold(kind): kind for kind in create.kinds(view)}
    name = known.get(fold(name.strip())) or _check_name(name.strip())
    path = view.layout.index_of(f"{view.layout.wiki}/{name}")
    header: dict[str, yaml_write.Value | None] = {"description": description}
    if fields is not None:
        header["fields"] = list(dict.fromkeys(map(check_field, fields))) or None
    is_new = not view.snapshot.exists(path)
    verb = "add" if is_new else "describe"
    change = Change(f"wiki: {verb} the kind {name}", record=Record("wiki add-kind"))
    page = _blank(view, name) if is_new else edit.open_page(view, path)
    with errors_in(path):
        text = frontmatter.update(_described(page, description), header)
        if is_new and not view.layout.rules.needs_indexes:
            # In such a brain, only an index that has a list is kept current.
            text = listing.BLOCK.put(text, f"\n{listing.EMPTY}\n")
        change.write(path, text)
    return change


def check_field(name: str) -> str:
    """A typed name as a header's key, in lower case with underscores. Raises if it is none."""
    field = "_".join(name.lower().split())
    if not _FIELD.fullmatch(field):
        raise UsageError(f"{name!r} cannot be a field", "use one word, like role or next_call")
    return field


def check_status(view: View, path: str, value: str) -> str:
    """The status, if the page at this path may have it. Raises otherwise.

    A wiki kind may have statuses of its own: those in use, or any if it declares the field.
    """
    collection = view.layout.collection(path)
    if not collection or collection == view.layout.pages:
        return one_of("status", value, STATUSES)
    guides = view.catalog.at([view.layout.index_of(collection)])
    if any("status" in kinds.fields(guide) for guide in guides):
        return value
    used = view.catalog.statuses_in(collection)
    return one_of("status", value, list(dict.fromkeys([*STATUSES, *used, *UNDER_WAY, *OVER])))


def _check_name(name: str) -> str:
    """The name, if a new kind may have it. Raises otherwise."""
    if name in ("skills", "index"):
        raise UsageError(f"the name {name!r} is reserved", "choose another for this kind")
    if not name or name != slug(name) or len(name.encode()) > create.MAX_ID_BYTES:
        example = edit.slug_of(name) or "recipes"
        raise UsageError(
            f"{name!r} cannot be a kind", f"use lower-case words joined by hyphens, like {example}"
        )
    return name


def _blank(view: View, name: str) -> Page:
    """The `index.md` of a new kind, before it is described."""
    header = frontmatter.render({"type": "index", "created_at": view.now.date().isoformat()})
    return Page(f"{header}\n# {listing.escape(name.replace('-', ' ').capitalize())}\n\n{_SHAPE}\n")


def _described(page: Page, description: str) -> str:
    """The text with the description under its heading, replacing the previous description."""
    head = page.text[: page.header.body_start]
    body = page.text[page.header.body_start :]
    new = listing.escape(description)
    old = listing.escape(page.get("description"))
    old_line = re.search(rf"^{re.escape(old)}(?=\r?$)", body, re.M)
    if old and old_line:
        return head + body[: old_line.start()] + new + body[old_line.end() :]
    heading = re.match(r"\s*# .*\n", body)
    if heading:
        return head + heading[0] + in_style_of(page.text, f"\n{new}\n") + body[heading.end() :]
    return head + in_style_of(page.text, f"\n{new}\n\n") + body
