"""Which earlier commits a change undoes, judged by content and never by what a message claims.

    Ancestry.undoings(edits)    What does this change take back or bring back?
    Ancestry.undoer_of(id)      Which later commit took this one back?

Candidates come from the log of the changed files and, in a long history, from the index. Each is
then read whole. A commit is undone by a change that holds most of its diff backwards, and
partly undone by one that holds most of its diff to one source file.

A commit's core is its patches to source code, or else to tests or settings. A part is one such
patch that also counts by itself. A share is the fraction of a commit's lines that some edits have.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_git.code import undo_lines
from brain_git.code.undo_index import IndexedLine, UndoIndex
from brain_git.code.undo_lines import LineChanges, Overlap, Patch
from brain_git.errors import GitError
from brain_git.formats import revert_message
from brain_git.git import diffs, log, patches, revisions
from brain_git.git.diffs import CommitDiff
from brain_git.git.log import Commit
from brain_git.git.process import OutOfTimeError
from brain_git.git.repository import Repository

SHORT_HISTORY = 300
"""A history of no more commits gets extra time, so that a busy machine gives the same answer."""

_GRACE_SECONDS = 2.0
_SLOW_SECONDS = 1.0
_UNDONE_SHARE = 0.8
"""So much of the earlier commit must be undone."""
_LIKELY_SHARE = 0.6
"""With so much of it found by a rough count, a commit is read whole."""
_RENAME_SHARE = 0.5
"""With so many of a commit's lines found under other paths, git is asked for renames."""
_MOST_OF_CHANGE = 0.8
"""Code that only goes is usually being rewritten, unless it is so much of the change."""
_FEW_LINES = 4
"""Fewer lines than this can match by chance, so they must also be in the same place."""
_LONG_SWAP_BYTES = 30
_OLD_LINES_OF_PART = 2
"""Beside other work, a partial undoing must bring back so many lines."""
_MOST_CANDIDATES = 40
_CONTEXT_LINES = 3


class Undoing(NamedTuple):
    undone: Commit
    """The commit that the change takes back."""
    original: Commit | None
    """If that had itself taken back a commit, the one that now comes back."""
    overlaps: dict[str, Overlap]
    """The lines that show it, by the path of the changed file."""
    is_partial: bool = False
    """Whether the commit is undone only in these files."""


class _Match(NamedTuple):
    """The lines of an earlier commit that some edits take back, by the path of each edit."""

    overlaps: dict[str, Overlap]
    wanted: int
    """How many lines the commit has."""

    @property
    def size(self) -> int:
        return sum(overlap.size for overlap in self.overlaps.values())

    @property
    def holds(self) -> bool:
        """Whether most of the commit is undone, by more than chance."""
        if not self.size or self.size < _UNDONE_SHARE * self.wanted:
            return False
        is_in_place = any(overlap.is_in_place for overlap in self.overlaps.values())
        return is_in_place or self.size >= _FEW_LINES or self._is_long_swap

    @property
    def _is_long_swap(self) -> bool:
        """Whether a file gets one line back for another, and these are too long for chance."""
        for overlap in self.overlaps.values():
            is_swap = overlap.returned and overlap.gone
            if is_swap and sum(map(len, overlap.lines)) >= _LONG_SWAP_BYTES:
                return True
        return False

    def is_evidence(self, edits: Sequence[LineChanges]) -> bool:
        """Whether the match shows an undoing and not a rewrite.

        It does if old code returns, or if the source code that goes is most of the change.
        """
        if any(overlap.returned for overlap in self.overlaps.values()):
            return True
        if not any(undo_lines.kind(path) == "source" for path in self.overlaps):
            return False
        return _is_most_of_change(self.overlaps, edits)


class Ancestry:
    """The commits that lead to `base`, searched for about so many seconds."""

    def __init__(self, repo: Repository, base: str, seconds: float) -> None:
        self._repo = repo
        self._base = base
        self._deadline = time.monotonic() + seconds
        self._edges = revisions.shallow_edges(repo)
        self._diffs: dict[str, CommitDiff] = {}
        self._ancestry: dict[tuple[str, str], bool] = {}
        self.index = UndoIndex(repo)
        self.wants_index = False
        """Whether reading the commits that are not in the index took long."""
        self.ran_out_of_time = False
        self.lacks_files = False
        """Whether git could not read an old version of a file, as in a partial clone."""

    def undoings(self, edits: Sequence[LineChanges]) -> list[Undoing]:
        """The commits that these edits undo wholly and then those undone in part, the latest first.

        No two are for the same lines.
        """
        edits = [edit for edit in edits if edit.size and undo_lines.kind(edit.path) != "other"]
        if not edits:
            return []
        ids = self._read(self._candidates(edits))
        taken_back = self._matches(ids, edits)
        made_again = self._matches(ids, [edit.reversed() for edit in edits])
        commits = self._in_history(list(taken_back | made_again))
        undone = {commit.id: commit for commit in commits if commit.id in taken_back}

        # To make a reverted commit again is to undo its revert.
        repeated = [commit for commit in commits if commit.id in made_again]
        originals = self._by_undoer(repeated, [*taken_back, *ids])
        for id in originals:
            if id not in undone:
                undone[id] = log.read(self._repo, id)

        found = []
        for commit in sorted(undone.values(), key=lambda commit: commit.time, reverse=True):
            match = taken_back.get(commit.id) or self._match(commit.id, edits)
            if match.size and (match.is_evidence(edits) or _is_revert(commit)):
                found.append(Undoing(commit, originals.get(commit.id), match.overlaps))
        found += self._partial_undoings([id for id in ids if id not in undone], edits)
        return _distinct(found)

    def _partial_undoings(self, ids: list[str], edits: Sequence[LineChanges]) -> list[Undoing]:
        """Those of the commits that the edits take back in some source files, the latest first."""
        overlaps = {id: _undone_parts(self._diffs[id], edits) for id in ids}
        commits = self._in_history([id for id in ids if overlaps[id]])
        commits.sort(key=lambda commit: commit.time, reverse=True)
        return [Undoing(commit, None, overlaps[commit.id], is_partial=True) for commit in commits]

    def _in_history(self, ids: list[str]) -> list[Commit]:
        """Those of the commits that lead to the base. The index holds other branches too."""
        commits = patches.read(self._repo, ids, changes=False)
        return [commit for commit in commits if self._is_ancestor(commit.id, self._base)]

    def _by_undoer(self, commits: list[Commit], likely: Sequence[str]) -> dict[str, Commit]:
        """Find what took back each of the commits, and map its id to the commit that it undid."""
        originals: dict[str, Commit] = {}
        for commit in commits:
            if not _is_revert(commit):
                undoer = self._undoer_of(commit.id, likely)
                if undoer:
                    originals.setdefault(undoer, commit)
        return originals

    def undoer_of(self, id: str) -> str | None:
        """The id of a later commit that took this one back, if one is found in time."""
        if not self._read([id]):
            return None
        shares = self._shares_from_index([LineChanges.of(file) for file in self._diffs[id].files])
        return self._undoer_of(id, self._read(_likeliest(shares)))

    def _undoer_of(self, id: str, likely: Sequence[str]) -> str | None:
        """The id of the commit that took back one which was read. The `likely` are tried first."""
        core = undo_lines.core(self._diffs[id].files)
        paths = {patch.file.path for patch in core}
        for other in dict.fromkeys(likely):
            if self._takes_back(other, id, core):
                return other
        if not paths:
            return None
        for commit in self._log([self._base, f"^{id}"], paths):
            edits = [LineChanges.of(file) for file in commit.files]
            is_worth_reading = _rough_share(core, edits) >= _UNDONE_SHARE / 2
            if is_worth_reading and self._takes_back(commit.id, id, core):
                return commit.id
        return None

    def _takes_back(self, later: str, earlier: str, core: list[Patch]) -> bool:
        """Whether one commit of this history comes after another, and undoes it."""
        if later == earlier or not self._read([later]):
            return False
        files = [file for file in self._diffs[later].files if undo_lines.kind(file.path) != "other"]
        edits = list(map(LineChanges.of, files))
        match = self._compare(earlier, core, edits, f"{later}^")
        if not match.holds:
            return False
        if not match.is_evidence(edits) and not _is_revert(log.read(self._repo, later)):
            return False
        return self._is_ancestor(earlier, later) and self._is_ancestor(later, self._base)

    def _is_ancestor(self, id: str, tip: str) -> bool:
        """Whether a commit leads to another. Git is asked once."""
        if (id, tip) not in self._ancestry:
            self._ancestry[id, tip] = patches.holds(self._repo, tip, id)
        return self._ancestry[id, tip]

    def _candidates(self, edits: Sequence[LineChanges]) -> list[str]:
        """The commits whose lines these edits seem to repeat or to undo, the likeliest first.

        The log is read for those that the index lacks. If that is slow, `wants_index` is set.
        """
        shares = self._shares_from_index(edits)
        latest = patches.graph(self._repo, self._base, SHORT_HISTORY + 1)
        is_short = len(latest) <= SHORT_HISTORY
        indexed = self.index.seen(latest)
        if is_short:
            self._deadline += _GRACE_SECONDS
        if self._base not in indexed:
            started = time.monotonic()
            shares = self._shares_from_log(edits, indexed) | shares
            was_slow = self.ran_out_of_time or time.monotonic() - started > _SLOW_SECONDS
            self.wants_index = was_slow and not is_short
        return _likeliest(shares)

    def _shares_from_index(self, edits: Sequence[LineChanges]) -> dict[str, float]:
        """For each commit in the index, the share of its longest lines that the edits have."""
        gained = set().union(*(edit.gained for edit in edits))
        lost = set().union(*(edit.lost for edit in edits))
        paths = _all_paths(edits)
        hits = list(self.index.hits(gained | lost))
        shares: dict[str, float] = {}
        for group in _by_commit_and_direction(hits, gained, lost):
            first = group[0]
            # One line in a file of another name is a coincidence, and very common.
            if len(group) == 1 and first.path not in paths:
                continue
            share = len(group) / first.longest_in_commit
            shares[first.id] = max(shares.get(first.id, 0), share)
        for id in _with_likely_part(hits, edits):
            shares[id] = max(shares.get(id, 0), _LIKELY_SHARE)
        return shares

    def _shares_from_log(self, edits: Sequence[LineChanges], indexed: set[str]) -> dict[str, float]:
        """For each commit to the changed files, the share of its lines there that the edits have.

        The log is read back to the `indexed` commits. Files are followed to their former names.
        """
        shares = {}
        both_ways = (edits, [edit.reversed() for edit in edits])
        excluded = [f"^{id}" for id in indexed]
        followed = _all_paths(edits)
        waiting = [(self._base, set(followed))]
        while waiting:
            tip, paths = waiting.pop(0)
            new_files: dict[str, list[str]] = defaultdict(list)
            for commit in self._log([tip, *excluded], paths):
                core = undo_lines.core(commit.files)
                shares[commit.id] = max(_rough_share(core, way) for way in both_ways)
                if _has_likely_part(core, edits):
                    shares[commit.id] = max(shares[commit.id], _LIKELY_SHARE)
                new_files[commit.id] += [file.path for file in commit.files if not file.old_path]
            # A log of some paths shows a file that was renamed to one of them as new.
            for id, new_paths in new_files.items():
                former = self._former_names(id, new_paths) - followed
                if former:
                    followed |= former
                    waiting.append((f"{id}^", former))
        return shares

    def _former_names(self, id: str, paths: list[str]) -> set[str]:
        """The names that these files had before a commit, if it renamed them."""
        if not paths or id in self._edges:
            return set()
        if time.monotonic() >= self._deadline:
            self.ran_out_of_time = True
            return set()
        renamed = diffs.renamed(self._repo, f"{id}^", id)
        return {old for old, new in renamed.items() if new in paths}

    def _log(self, walk: list[str], paths: set[str]) -> Iterator[CommitDiff]:
        """The commits that changed these files, for as long as there is time."""
        try:
            yield from diffs.touching(self._repo, walk, paths, self._deadline)
        except OutOfTimeError:
            self.ran_out_of_time = True
        except GitError:
            self.lacks_files = True

    def _read(self, ids: Sequence[str]) -> list[str]:
        """Read the whole diffs of commits, and return the ids of those that have one."""
        # The first commit of a shallow clone seems to add every file.
        unread = [id for id in ids if id not in self._diffs and id not in self._edges]
        if unread:
            commits = [commit for commit in patches.read(self._repo, unread) if commit.parents]
            for commit in diffs.of_readable(self._repo, commits, _CONTEXT_LINES):
                self._diffs[commit.id] = commit
        return [id for id in ids if id in self._diffs]

    def _matches(self, ids: list[str], edits: Sequence[LineChanges]) -> dict[str, _Match]:
        """Those of the commits that the edits take back."""
        matches = {id: self._match(id, edits) for id in ids}
        return {id: match for id, match in matches.items() if match.holds}

    def _match(self, id: str, edits: Sequence[LineChanges]) -> _Match:
        """Compare a commit that was read with edits that start from the base."""
        return self._compare(id, undo_lines.core(self._diffs[id].files), edits, self._base)

    def _compare(
        self, id: str, core: list[Patch], edits: Sequence[LineChanges], base: str
    ) -> _Match:
        """Compare a commit, file by file, with edits that start from the commit `base`."""
        wanted = sum(patch.size for patch in core)
        overlaps = {}
        by_name = {edit.path: edit for edit in edits}
        by_name |= {edit.old_path: edit for edit in edits if edit.old_path}
        unplaced = [patch for patch in core if patch.file.path not in by_name]
        renamed = {}
        if _rough_share(unplaced, edits) >= _RENAME_SHARE:
            paths = [*by_name, *(patch.file.path for patch in unplaced)]
            renamed = diffs.renamed(self._repo, id, base, paths)
        for patch in core:
            edit = by_name.get(renamed.get(patch.file.path, patch.file.path))
            if edit:
                overlaps[edit.path] = undo_lines.taken_back(patch, edit)
        return _Match({path: found for path, found in overlaps.items() if found.size}, wanted)


def _by_commit_and_direction(
    hits: list[IndexedLine], gained: set[bytes], lost: set[bytes]
) -> list[list[IndexedLine]]:
    """Group each commit's longest lines: those that the edits repeat, and those that they undo."""
    groups: dict[tuple[str, bool], list[IndexedLine]] = defaultdict(list)
    for hit in hits:
        if not hit.longest_in_commit:
            continue
        if hit.essence in gained:
            is_repeated = hit.was_added
            groups[hit.id, is_repeated].append(hit)
        if hit.essence in lost:
            is_repeated = not hit.was_added
            groups[hit.id, is_repeated].append(hit)
    return list(groups.values())


def _undone_parts(commit: CommitDiff, edits: Sequence[LineChanges]) -> dict[str, Overlap]:
    """The source files in which the edits take back a commit and do little else.

    Empty unless some old code returns, or these files are most of the change.
    """
    overlaps = {}
    for part, edit in _comparable_parts(undo_lines.core(commit.files), edits):
        overlap = undo_lines.taken_back(part, edit)
        is_undone = _Match({edit.path: overlap}, part.size).holds
        if is_undone and overlap.size >= _MOST_OF_CHANGE * edit.size:
            overlaps[edit.path] = overlap
    old_lines = sum(len(overlap.old_code) for overlap in overlaps.values())
    if old_lines >= _OLD_LINES_OF_PART or _is_most_of_change(overlaps, edits):
        return overlaps
    return {}


def _is_most_of_change(overlaps: dict[str, Overlap], edits: Sequence[LineChanges]) -> bool:
    """Whether the lines that are taken back are most of what the edits do to source code."""
    source = [edit for edit in edits if undo_lines.kind(edit.path) == "source"]
    size = sum(overlap.size for overlap in overlaps.values())
    return size >= _MOST_OF_CHANGE * sum(edit.size for edit in source)


def _comparable_parts(
    core: list[Patch], edits: Sequence[LineChanges]
) -> Iterator[tuple[Patch, LineChanges]]:
    """Each part of a commit with the edit of its file, unless that edit is far larger.

    Files that are deleted or emptied are left out: nobody does that by saving a stale copy.
    """
    by_name = _by_old_name(edits)
    for part in undo_lines.parts(core):
        edit = by_name.get(part.file.path)
        if edit and edit.after and part.size >= _MOST_OF_CHANGE * edit.size:
            yield part, edit


def _has_likely_part(core: list[Patch], edits: Sequence[LineChanges]) -> bool:
    """Whether the edits seem to take back one part of a commit."""
    pairs = _comparable_parts(core, edits)
    return any(_rough_share([part], [edit]) >= _LIKELY_SHARE for part, edit in pairs)


def _with_likely_part(hits: list[IndexedLine], edits: Sequence[LineChanges]) -> list[str]:
    """The indexed commits of which the edits seem to take back one part."""
    by_name = _by_old_name(edits)
    lines_undone: Counter[tuple[str, str, int]] = Counter()
    for hit in hits:
        edit = by_name.get(hit.path)
        if not edit or hit.part_size < _MOST_OF_CHANGE * edit.size:
            continue
        opposite = edit.lost if hit.was_added else edit.gained
        if hit.essence in opposite:
            lines_undone[hit.id, hit.path, hit.longest_in_part] += 1
    ids = []
    for (id, _, lines_indexed), count in lines_undone.items():
        if count >= _LIKELY_SHARE * lines_indexed:
            ids.append(id)
    return ids


def _by_old_name(edits: Sequence[LineChanges]) -> dict[str, LineChanges]:
    """The edits by the path that each file had before, or that a new one gets."""
    return {edit.old_path or edit.path: edit for edit in edits}


def _distinct(undoings: list[Undoing]) -> list[Undoing]:
    """Leave out each undoing that is mostly about the lines of one before it."""
    kept = []
    seen: set[bytes] = set()
    for undoing in undoings:
        lines: set[bytes] = set()
        for overlap in undoing.overlaps.values():
            lines |= overlap.lines
        if len(lines - seen) > len(lines) / 2:
            kept.append(undoing)
            seen |= lines
    return kept


def _likeliest(shares: dict[str, float]) -> list[str]:
    """The commits that are worth reading whole, by the share of their lines that was found."""
    likely = [id for id, share in shares.items() if share >= _LIKELY_SHARE]
    return sorted(likely, key=shares.__getitem__, reverse=True)[:_MOST_CANDIDATES]


def _all_paths(edits: Sequence[LineChanges]) -> set[str]:
    """The old and new paths of the edits."""
    return {edit.old_path or edit.path for edit in edits} | {edit.path for edit in edits}


def _rough_share(core: list[Patch], edits: Sequence[LineChanges]) -> float:
    """The share of a commit's lines that the edits take back, in whichever file."""
    found = 0
    for patch in core:
        same_file = [edit for edit in edits if patch.file.path in (edit.old_path, edit.path)]
        counts = [undo_lines.rough_count(patch, edit) for edit in same_file or edits]
        found += max(counts, default=0)
    return found / max(sum(patch.size for patch in core), 1)


def _is_revert(commit: Commit) -> bool:
    """Whether a commit's message calls it a revert."""
    return revert_message.parse(commit.message).announced
