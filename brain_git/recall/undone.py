"""Which commits were taken back, with `git revert` or by hand, by the test that `check` uses."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

from brain_git.code import undo_lines
from brain_git.code.undo_lines import LineChanges
from brain_git.code.undoing import Ancestry
from brain_git.git import diffs, patches
from brain_git.git.entries import SUBMODULE
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot, Staged
from brain_git.recall.reasons import Shown

_MAX_BYTES = 1_000_000
_SECONDS = 5
_MOST_COMMITS = 100


def marked(
    repo: Repository,
    tip: str,
    shown: Sequence[Shown],
    notes: list[str],
    standing: Collection[str] = (),
) -> list[Shown]:
    """The commits, with `reverted_by` set for each that was undone and has not come back.

    `standing` has the ids of commits whose lines are known to be in the code, which are skipped.
    """
    history = Ancestry(repo, tip, _SECONDS)
    doubted = [commit.commit for commit in shown if commit.commit not in standing]
    gone = _mostly_gone(repo, tip, doubted[:_MOST_COMMITS])
    commits = []
    for commit in shown:
        undoer = commit.reverted_by
        if not undoer and commit.commit in gone:
            undoer = history.undoer_of(commit.commit)
        if undoer and history.undoer_of(undoer):  # The change has come back.
            undoer = None
        commits.append(replace(commit, reverted_by=undoer))
    if history.ran_out_of_time:
        notes.append("time ran out, so a commit that was undone by hand may lack its mark")
    return commits


def _mostly_gone(repo: Repository, tip: str, ids: list[str]) -> set[str]:
    """The commits of which at most half the changed lines still stand. A quick first sieve."""
    at_tip = Snapshot(repo, repo.resolve(tip, "tree") or repo.empty_tree)

    @cache
    def lines_at_tip(path: str) -> set[bytes]:
        entry = at_tip.entry(path)
        if not entry or entry.oid not in repo.objects or _is_large(at_tip, path):
            return set()
        return set(undo_lines.essences(path, repo.objects.read(entry.oid)))

    gone = set()
    readable = patches.readable(repo, patches.read(repo, ids))
    for commit in diffs.of_commits(repo, readable, context=0):
        core = undo_lines.core(commit.files)
        changed = sum(len(patch.added) for patch in core)
        kept = sum(len(patch.added & lines_at_tip(patch.file.path)) for patch in core)
        if not changed:  # It only removed lines, and stands as far as those are still gone.
            changed = sum(len(patch.removed) for patch in core)
            kept = sum(len(patch.removed - lines_at_tip(patch.file.path)) for patch in core)
        if kept <= changed / 2:
            gone.add(commit.id)
    return gone


def by_staged(repo: Repository, tip: str) -> list[Commit]:
    """The commits that the staged change takes back, such as a revert of that same change."""
    tree = repo.head().tree
    before = Snapshot(repo, tree)
    after = Staged(repo, tree)
    edits = []
    for path in after.overlay():
        if _is_large(before, path) or _is_large(after, path):
            continue
        old = before.read(path) or b""
        new = after.read(path) or b""
        edits.append(LineChanges.between(path, path, old, new))
    undoings = Ancestry(repo, tip, _SECONDS).undoings(edits)
    return [undoing.undone for undoing in undoings if not undoing.is_partial]


def _is_large(snapshot: Snapshot, path: str) -> bool:
    """Whether a file is too large to be compared line by line. It is not read."""
    entry = snapshot.entry(path)
    if not entry or entry.mode == SUBMODULE:
        return False
    return snapshot.sizes([(path, entry.oid)])[0] > _MAX_BYTES
