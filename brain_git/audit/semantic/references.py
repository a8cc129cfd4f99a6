"""What leads to a vault's note besides a plain link: a canvas, an embed, a link to a heading."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from brain_git.formats import canvas, links
from brain_git.formats.text import fold, slug
from brain_git.pages import move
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


def is_embedded(view: View, path: str) -> bool:
    found = _incoming(view, path)
    return any(link.wiki and links.parts_at(text, link).embed for text, link in found)


def linked_headings(view: View, path: str) -> set[str]:
    """The slugs of the headings in a note that links and cards may lead to."""
    own = view.page(path).text
    starts = [(text, link.end, link.wiki) for text, link in _incoming(view, path)]
    starts += [(own, link.end() - 1, link[0] == "[[#") for link in TO_ITSELF.finditer(own)]
    found = ((_WIKI_REST if wiki else _REST).match(text, start) for text, start, wiki in starts)
    places = [rest[0] for rest in found if rest]
    for _, text in _canvases(view):
        places += _ON_A_CANVAS.findall(text) if links.name(path) in fold(text) else []
    return {slug(unquote(heading)) for place in places for heading in place.split("#")} - {""}


def _incoming(view: View, path: str) -> Iterator[tuple[str, links.Link]]:
    """Each link to a file, with the text that it stands in."""
    for source in move.naming(view, [links.name(path)]):
        page = view.page_or_blank(source)
        for link in links_in(page):
            if any(row.path == path for row in view.resolver.resolve(source, link)):
                yield page.text, link


def _canvases(view: View) -> Iterator[tuple[str, str]]:
    for row in view.catalog.with_role(["asset"]):
        if row.path.endswith(canvas.SUFFIX):
            yield row.path, view.snapshot.content(row.path, row.blob).decode(errors="replace")
