"""Where a document's links lead, and the tags for its links and pictures."""

import re
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from markupsafe import escape

from brain_git.formats import links
from brain_git.formats.links import Link, Parts
from brain_git.site import figures, outline

_OUTSIDE = re.compile(r"(?:https?://|mailto:)", re.I)
_SIZE = re.compile(r"\s*([0-9]+)(?:x[0-9]+)?\s*")


class LinkedPage(NamedTuple):
    address: str
    title: str
    state: str = ""
    """A word that warns the reader, such as `archived`. Empty for a page that holds."""

    def opening(self, href: str) -> str:
        """The opening tag of a link to the page, or to a place in it."""
        state = f' data-state="{escape(self.state)}"' if self.state else ""
        return f'<a href="{escape(href)}"{state}>'


class Targets(Protocol):
    """Where the links of one document lead. Addresses are relative to that document."""

    in_vault: bool
    breaks: bool
    """Whether a single line end starts a new line."""

    def page(self, link: Link) -> LinkedPage | None: ...

    def picture(self, link: Link) -> str | None: ...

    def figure(self, kind: figures.Kind, source: str) -> str | None:
        """A formula as MathML, or a diagram as SVG."""

    def has_file(self, link: Link) -> bool: ...

    def has_tag(self, tag: str) -> bool: ...


def address(page: str, parts: Parts) -> str:
    """The address of a page, with the anchor that a link names."""
    anchor = place(parts)
    return f"{page}#{anchor}" if anchor else page


def place(parts: Parts) -> str:
    """The anchor of the heading or block that a link names; empty if it names none."""
    return outline.anchor(f"^{parts.block}" if parts.block else parts.heading)


def link_tag(href: str, targets: Targets) -> str:
    """A link's opening tag. It has no address if it leads to nothing that the site shows."""
    if _OUTSIDE.match(href):
        return f'<a class="outside" rel="noreferrer" href="{escape(href)}">'
    anchor = outline.anchor(unquote(href.partition("#")[2]))
    fragment = f"#{anchor}" if anchor else ""
    if href.startswith("#"):
        return f'<a href="{fragment}">'
    link = as_link(href)
    if link:
        page = targets.page(link)
        if page:
            return page.opening(page.address + fragment)
        picture = targets.picture(link)
        if picture and not picture.startswith("data:"):
            return f'<a href="{escape(picture)}">'
    return f'<a class="unlinked" title="{escape(unquote(href))}">'


def media_html(
    source: str, words: str, targets: Targets, in_link: bool, kind: str = "Image"
) -> str:
    """The HTML of a picture or a player.

    What is on another host becomes a link, since showing it would tell that host who is reading.
    """
    if source.startswith("data:image/"):
        return picture_tag(source, words)
    link = as_link(source)
    picture = targets.picture(link) if link else None
    if picture:
        return picture_tag(picture, words)
    caption, _ = _caption(words)
    file_name = unquote(source.partition("?")[0].rstrip("/").rpartition("/")[2])
    label = escape(f"{kind}: {caption or file_name}")
    if _OUTSIDE.match(source) and not in_link:
        return f"{link_tag(source, targets)}{label}</a>"
    return f'<span class="unlinked">{label}</span>'


def picture_tag(source: str, label: str, name: str = "") -> str:
    """An `<img>` tag. Its label may end in a width, and `name` stands in for no words."""
    words, width = _caption(label)
    size = f' width="{width}"' if width else ""
    return f'<img src="{escape(source)}" alt="{escape(words or name)}"{size} loading="lazy">'


def as_link(href: str) -> Link | None:
    """An address as a link to a file of the repository. None if it is no such address."""
    as_markdown = f"](<{href}>)"
    for link in links.candidates(as_markdown):
        return link
    return None


def _caption(label: str) -> tuple[str, str]:
    """The words and the width in a picture's label, as in `A map|300` or `300x200`."""
    words, _, last = label.rpartition("|")
    size = _SIZE.fullmatch(last)
    if size:
        return words, size[1]
    return label.removesuffix("|"), ""
