"""The six root pages of a project brain. They have no timeline: their history is git's."""

import re
from typing import Annotated

from brain_git.formats import frontmatter, timeline
from brain_git.formats.page import Page, trim
from brain_git.formats.text import BOM, in_style_of
from brain_git.pages import edit, lookup, rewrite
from brain_git.parameters import (
    About,
)
from brain_git.store.change import Change
from brain_git.store.layout import ROOT_PAGES, page_id
from brain_git.store.view import View


def update_root(
    view: View,
    slug: Annotated[str, About(f"One of: {', '.join(ROOT_PAGES)}.")],
    text: Annotated[str, About("The whole new text, in Markdown.")],
) -> Change:
    """Replace the text under a root page's heading."""
    path = lookup.find_root(view, slug)
    view.require_brain()
    slug = page_id(path)
    text = _titled(slug, text)
    edit.required("text under the heading", text.partition("\n")[2])
    change = edit.change_for("update-root", path, f"update root page {slug}")
    if not view.snapshot.exists(path):
        change.write(path, new_root(view, slug, text))
        return change
    page = edit.open_page(view, path)
    head = page.text[: page.header.body_start]
    old = page.text[page.header.body_start :]
    if trim(old) == text:
        return Change()
    rewrite.refuse_to_drop_edits(view, path, page, text, "")
    change.notes += rewrite.taken_out(view, slug, trim(old), text)
    page = Page(head + in_style_of(page.text, f"\n{text}\n"))
    missing = {key: value for key, value in _fields(slug).items() if not page.get(key)}
    return edit.save(view, path, page, change, **missing)


def new_root(view: View, slug: str, body: str) -> str:
    """The whole text of a new root page."""
    header = frontmatter.render(_fields(slug) | {"updated": timeline.stamp(view.now)})
    return f"{header}\n{_titled(slug, body)}\n"


def _fields(slug: str) -> dict[str, str]:
    """The header fields that a root page always has."""
    return {"slug": slug, **ROOT_PAGES[slug]._asdict()}


def _titled(slug: str, body: str) -> str:
    """The body under its fixed H1. What `read-root` printed may be fed back as it is."""
    header = frontmatter.parse(body)
    if "slug" in header.fields:
        body = body[header.body_start :]
    below_heading = re.sub(r"^# .*", "", trim(body.removeprefix(BOM)))
    return trim(f"# {ROOT_PAGES[slug].title}\n\n{trim(below_heading)}")
