"""Turning hand edits into a proper commit, and mending the commits that were not."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from brain_git.checks import breaches, claims, gate, territory, timeline, views
from brain_git.checks.breaches import Breach
from brain_git.errors import NotFoundError, UsageError
from brain_git.formats.text import count
from brain_git.git.change import Change, Owner
from brain_git.git.entries import Difference, within
from brain_git.guard import debts, mending, ranges
from brain_git.layout import page_id
from brain_git.pages import beliefs, editing, lookup
from brain_git.skills import unfinished
from brain_git.view import View

_TRAILERS_UP_TO = 100


def commit(
    view: View,
    start: Path,
    why: str,
    names: Sequence[str] = (),
    *,
    source: str | None = None,
    since: str | None = None,
    reinstate: str | None = None,
) -> Change:
    """`names` are pages, or paths from the folder `start`. With none, all of the brain is meant."""
    why = editing.required("reason", why).strip()
    view.require_brain()
    head = views.committed(view)
    scope = [path for name in names for path in _places(view, head, start, name)]
    scope = scope or list(territory.knowledge(view.layout))
    edited = _edited(view, head, scope)
    past, touched = _history(view, since, idle=not edited)
    owed: dict[str, list[Breach]] = defaultdict(list)
    for breach in [*past, *timeline.find(head, view, edited, gate.pending_parents(view.repo))]:
        if within(breach.path, scope):
            owed[breach.path].append(breach)

    change = Change()
    pages = {path: mending.mend(view, change, path, owed[path], why, source) for path in owed}
    for path, page in breaches.pages_at(view, edited.keys() - owed.keys()).items():
        if page.truth_marker and not page.entries and not head.snapshot.exists(path):
            pages[path] = mending.explain(view, change, path, page, why, source, decides=True)
    if reinstate is not None:
        forced = [path for path in touched if within(path, scope)]
        for path in _stating_reversed_claims(head, view, edited, forced):
            page = pages.get(path) or editing.open_page(view, path)
            was = head.page(path).truth if head.snapshot.exists(path) else ""
            entries = beliefs.reinstatements(view, was, page.truth, reinstate)
            pages[path] = page.with_entries(entries)
    _take(view, change, edited)
    unfinished.hold_back(view, change)
    for path, page in pages.items():
        editing.save(view, path, page, change)
        if not any(breach.lost for breach in owed.get(path, ())):
            change.edits[path] = change.edits[path]._replace(owner=Owner.OFFERED)
    return _titled(view, change, why, source)


def _places(view: View, head: View, start: Path, name: str) -> list[str]:
    """The part of the brain that a path or a page's name stands for."""
    full = Path(os.path.normpath(start / name))
    full = full.parent.resolve() / full.name
    top, own = view.repo.top, territory.knowledge(view.layout)
    path = full.relative_to(top).as_posix() if full.is_relative_to(top) else None
    if path and (inside := [folder for folder in own if path == "." or within(folder, [path])]):
        return inside
    known = path and (os.path.lexists(full) or view.repo.objects.entry(head.snapshot.tree, path))
    if path and known and territory.among(view, [path]):
        return [path]
    try:
        return [lookup.find(view, name)]
    except NotFoundError:
        if known or not path:
            raise UsageError(f"{name} is not in the brain", "commit it with git") from None
        return [lookup.find(head, name)]


def _edited(view: View, head: View, scope: Sequence[str]) -> Difference:
    """An index is made anew, and neither `.env` nor an ignored file is ever committed."""
    layout = view.layout
    changed = view.snapshot.changes_since(head.snapshot, *scope)
    ignored = view.repo.ignored(list(changed))
    return {
        path: entry
        for path, entry in changed.items()
        if path not in ignored
        and path.rpartition("/")[2] != ".env"
        and not territory.is_index(layout, path)
    }


def _history(view: View, since: str | None, *, idle: bool) -> tuple[list[Breach], set[str]]:
    """What the commits to be mended still owe, and the files that they touched.

    Pushed commits are left alone while there are edits, whose reason has nothing to do with them.
    """
    repo, folders = view.repo, view.layout.folders
    if since is not None:
        span = ranges.between(repo, since, "HEAD")
    elif repo.head().commit:
        span = ranges.default(repo, folders) if idle else ranges.unpushed(repo)
    else:
        return [], set()
    commits = debts.steps(view, span, folders)
    owed = [debt.breach for debt in debts.outstanding(view, span, commits) if not debt.override]
    return owed, {path for commit in commits for path in commit.changes}


def _stating_reversed_claims(
    head: View, view: View, edited: Difference, committed: Sequence[str]
) -> list[str]:
    """The pages whose edits the gate would refuse; failing those, the ones forced past it."""
    refused = [found for found in claims.judge(head, view, edited) if found.severity == "fail"]
    paths = {found.path or "" for found in refused or claims.check(view, committed)}
    if not (pages := sorted(path for path in paths if territory.is_page(view.layout, path))):
        raise UsageError("no edit brings back a reversed claim", "leave out --reinstate")
    return pages


def _take(view: View, change: Change, edited: Difference) -> None:
    for path, entry in edited.items():
        data = view.snapshot.read(path)
        if entry and data is not None:
            change.write(path, data, mode=entry.mode)
        else:
            change.delete(path)


def _titled(view: View, change: Change, why: str, source: str | None) -> Change:
    ids = sorted({page_id(path) for path in change.edits if territory.is_page(view.layout, path)})
    what = ids[0] if len(ids) == len(change.edits) == 1 else count(len(change.edits), "file")
    titled = editing.change_for("commit", "", f"edit {what}", why, source or "")
    titled.trailers += [("Brain-Page", name) for name in ids[:_TRAILERS_UP_TO]]
    titled.include(change)
    return titled
