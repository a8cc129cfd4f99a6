"""A commit's inverse, merged into the present. A conflict means that later work depends on it."""

from brain_git.checks import breaches
from brain_git.errors import BrainError
from brain_git.git import log
from brain_git.git.change import Change
from brain_git.git.entries import Difference, Entry
from brain_git.git.log import Commit
from brain_git.git.merging import agree
from brain_git.git.snapshot import Snapshot
from brain_git.history.merge.trees import merge_trees, moves, tree_of
from brain_git.history.places import Places
from brain_git.history.undo import choosing, pages, skills
from brain_git.history.undo.pages import PageStep
from brain_git.view import View

_NAME_UP_TO = 3


def undo(view: View, name: str | None) -> Change:
    """It starts from HEAD, so an uncommitted edit to one of the files is in the way."""
    repo = view.repo
    commit = choosing.latest(repo) if name is None else choosing.named(repo, name)
    own = Places(view).own(commit)
    if not own:
        raise BrainError(
            f"{choosing.label(commit)} changed nothing of the brain's", "use `git revert` for code"
        )
    change = _record(view, commit)
    if left := len(commit.changes) - len(own):
        change.notes.append(f"only the brain's files were taken back; {left} more are as they were")
    head = view.of(Snapshot(repo, view.snapshot.tree))
    paths = [p for p in own if not (view.layout.holds(p) and view.layout.role(p) == "index")]
    steps = _page_steps(view, commit, paths)
    inverse = repo.objects.edit_tree(commit.tree, _inverse(view, commit, paths, steps))
    outcome = merge_trees(view, commit.tree, head.snapshot.tree, inverse)
    later = moves(view, commit.tree, head.snapshot.tree) if steps else {}
    clashes = [*outcome.conflicts, *(path for path, keys in outcome.overruled.items() if keys)]
    clashes += [s.path for s in steps if pages.is_built_on(head, s, later.get(s.path, s.path))]
    if clashes:
        raise _depended_on(view, commit, sorted(set(clashes)))
    for path, entry in outcome.edits.items():
        if entry:
            change.graft(path, entry)
        else:
            change.delete(path)
    merged = view.of(Snapshot(repo, outcome.tree))
    merged.now = view.now
    for step in steps:
        now = later.get(step.path, step.path)
        pages.explain(merged, change, commit, step, agree(step.path, now, step.old_path)[0])
    skills.follow_lock(view, head, merged, change, commit)
    return change


def _record(view: View, commit: Commit) -> Change:
    trailers = [("Brain-Op", "undo"), (choosing.TRAILER, choosing.reference(commit))]
    trailers += [pair for pair in commit.trailers if pair[0] in ("Brain-Page", "Brain-Skill")]
    return Change(f"undo {commit.id[:7]}: {pages.what(view, commit)}", trailers=trailers)


def _page_steps(view: View, commit: Commit, paths: list[str]) -> list[PageStep]:
    """What the commit did to each page that it left with a timeline."""
    parent = tree_of(view.repo, next(iter(commit.parents), None))
    old = breaches.pages_of(view, {path: commit.changes[path].old for path in paths})
    new = breaches.pages_of(view, {path: commit.changes[path].new for path in paths})
    moved = moves(view, parent, commit.tree) if old.keys() - new.keys() else {}
    origins = {to: path for path, to in moved.items() if path in old}
    return [
        PageStep(origins.get(path, path), path, old.get(origins.get(path, path)), page)
        for path, page in new.items()
        if page.entries
    ]


def _inverse(view: View, commit: Commit, paths: list[str], steps: list[PageStep]) -> Difference:
    """Every file as it was before, except that no page loses an entry."""
    edits: Difference = {path: commit.changes[path].old for path in paths}
    for step in steps:
        entry = commit.changes[step.old_path].old or commit.changes[step.path].new
        if entry and (page := pages.taken_back(step)) is not step.old:
            edits[step.old_path] = Entry(entry.mode, view.repo.objects.write(page.text.encode()))
    return edits


def _depended_on(view: View, commit: Commit, paths: list[str]) -> BrainError:
    options = ["--no-merges", "--full-history", "--topo-order", f"--max-count={_NAME_UP_TO}"]
    later = list(log.commits(view.repo, f"{commit.id}..HEAD", paths=paths, options=options))
    more = f" and {len(paths) - _NAME_UP_TO} more" if paths[_NAME_UP_TO:] else ""
    first = f"undo those first ({', '.join(c.id[:7] for c in later)}), or " if later else ""
    return BrainError(
        f"{choosing.label(commit)} cannot be undone: later changes to "
        f"{', '.join(paths[:_NAME_UP_TO])}{more} depend on it",
        f"{first}make the change that you want directly",
    )
