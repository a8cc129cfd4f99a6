"""`stale`: the pages whose covered code has changed, and the commits that changed it.

The verdict comes from `confirmations.judge`. Here history is read only to explain it.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from brain_git.code import covers, looks
from brain_git.code.anchors import Code, Unmatched
from brain_git.code.confirmations import Verdict, judge
from brain_git.formats import dates, yaml_read
from brain_git.git import log, objects
from brain_git.git.entries import SUBMODULE, Entry
from brain_git.git.revisions import is_shallow
from brain_git.git.snapshot import Snapshot
from brain_git.pages.read import info
from brain_git.store.rows import ListedPage, Row
from brain_git.store.view import View

MAX_COMMITS = 2000
"""How far back the code that a page was written for is looked for."""
MAX_OLDER_VERSIONS = 20
"""How many versions of a symbol's file that are older than the page are parsed to find it."""

_LONG_AGO = datetime.min.replace(tzinfo=UTC)

Files = dict[str, Entry]
Faults = Mapping[str, list[str] | None]
"""Anchors, each with the files at fault if they are known."""


@dataclass(frozen=True)
class Covering(ListedPage):
    """A page, and those of the files asked about that it covers."""

    files: list[str]


@dataclass(frozen=True)
class Drift(ListedPage):
    """A page with an anchor that has changed since it was vouched for, or that matches nothing."""

    verdict: Verdict
    code: Code

    @property
    def anchors(self) -> list[str]:
        at_fault = {*self.verdict.changed, *self.verdict.unmatched}
        return [anchor for anchor in self.verdict.record.anchors if anchor in at_fault]


def claims(view: View, pages: Collection[str] | None = None) -> dict[Row, list[str]]:
    """The pages that cover code, each with its anchors. A retired page covers nothing."""
    rows = view.catalog.pages_that_may_cover(pages)
    declared = {row: covers.declared(yaml_read.as_list(row.fields.get("covers"))) for row in rows}
    return {row: anchors for row, anchors in declared.items() if anchors}


def covering(view: View, paths: Iterable[str]) -> list[Covering]:
    """The pages whose `covers` match any of these files."""
    code = sorted({path for path in paths if covers.is_code(view, path)})
    return [
        Covering(*info(row), files)
        for row, globs in claims(view).items()
        if (files := covers.select(globs, code))
    ]


def stale(
    view: View,
    pages: Collection[str] | None = None,
    notes: list[str] | None = None,
    *,
    shown: bool = False,
) -> list[Drift]:
    """The stale pages among those at these paths, or among all.

    `notes` gains a line for each page that cannot be judged, or not exactly. `shown` says that the
    user sees the answer, and `confirm` is then held to the code as it is now.
    """
    if not (rows := list(claims(view, pages))):
        return []
    code, verdicts = judge(view, {row.path: view.page(row.path) for row in rows})
    if notes is not None:
        notes += [
            f"{row.id} covers code but was never checked against it: "
            f"if it holds, run `git brain confirm {row.id}`"
            for row in rows
            if not verdicts[row.path].record.is_checked
        ]
        notes += code.cautions(sorted({a for one in verdicts.values() for a in one.changed}))
    if shown:
        looks.remember(view, code, verdicts)
    return [Drift(*info(r), verdicts[r.path], code) for r in rows if verdicts[r.path].is_stale]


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
    anchors: list[str]
    """Those of `covers` that changed or match nothing."""
    unmatched: list[Unmatched]
    truth: str | None = None
    diff: str | None = None
    """What the page believes, and how its code has changed. Both come only when asked for."""


def explain(
    view: View, tip: str, drifts: Sequence[Drift], *, diff: bool = False
) -> list[StalePage]:
    if not drifts:
        return []
    history = _History(view, tip, drifts)
    return [_Search(history, drift).explain(diff) for drift in drifts]


class _History:
    """The commits to the code of all stale pages, read once."""

    def __init__(self, view: View, tip: str, drifts: Sequence[Drift]) -> None:
        self.view, self._shallow = view, is_shallow(view.home)
        anchors = [anchor for drift in drifts for anchor in drift.verdict.record.anchors]
        self._folders = covers.folders(drifts[0].code.watched(anchors))
        self.stored = Snapshot(view.home, view.code.tree).files(*self._folders)
        paths = {*self.stored, *drifts[0].code.files}
        self.paths = sorted(path for path in paths if covers.is_code(view, path))
        self.line = self._log(tip, "as one change", MAX_COMMITS)
        self._merged: dict[str, list[log.Commit]] = {}

    def merged(self, merge: str) -> list[log.Commit]:
        """The commits that a merge brought in."""
        if merge not in self._merged:
            self._merged[merge] = self._log(f"{merge}^..{merge}", "skip")
        return self._merged[merge]

    def _log(
        self, revisions: str, merges: log.Merges, limit: int | None = None
    ) -> list[log.Commit]:
        """A shallow clone's oldest commit only seems to add all that it holds, and is left out."""
        home = self.view.home
        found = log.commits(home, revisions, paths=self._folders, merges=merges, limit=limit)
        return [commit for commit in found if commit.parents or not self._shallow]


class _Search:
    """Takes one page's code back, commit by commit, until each anchor is as it was vouched for."""

    def __init__(self, history: _History, drift: Drift) -> None:
        self._history, self._view, self._drift = history, history.view, drift
        self._code, self._record = drift.code, drift.verdict.record
        zone = self._view.now.tzinfo
        times = {dates.parse_time(t, zone) or _LONG_AGO: t for t in self._record.times} or {
            _LONG_AGO: ""
        }
        self._written, self._confirmed = min(times), max(times)
        self._since = times[self._confirmed]
        self._old: dict[tuple[str, str], Entry | None] = {}
        """For each anchor and file that changed, the file as it was before."""

    def explain(self, with_diff: bool) -> StalePage:
        drift, history = self._drift, self._history
        paths = covers.select(self._code.watched(self._record.anchors), history.paths)
        files = {path: history.stored[path] for path in paths if path in history.stored}
        steps = {
            path: log.FileChange(files.get(path), self._code.files.get(path)) for path in paths
        }
        dirty = self._effects(steps, drift.verdict.changed)
        commits = list(self._causes(files, dirty))
        changed = {anchor for anchor, _ in self._old}
        # An entry of version 0.1 has one digest for all anchors, and only history tells them apart.
        if not changed or self._record.tells_anchors_apart:
            changed = set(drift.anchors)
        page = (drift.id, drift.title, drift.category, drift.status, drift.tags, drift.path)
        return StalePage(
            *page,
            self._record.anchors,
            self._since,
            sorted({path for _, path in self._old}),
            [Cause(c.id, c.author, c.time.isoformat(), c.subject) for c in commits],
            bool(dirty),
            [a for a in drift.anchors if a in changed or a in drift.verdict.unmatched],
            self._code.unmatched(drift.verdict.unmatched),
            self._view.page(drift.path).truth if with_diff else None,
            "".join(map(self._patch, sorted(self._old))) if with_diff else None,
        )

    def _causes(
        self, files: Files, dirty: dict[tuple[str, str], Entry | None]
    ) -> Iterator[log.Commit]:
        undone, lost = self._take_back(files)
        self._old |= dirty
        for commit, faults in undone:
            # A rebase, a squash or a shallow clone has left no commit with the code of the lost
            # anchors as it was vouched for. Their changes are told by time.
            def at(time: datetime, faults: Faults = faults) -> Faults:
                return {a: f for a, f in faults.items() if a not in lost or time >= self._confirmed}

            brought = self._history.merged(commit.id) if commit.parents[1:] else []
            if effects := self._effects(commit.changes, at(commit.time)):
                self._old |= effects
                inner = [one for one in brought if self._effects(one.changes, at(one.time))]
                yield from inner or [commit]

    def _take_back(self, files: Files) -> tuple[list[tuple[log.Commit, Faults]], set[str]]:
        """Each commit undone, with the anchors then still at fault; and those that stayed so."""
        undone, older = [], 0
        faults = self._still(self._drift.verdict.changed, files)
        has_symbols = any(covers.split(anchor)[1] for anchor in self._record.anchors)
        for commit in self._history.line:
            if not faults or older > MAX_OLDER_VERSIONS:
                break
            if touched := self._touched(self._record.anchors, commit.changes):
                undone.append((commit, faults))
                before = {**files, **{path: commit.changes[path].old for path in touched}}
                files = {path: entry for path, entry in before.items() if entry}
                faults = self._still(faults, files)
                older += has_symbols and commit.time < self._written
        return undone, set(faults)

    def _still(self, faults: Faults, files: Files) -> Faults:
        if not faults:
            return {}
        changed = self._record.changed(self._code, self._code.states(self._record.anchors, files))
        left = {anchor: paths for anchor, paths in faults.items() if anchor in changed}
        for anchor, paths in left.items():
            if paths and (now := changed[anchor]):
                left[anchor] = [path for path in paths if path in now]
        return {anchor: paths for anchor, paths in left.items() if paths != []}

    def _effects(
        self, steps: Mapping[str, log.FileChange], faults: Faults
    ) -> dict[tuple[str, str], Entry | None]:
        """Each anchor and file whose state these steps change, with the file as it was."""
        found = {}
        for anchor, at_fault in faults.items():
            for path in self._touched([anchor], steps):
                sides = [{path: entry} if entry else {} for entry in steps[path]]
                old, new = (self._code.states([anchor], side) for side in sides)
                if old != new and (at_fault is None or path in at_fault):
                    found[anchor, path] = steps[path].old
        return found

    def _touched(self, anchors: Sequence[str], steps: Mapping[str, log.FileChange]) -> list[str]:
        paths = covers.select(self._code.watched(anchors), sorted(steps))
        return [path for path in paths if covers.is_code(self._view, path)]

    def _patch(self, place: tuple[str, str]) -> str:
        anchor, path = place
        old, new = (
            self._view.code.content(path, entry.oid) if entry and entry.mode != SUBMODULE else None
            for entry in (self._old[place], self._code.files.get(path))
        )
        if not (name := covers.split(anchor)[1]):
            return objects.patch(path, old, new)
        (old_start, old), (new_start, new) = (_lines(path, data, name) for data in (old, new))

        def in_the_file(hunk: re.Match[str]) -> str:
            starts = (int(hunk[1]) + old_start, int(hunk[3]) + new_start)
            return f"@@ -{starts[0]}{hunk[2]} +{starts[1]}{hunk[4]} @@ {name}"

        patch = re.sub(r"(?m)^index .*\n", "", objects.patch(path, old, new), count=1)
        return re.sub(r"(?m)^@@ -(\d+)(\S*) \+(\d+)(\S*) @@.*", in_the_file, patch)


def _lines(path: str, data: bytes | None, name: str) -> tuple[int, bytes]:
    """How many lines come before those that are watched for a symbol, and their text."""
    from brain_git.code import symbol_reach, symbols

    source = symbols.parse(path, data or b"")
    numbers = symbol_reach.lines(source, name) if source else []
    if not (source and numbers):
        return 0, b""
    lines = source.text.split("\n")
    return numbers[0], "".join(f"{lines[number]}\n" for number in numbers).encode()
