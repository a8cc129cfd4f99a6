"""The second half of `why`: the few commits that explain a file, a symbol or some lines.

Git's blame names the commits that wrote the code as it stands. It is asked again, past those, while
they only reformat or are too few. Where it cannot answer, the log of the path does. No index is
needed, so the first answer is as quick as any.
"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from brain_git.git import log, patches, renames, revisions
from brain_git.git.entries import within
from brain_git.git.log import Commit
from brain_git.git.patches import Hunk
from brain_git.git.repository import Repository
from brain_git.git.snapshot import WorkTree
from brain_git.recall.target import Target
from brain_git.search import commits, message
from brain_git.search.commit_tables import StoredCommit
from brain_git.search.commits import PastCommit, Reverts
from brain_git.store.view import View

_TARGETS_TO_BLAME = 3
_ROUNDS = 4
_ENOUGH = 3
_AUTHORS_OF_LINES = 60
_LATEST = 300
_THOROUGH_BYTES = 30_000
_FOCUSED = 6
"""A commit that changes more files than this says less about any one of them."""
_SPACING = re.compile(rb"""[\s"'\\;]|,(?=\s*(?:[)\]}]|$))""")


def origins(view: View, tip: str, targets: Sequence[Target], limit: int) -> list[PastCommit]:
    """The best explained first."""
    on_disk = isinstance(view.code, WorkTree)
    history = _History(view.home, tip)
    scores: dict[StoredCommit, float] = {}
    unblamed = []
    for target in targets:
        # What git stores of a filtered file, as under LFS or git-crypt, does not have its lines.
        has_lines = len(targets) <= _TARGETS_TO_BLAME and not view.home.filters.driver(target.path)
        data = view.code.read(target.path) if has_lines else None
        found = None if data is None else history.blamed(target, len(data), limit, on_disk)
        if found is None:
            unblamed.append(target.path)
        scores |= found or {}
    if unblamed:
        scores = history.logged(unblamed, limit) | scores
    if not scores:
        return []
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
    oldest = min(datetime.fromisoformat(commit.time) for commit in best)
    later = patches.that_say(view.home, tip, "revert", since=oldest)
    reverts = Reverts(view.home, tip, map(commits.stored, later))
    names = {target.path.rpartition("/")[2] for target in targets}
    return [reverts.shown(commit, names) for commit in best]


class _History:
    def __init__(self, repo: Repository, tip: str) -> None:
        self._repo, self._tip = repo, tip
        self._ignored = patches.ignored_revisions(repo)
        self._arrived = commits.arrivals(repo, patches.graph(repo, tip, commits.most_commits(repo)))

    def blamed(
        self, target: Target, size: int, limit: int, on_disk: bool
    ) -> dict[StoredCommit, float] | None:
        """The score of each commit that wrote these lines. None if blame cannot tell."""
        scores: dict[StoredCommit, float] = {}
        passed, commit = set(self._ignored), None if on_disk else self._tip
        ceiling = 0.0
        for round in range(_ROUNDS):
            thorough = bool(round or target.spans) or size < _THOROUGH_BYTES
            blame = patches.blame(self._repo, target.path, commit, target.spans, passed, thorough)
            if blame is None:
                return scores or None
            stretches = [stretch for stretch in blame.stretches if stretch.commit not in passed]
            lines = Counter[str]()
            for stretch in stretches:
                lines[stretch.commit] += stretch.length
            found = patches.read(self._repo, [id for id, _ in lines.most_common(_AUTHORS_OF_LINES)])
            weights = {id: count**0.4 for id, count in lines.items()}
            new, noise = self._weigh(found, weights, blame.paths, limit)
            scale = ceiling / max(new.values()) if ceiling and new else 1
            scores |= {each: scale * score for each, score in new.items()}
            if stretches[1:] and 3 * sum(lines[id] for id in noise) > lines.total():
                passed |= noise
                continue
            if not stretches or len(scores) >= min(limit, _ENOUGH):
                break
            # Go on from where the longest stretch was written. What it replaced ranks below it.
            commit, path, first, length = max(stretches, key=lambda stretch: stretch.length)
            target = Target(path, ((first, first + length - 1),))
            passed.update(lines)
            ceiling = 0.9 * min(scores.values(), default=0)
        return scores

    def logged(self, paths: list[str], limit: int) -> dict[StoredCommit, float]:
        """The score of each of the latest commits that changed these files or folders."""
        if revisions.lacks_trees(self._repo):
            return {}
        if len(paths) <= _TARGETS_TO_BLAME:
            files = [path for path in paths if not (self._repo.top / path).is_dir()]
            paths = paths + [
                n for f in files for n in renames.former_names(self._repo, f, self._tip)
            ]
        latest = log.commits(
            self._repo, self._tip, paths=paths, merges="skip", limit=_LATEST, changes="everywhere"
        )
        found = [commit for commit in latest if commit.id not in self._ignored]
        weights = {commit.id: 1 - place / (2 * _LATEST) for place, commit in enumerate(found)}
        return self._weigh(found, weights, paths, limit)[0]

    def _weigh(
        self, found: list[Commit], weights: dict[str, float], paths: Sequence[str], limit: int
    ) -> tuple[dict[StoredCommit, float], set[str]]:
        """The scores of the best commits, and the ids of those that explain nothing."""
        noise = {c.id for c in found if not commits.is_authored(c) or message.is_layout(c.subject)}
        noise |= {c.id for c in found if self._arrived.get(c.id) == commits.EDGE}
        kept = [commit for commit in found if commit.id not in noise]
        scores = {
            each: weights[each.id]
            * message.worth(each.subject, commits.explanation(each))
            * min(1, _FOCUSED / max(len(commit.changes), 1)) ** 0.5
            for commit, each in zip(
                kept, commits.with_merges(self._repo, kept, self._arrived), strict=True
            )
        }
        best = sorted(scores, key=scores.__getitem__, reverse=True)[: 2 * limit + 2]
        # Reading a commit's lines is the slow part, so only the best and the largest are read.
        wanted = {each.id for each in best} | {commit.id for commit in kept[:_ENOUGH]}
        read = patches.patches(self._repo, [c for c in kept if c.id in wanted], paths)
        noise |= {id for id, hunks in read if hunks and all(map(_is_layout, hunks))}
        noise |= {commit.id for commit in kept if _only_moves(commit, paths)}
        return {each: scores[each] for each in best if each.id not in noise}, noise


def _is_layout(hunk: Hunk) -> bool:
    """Whether only spaces, quotes and last commas differ, or the brackets around a wrapped line."""
    before, after = (_SPACING.sub(b"", b"".join(side)) for side in (hunk.removed, hunk.added))
    if len(hunk.removed) != len(hunk.added):
        return before.translate(None, b"()") == after.translate(None, b"()")
    return before == after


def _only_moves(commit: Commit, paths: Sequence[str]) -> bool:
    """Whether all that the commit did to these files was to rename them, or change their mode."""
    before = {step.old.oid for step in commit.changes.values() if step.old}
    after = {step.new.oid for step in commit.changes.values() if step.new}
    own = (step for path, step in commit.changes.items() if within(path, paths))
    blobs = {entry.oid for step in own for entry in step if entry}
    return bool(blobs) and blobs <= before & after
