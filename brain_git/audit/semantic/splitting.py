"""The action `split`, which gives each section of a page a file of its own."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from brain_git.audit.semantic import references
from brain_git.audit.semantic.editing import BY, open_note
from brain_git.errors import BrainError
from brain_git.formats import frontmatter, links, listing, markdown, privacy
from brain_git.formats.page import trim
from brain_git.formats.text import slug
from brain_git.pages import create, move
from brain_git.pages.wiki.entities import joined, revise
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.rows import home
from brain_git.store.view import View

_BLOCK_ID = re.compile(r"(?:^|\s)\^[\w-]+[ \t]*\r?$", re.M)
_HEADING = re.compile(r"^(#{1,6})[ \t]+(\S.*)", re.M)
_PARENT_IN_NAME = 40
_TITLE_IN_NAME = 60
"""How many characters of each go into the name of a section's page."""


class HeadedText(NamedTuple):
    level: int
    title: str
    text: str
    """What stands under the heading."""


class Sections(NamedTuple):
    intro: str
    """The text before the first section."""
    parts: list[HeadedText]


def sections(truth: str) -> Sections:
    """Cut a text at its headings of the highest level that has several, if any level has."""
    headings = _headings(truth)
    levels = [len(heading[1]) for heading in headings]
    repeated = [level for level, number in Counter(levels).items() if number > 1]
    if not repeated:
        return Sections(truth, [])
    level = min(repeated)
    from_first_cut = headings[levels.index(level) :]
    cuts = [heading for heading in from_first_cut if len(heading[1]) <= level]
    ends = [*(heading.start() for heading in cuts[1:]), len(truth)]
    parts = []
    for heading, end in zip(cuts, ends, strict=True):
        hashes, title = heading.groups()
        parts.append(HeadedText(len(hashes), title.strip(), trim(truth[heading.end() : end])))
    return Sections(truth[: cuts[0].start()], parts)


def _headings(truth: str) -> list[re.Match[str]]:
    """The headings of a text, outside code and comments. Each match has the `#`s and the title."""
    headings = list(_HEADING.finditer(truth))
    if not headings or not any(mark in truth for mark in ("```", "~~~", "<!--")):
        return headings
    literal = markdown.literal_spans(truth)
    real = []
    for heading in headings:
        if not any(start <= heading.start() < end for start, end in literal):
            real.append(heading)
    return real


def split(view: View, path: str) -> Change:
    """Give each section a page. Its heading stays behind, so that links to it still land."""
    rules = view.layout.rules
    change = Change()
    if rules.files_by_kind and view.layout.kind(path) and home(path) == path:
        folder_page = f"{path[:-3]}/index.md"
        change = move.move_files(view, {path: folder_page})
        path = folder_page
    view = view.after(change)
    page = open_note(view, path)
    intro, parts = sections(page.truth)
    if not parts:
        raise BrainError(f"{path} has no sections to split it at", "add headings to it first")
    staying = _sections_that_stay(view, path, parts) if rules.has_embeds else []
    kept = [_with_definitions(intro, page.truth)]
    for part in parts:
        kept.append(f"{'#' * part.level} {part.title}")
        if part in staying:
            kept.append(part.text)
        elif part.text:
            text = _with_definitions(part.text, page.truth)
            name = _add_part(view.after(change), path, part.title, text, change)
            link = f"See [{name}]({listing.address(name)}.md)."
            kept.append(f"![[{name}]]" if rules.has_embeds else link)
    change.include(revise(view, path, page, joined(*kept), "Split at its headings", BY))
    return change


def _sections_that_stay(view: View, path: str, parts: list[HeadedText]) -> list[HeadedText]:
    """The sections of a note that cannot leave it, since a link into or out of one would break."""
    linked = references.linked_headings(view, path)
    staying = []
    for part in parts:
        subheadings = {slug(heading[2]) for heading in _HEADING.finditer(part.text)}
        is_linked_into = subheadings & linked or _BLOCK_ID.search(part.text)
        if is_linked_into or references.TO_ITSELF.search(part.text):
            staying.append(part)
    if all(part in staying for part in parts if part.text):
        raise BrainError(
            f"links to headings or blocks tie each section to {path}", "split it by hand"
        )
    return staying


def _with_definitions(part: str, whole: str) -> str:
    """A part of a text, with the link definitions and footnotes that it needs."""
    return joined(part, "\n".join(markdown.needed(part, whole)))


def _add_part(view: View, parent: str, title: str, text: str, change: Change) -> str:
    """Write one section as a page beside its parent, as private as that is. Returns its name."""
    name = _name_for_part(view, page_id(parent), title)
    path = posixpath.join(posixpath.dirname(parent), f"{name}.md")
    if view.layout.collection(parent) == view.layout.pages:
        path = f"{view.layout.pages}/{name}.md"
        category = view.page(parent).get("category") or "reference"
        made = create.create_page(view, title=title, category=category, id=name, truth=text)
        change.edits |= made.edits
    elif view.layout.rules.needs_headers:
        fields = {"title": title, "type": "document", "created_at": view.now.date().isoformat()}
        change.write(path, f"{frontmatter.render(fields)}\n# {title}\n\n{text}\n")
    else:
        change.write(path, f"{text}\n")
    marks = privacy.marks(view.page(parent).header.fields)
    if marks:
        change.write(path, frontmatter.update(view.after(change).page(path).text, marks))
    return name


def _name_for_part(view: View, parent_name: str, title: str) -> str:
    """A name for a section's page, in the style of its parent's, that no other file has."""
    if view.layout.rules.needs_slugs or parent_name == slug(parent_name):
        halves = (slug(parent_name)[:_PARENT_IN_NAME], slug(title)[:_TITLE_IN_NAME].rstrip("-"))
        base = "-".join(filter(None, halves))
    else:
        base = f"{parent_name} - {as_note_name(title)[:_TITLE_IN_NAME].strip()}"
    name = base
    number = 1
    while view.catalog.named([links.name(name)]):
        number += 1
        name = f"{base}-{number}"
    return name


def as_note_name(title: str) -> str:
    """A title without the signs that a link or a file system does not take."""
    return " ".join(re.sub(r'[#^\[\]|/\\:*?"<>]', " ", title).split()).strip(". ")
