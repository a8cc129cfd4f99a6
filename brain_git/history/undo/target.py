"""Which commit to take back."""

from collections.abc import Iterator

from brain_git.errors import BrainError, NotFoundError, UsageError
from brain_git.formats.text import one_line
from brain_git.formats.trailers import Key
from brain_git.git import log, revisions
from brain_git.git.log import Commit
from brain_git.git.repository import Repository

_PASSED_OVER = ("undo", "reindex")


def reference(commit: Commit) -> str:
    """How an undo's trailer names a commit: its id, and a mark that survives a rebase."""
    return f"{commit.id} {commit.mark}"


def standing(repo: Repository) -> Iterator[Commit]:
    """The operations that have not been undone, newest first."""
    for commit, undone_by in _walk(repo):
        if _is_founding(repo, commit):
            return
        if not undone_by and commit.operation not in (None, *_PASSED_OVER):
            _require_own(repo, commit)
            yield _checked(repo, log.read(repo, commit.id))


def named(repo: Repository, name: str) -> Commit:
    """The commit that the user named. Raises if it cannot be undone."""
    if ".." in name or name.startswith("^"):
        raise UsageError(f"{name} is a range", "undo its commits one at a time, newest first")
    wanted = repo.resolve(name)
    if not wanted:
        raise revisions.unknown(repo, name, "a commit", "an id from `git brain log`")
    commit = log.read(repo, wanted)
    if commit.is_merge:
        raise UsageError(
            f"{commit.label} is a merge", "name the operations that it brought, one at a time"
        )
    for other, undone_by in _walk(repo):
        if other.id == wanted and undone_by:
            raise BrainError(
                f"{commit.label} has already been undone",
                f"`git brain undo {undone_by.id[:7]}` brings it back",
            )
        if other.id == wanted:
            return _checked(repo, commit)
    raise NotFoundError(f"{commit.label} is not on this branch", "see `git brain log`")


def _walk(repo: Repository) -> Iterator[tuple[Commit, Commit | None]]:
    """Each commit, with the undo that has taken it back, if that undo still stands itself.

    In topological order this clone's side of a sync comes before what it took in.
    """
    pending: dict[str, Commit] = {}
    for commit in log.commits(repo, order="topo", merges="skip", changes=False):
        references = [value for value in pending if _refers_to(repo, value, commit)]
        if references:
            yield commit, pending.pop(references[0])
        else:
            yield commit, None
            pending |= dict.fromkeys(commit.record.values(Key.UNDOES), commit)


def _refers_to(repo: Repository, value: str, commit: Commit) -> bool:
    """Whether a trailer names this commit. The mark counts only if a rebase changed the id."""
    id, _, mark = value.partition(" ")
    if id == commit.id:
        return True
    if mark != commit.mark:
        return False
    is_on_branch = id.isalnum() and repo.is_ancestor(id, "HEAD")
    return not is_on_branch


def _is_founding(repo: Repository, commit: Commit) -> bool:
    """Whether this is the first `init`. A later one only adds, like any operation."""
    if commit.operation != "init":
        return False
    earlier = log.commits(repo, commit.id, operation="init", changes=False)
    return all(other.id == commit.id for other in earlier)


def _require_own(repo: Repository, commit: Commit) -> None:
    """Refuse a teammate's operation. After a sync it may be the last, yet is seldom meant."""
    if commit.author != revisions.author_name(repo) and revisions.is_published(repo, commit.id):
        raise BrainError(
            f"the last operation, {commit.label}, is by {one_line(commit.author)}",
            f"to undo it all the same, name it: `git brain undo {commit.id[:7]}`",
        )


def _checked(repo: Repository, commit: Commit) -> Commit:
    """The commit itself, unless it is of a kind that can never be undone."""
    if not commit.parents and revisions.is_shallow(repo):
        raise NotFoundError(
            f"this shallow clone lacks what came before {commit.label}", revisions.DEEPEN
        )
    if _is_founding(repo, commit):
        raise BrainError(
            f"{commit.label} made the brain, and all else depends on it",
            "to be rid of the brain, run `git brain uninit` and delete the files that it leaves",
        )
    if commit.operation == "redact":
        raise BrainError(
            f"undoing {commit.label} would bring back what it redacted",
            "to undo an earlier operation, name its commit: see `git brain log`",
        )
    return commit
