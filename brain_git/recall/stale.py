"""`stale`: the pages whose covered code has changed, and the commits that changed it.

The verdict comes from the digest in a page's timeline. History is read only to explain it.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from brain_git.formats import dates, timeline, yaml_read
from brain_git.formats.page import Page
from brain_git.git import log
from brain_git.git.entries import Entry
from brain_git.git.revisions import is_shallow
from brain_git.git.snapshot import Snapshot
from brain_git.knowledge.pages import covers
from brain_git.knowledge.pages.read import info
from brain_git.store.rows import ListedPage, Row
from brain_git.store.view import View

MAX_COMMITS = 2000
"""How far back the code that a page was written for is looked for."""


@dataclass(frozen=True)
class Covering(ListedPage):
    """A page, and those of the files asked about that it covers."""

    files: list[str]


@dataclass(frozen=True)
class Drift(ListedPage):
    """A page whose covered code is not as it was when the page was last written or confirmed."""

    covers: list[str]
    since: str
    """When its truth was last written or confirmed."""
    digest: str
    """Of the code as it was then."""


class Cause(NamedTuple):
    commit: str
    author: str
    time: str
    subject: str


@dataclass(frozen=True)
class StalePage(ListedPage):
    """A page whose covered code has changed since its truth was last written or confirmed."""

    covers: list[str]
    since: str
    """When it was last written or confirmed."""
    files: list[str]
    """The covered files that changed, as far as this clone's history tells."""
    commits: list[Cause]
    """Newest first."""
    has_uncommitted: bool
    """Whether some of the change is not committed."""


def claims(view: View, pages: Collection[str] | None = None) -> dict[Row, list[str]]:
    """The pages that cover code, each with its globs. An archived page covers nothing."""
    rows = view.catalog.pages_that_may_cover(pages)
    return {row: globs for row in rows if (globs := _globs(row))}


def covering(view: View, paths: Iterable[str]) -> list[Covering]:
    """The pages whose `covers` match any of these files."""
    code = sorted({path for path in paths if covers.is_code(view, path)})
    return [
        Covering(*info(row), files)
        for row, globs in claims(view).items()
        if (files := covers.select(globs, code))
    ]


def stale(
    view: View, pages: Collection[str] | None = None, notes: list[str] | None = None
) -> list[Drift]:
    """The stale pages among those at these paths, or among all. It reads no history.

    `notes` gains a line for each page that cannot be judged.
    """
    claimed = claims(view, pages)
    if not claimed:
        return []
    files = covers.covered(view, sorted({glob for globs in claimed.values() for glob in globs}))
    paths, found = sorted(files), []
    for row, globs in claimed.items():
        if entry := last_vouched(view.page(row.path)):
            now = covers.digest({path: files[path] for path in covers.select(globs, paths)})
            if now != (then := entry.get("code").lower()):
                found.append(Drift(*info(row), globs, entry.get("time"), then))
        elif notes is not None:
            notes.append(
                f"{row.id} covers code but was never checked against it: "
                f"if it holds, run `git brain confirm {row.id}`"
            )
    return found


def last_vouched(page: Page) -> timeline.Entry | None:
    """The latest entry that holds a digest of the page's code."""
    entries = reversed(page.entries)
    return next((e for e in entries if "code" in e.text.lower() and e.get("code")), None)


def _globs(row: Row) -> list[str]:
    return covers.declared(yaml_read.as_list(row.fields.get("covers")))


def explain(view: View, tip: str, drifts: Sequence[Drift]) -> list[StalePage]:
    if not drifts:
        return []
    history = _History(view, tip, sorted({glob for drift in drifts for glob in drift.covers}))
    return list(map(history.explain, drifts))


class _History:
    """The covered code of all stale pages, read once."""

    def __init__(self, view: View, tip: str, globs: list[str]) -> None:
        self._view, self._repo, self._folders = view, view.home, covers.folders(globs)
        self._now = covers.covered(view, globs)
        self._stored = Snapshot(view.home, view.code.tree).files(*self._folders)
        self._paths = sorted(p for p in {*self._now, *self._stored} if covers.is_code(view, p))
        self._shallow = is_shallow(self._repo)
        self._line = self._log(tip, "as one change", MAX_COMMITS)
        self._merged = cache(lambda merge: self._log(f"{merge}^..{merge}", "skip"))

    def explain(self, drift: Drift) -> StalePage:
        paths = covers.select(drift.covers, self._paths)
        files = {path: self._stored[path] for path in paths if path in self._stored}
        dirty = {path for path in paths if _oid(self._now.get(path)) != _oid(files.get(path))}
        commits = self._since_digest(drift, files)
        if commits is None:
            # A rebase, a squash or a shallow clone has left no commit with just that code.
            since = dates.parse_time(drift.since, self._view.now.tzinfo)
            commits = [c for c in self._unmerged(self._line, drift) if since and c.time >= since]
        changed = dirty.union(*(self._touched(commit, drift) for commit in commits))
        causes = [Cause(c.id, c.author, c.time.isoformat(), c.subject) for c in commits]
        page = (drift.id, drift.title, drift.category, drift.status, drift.tags, drift.path)
        return StalePage(*page, drift.covers, drift.since, sorted(changed), causes, bool(dirty))

    def _since_digest(self, drift: Drift, files: dict[str, Entry]) -> list[log.Commit] | None:
        """Take commits back until the code is what the page was written for."""
        undone: list[log.Commit] = []
        matches = covers.digest(files) == drift.digest
        for commit in self._line:
            if matches:
                break
            if touched := self._touched(commit, drift):
                undone.append(commit)
                before = {**files, **{path: commit.changes[path].old for path in touched}}
                files = {path: entry for path, entry in before.items() if entry}
                matches = covers.digest(files) == drift.digest
        return list(self._unmerged(undone, drift)) if matches else None

    def _unmerged(self, line: list[log.Commit], drift: Drift) -> Iterator[log.Commit]:
        """The commits that touch the page's code, each merge replaced by those that it brought."""
        for commit in (commit for commit in line if self._touched(commit, drift)):
            brought = self._merged(commit.id) if commit.parents[1:] else []
            yield from [inner for inner in brought if self._touched(inner, drift)] or [commit]

    def _touched(self, commit: log.Commit, drift: Drift) -> list[str]:
        found = covers.select(drift.covers, sorted(commit.changes))
        return [path for path in found if covers.is_code(self._view, path)]

    def _log(
        self, revisions: str, merges: log.Merges, limit: int | None = None
    ) -> list[log.Commit]:
        """A shallow clone's oldest commit only seems to add all that it holds, and is left out."""
        found = log.commits(self._repo, revisions, paths=self._folders, merges=merges, limit=limit)
        return [commit for commit in found if commit.parents or not self._shallow]


def _oid(entry: Entry | None) -> str | None:
    return entry.oid if entry else None
