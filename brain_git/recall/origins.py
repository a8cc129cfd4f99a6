"""The second half of `why`: the few commits that explain a file, a symbol or some lines.

Git's blame names the commits that wrote the code as it stands. It is asked again, past those, while
they only reformat or are too few. Where it cannot answer, the log of the path does. No index is
needed, so the first answer is as quick as any.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from brain_git.formats import message
from brain_git.git import log, patches, renames, revisions
from brain_git.git.blame import Stretch, blame, ignored_revisions
from brain_git.git.entries import within
from brain_git.git.log import Commit
from brain_git.git.patches import CommitHunk
from brain_git.git.snapshot import WorkTree
from brain_git.recall import target as targeting
from brain_git.recall import undone
from brain_git.recall.asking import check_limit, code_commit
from brain_git.recall.reasons import Focus, Reasons
from brain_git.recall.target import Target
from brain_git.rules.redacted import Redacted
from brain_git.search import commits
from brain_git.search.commit_tables import StoredCommit
from brain_git.search.commits import PastCommit, Reverts
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

_TARGETS_TO_BLAME = 3
_ROUNDS = 4
_ENOUGH = 3
_AUTHORS_OF_LINES = 60
_LATEST = 300
_RECENT = 3000
"""A history is long if it has more commits than this along first parents."""
_BUSY = 50
"""A file that so many of those changed is explained by them alone."""
_WITH_MERGES = 10_000
"""For whole files in a long history, the merges of only so many commits are looked up."""
_THOROUGH_BYTES = 30_000
_FOCUSED = 6
"""A commit that changes more files than this says less about any one of them."""
_LINES_EXPONENT = 0.4
"""A commit's weight grows with its lines to this power, so that size alone does not decide."""
_REPLACED_SHARE = 0.9
"""A commit whose lines were replaced scores at most this share of any that came after it."""
_SPACING = re.compile(rb"""[\s"'\\;]|,(?=\s*(?:[)\]}]|$))""")


Scores = dict[StoredCommit, float]


class _Weighed(NamedTuple):
    scores: Scores
    """Of the best commits."""
    noise: set[str]
    """The ids of the commits that explain nothing."""


def why_commits(
    workspace: Workspace,
    *paths: str | os.PathLike[str],
    staged: bool = False,
    limit: int = 5,
    discussion: bool = False,
) -> list[PastCommit]:
    """The commits that best explain the same code as `why` takes. It needs no brain.

    `discussion` fetches their pull requests and issues through `gh`. Nothing else uses the network.
    """
    check_limit(limit)
    workspace = workspace.with_code()
    view = workspace.view()
    targets = targeting.targets(workspace, view, paths, staged)
    if not targets:
        return []
    tip = code_commit(workspace)
    if not tip:
        return []
    workspace.notes += commits.lacks(view.home)
    history = _History(view, tip, targets, limit)
    scores = history.scores()
    best = sorted(scores, key=scores.__getitem__, reverse=True)
    if staged:
        best = _taken_back_first(view, tip, best)
    if not best:
        return []
    names = frozenset(target.path.rpartition("/")[2] for target in targets)
    redacted = Redacted(view)
    shown = commits.without(redacted, _with_reverts(view, tip, best[:limit], names))
    shown = undone.marked(view.home, tip, shown, workspace.notes, history.standing)
    shown.sort(key=lambda commit: bool(commit.reverted_by))
    reasons = Reasons(workspace, redacted)
    if discussion:
        from brain_git.recall.discussion import fetch

        reasons.posts |= fetch(view.home, shown, reasons.hide, workspace.notes)
    return reasons.added_to(shown, Focus(_code_asked(view, targets), names, history.stretches))


def _taken_back_first(view: View, tip: str, best: list[StoredCommit]) -> list[StoredCommit]:
    """The commits that the staged change takes back, and then the rest of the best."""
    taken_back = list(map(commits.stored, undone.by_staged(view.home, tip)))
    ids = {commit.id for commit in taken_back}
    return taken_back + [commit for commit in best if commit.id not in ids]


def _code_asked(view: View, targets: Sequence[Target]) -> str:
    """The lines that were asked about, and the name of each file without its ending."""
    asked = []
    for target in targets:
        asked.append(PurePosixPath(target.path).stem)
        for first, last in target.spans:
            lines = (view.code.read(target.path) or b"").decode(errors="replace").split("\n")
            asked += lines[first - 1 : last]
    return "\n".join(asked)


def _with_reverts(
    view: View, tip: str, best: list[StoredCommit], names: frozenset[str]
) -> list[PastCommit]:
    """The commits as they are shown, each with the revert that names it, if there is one."""
    oldest = min(datetime.fromisoformat(commit.time) for commit in best)
    later = patches.that_say(view.home, tip, "revert", since=oldest)
    reverts = Reverts(view.home, tip, map(commits.stored, later))
    return [reverts.shown(commit, names) for commit in best]


class _History:
    """The history of the code up to a tip, asked for about `limit` commits.

    Whole files in a long history get a cheaper blame, which for busy files stops at `_horizon`.
    """

    def __init__(self, view: View, tip: str, targets: Sequence[Target], limit: int) -> None:
        repo = view.home
        self._repo = repo
        self._code = view.code
        self._tip = tip
        self._limit = limit
        self._ignored = ignored_revisions(repo)
        self._targets = targets
        long_ago = None
        if not any(target.spans for target in targets):
            long_ago = repo.resolve(f"{tip}~{_RECENT}")
        self._is_hurried = bool(long_ago)
        """Whole files are asked about in a long history, so the cheaper blame is used."""
        self._horizon = long_ago if long_ago and self._are_busy_since(long_ago) else None
        """The commit beyond which blame does not look, if there is one."""
        self._arrived = self._arrivals()
        self.standing: set[str] = set()
        """The commits whose lines the cheaper blame found in today's files."""
        self.stretches: dict[str, list[Stretch]] = defaultdict(list)
        """Where the lines that were asked about stood in each commit, by its id."""

    def _arrivals(self) -> dict[str, str]:
        """For each commit within reach, the id of the merge that brought it in, if one did."""
        depth = commits.most_commits(self._repo)
        if self._is_hurried and not self._horizon and not revisions.is_shallow(self._repo):
            depth = min(depth, _WITH_MERGES)
        graph = patches.graph(self._repo, self._range(self._tip) or self._tip, depth)
        return commits.arrivals(self._repo, graph)

    def scores(self) -> Scores:
        """The score of each commit that explains a target: by blame, or else by the log."""
        scores: Scores = {}
        unblamed = []
        for target in self._targets:
            blamed = self._blamed(target) if len(self._targets) <= _TARGETS_TO_BLAME else None
            if blamed is None:
                unblamed.append(target.path)
            else:
                scores |= blamed
        if unblamed:
            return self._logged(unblamed) | scores
        return scores

    def _blamed(self, target: Target) -> Scores | None:
        """The score of each commit that wrote a target's lines. None if blame cannot tell."""
        if self._repo.filters.driver(target.path):
            return None  # What git stores under LFS or git-crypt does not have the file's lines.
        data = self._code.read(target.path)
        if data is None:
            return None
        return self._blame_in_rounds(target, is_small=len(data) < _THOROUGH_BYTES)

    def _blame_in_rounds(self, target: Target, *, is_small: bool) -> Scores | None:
        """Blame a target, and again past the commits found while they are noise or too few."""
        scores: Scores = {}
        passed = set(self._ignored)
        start = None if isinstance(self._code, WorkTree) else self._tip
        asks_for_lines = bool(target.spans)
        ceiling = 0.0
        for number in range(_ROUNDS):
            thorough = not self._is_hurried and (number > 0 or asks_for_lines or is_small)
            within_reach = self._range(start)
            blamed = blame(self._repo, target.path, within_reach, target.spans, passed, thorough)
            if blamed is None:
                return scores or None
            stretches = self._heeded(blamed.stretches, passed)
            lines = _line_counts(stretches)
            if asks_for_lines:
                for stretch in stretches:
                    self.stretches[stretch.commit].append(stretch)
            if self._is_hurried and not target.spans:
                self.standing.update(lines)

            weighed = self._weigh_by_lines(lines, blamed.paths)
            scores |= _scaled_to(ceiling, weighed.scores)
            if self._is_hurried and len(scores) >= self._limit:
                break
            if len(stretches) > 1 and _is_noisy(lines, weighed.noise):
                passed |= weighed.noise
                continue
            if not stretches or len(scores) >= min(self._limit, _ENOUGH):
                break

            # Go on from where the longest stretch was written. What it replaced ranks below it.
            start, path, first, length = max(stretches, key=lambda stretch: stretch.length)
            target = Target(path, ((first, first + length - 1),))
            passed.update(lines)
            ceiling = _REPLACED_SHARE * min(scores.values(), default=0)
        return scores

    def _heeded(self, stretches: Sequence[Stretch], passed: set[str]) -> list[Stretch]:
        """The stretches without those of passed commits, and of commits beyond the horizon."""
        heeded = [stretch for stretch in stretches if stretch.commit not in passed]
        if self._horizon:  # Blame gives the older lines to the commits at which it stopped.
            return [stretch for stretch in heeded if stretch.commit in self._arrived]
        return heeded

    def _range(self, start: str | None) -> str | None:
        """The revisions to blame, from a commit or with None from the work tree."""
        if not self._horizon:
            return start
        if start:
            return f"{self._horizon}..{start}"
        return f"^{self._horizon}"

    def _are_busy_since(self, commit: str) -> bool:
        """Whether each of a few targets has changed often since a commit."""
        if len(self._targets) > _TARGETS_TO_BLAME or revisions.lacks_trees(self._repo):
            return False
        since = f"{commit}..{self._tip}"
        for target in self._targets:
            changes = log.commits(
                self._repo, since, paths=[target.path], limit=_BUSY, changes=False
            )
            if len(list(changes)) < _BUSY:
                return False
        return True

    def _weigh_by_lines(self, lines: Counter[str], paths: Sequence[str]) -> _Weighed:
        """Weigh the commits that wrote the most lines, given each one's count by its id."""
        ids = [id for id, _ in lines.most_common(_AUTHORS_OF_LINES)]
        weights = {id: count**_LINES_EXPONENT for id, count in lines.items()}
        return self._weigh(patches.read(self._repo, ids), weights, paths)

    def _logged(self, paths: list[str]) -> Scores:
        """The score of each of the latest commits that changed these files or folders."""
        if revisions.lacks_trees(self._repo):
            return {}
        names = list(paths)
        if len(paths) <= _TARGETS_TO_BLAME:
            for path in paths:
                if not (self._repo.top / path).is_dir():
                    names += renames.former_names(self._repo, path, self._tip)
        latest = log.commits(
            self._repo, self._tip, paths=names, merges="skip", limit=_LATEST, changes="everywhere"
        )
        heeded = [commit for commit in latest if commit.id not in self._ignored]
        # The newest weighs 1, and the oldest about a half.
        weights = {commit.id: 1 - place / (2 * _LATEST) for place, commit in enumerate(heeded)}
        return self._weigh(heeded, weights, names).scores

    def _weigh(
        self, candidates: list[Commit], weights: dict[str, float], paths: Sequence[str]
    ) -> _Weighed:
        """Score commits by their weight, their message and their focus, and sort out the noise."""
        noise = {commit.id for commit in candidates if self._says_nothing(commit)}
        kept = [commit for commit in candidates if commit.id not in noise]
        scores = {}
        with_merges = commits.with_merges(self._repo, kept, self._arrived)
        for commit, stored in zip(kept, with_merges, strict=True):
            focus = min(1, _FOCUSED / max(len(commit.changes), 1)) ** 0.5
            scores[stored] = weights[commit.id] * commits.worth(stored) * focus
        with_spares = 2 * self._limit + 2  # Some will prove to be noise.
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:with_spares]
        # Reading a commit's lines is the slow part, so only the best and the largest are read.
        wanted = {stored.id for stored in best} | {commit.id for commit in kept[:_ENOUGH]}
        to_read = [commit for commit in kept if commit.id in wanted]
        noise |= self._reformatting(to_read, paths)
        noise |= {commit.id for commit in kept if _only_moves(commit, paths)}
        best_scores = {stored: scores[stored] for stored in best if stored.id not in noise}
        return _Weighed(best_scores, noise)

    def _reformatting(self, candidates: list[Commit], paths: Sequence[str]) -> set[str]:
        """The ids of the commits that changed only the layout of these files."""
        ids = set()
        for id, hunks in patches.patches(self._repo, candidates, paths):
            if hunks and all(map(_is_layout, hunks)):
                ids.add(id)
        return ids

    def _says_nothing(self, commit: Commit) -> bool:
        """Whether a commit is no person's, says that it reformats, or starts a shallow clone."""
        is_edge = self._arrived.get(commit.id) == commits.EDGE
        return is_edge or not commits.is_authored(commit) or message.is_layout(commit.subject)


def _line_counts(stretches: Sequence[Stretch]) -> Counter[str]:
    """How many lines each commit has in these stretches, by its id."""
    lines = Counter[str]()
    for stretch in stretches:
        lines[stretch.commit] += stretch.length
    return lines


def _is_noisy(lines: Counter[str], noise: set[str]) -> bool:
    """Whether over a third of the lines were written by commits that explain nothing."""
    return sum(lines[id] for id in noise) > lines.total() / 3


def _scaled_to(ceiling: float, scores: Scores) -> Scores:
    """The scores, scaled so that the best equals the ceiling. A ceiling of 0 changes nothing."""
    if not ceiling or not scores:
        return scores
    scale = ceiling / max(scores.values())
    return {commit: scale * score for commit, score in scores.items()}


def _is_layout(hunk: CommitHunk) -> bool:
    """Whether only spaces, quotes and last commas differ, or the brackets around a wrapped line."""
    before = _SPACING.sub(b"", b"".join(hunk.removed))
    after = _SPACING.sub(b"", b"".join(hunk.added))
    if len(hunk.removed) != len(hunk.added):
        return before.translate(None, b"()") == after.translate(None, b"()")
    return before == after


def _only_moves(commit: Commit, paths: Sequence[str]) -> bool:
    """Whether all that the commit did to these files was to rename them, or change their mode."""
    before = {step.old.oid for step in commit.changes.values() if step.old}
    after = {step.new.oid for step in commit.changes.values() if step.new}
    blobs = set()
    for path, step in commit.changes.items():
        if within(path, paths):
            blobs |= {entry.oid for entry in (step.old, step.new) if entry}
    return bool(blobs) and blobs <= before & after
