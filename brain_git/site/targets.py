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
from brain_git.site import figures
from brain_git.site.documents import Document, Library
from brain_git.site.markdown.addresses import LinkedPage
from brain_git.site.markdown.body import Body
from brain_git.store.rows import Row, as_read
from brain_git.store.view import View

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg")
_GENERATED_LIST = re.compile(
    rf"^[ \t]*{listing.BLOCK.begin}.*?(?:{listing.BLOCK.end}|\Z)", re.MULTILINE | re.DOTALL
)
"""It describes every page of a kind, also those that the site leaves out."""
PAGE_SECONDS = 10.0
"""How long the formulas and diagrams of one text may take."""
PAGE_DRAWINGS = 10_000_000
SITE_DRAWINGS = 200_000_000
"""How many characters they and SVG pictures may add to one text, and to the site."""


def read_page(view: View, row: Row) -> Page:
    return as_page(view, row, view.snapshot.content(row.path, row.blob))


def as_page(view: View, row: Row, data: bytes) -> Page:
    """The page that a file's bytes hold, as its place has it read."""
    return as_read(view.layout, row.path, Page.from_bytes(data, row.path))


class DocumentTargets:
    """Resolves one document's links, and draws its figures within a budget."""

    def __init__(self, view: View, library: Library, source: Document) -> None:
        self._view = view
        self._library = library
        self._row = source.row
        self.reached: dict[Document, None] = {}
        """The documents that the links have led to so far, in order."""
        self._seconds_left = PAGE_SECONDS
        self._drawn = 0
        is_note = source.row.role in ("page", "diary")
        self.in_vault = is_note and view.layout.rules.links_as_obsidian
        self.breaks = is_note and view.layout.keeps_line_breaks

    def body(self, page: Page) -> Body:
        """A page's truth and whatever was written around it, with its links resolved."""
        text = "\n".join(page.text[start:end] for start, end in page.prose_spans)
        return Body(clean(_GENERATED_LIST.sub("", text)), self)

    def find(self, link: Link) -> Document | None:
        """The document that a link leads to. All that it may mean are added to `reached`."""
        rows = self._view.resolver.resolve(self._row.path, link)
        documents = self._library.documents
        matches = [documents[row.path] for row in rows if row.path in documents]
        self.reached |= dict.fromkeys(matches)
        return matches[0] if matches else None

    def page(self, link: Link) -> LinkedPage | None:
        """The address and the title of the page that a link leads to."""
        document = self.find(link)
        if not document:
            return None
        title = listing.unlinked(document.row.title)
        return LinkedPage(posixpath.basename(document.url), title, document.state)

    def picture(self, link: Link) -> str | None:
        """The address of the picture that a link leads to."""
        for row in self._view.resolver.resolve(self._row.path, link):
            address = self._picture(row)
            if address:
                return address
        return None

    def _picture(self, row: Row) -> str | None:
        """Add a picture to the site, and return its address. An SVG is put in the address."""
        snapshot = self._view.snapshot
        suffix = posixpath.splitext(row.path)[1].lower()
        address = f"pictures/{row.blob[:16]}{suffix}"
        if address in self._library.pictures:
            return f"../{address}"
        if suffix not in _PICTURES or (suffix == ".svg" and not self._has_room()):
            return None
        entry = snapshot.entry(row.path)
        if not entry or entry.mode == SYMLINK:
            return None
        data = snapshot.content(row.path, entry.oid)
        if suffix == ".svg":
            masked = self._library.mask.text(data.decode(errors="surrogateescape"))
            return self._count(figures.data_address(masked.encode(errors="surrogateescape")))
        self._library.pictures[address] = data
        return f"../{address}"

    def figure(self, kind: figures.Kind, source: str) -> str | None:
        """A formula as MathML, or a diagram as SVG. None if it is not drawn."""
        if kind == "diagram" and not find_spec("merman"):
            self.note(f"to draw the Mermaid diagrams: {needs_extra('diagrams')}")
            return None
        if self._seconds_left <= 0 or not self._has_room():
            return None
        started = time.monotonic()
        has_crashed = False
        try:
            drawing = self._library.figures.draw(kind, source, self._seconds_left)
        except ChildProcessError:
            drawing = None
            has_crashed = True
        self._seconds_left -= time.monotonic() - started
        if has_crashed or self._seconds_left <= 0:
            self.note(f"{self._row.path}: a formula or diagram is too complex to draw")
        return self._count(drawing) if drawing else None

    def _has_room(self) -> bool:
        """Whether the budget allows another drawing. If not, the user is told."""
        if self._drawn < PAGE_DRAWINGS and self._library.drawn < SITE_DRAWINGS:
            return True
        self.note("there are too many formulas, diagrams and SVG pictures, so some are not drawn")
        return False

    def _count(self, drawing: str) -> str:
        """Charge a drawing to the budgets of the page and the site, and return it."""
        self._drawn += len(drawing)
        self._library.drawn += len(drawing)
        return drawing

    def has_file(self, link: Link) -> bool:
        """Whether a link leads to any file, even one that the site does not show."""
        return bool(self._view.resolver.resolve(self._row.path, link))

    def has_tag(self, tag: str) -> bool:
        """Whether the document has this tag, in any letter case."""
        return f"\n{fold(tag)}\n" in f"\n{fold(self._row.tags)}\n"

    def note(self, message: str) -> None:
        """Tell the user of a problem, once for the whole site."""
        if message not in self._library.problems:
            self._library.problems.append(message)
