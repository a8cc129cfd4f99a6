"""Splitting a page at its headings."""

import posixpath
import re
from collections import Counter
from itertools import count
from typing import NamedTuple

from brain_git.catalog.entities import home
from brain_git.errors import BrainError
from brain_git.formats import frontmatter, listing, references, tasks
from brain_git.formats.page import trim
from brain_git.formats.text import slug
from brain_git.git.change import Change
from brain_git.layout import page_id
from brain_git.pages import creating, editing, moving
from brain_git.view import View
from brain_git.wiki.revising import joined, revise

_HEADING = re.compile(r"^(#{1,4})[ \t]+(\S.*)", re.M)


class Section(NamedTuple):
    level: int
    title: str
    text: str
    """What stands under the heading."""


def sections(truth: str) -> tuple[str, list[Section]]:
    """The text before the first section, and the sections of the highest level that has several."""
    headings = list(_HEADING.finditer(truth))
    if headings and any(mark in truth for mark in ("```", "~~~", "<!--")):
        hidden = tasks.literal_spans(truth)
        headings = [h for h in headings if not any(a <= h.start() < b for a, b in hidden)]
    levels = Counter(len(heading[1]) for heading in headings)
    if not (level := min((level for level in levels if levels[level] > 1), default=0)):
        return truth, []
    first = next(heading.start() for heading in headings if len(heading[1]) == level)
    cuts = [h for h in headings if len(h[1]) <= level and h.start() >= first]
    ends = [*(heading.start() for heading in cuts[1:]), len(truth)]
    return truth[:first], [
        Section(len(heading[1]), heading[2].strip(), trim(truth[heading.end() : end]))
        for heading, end in zip(cuts, ends, strict=True)
    ]


def split(view: View, path: str, by: str) -> Change:
    """Give each section a page. Its heading stays behind, so that links to it still land."""
    change = Change()
    if view.layout.kind(path) and home(path) == path:
        folder_page = f"{path[:-3]}/index.md"
        change, path = moving.move_files(view, {path: folder_page}), folder_page
    view = view.after(change)
    page = editing.open_page(view, path)
    intro, parts = sections(page.truth)
    if not parts:
        raise BrainError(f"{path} has no sections to split it at", "add headings to it first")
    kept = []
    for part in parts:
        kept.append(f"{'#' * part.level} {part.title}")
        if part.text:
            text = _with_definitions(part.text, page.truth)
            name = _add_part(view.after(change), path, part.title, text, change)
            kept.append(f"See [{name}]({listing.address(name)}.md).")
    truth, why = joined(_with_definitions(intro, page.truth), *kept), "Split at its headings"
    change.include(revise(view, path, page, truth, why, by))
    return change


def _with_definitions(part: str, whole: str) -> str:
    return joined(part, "\n".join(references.needed(part, whole)))


def _add_part(view: View, parent: str, title: str, text: str, change: Change) -> str:
    """Write one section beside its page. Returns its name, which no other file of the brain has."""
    base = "-".join(filter(None, (slug(page_id(parent))[:40], slug(title)[:60].rstrip("-"))))
    names = (base if number == 1 else f"{base}-{number}" for number in count(1))
    name = next(name for name in names if not view.catalog.named([name]))
    if view.layout.collection(parent) == view.layout.pages:
        category = view.page(parent).get("category") or "reference"
        made = creating.create_page(view, title=title, category=category, id=name, truth=text)
        change.edits |= made.edits
    else:
        fields = {"title": title, "type": "document", "created_at": view.now.date().isoformat()}
        path = f"{posixpath.dirname(parent)}/{name}.md"
        change.write(path, f"{frontmatter.render(fields)}\n# {title}\n\n{text}\n")
    return name
