"""Where the links of one document lead: to the site's other pages, and to pictures."""

import posixpath
import re
import time
from importlib.util import find_spec

from brain_git.errors import needs_extra
from brain_git.formats import listing
from brain_git.formats.links import Link
from brain_git.formats.page import Page
from brain_git.formats.text import clean, fold
from brain_git.git.entries import SYMLINK
from brain_git.site import figures, markdown
from brain_git.site.documents import Document, Library
from brain_git.store.rows import Row, as_read
from brain_git.store.view import View

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg")
_GENERATED_LIST = re.compile(
    rf"^[ \t]*{listing.BLOCK.begin}.*?(?:{listing.BLOCK.end}|\Z)", re.MULTILINE | re.DOTALL
)
"""It describes every page of a kind, also those that the site leaves out."""
PAGE_SECONDS = 10.0
"""How long the formulas and diagrams of one text may take."""
PAGE_DRAWINGS, SITE_DRAWINGS = 10_000_000, 200_000_000
"""How many characters they and SVG pictures may add to one text, and to the site."""


def read_page(view: View, row: Row) -> Page:
    page = Page.from_bytes(view.snapshot.content(row.path, row.blob), row.path)
    return as_read(view.layout, row.path, page)


class Targets:
    def __init__(self, view: View, library: Library, source: Document) -> None:
        self._view, self._library, self._row = view, library, source.row
        self.reached: dict[Document, None] = {}
        self._seconds, self._drawn = PAGE_SECONDS, 0
        is_note = source.row.role in ("page", "diary")
        self.in_vault = is_note and view.layout.rules.links_as_obsidian
        self.breaks = is_note and view.layout.keeps_line_breaks

    def body(self, page: Page) -> markdown.Body:
        """A page's truth and whatever was written around it, with its links resolved."""
        text = "\n".join(page.text[start:end] for start, end in page.prose_spans)
        return markdown.Body(clean(_GENERATED_LIST.sub("", text)), self)

    def find(self, link: Link) -> Document | None:
        rows = self._view.resolver.resolve(self._row.path, link)
        found = list(filter(None, (self._library.documents.get(row.path) for row in rows)))
        self.reached |= dict.fromkeys(found)
        return found[0] if found else None

    def page(self, link: Link) -> tuple[str, str] | None:
        found = self.find(link)
        return (posixpath.basename(found.url), listing.unlinked(found.row.title)) if found else None

    def picture(self, link: Link) -> str | None:
        rows = self._view.resolver.resolve(self._row.path, link)
        return next(filter(None, map(self._picture, rows)), None)

    def _picture(self, row: Row) -> str | None:
        suffix, snapshot = posixpath.splitext(row.path)[1].lower(), self._view.snapshot
        address = f"pictures/{row.blob[:16]}{suffix}"
        if suffix == ".svg" and not self._has_room():
            return None
        if address not in self._library.pictures:
            entry = snapshot.entry(row.path) if suffix in _PICTURES else None
            if not entry or entry.mode == SYMLINK:
                return None
            if suffix == ".svg":
                drawing = snapshot.content(row.path, entry.oid).decode(errors="surrogateescape")
                masked = self._library.mask.text(drawing).encode(errors="surrogateescape")
                return self._count(figures.data_address(masked))
            self._library.pictures[address] = snapshot.content(row.path, entry.oid)
        return f"../{address}"

    def figure(self, kind: figures.Kind, source: str) -> str | None:
        if kind == "diagram" and not find_spec("merman"):
            self.note(f"to draw the Mermaid diagrams: {needs_extra('diagrams')}")
            return None
        if self._seconds <= 0 or not self._has_room():
            return None
        started, drawn, ended = time.monotonic(), None, False
        try:
            drawn = self._library.figures.draw(kind, source, self._seconds)
        except ChildProcessError:
            ended = True
        self._seconds -= time.monotonic() - started
        if ended or self._seconds <= 0:
            self.note(f"{self._row.path}: a formula or diagram is too complex to draw")
        return drawn and self._count(drawn)

    def _has_room(self) -> bool:
        if self._drawn < PAGE_DRAWINGS and self._library.drawn < SITE_DRAWINGS:
            return True
        self.note("there are too many formulas, diagrams and SVG pictures, so some are not drawn")
        return False

    def _count(self, drawing: str) -> str:
        self._drawn += len(drawing)
        self._library.drawn += len(drawing)
        return drawing

    def has_file(self, link: Link) -> bool:
        return bool(self._view.resolver.resolve(self._row.path, link))

    def has_tag(self, tag: str) -> bool:
        return f"\n{fold(tag)}\n" in f"\n{fold(self._row.tags)}\n"

    def note(self, message: str) -> None:
        if message not in self._library.problems:
            self._library.problems.append(message)
