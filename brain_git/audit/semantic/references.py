"""What leads to a vault's note besides a plain link: a canvas, or a link to a heading."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from brain_git.formats import canvas, links
from brain_git.formats.text import fold, slug
from brain_git.pages import relink
from brain_git.store.rows import links_in
from brain_git.store.view import View

TO_ITSELF = re.compile(r"\[\[#|\]\(<?#")
"""The start of a link to a place in the same note."""
_WIKI_REST = re.compile(r"[^\]|\n]*")
_REST = re.compile(rf"[^<>\]\n]*>(?=\))|{links.FRAGMENT}")
_ON_A_CANVAS = re.compile(r'#[^\]|"\n]+')


def on_canvases(view: View) -> dict[str, str]:
    """For each file that a canvas shows or links to, that canvas."""
    found: dict[str, str] = {}
    for path, text in _canvases(view):
        shown = canvas.cards(text, view.layout.link_root)
        for link in links.candidates(text):
            shown.update(row.path for row in view.resolver.resolve(path, link))
        found |= dict.fromkeys(shown, path)
    return found


def linked_headings(view: View, path: str) -> set[str]:
    """The slugs of the headings in a note that links and cards may lead to."""
    fragments = []
    for text, link in _incoming(view, path):
        fragments.append(_fragment_at(text, link.end, is_wiki=link.wiki))
    note = view.page(path).text
    for start in TO_ITSELF.finditer(note):
        fragments.append(_fragment_at(note, start.end() - 1, is_wiki=start[0] == "[[#"))
    for _, text in _canvases(view):
        if links.name(path) in fold(text):
            fragments += _ON_A_CANVAS.findall(text)
    headings = "#".join(fragments).split("#")
    return {slug(unquote(heading)) for heading in headings} - {""}


def _fragment_at(text: str, position: int, *, is_wiki: bool) -> str:
    """The rest of a link's address from the end of its file's name, such as `#Heading`."""
    pattern = _WIKI_REST if is_wiki else _REST
    rest = pattern.match(text, position)
    return rest[0] if rest else ""


def _incoming(view: View, path: str) -> Iterator[tuple[str, links.Link]]:
    """Each link to a file, with the text that it stands in."""
    for source in relink.naming(view, [links.name(path)]):
        page = view.page_or_blank(source)
        for link in links_in(page):
            if any(row.path == path for row in view.resolver.resolve(source, link)):
                yield page.text, link


def _canvases(view: View) -> Iterator[tuple[str, str]]:
    """The path and the text of each canvas."""
    for row in view.catalog.with_role(["asset"]):
        if row.path.endswith(canvas.SUFFIX):
            yield row.path, view.snapshot.content(row.path, row.blob).decode(errors="replace")
