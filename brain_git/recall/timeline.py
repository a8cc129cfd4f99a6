"""Questions about the past: the entries of one timeline, or of all, in order of time."""

import json
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime, time
from typing import Any, NamedTuple

from brain_git import progress
from brain_git.errors import UsageError, one_of
from brain_git.formats import dates, sameness
from brain_git.formats.page import Page
from brain_git.formats.timeline import KINDS
from brain_git.git.revisions import past_time
from brain_git.knowledge.pages import lookup
from brain_git.recall import authorship
from brain_git.recall.index import stored_page
from brain_git.store.layout import page_id
from brain_git.store.rows import Row
from brain_git.store.view import View

_UNDATED = datetime.min.replace(tzinfo=UTC)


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
    found = list(_entries(view, id))
    if kind:
        kind = one_of("kind", kind, list(dict.fromkeys([*KINDS, *(e.kind for e, _ in found)])))
        found = [(event, key) for event, key in found if event.kind == kind]
    timed = [(_moment(view, event.time), event, key) for event, key in found]
    undated = 0
    if since or until:
        undated = sum(when is _UNDATED for when, _, _ in timed)
        timed = [
            t for t in timed if t[0] is not _UNDATED and (since or t[0]) <= t[0] <= (until or t[0])
        ]
    timed.sort(key=lambda item: item[0])
    chosen = [(event, key) for _, event, key in timed[-(limit or 0) :]]
    commits = authorship.credit(view, tip, [(event.path, key) for event, key in chosen])
    events = [
        event._replace(commit=commit.id, author=commit.author)
        if (commit := commits.get((event.path, key)))
        else event
        for event, key in chosen
    ]
    return events, undated


def _moment(view: View, text: str) -> datetime:
    """An untyped entry may give only a month."""
    return dates.parse_time(f"{text}-01" if len(text) == 7 else text, view.now.tzinfo) or _UNDATED


def _entries(view: View, id: str | None) -> Iterator[tuple[Event, str]]:
    """Each entry, with what identifies it in any version of its page."""
    if id is None:
        view.require_brain()
        stored = view.catalog.run(lambda connection: _cached(connection, view))
        timelines = [(path, json.loads(entries)) for path, entries in stored]
    else:
        path = lookup.find(view, id)
        timelines = [(path, _as_data(view.page(path)))]
    for path, entries in timelines:
        for key, *fields in entries:
            yield Event._make([page_id(path), *fields, path, None, None]), key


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


def _cached(connection: sqlite3.Connection, view: View) -> list[tuple[str, str]]:
    """Parsing every entry takes seconds in a large brain, so each blob is parsed once."""
    connection.execute("CREATE TABLE IF NOT EXISTS timelines (blob TEXT PRIMARY KEY, entries)")
    connection.execute("DELETE FROM timelines WHERE blob NOT IN (SELECT blob FROM files)")
    fresh = connection.execute(
        "SELECT * FROM files WHERE role = 'page' AND blob NOT IN (SELECT blob FROM timelines)"
    ).fetchall()
    connection.executemany(
        "REPLACE INTO timelines VALUES (?, ?)",
        (
            (row.blob, json.dumps(_as_data(stored_page(view, row.blob))))
            for row in progress.track(map(Row._make, fresh), "Reading timelines", len(fresh))
        ),
    )
    return connection.execute(
        "SELECT path, entries FROM files JOIN timelines USING (blob)"
        " WHERE role = 'page' ORDER BY path"
    ).fetchall()
