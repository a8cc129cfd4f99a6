"""Making a `Diff` of the uncommitted work, the index, a range, or an edit that is proposed."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from brain_git.check import files
from brain_git.check.diff import Diff, Kind
from brain_git.code import covers
from brain_git.errors import BrainError
from brain_git.git import index, ranges, revisions
from brain_git.git.entries import SUBMODULE, diff_trees
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot, Staged, WorkTree
from brain_git.store.change import Change
from brain_git.store.database import Database
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


def uncommitted(
    workspace: Workspace, base: str | None = None, only: Collection[str] | None = None
) -> Diff:
    """The work tree, new files included, against HEAD or an earlier commit.

    `only` limits it to these paths.
    """
    repo = workspace.home
    head = repo.head()
    before = _at(repo, base) if base else Snapshot(repo, head.tree)
    after = WorkTree(repo, head.tree)
    paths = _without_merged(after, _paths_since(after, before))
    if only is not None:
        paths.intersection_update(only)
    if base:
        workspace = _for_the_past(workspace)
    diff = _make(workspace, "uncommitted", before, after, paths, base or head.commit)
    if base and head.commit:
        diff = _with_commits(diff, head.commit)
    return replace(diff, messages=diff.messages + _prepared_message(repo))


def staged(workspace: Workspace, base: str | None = None) -> Diff:
    """What the next commit would hold, against HEAD or another commit."""
    repo = workspace.home
    if repo.in_progress() and not index.commit_index() and index.unmerged(repo):
        raise BrainError("files are still in conflict", "resolve and stage them, and check again")
    head = repo.head()
    before = _at(repo, base) if base else Snapshot(repo, head.tree)
    after = Staged(repo, head.tree, index.commit_index())
    paths = _without_merged(after, after.changes_since(before))
    diff = _make(workspace, "staged", before, after, paths, base or head.commit)
    return replace(diff, messages=_prepared_message(repo))


def between(workspace: Workspace, base: str | None, tip: str) -> Diff:
    """All that the commits from `base`, or from the very first, up to `tip` have changed."""
    repo = workspace.home
    before = _at(repo, base)
    after = _at(repo, tip)
    paths = after.changes_since(before)
    diff = _make(_for_the_past(workspace), "range", before, after, paths, base)
    return replace(_with_commits(diff, tip), tip=tip)


def of_branch(workspace: Workspace, fork: str | None, tip: str | None) -> Diff:
    """What a branch has changed since it forked: up to `tip`, or else with its uncommitted work."""
    if tip:
        return between(workspace, fork, tip)
    return uncommitted(workspace, fork)


def proposed(
    workspace: Workspace, texts: Mapping[str, str | None], base: str | None = None
) -> Diff:
    """The work tree as it would be with these texts, against how it is now or against a commit.

    None in place of a text deletes the file.
    """
    repo = workspace.home
    head = repo.head()
    change = Change()
    for path, text in texts.items():
        if text is None:
            change.delete(path)
        else:
            change.write(path, text.encode(errors="replace"))
    now = WorkTree(repo, head.tree)
    before = _at(repo, base) if base else now
    after = now.with_edits(change.edits)
    return _make(workspace, "proposed", before, after, texts, base or head.commit)


def _without_merged(work: Snapshot, paths: Collection[str]) -> set[str]:
    """Leave out the paths that are exactly as a commit which is being merged in has them."""
    own = set(paths)
    for commit in work.repo.merge_heads():
        theirs = _at(work.repo, commit)
        own = {path for path in own if work.entry(path) != theirs.entry(path)}
    return own


def _for_the_past(workspace: Workspace) -> Workspace:
    """The workspace opened `--at HEAD`, so that old pages put no redacted text in the catalog."""
    if workspace.home is not workspace.repo or not workspace.repo.head().commit:
        return workspace
    return workspace.with_options(workspace.options._replace(at="HEAD"))


def _at(repo: Repository, commit: str | None) -> Snapshot:
    """The snapshot of a commit; an empty one for None."""
    return Snapshot(repo, revisions.tree_of(repo, commit))


def _paths_since(work: WorkTree, commit: Snapshot) -> set[str]:
    """The paths where the work tree may differ from a commit, without submodules."""
    paths = set(work.differing(ignored=False))
    for path, entry in diff_trees(work.repo, commit.tree, work.tree).items():
        if not entry or entry.mode != SUBMODULE:
            paths.add(path)
    return paths


def _make(
    workspace: Workspace,
    kind: Kind,
    before: Snapshot,
    after: Snapshot,
    paths: Collection[str],
    base: str | None,
) -> Diff:
    """Make the `Diff` of those of the paths that are code, with the brain before and after."""
    brain = _brain_in(workspace, after)
    code = [path for path in paths if covers.is_code(brain, path)]
    changed = files.read(before, after, code)
    brain_before = _brain_in(workspace, before)
    return Diff(kind, changed, before, after, brain_before, brain, base, notes=workspace.notes)


def _brain_in(workspace: Workspace, snapshot: Snapshot) -> View:
    """The brain that goes with a snapshot of the code. Where there is none, no cache is made."""
    is_kept_elsewhere = workspace.home is not workspace.repo
    if is_kept_elsewhere:
        return workspace.view(recover=False)
    if (workspace.repo.top / workspace.layout.root).is_dir():
        if workspace.options.at:
            return workspace.view().of(snapshot)
        return workspace.view_of(snapshot)
    database = Database(workspace.repo)
    database.keep_in_memory()
    return View(workspace.layout, snapshot, lambda: database, workspace.home)


def _with_commits(diff: Diff, tip: str) -> Diff:
    """The diff with the commits from its base up to `tip`, and their messages."""
    excluded = (diff.base,) if diff.base else ()
    commits = list(ranges.Range("", tip, excluded).commits(diff.repo))
    return replace(diff, commits=commits, messages=[commit.message for commit in commits])


def _prepared_message(repo: Repository) -> list[str]:
    """The message that git has ready for a revert, a cherry-pick, a merge or a squash, if any."""
    messages = []
    for name in ("MERGE_MSG", "SQUASH_MSG"):
        file = repo.git_dir / name
        if file.is_file():
            messages.append(file.read_text("utf-8", "replace"))
    return messages
