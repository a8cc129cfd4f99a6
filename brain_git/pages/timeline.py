"""`timeline`: the entries of one page or of all, in order of time, each with its commit."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, time
from functools import lru_cache, partial
from typing import Any, NamedTuple

from brain_git import progress
from brain_git.code.confirmations import Confirmations
from brain_git.errors import UsageError, one_of
from brain_git.formats import dates, sameness
from brain_git.formats.page import Page
from brain_git.formats.timeline import ENTRY_START, KINDS, MARKER, TimelineEntry, spans
from brain_git.git import entries, log
from brain_git.git.revisions import is_shallow, past_time
from brain_git.pages import lookup
from brain_git.pages.confirm import SOURCE, SUMMARY
from brain_git.store.layout import page_id
from brain_git.store.rows import page_or_blank
from brain_git.store.view import View

_UNDATED = datetime.min.replace(tzinfo=UTC)
_MAX_PATHSPECS = 100


class Event(NamedTuple):
    """A timeline entry, and the commit that brought it in."""

    page: str
    time: str
    """As the entry spells it."""
    kind: str
    summary: str
    source: str
    affects: list[str]
    reverses: str
    reinstates: str
    path: str
    commit: str | None = None
    """None if the entry is not committed, or is older than a shallow clone's history."""
    author: str | None = None


class _EventKey(NamedTuple):
    """What identifies an event in any version of its page."""

    path: str
    key: str
    """An entry's essence, or the path of a confirmation's file."""


class _Item(NamedTuple):
    event: Event
    place: _EventKey


def timeline(
    view: View,
    tip: str,
    id: str | None,
    kind: str | None,
    first: str | None,
    last: str | None,
    limit: int | None,
) -> tuple[list[Event], int]:
    """The events, oldest first, and how many the period left out for having no readable time."""
    if limit is not None and limit < 1:
        raise UsageError("the limit is less than 1", "ask for at least one entry")
    since = None if first is None else past_time(first, view.now, time.min)
    until = None if last is None else past_time(last, view.now, time.max)
    if since and until and since > until:
        raise UsageError("--since is later than --until", "swap them")
    path = lookup.find(view, id) if id is not None else None
    confirmations = _confirmations(view, path)
    items = _entries(view, path) + confirmations
    if kind:
        items = _of_kind(items, kind)
    undated = 0
    if since or until:
        items, undated = _within(view, items, since, until)
    items.sort(key=lambda item: _moment(view, item.event.time))
    if limit:
        items = items[-limit:]
    return _with_commits(view, tip, items, confirmations), undated


def _of_kind(items: list[_Item], typed: str) -> list[_Item]:
    """The items of one kind, which may be any that is standard or that an item has."""
    in_use = [item.event.kind for item in items]
    kind = one_of("kind", typed, list(dict.fromkeys([*KINDS, *in_use])))
    return [item for item in items if item.event.kind == kind]


def _within(
    view: View, items: list[_Item], since: datetime | None, until: datetime | None
) -> tuple[list[_Item], int]:
    """The items of a period, and how many were left out for having no readable time."""
    kept = []
    undated = 0
    for item in items:
        moment = _moment(view, item.event.time)
        if moment is _UNDATED:
            undated += 1
        elif (since is None or since <= moment) and (until is None or moment <= until):
            kept.append(item)
    return kept, undated


def _moment(view: View, text: str) -> datetime:
    """The time that an entry spells, or `_UNDATED`. An untyped entry may give only a month."""
    if len(text) == len("YYYY-MM"):
        text += "-01"
    return dates.parse_time(text, view.now.tzinfo) or _UNDATED


def _with_commits(
    view: View, tip: str, items: list[_Item], confirmations: list[_Item]
) -> list[Event]:
    """The items' events, each with the commit that brought it in."""
    places = {item.place for item in items}
    in_own_files = places.intersection(item.place for item in confirmations)
    commits = _Authorship(view).trace(tip, places - in_own_files)
    commits |= _adding_commits(view, tip, in_own_files)
    events = []
    for event, place in items:
        if place in commits:
            event = event._replace(commit=commits[place].id, author=commits[place].author)
        events.append(event)
    return events


def _entries(view: View, path: str | None) -> list[_Item]:
    """The entries of the page at a path, or of every page."""
    if path is None:
        view.require_brain()
        return view.catalog.timelines(_as_data, _from_data)
    return [_from_data(path, data) for data in _as_data(view.page(path))]


def _confirmations(view: View, path: str | None) -> list[_Item]:
    """The confirmations of the page at a path, or of every page, as entries."""
    stored = Confirmations(view)
    by_page = {path: stored.of(path, view.page(path))} if path else stored.by_page()
    items = []
    for page_path, confirmations in by_page.items():
        for confirmation in confirmations:
            event = Event(
                page=page_id(page_path),
                time=confirmation.time,
                kind="evidence",
                summary=confirmation.summary or SUMMARY,
                source=confirmation.source or SOURCE,
                affects=[page_id(page_path)],
                reverses="",
                reinstates="",
                path=page_path,
            )
            items.append(_Item(event, _EventKey(page_path, confirmation.path)))
    return items


def _adding_commits(
    view: View, tip: str, confirmations: set[_EventKey]
) -> dict[_EventKey, log.Commit]:
    """The commit that first added the file of each confirmation."""
    if not confirmations:
        return {}
    by_file = {place.key: place for place in confirmations}
    paths = list(by_file)
    if len(paths) > _MAX_PATHSPECS:
        paths = [Confirmations(view).folder]
    commits = {}
    for commit in log.commits(view.repo, tip, paths=paths, order="topo"):
        # A shallow clone's oldest commit only seems to add all that it holds.
        if commit.parents or not is_shallow(view.repo):
            for file in by_file.keys() & commit.changes.keys():
                commits[by_file[file]] = commit
    return commits


def _from_data(path: str, data: list[Any]) -> _Item:
    """An entry of the page at a path, from what `_as_data` made of it."""
    essence, *fields = data
    event = Event._make([page_id(path), *fields, path, None, None])
    return _Item(event, _EventKey(path, essence))


def _as_data(page: Page) -> list[list[Any]]:
    """A page's entries as the catalog keeps them: the essence, then the fields of `Event`."""
    return [
        [
            sameness.essence(entry),
            entry.get("time"),
            entry.kind,
            entry.get("summary"),
            entry.get("source"),
            entry.affects,
            entry.get("reverses"),
            entry.get("reinstates"),
        ]
        for entry in page.entries
    ]


class _Authorship:
    """Finds the commit that first brought each entry in, wherever its page has moved since."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._shallow = is_shallow(view.repo)
        # What one commit leaves is what the next one finds, so each version is read once.
        self._version = lru_cache(maxsize=4)(partial(_read_version, view))

    def trace(self, tip: str, places: set[_EventKey]) -> dict[_EventKey, log.Commit]:
        """The commit, up to `tip`, that brought in each of these entries that has one."""
        if not places:
            return {}
        origins: dict[_EventKey, log.Commit] = {}
        for commit, added in self._first_additions(tip, places):
            # A shallow clone's oldest commit only seems to add all that it holds.
            if commit.parents or not self._shallow:
                origins |= self._follow_moves(commit, added)
        return origins

    def _first_additions(
        self, tip: str, places: set[_EventKey]
    ) -> Iterable[tuple[log.Commit, list[_EventKey]]]:
        """Commits, each with the entries that it was the first to put in their files."""
        wanted = defaultdict(set)
        for path, key in places:
            wanted[path].add(key)
        edits = self._edits(tip, set(wanted))
        additions: dict[str, tuple[log.Commit, list[_EventKey]]] = {}
        for path, commit in progress.track(edits, "Reading history", len(edits)):
            if not wanted[path]:
                continue
            old, new = commit.changes[path]
            keys = wanted[path] & _added(self._version(path, old), self._version(path, new))
            if keys:
                wanted[path] -= keys  # A later commit that restores an entry did not write it.
                _, added = additions.setdefault(commit.id, (commit, []))
                added += [_EventKey(path, key) for key in keys]
        return additions.values()

    def _edits(self, tip: str, paths: set[str]) -> list[tuple[str, log.Commit]]:
        """Each of these paths with each commit that changed it: path by path, oldest first."""
        pathspecs = sorted(paths) if len(paths) <= _MAX_PATHSPECS else self._view.layout.folders
        repo = self._view.repo
        commits = log.commits(
            repo, tip, paths=pathspecs, order="topo", oldest_first=True, changes="everywhere"
        )
        edits = []
        for commit in commits:
            edits += [(path, commit) for path in commit.changes if path in paths]
        return sorted(edits, key=lambda edit: edit[0])

    def _follow_moves(
        self, commit: log.Commit, added: list[_EventKey]
    ) -> dict[_EventKey, log.Commit]:
        """The origin of each entry that a commit added: itself, unless it only moved the entry."""
        deleted = self._in_deleted_files(commit)
        moved = {deleted[place.key] for place in added if place.key in deleted}
        earlier = self.trace(commit.parents[0], moved) if moved else {}
        origins = {}
        for place in added:
            if place.key not in deleted:
                origins[place] = commit
            elif deleted[place.key] in earlier:
                origins[place] = earlier[deleted[place.key]]
        return origins

    def _in_deleted_files(self, commit: log.Commit) -> dict[str, _EventKey]:
        """Where each entry was in the pages that a commit deleted, by its essence."""
        places = {}
        for path, step in commit.changes.items():
            if not step.new and path.endswith(".md"):
                for key in _essences(self._version(path, step.old)):
                    places[key] = _EventKey(path, key)
        return places


def _read_version(view: View, path: str, entry: entries.Entry | None) -> bytes:
    """The content of one version of a file. Empty for none, and for a link or a submodule."""
    if not entry or entry.mode not in (entries.FILE, entries.EXECUTABLE):
        return b""
    return view.snapshot.content(path, entry.oid)


def _added(old: bytes, new: bytes) -> set[str]:
    """The essences of the entries that a version of a page has gained."""
    appended = _appended(old.decode(errors="replace"), new.decode(errors="replace"))
    if appended is None:
        return _essences(new) - _essences(old)
    new_entries = [TimelineEntry(appended[start:end]) for start, end in spans(appended, 0)]
    return set(map(sameness.essence, new_entries))


def _appended(old: str, new: str) -> str | None:
    """The entries at the end of `new`, if the timeline has changed in no other way.

    Nearly every commit only appends. Parsing both versions whole for each of them would take time
    in proportion to the square of the timeline's length.
    """
    before = MARKER.search(old)
    after = MARKER.search(new)
    if not (before and after and ENTRY_START.search(old, before.end())):
        return None
    kept = old[before.end() :].rstrip()
    if not new.startswith(kept, after.end()):
        return None
    rest = new[after.end() + len(kept) :]
    first = ENTRY_START.search(rest)
    gap = rest[: first.start()] if first else rest
    if gap.strip() or MARKER.search(rest):
        return None
    return rest


def _essences(data: bytes) -> set[str]:
    return sameness.essences(page_or_blank(data))
