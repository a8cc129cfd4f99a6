"""One document shown inside another. Only the library's can be, so none that is left out."""

import posixpath
from functools import partial

from markupsafe import Markup, escape

from brain_git.errors import FormatError
from brain_git.formats import listing
from brain_git.formats.links import Link, Parts
from brain_git.formats.page import Page
from brain_git.site.documents import Document, Library
from brain_git.site.markdown.addresses import address, place
from brain_git.site.markdown.body import Body
from brain_git.site.targets import DocumentTargets, read_page
from brain_git.store.view import View

EMBED_DEPTH = 4
PAGE_EMBEDS, SITE_EMBEDS = 10_000_000, 200_000_000
"""How many characters of HTML embeds may add to one page, and to the site."""
_LEAST_EMBED = 5_000
"""What each embed counts for on top of its length."""


class Embeds:
    """Renders pages with their embeds, within a budget for each page and for the site."""

    def __init__(self, view: View, library: Library) -> None:
        self._view = view
        self._library = library
        self._bodies: dict[Document, Body] = {}
        self._spent = 0
        self._limit = 0

    def page(self, document: Document, body: Body) -> Markup:
        """A document's HTML, with all that it embeds."""
        self._limit = min(self._spent + PAGE_EMBEDS, SITE_EMBEDS)
        return body.html(partial(self._embed, [(document, "")]))

    def _embed(self, around: list[tuple[Document, str]], link: Link, parts: Parts) -> str:
        """The HTML of one embed: a box with a link, and with the text unless that would loop.

        `around` has the documents and anchors that this one is shown inside, outermost first.
        """
        host, _ = around[-1]
        targets = DocumentTargets(self._view, self._library, host)
        linked = targets.find(link) if link.target else None
        document = linked or host
        anchor = place(parts)
        home = posixpath.basename(document.url)
        body = self._body(document)
        if not body.has(anchor):
            inside = Markup('<p class="soft">It has no part called “{}”.</p>')
            inside = inside.format(parts.heading or parts.block)
        elif (document, anchor) in around or len(around) > EMBED_DEPTH:
            inside = Markup()
        elif self._spent >= self._limit:
            targets.note("there is too much embedded text, so some embeds are only links")
            inside = Markup()
        else:
            self._spent += _LEAST_EMBED
            inside = body.html(partial(self._embed, [*around, (document, anchor)]), anchor, home)
            self._spent += len(inside)
        words = listing.unlinked(document.row.title)
        title = f'<a href="{escape(address(home, parts))}">{escape(words)}</a>'
        if document.state:
            title += f' <span class="pill" data-tone="warn">{escape(document.state)}</span>'
        return f'<div class="embed"><p class="title">{title}</p>{inside}</div>'

    def _body(self, document: Document) -> Body:
        """A document's text without its title. It is parsed once, however often it is embedded."""
        if document not in self._bodies:
            try:
                page = read_page(self._view, document.row)
            except FormatError:
                page = Page("")  # Its own screen says why.
            self._bodies[document] = DocumentTargets(self._view, self._library, document).body(page)
            self._bodies[document].drop_title(document.row.title)
        return self._bodies[document]
