"""What the site knows of each of the brain's documents."""

import zlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from markupsafe import Markup

from brain_git.formats.mask import Mask
from brain_git.formats.text import one_line, slug
from brain_git.pages.diary.entries import DiaryEntry
from brain_git.site.figures import Figures
from brain_git.site.markdown.body import Heading
from brain_git.store.rows import Row


class ShownEntry(NamedTuple):
    """A timeline entry, as its page shows it."""

    time: datetime | None
    stamp: str
    """The time as written, for when it cannot be read."""
    kind: str
    summary: Markup
    source: str
    reverses: Markup
    reinstates: Markup
    is_overturning: bool = False
    """Whether it is a reversal that still stands."""


@dataclass(eq=False)
class Document:
    """One Markdown file, with all that its page in the site shows."""

    row: Row
    url: str
    """From the site's top."""
    folder: tuple[str, ...]
    """The list that has it: its category, or the names of its folders from the top."""
    title: str
    html: Markup = field(default_factory=Markup)
    text: str = ""
    """What a reader sees, without markup."""
    summary: str = ""
    headings: list[Heading] = field(default_factory=list)
    properties: dict[str, list[Markup]] = field(default_factory=dict)
    """The header of a note or of a document that is read in place."""
    events: list[ShownEntry] = field(default_factory=list)
    """Newest first."""
    covers: list[str] = field(default_factory=list)
    updated: datetime | None = None
    problem: str = ""
    is_likely_wrong: bool = False
    task: DiaryEntry | None = None
    project: "Document | None" = None
    successor: "Document | None" = None
    links: list["Document"] = field(default_factory=list)
    backlinks: list["Document"] = field(default_factory=list)

    @property
    def group(self) -> str:
        """The name of its top folder or category, which gives it its colour."""
        return self.folder[0]

    @property
    def status(self) -> str:
        """The status to show beside the title, without a successor's name. Empty for `active`."""
        status = self.row.status
        if self.row.successor:
            status = status.partition(" by ")[0]
        return "" if status == "active" else one_line(status, 40)

    @property
    def state(self) -> str:
        """What a link to it warns of: it is retired, likely wrong, or a task that is not open."""
        if self.row.retired:
            return self.status or "retired"
        if self.is_likely_wrong:
            return "likely wrong"
        if self.task and self.task.state in ("late", "done", "dropped"):
            return self.task.state
        return ""


@dataclass
class Library:
    """All the documents of a site, and what rendering them has gathered."""

    documents: dict[str, Document]
    """By path."""
    mask: Mask
    """For the pictures that are text."""
    pictures: dict[str, bytes] = field(default_factory=dict)
    """By address."""
    problems: list[str] = field(default_factory=list)
    figures: Figures = field(default_factory=Figures)
    drawn: int = 0
    """How many characters formulas, diagrams and SVG pictures have added to the pages."""


def addresses(names: list[str], keys: list[str]) -> list[str]:
    """A safe, distinct file name for each name. A clash adds a hash of the key."""
    slugs = [slug(name)[:50] or "untitled" for name in names]
    uses = Counter(slugs)
    file_names = []
    for name, key in zip(slugs, keys, strict=True):
        if uses[name] > 1:
            file_names.append(f"{name}.{zlib.crc32(key.encode(errors='replace')):08x}")
        else:
            file_names.append(name)
    return file_names
