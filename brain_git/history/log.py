"""The brain's own history: its operations, and the commits in which people edited it by hand."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from brain_git.errors import NotFoundError, UsageError, suggest
from brain_git.formats import links
from brain_git.formats.text import fold
from brain_git.git import log, revisions
from brain_git.git.log import Commit
from brain_git.history.merge.snapshots import moves
from brain_git.pages import lookup
from brain_git.rules.redacted import Redacted
from brain_git.store.layout import Layout, page_id
from brain_git.store.places import Places
from brain_git.store.view import View, around
from brain_git.write.record import unprefixed
from brain_git.write.workspace import Workspace


class LoggedCommit(NamedTuple):
    """One commit, as far as it concerns the brain."""

    commit: str
    time: datetime
    author: str
    op: str | None
    """The command that made it; None for a commit made by hand."""
    subject: str
    summary: str
    """An operation's subject without its prefix; else the subject."""
    page_ids: list[str]
    skill_names: list[str]
    paths: list[str]


def history(
    workspace: Workspace, name: str | None = None, limit: int | None = None
) -> list[LoggedCommit]:
    """The commits that touched the brain, or one page or skill, newest first."""
    if limit is not None and limit < 1:
        raise UsageError("the limit is less than 1", "leave it out to see everything")
    view = workspace.view()
    at = workspace.options.at
    start = "HEAD" if at is None else revisions.commit_at(view.repo, at)
    places = Places(view)
    commits = log.commits(
        view.repo, start, paths=places.folders, order="date", merges="skip", full_history=True
    )
    pairs = ((commit, _record(view, places, commit)) for commit in commits)
    wanted: Iterator[LoggedCommit] = (record for _, record in pairs)
    if name is not None:
        wanted = _about(view, name, pairs)
    most = min(limit or sys.maxsize, sys.maxsize)
    records = list(islice(wanted, most))
    if not records:
        view.require_brain()
    if revisions.is_shallow(view.repo) and len(records) != limit:
        workspace.notes.append("this clone is shallow; `git fetch --unshallow` gets older commits")
    redacted = Redacted(view)
    for place, record in enumerate(records):
        subject, summary = redacted.hide(record.subject), redacted.hide(record.summary)
        records[place] = record._replace(subject=subject, summary=summary)
    return records


def _record(view: View, places: Places, commit: Commit) -> LoggedCommit:
    """Describe a commit by its operation, and the pages and skills that it touched."""
    pages = [page_id(path) for path in commit.changes if _is_named(view.layout, path)]
    skills = commit.record.skills
    skills += filter(None, map(places.skill, commit.changes))
    summary = unprefixed(view.repo, commit.subject) if commit.operation else commit.subject
    return LoggedCommit(
        commit=commit.id,
        time=commit.time,
        author=commit.author,
        op=commit.operation,
        subject=commit.subject,
        summary=summary,
        page_ids=list(dict.fromkeys(pages)),
        skill_names=list(dict.fromkeys(skills)),
        paths=commit.paths,
    )


def _about(
    view: View, name: str, pairs: Iterator[tuple[Commit, LoggedCommit]]
) -> Iterator[LoggedCommit]:
    """The records of a skill, or of a page under all its names. Either may be long gone."""
    paths: set[str] = set()
    known_names: set[str] = set()
    found = False
    with suppress(NotFoundError):
        paths.add(lookup.find(view, name))
    exists = bool(paths)
    for commit, record in pairs:
        if not exists:
            pages = [path for path in record.paths if _is_named(view.layout, path)]
            paths.update(path for path in pages if _answers_to(path, name))
        touched = paths.intersection(record.paths)
        if any(not commit.changes[path].old for path in touched):
            paths |= _earlier_paths(view, commit, touched)
        if touched or fold(name) in map(fold, record.skill_names):
            found = True
            yield record
        known_names.update(record.page_ids, record.skill_names)
    if not (found or exists):
        raise NotFoundError(
            f"no page or skill has ever been called {name!r}",
            suggest(name, known_names, "`git brain log` shows them all"),
        )


def _earlier_paths(view: View, commit: Commit, paths: set[str]) -> set[str]:
    """The paths from which a commit moved pages to these paths."""
    if all(step.new for step in commit.changes.values()):
        return set()
    before, after = around(view, commit)
    moved = moves(view, before.snapshot, after.snapshot)
    return {old for old, new in moved.items() if new in paths}


def _is_named(layout: Layout, path: str) -> bool:
    """Whether a file is of a kind that users call by an id."""
    return layout.role(path) in ("page", "root", "diary", "boot")


def _answers_to(path: str, name: str) -> bool:
    """Whether a name as typed, with or without folders, means the file at this path."""
    return links.ends_in(path, links.stem(name)) or links.name(path) == fold(name)
