"""Finding in history the commits and the files that made a page stale."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from brain_git.code import covers, symbol_reach, symbols
from brain_git.code.anchors import Code
from brain_git.code.verdicts import Faults, PageVerdict
from brain_git.formats import dates
from brain_git.git import log, objects
from brain_git.git.entries import SUBMODULE, Entry
from brain_git.git.revisions import is_shallow
from brain_git.git.snapshot import Snapshot

MAX_COMMITS = 2000
"""How far back the code that a page was written for is looked for."""
MAX_OLDER_VERSIONS = 20
"""How many versions of a symbol's file that are older than the page are parsed to find it."""

_LONG_AGO = datetime.min.replace(tzinfo=UTC)

Files = dict[str, Entry]
Steps = Mapping[str, log.FileChange]


class CoveredFile(NamedTuple):
    anchor: str
    path: str


OldFiles = dict[CoveredFile, Entry | None]
"""Covered files that changed, each as it was before. None if it did not exist."""


class Trace(NamedTuple):
    """What history says of one stale page."""

    since: str
    """When the page was last written or confirmed."""
    commits: list[log.Commit]
    old_files: OldFiles
    has_uncommitted: bool


class CoveredHistory:
    """The commits to the code of some anchors, read once for all stale pages."""

    def __init__(self, code: Code, tip: str, anchors: Sequence[str]) -> None:
        view = code.view
        self.code = code
        self._is_shallow = is_shallow(view.home)
        self._folders = covers.folders(code.watched(anchors))
        self._merged: dict[str, list[log.Commit]] = {}
        self.committed = Snapshot(view.home, view.code.tree).files(*self._folders)
        self.paths = covers.code_paths(view, {*self.committed, *code.files})
        self._tip = tip

    @cached_property
    def main_line(self) -> list[log.Commit]:
        """The newest commits, with each merge as one change."""
        return self._log(self._tip, "as one change", MAX_COMMITS)

    def brought_in_by(self, commit: log.Commit) -> list[log.Commit]:
        """The commits that a merge brought in. Empty for any other commit."""
        if len(commit.parents) < 2:
            return []
        if commit.id not in self._merged:
            self._merged[commit.id] = self._log(f"{commit.id}^..{commit.id}", "skip")
        return self._merged[commit.id]

    def _log(
        self, revisions: str, merges: log.Merges, limit: int | None = None
    ) -> list[log.Commit]:
        """The commits in a range that touch the anchors' folders.

        A shallow clone's oldest commit only seems to add all that it holds, and is left out.
        """
        home = self.code.view.home
        commits = log.commits(home, revisions, paths=self._folders, merges=merges, limit=limit)
        return [commit for commit in commits if commit.parents or not self._is_shallow]


class Tracer:
    """Takes one page's code back, commit by commit, until each anchor is as it was vouched for."""

    def __init__(self, history: CoveredHistory, verdict: PageVerdict) -> None:
        self._history = history
        self._code = history.code
        self._record = verdict.record
        self._faults = verdict.changed
        zone = self._code.view.now.tzinfo
        spellings = {dates.parse_time(time, zone) or _LONG_AGO: time for time in self._record.times}
        self._written = min(spellings, default=_LONG_AGO)
        self._confirmed = max(spellings, default=_LONG_AGO)
        self._since = spellings.get(self._confirmed, "")

    def trace(self) -> Trace:
        """Find the uncommitted edits and the commits that changed the page's code."""
        history = self._history
        paths = covers.select(self._code.watched(self._record.anchors), history.paths)
        committed = {path: history.committed[path] for path in paths if path in history.committed}
        edits = {}
        for path in paths:
            edits[path] = log.FileChange(committed.get(path), self._code.files.get(path))
        uncommitted = self._effects(edits, self._faults)

        old_files = dict(uncommitted)
        commits = []
        undone, lost = self._take_back(committed)
        for commit, faults in undone:
            effects = self._commit_effects(commit, faults, lost)
            if effects:
                old_files |= effects
                merged = history.brought_in_by(commit)
                culprits = [one for one in merged if self._commit_effects(one, faults, lost)]
                commits += culprits or [commit]
        return Trace(self._since, commits, old_files, bool(uncommitted))

    def _take_back(self, files: Files) -> tuple[list[tuple[log.Commit, Faults]], set[str]]:
        """Undo commits, newest first, until no anchor is at fault.

        Returns each commit with the faults that it had left, and the lost anchors: those for which
        a rebase, a squash or a shallow clone has left no commit with the code that was vouched for.
        """
        undone = []
        older_versions = 0
        faults = self._remaining(self._faults, files)
        if not faults:
            return [], set()
        has_symbols = any(map(covers.symbol_of, self._record.anchors))
        for commit in self._history.main_line:
            if not faults or older_versions > MAX_OLDER_VERSIONS:
                break
            touched = self._touched(self._record.anchors, commit.changes)
            if not touched:
                continue
            undone.append((commit, faults))
            before = files | {path: commit.changes[path].old for path in touched}
            files = {path: entry for path, entry in before.items() if entry}
            faults = self._remaining(faults, files)
            if has_symbols and commit.time < self._written:
                older_versions += 1
        return undone, set(faults)

    def _remaining(self, faults: Faults, files: Files) -> Faults:
        """Those of the faults that the page would still have if its code were these files."""
        if not faults:
            return {}
        states = self._code.states(self._record.anchors, files)
        changed = self._record.changed(self._code, states, self._code.unmoved(states))
        remaining = {}
        for anchor, paths in faults.items():
            if anchor not in changed:
                continue
            still_changed = changed[anchor]
            if paths and still_changed:
                paths = [path for path in paths if path in still_changed]
            if paths is None or paths:
                remaining[anchor] = paths
        return remaining

    def _commit_effects(self, commit: log.Commit, faults: Faults, lost: set[str]) -> OldFiles:
        """The files at fault that a commit changed, each as it was before.

        For a `lost` anchor, only a commit after the last confirmation counts.
        """
        if commit.time < self._confirmed:
            faults = {anchor: paths for anchor, paths in faults.items() if anchor not in lost}
        return self._effects(commit.changes, faults)

    def _effects(self, steps: Steps, faults: Faults) -> OldFiles:
        """The files at fault whose covered code these steps change, each as it was before."""
        effects = {}
        for anchor, at_fault in faults.items():
            for path in self._touched([anchor], steps):
                if at_fault is not None and path not in at_fault:
                    continue
                old, new = steps[path]
                if self._value(anchor, path, old) != self._value(anchor, path, new):
                    effects[CoveredFile(anchor, path)] = old
        return effects

    def _value(self, anchor: str, path: str, entry: Entry | None) -> str | None:
        """The blob id or the symbol's digest that an anchor has in one version of a file."""
        if not entry:
            return None
        return self._code.states([anchor], {path: entry})[anchor].get(path)

    def _touched(self, anchors: Sequence[str], steps: Steps) -> list[str]:
        """The paths of these steps that the anchors cover."""
        paths = covers.select(self._code.watched(anchors), sorted(steps))
        return covers.code_paths(self._code.view, paths)


def diff(code: Code, old_files: OldFiles) -> str:
    """The patch from the old files to today's. For a symbol it has only the watched lines."""
    patches = []
    for covered, old in sorted(_by_present_path(code, old_files).items()):
        new = _content(code, covered.path, code.files.get(covered.path))
        if covers.symbol_of(covered.anchor):
            patches.append(_symbol_patch(code, covered, old or b"", new or b""))
        else:
            patches.append(objects.patch(covered.path, old, new))
    return "".join(patches)


def _by_present_path(code: Code, old_files: OldFiles) -> dict[CoveredFile, bytes | None]:
    """What each old file said. One that has moved is given under its path of today."""
    # A file's old path and its present one have the same first path, from before any move.
    by_first_path = {}
    for anchor in {covered.anchor for covered in old_files}:
        for path in code.now[anchor]:
            by_first_path[anchor, code.first_path(anchor, path)] = path
    contents: dict[CoveredFile, bytes | None] = {}
    for (anchor, path), entry in old_files.items():
        present_path = by_first_path.get((anchor, code.first_path(anchor, path)), path)
        covered = CoveredFile(anchor, present_path)
        if contents.get(covered) is None:
            contents[covered] = _content(code, path, entry)
    return contents


def _content(code: Code, path: str, entry: Entry | None) -> bytes | None:
    """What a version of a covered file says. None for a missing file or a submodule."""
    if not entry or entry.mode == SUBMODULE:
        return None
    return code.content(path, entry)


def _symbol_patch(code: Code, covered: CoveredFile, old: bytes, new: bytes) -> str:
    """The patch of one symbol between two versions of its file, with the file's line numbers."""
    anchor, path = covered
    name = code.name_in(anchor, path, new)
    old_offset, old_lines = _watched_lines(path, old, code.name_in(anchor, path, old))
    new_offset, new_lines = _watched_lines(path, new, name)

    def renumbered(hunk: re.Match[str]) -> str:
        old_start = int(hunk[1]) + old_offset
        new_start = int(hunk[3]) + new_offset
        return f"@@ -{old_start}{hunk[2]} +{new_start}{hunk[4]} @@ {name}"

    patch = objects.patch(path, old_lines, new_lines)
    patch = re.sub(r"(?m)^index .*\n", "", patch, count=1)
    return re.sub(r"(?m)^@@ -(\d+)(\S*) \+(\d+)(\S*) @@.*", renumbered, patch)


def _watched_lines(path: str, data: bytes, name: str) -> tuple[int, bytes]:
    """How many lines come before those that are watched for a symbol, and their text."""
    source = symbols.parse(path, data)
    if not source:
        return 0, b""
    numbers = symbol_reach.lines(source, name)
    if not numbers:
        return 0, b""
    lines = source.text.split("\n")
    return numbers[0], "".join(f"{lines[number]}\n" for number in numbers).encode()
