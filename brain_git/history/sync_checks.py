"""What `sync` will not publish. A push cannot be taken back, so in doubt it refuses."""

import posixpath
from collections.abc import Sequence

from brain_git.errors import BrainError, RefusedError
from brain_git.formats.text import count
from brain_git.git import entries, log, remote, revisions
from brain_git.git.log import Commit
from brain_git.git.remote import Upstream
from brain_git.git.snapshot import Snapshot
from brain_git.history import redactions
from brain_git.history.merge.commits import merged_tree
from brain_git.rules import opaque, secrets
from brain_git.skills import policy
from brain_git.store import places as territory
from brain_git.store import view as views
from brain_git.store.places import Places
from brain_git.store.view import View


def refuse_code(view: View, places: Places, tip: str | None, known: Sequence[str]) -> None:
    """Raise if any commit beyond the known ones changes more than the brain."""
    code = _code(view, places, tip, known)
    if code:
        named = code[-1].label
        if len(code) > 1:
            named += f" and {count(len(code) - 1, 'other commit')}"
        raise BrainError(
            f"sync would publish work outside the brain, so it did nothing: {named}",
            "push that yourself when it is ready; "
            "`git brain sync --branch NAME` pushes the brain's changes alone",
        )


def refuse_code_branch(
    view: View, places: Places, published: str | None, theirs: str, target: Upstream
) -> None:
    """Refuse a `--branch` that has code of its own: the push would merge upstream into it."""
    code = _code(view, places, published, [theirs])
    if code:
        raise BrainError(
            f"{target} has work outside the brain, so nothing was pushed: {code[-1].label}",
            "name a new branch, or one that `git brain sync --branch` made",
        )


def refuse_dropped(view: View, theirs: str | None, source: Upstream) -> None:
    """Refuse a merge that would put back what a forced push took off the remote."""
    if not theirs:
        return
    repo = view.repo
    fork = remote.fork_point(repo, source)
    if not fork or repo.is_ancestor(fork, theirs):
        return
    # Another sync in this clone may only have got further than this one, so look again.
    if not repo.is_ancestor(fork, remote.fetch(repo, source, tags=False) or theirs):
        raise BrainError(
            f"a forced push took {log.read(repo, fork).label} off {source}, "
            "and sync would put it back, so it did nothing",
            "`git pull --rebase` drops it here too; "
            "to restore it there, `git pull --no-rebase` and `git push`",
        )


def refuse_buried_secrets(view: View, tip: str, known: Sequence[str]) -> None:
    """Refuse if any unpushed commit adds a secret, even one that a later commit takes out."""
    span = _beyond(tip, known)
    redacted = redactions.among(view, *span)
    for commit in log.commits(view.repo, *span, oldest_first=True):
        before, after = views.around(view, commit)
        for redaction in redacted:
            if redaction.is_added(before.snapshot, after.snapshot, commit.changes):
                raise _buried(view, commit, known, "text that was redacted later")
        if _adds_secret(view, commit):
            raise _buried(view, commit, known, "a secret")


def refuse_forbidden_skills(view: View, theirs: str | None, ours: str) -> None:
    """Refuse what breaks the policy only after the merge, and so has passed each side's checks."""
    repo = view.repo
    before = view.of(Snapshot(repo, revisions.tree_of(repo, theirs)))
    after = view.of(Snapshot(repo, revisions.tree_of(repo, ours)))
    changed = after.snapshot.changes_since(before.snapshot)
    found = opaque.dismiss(after, policy.judge(before, after, changed))
    if any(finding.severity == "fail" for finding in found):
        raise RefusedError(found, "the skills here fail a check, so nothing was pushed")


def refuse_plain_text(view: View, tip: str, known: Sequence[str]) -> None:
    """Refuse a commit that has a file in plain text where the result encrypts it."""
    repo = view.repo
    tree = revisions.tree_of(repo, tip)
    for commit in log.commits(repo, *_beyond(tip, known)):
        paths = [path for path, step in commit.changes.items() if step.new]
        rules = [posixpath.join(folder, ".gitattributes") for folder in entries.folders_of(paths)]
        if not paths or not entries.diff_trees(repo, commit.tree, tree, rules):
            continue
        encrypted_now = repo.filters.encrypted_in(tree, paths)
        plain = encrypted_now - repo.filters.encrypted_in(commit.tree, paths)
        if plain:
            start = _start_of_squash(view, commit, known)
            raise BrainError(
                f"the unpushed commit {commit.id[:7]} has {min(plain)} in plain text, "
                "and .gitattributes now encrypts it, so nothing was pushed",
                f"squash it away with `git reset {start}` and `git brain commit -m WHY`, "
                "then sync again",
            )


def _code(view: View, places: Places, tip: str | None, known: Sequence[str]) -> list[Commit]:
    """The commits beyond the known ones that change more than the brain, newest first."""
    if not tip or not places.folders:
        return []
    code = []
    for commit in log.commits(view.repo, *_beyond(tip, known)):
        has_other_files = len(places.own(commit)) < len(commit.changes)
        if has_other_files or _merge_alters_code(view, places, commit):
            code.append(commit)
    return code


def _beyond(tip: str, known: Sequence[str]) -> list[str]:
    """The revisions with which `git log` lists what the tip has and the known commits lack."""
    return [tip, *(f"^{commit}" for commit in known)]


def _merge_alters_code(view: View, places: Places, commit: Commit) -> bool:
    """Whether a merge adds code of its own, or throws away what a parent brought."""
    if not commit.is_merge:
        return False
    plain = merged_tree(view, *commit.parents[:2])
    return not all(map(places.holds, entries.diff_trees(view.repo, plain, commit.tree)))


def _adds_secret(view: View, commit: Commit) -> bool:
    paths = territory.among(view, commit.changes)
    return bool(secrets.judge(*views.around(view, commit), paths))


def _start_of_squash(view: View, commit: Commit, known: Sequence[str]) -> str:
    """The revision to reset to, in order to squash an unpushed commit away."""
    base = revisions.merge_base(view.repo, "HEAD", *known) if known else None
    return base[:7] if base else f"{commit.id[:7]}~"


def _buried(view: View, commit: Commit, known: Sequence[str], what: str) -> BrainError:
    """The error for a commit that holds a secret. Its subject may too, so it is not shown."""
    start = _start_of_squash(view, commit, known)
    return BrainError(
        f"the unpushed commit {commit.id[:7]} holds {what}, so nothing was pushed",
        f"squash it away with `git reset --soft {start}` and `git commit`, then sync again; "
        "--no-verify publishes it",
    )
