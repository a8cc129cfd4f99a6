"""The timelines that pages show: entries and confirmations, with links that follow a rename."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from brain_git.code.confirmations import Confirmation, Confirmations
from brain_git.formats import claims, dates, links
from brain_git.formats.links import Link
from brain_git.formats.page import Page
from brain_git.formats.timeline import TimelineEntry
from brain_git.git import diffs, log
from brain_git.pages import confirm
from brain_git.rules.claims import overturned
from brain_git.site.documents import Document, Library, ShownEntry
from brain_git.site.markdown.inline import render_line
from brain_git.site.sharing import Sharing
from brain_git.site.targets import DocumentTargets
from brain_git.store.view import View


class _Rename(NamedTuple):
    time: datetime
    document: Document


class _FormerNames:
    """Finds a document by a name that it once had. A rename never edits a timeline."""

    def __init__(
        self, view: View, library: Library, pages: Mapping[Document, Page], tip: str
    ) -> None:
        self._view = view
        self._library = library
        self._tip = tip
        self._recorded: dict[str, list[_Rename]] = defaultdict(list)
        for document, page in pages.items():
            for entry in page.entries:
                self._note_rename(document, entry)

    def _note_rename(self, document: Document, entry: TimelineEntry) -> None:
        """If an entry records a rename, note the name that its document gave up, and when."""
        if not entry.renamed_from:
            return
        time = dates.parse_time(entry.get("time"), self._view.now.tzinfo)
        if time:
            self._recorded[links.name(entry.renamed_from)].append(_Rename(time, document))

    def renamed_after(self, name: str, written: datetime | None) -> Document | None:
        """The first page whose timeline says that it gave up this name after a time."""
        renames = self._recorded.get(name, [])
        later = [rename for rename in renames if not written or rename.time > written]
        if not later:
            return None
        return min(later, key=lambda rename: rename.time).document

    def last_holder(self, name: str) -> Document | None:
        """The document that last had a name which none has now, by a timeline or else by git."""
        renames = self._recorded.get(name)
        if renames:
            return max(renames, key=lambda rename: rename.time).document
        return self._library.documents.get(self._followed_in_git(name) or "")

    def _followed_in_git(self, name: str) -> str | None:
        """The path to which git's renames have taken a file of this name."""
        path = None
        for commit in self._deleting:
            gone = _deleted_paths(commit)
            if path is None:
                gone = [old for old in gone if links.name(old) == name]
            else:
                gone = [old for old in gone if old == path]
            if gone:
                moves = diffs.renamed(self._view.repo, f"{commit.id}^", commit.id)
                path = moves.get(gone[0])
        return path

    @cached_property
    def _deleting(self) -> list[log.Commit]:
        """The commits that took a file out of the brain's folders, oldest first."""
        folders = self._view.layout.folders
        commits = log.commits(
            self._view.repo, self._tip, paths=folders, order="topo", oldest_first=True
        )
        return [commit for commit in commits if _deleted_paths(commit)]


def _deleted_paths(commit: log.Commit) -> list[str]:
    return [path for path, change in commit.changes.items() if not change.new]


class _TargetsThen(DocumentTargets):
    """Where links led when an entry was written. They make no backlink and no edge in the graph."""

    def __init__(self, view: View, library: Library, source: Document, names: _FormerNames) -> None:
        super().__init__(view, library, source)
        self._names = names
        self.written: datetime | None = None

    def find(self, link: Link) -> Document | None:
        """The document that had a link's name at the time, whatever it is called now."""
        name = links.name(link.target)
        document = self._names.renamed_after(name, self.written) or super().find(link)
        if document or self.has_file(link):
            return document
        return self._names.last_holder(name)


def fill(brain: Sharing, library: Library, pages: Mapping[Document, Page], tip: str) -> None:
    """Give each of these documents its events, newest first."""
    view = brain.shown
    names = _FormerNames(view, library, pages, tip)
    confirmations = Confirmations(view)
    standing = {(reversal.path, reversal.event.key) for reversal in overturned(view)}
    for document, page in pages.items():
        path = document.row.path
        targets = _TargetsThen(view, library, document, names)
        events = []
        for entry in page.entries:
            claim = entry.get("reverses")
            if claim:
                is_overturning = (path, claims.key(claim)) in standing
            else:
                is_overturning = entry.kind == "reversal"
            events.append(_shown(view, entry, targets)._replace(is_overturning=is_overturning))
        if confirmations.paths:
            for confirmation in confirmations.of(path, page):
                _insert(events, _shown(view, _as_entry(brain, path, confirmation), targets))
        document.events = events[::-1]


def _as_entry(brain: Sharing, path: str, confirmation: Confirmation) -> TimelineEntry:
    """A confirmation of the page at a path, as an entry that the site may show."""
    now = brain.shown.now
    time = dates.parse_time(confirmation.time, now.tzinfo) or now
    summary = brain.public(confirmation.summary, path) or confirm.SUMMARY
    return TimelineEntry.new(
        time, "confirmed", summary, source=brain.public(confirmation.source, path)
    )


def _insert(events: list[ShownEntry], new: ShownEntry) -> None:
    """Put an event after the last one that is no later. The page's own entries keep their order."""
    place = len(events)
    while place and _is_later(events[place - 1], new):
        place -= 1
    events.insert(place, new)


def _is_later(one: ShownEntry, other: ShownEntry) -> bool:
    return bool(one.time and other.time and one.time > other.time)


def _shown(view: View, entry: TimelineEntry, targets: _TargetsThen) -> ShownEntry:
    """Render an entry, with its links leading where they led when it was written."""
    time = dates.parse_time(entry.get("time"), view.now.tzinfo)
    targets.written = time
    return ShownEntry(
        time=time,
        stamp=entry.get("time"),
        kind=entry.kind,
        summary=render_line(entry.get("summary"), targets),
        source=entry.get("source"),
        reverses=render_line(entry.get("reverses"), targets),
        reinstates=render_line(entry.get("reinstates"), targets),
    )
