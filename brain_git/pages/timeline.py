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
from brain_git.formats.timeline import ENTRY_START, KINDS, MARKER, Entry, spans
from brain_git.git import entries, log
from brain_git.git.revisions import is_shallow, past_time
from brain_git.pages import lookup
from brain_git.pages.confirm import SOURCE, SUMMARY
from brain_git.store.layout import page_id
from brain_git.store.rows import page_or_blank
from brain_git.store.view import View

Place = tuple[str, str]
"""A page's path, and the essence of one of its entries."""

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
    confirmed = _confirmations(view, id)
    found = _entries(view, id) + confirmed
    if kind:
        kind = one_of("kind", kind, list(dict.fromkeys([*KINDS, *(e.kind for e, _ in found)])))
        found = [(event, key) for event, key in found if event.kind == kind]
    timed = [(_moment(view, event.time), event, key) for event, key in found]
    undated = 0
    if since or until:
        undated = sum(when is _UNDATED for when, _, _ in timed)
        timed = [(when, event, key) for when, event, key in timed if _is_within(when, since, until)]
    timed.sort(key=lambda item: item[0])
    chosen = timed[-limit:] if limit else timed
    places = {(event.path, key) for _, event, key in chosen}
    outside = places.intersection((event.path, key) for event, key in confirmed)
    commits = _Authorship(view).trace(tip, places - outside) | _adders(view, tip, outside)
    events = []
    for _, event, key in chosen:
        commit = commits.get((event.path, key))
        events.append(event._replace(commit=commit.id, author=commit.author) if commit else event)
    return events, undated


def _is_within(when: datetime, since: datetime | None, until: datetime | None) -> bool:
    return when is not _UNDATED and (since or when) <= when <= (until or when)


def _moment(view: View, text: str) -> datetime:
    """An untyped entry may give only a month."""
    return dates.parse_time(f"{text}-01" if len(text) == 7 else text, view.now.tzinfo) or _UNDATED


def _entries(view: View, id: str | None) -> list[tuple[Event, str]]:
    """Each entry, with what identifies it in any version of its page."""
    if id is None:
        view.require_brain()
        return view.catalog.timelines(_as_data, _from_data)
    path = lookup.find(view, id)
    return [_from_data(path, item) for item in _as_data(view.page(path))]


def _confirmations(view: View, id: str | None) -> list[tuple[Event, str]]:
    """Each confirmation as an entry of its page, with the path of its own file."""
    stored, path = Confirmations(view), id and lookup.find(view, id)
    pages = {path: stored.of(path, view.page(path))} if path else stored.by_page()
    found = []
    for path, confirmations in pages.items():
        for one in confirmations:
            name, words = page_id(path), (one.summary or SUMMARY, one.source or SOURCE)
            found.append(
                (Event(name, one.time, "evidence", *words, [name], "", "", path), one.path)
            )
    return found


def _adders(view: View, tip: str, confirmations: set[Place]) -> dict[Place, log.Commit]:
    """The commit that first added the file of each confirmation."""
    places = {file: (path, file) for path, file in confirmations}
    paths = list(places) if len(places) <= _MAX_PATHSPECS else [Confirmations(view).folder]
    commits = log.commits(view.repo, tip, paths=paths, order="topo") if places else ()
    real = (commit for commit in commits if commit.parents or not is_shallow(view.repo))
    return {places[file]: commit for commit in real for file in commit.changes if file in places}


def _from_data(path: str, item: list[Any]) -> tuple[Event, str]:
    key, *fields = item
    return Event._make([page_id(path), *fields, path, None, None]), key


def _as_data(page: Page) -> list[list[Any]]:
    """Each entry's essence, then its fields in the order of `Event`."""
    return [
        [
            sameness.essence(e),
            e.get("time"),
            e.kind,
            e.get("summary"),
            e.get("source"),
            e.affects,
            e.get("reverses"),
            e.get("reinstates"),
        ]
        for e in page.entries
    ]


class _Authorship:
    """Finds the commit that first brought each entry in, wherever its page has moved since."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._shallow = is_shallow(view.repo)
        # What one commit leaves is what the next one finds, so each version is read once.
        self._version = lru_cache(maxsize=4)(partial(_read_version, view))

    def trace(self, tip: str, places: Iterable[Place]) -> dict[Place, log.Commit]:
        wanted = defaultdict(set)
        for path, key in places:
            wanted[path].add(key)
        found: dict[Place, log.Commit] = {}
        for commit, added in self._first_additions(tip, wanted) if wanted else ():
            # A shallow clone's oldest commit only seems to add all that it holds.
            if commit.parents or not self._shallow:
                found |= self._follow_moves(commit, added)
        return found

    def _first_additions(
        self, tip: str, wanted: dict[str, set[str]]
    ) -> Iterable[tuple[log.Commit, list[Place]]]:
        """Commits, each with the entries that it was the first to put in their files."""
        paths = list(wanted) if len(wanted) <= _MAX_PATHSPECS else self._view.layout.folders
        commits = log.commits(
            self._view.repo, tip, paths=paths, order="topo", oldest_first=True, changes="everywhere"
        )
        steps = [(path, commit) for commit in commits for path in commit.changes if path in wanted]
        steps.sort(key=lambda step: step[0])
        additions: dict[str, tuple[log.Commit, list[Place]]] = {}
        for path, commit in progress.track(steps, "Reading history", len(steps)):
            if not wanted[path]:
                continue
            old, new = (self._version(path, entry) for entry in commit.changes[path])
            if keys := wanted[path] & _added(old, new):
                wanted[path] -= keys  # A later commit that restores an entry did not write it.
                _, added = additions.setdefault(commit.id, (commit, []))
                added += [(path, key) for key in keys]
        return additions.values()

    def _follow_moves(self, commit: log.Commit, added: list[Place]) -> dict[Place, log.Commit]:
        """Credit the commit, except with the entries that it took from a file that it deleted."""
        former_path = {
            key: path
            for path, step in commit.changes.items()
            if not step.new and path.endswith(".md")
            for key in _essences(self._version(path, step.old))
        }
        moved = [(former_path[key], key) for _, key in added if key in former_path]
        earlier = self.trace(commit.parents[0], moved) if moved else {}
        found = {}
        for path, key in added:
            if origin := earlier.get((former_path[key], key)) if key in former_path else commit:
                found[path, key] = origin
        return found


def _read_version(view: View, path: str, entry: entries.Entry | None) -> bytes:
    if not entry or entry.mode not in (entries.FILE, entries.EXECUTABLE):
        return b""
    return view.snapshot.content(path, entry.oid)


def _added(old: bytes, new: bytes) -> set[str]:
    """The essences of the entries that a version of a page has gained."""
    appended = _appended(old.decode(errors="replace"), new.decode(errors="replace"))
    if appended is None:
        return _essences(new) - _essences(old)
    return {sameness.essence(Entry(appended[start:end])) for start, end in spans(appended, 0)}


def _appended(old: str, new: str) -> str | None:
    """The entries at the end of `new`, if the timeline has changed in no other way.

    Nearly every commit only appends. Parsing both versions whole for each of them would take time
    in proportion to the square of the timeline's length.
    """
    before, after = MARKER.search(old), MARKER.search(new)
    if not (before and after and ENTRY_START.search(old, before.end())):
        return None
    kept = old[before.end() :].rstrip()
    if not new.startswith(kept, after.end()):
        return None
    rest = new[after.end() + len(kept) :]
    first = ENTRY_START.search(rest)
    gap = rest[: first.start()] if first else rest
    return None if gap.strip() or MARKER.search(rest) else rest


def _essences(data: bytes) -> set[str]:
    return sameness.essences(page_or_blank(data))
