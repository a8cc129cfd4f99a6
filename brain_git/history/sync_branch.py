"""`sync --branch`: the brain's unpushed changes without the user's code, for a pull request."""

from brain_git.errors import BrainError
from brain_git.git import commits, entries, log, remote
from brain_git.git.log import Commit
from brain_git.git.remote import Upstream
from brain_git.git.repository import Repository
from brain_git.git.revisions import count_commits, tree_of
from brain_git.history import sync_checks
from brain_git.history.merge.commits import join, merged_tree
from brain_git.store.places import Places
from brain_git.store.view import View
from brain_git.write import record


def base_named(repo: Repository, ref: str, onto: str) -> Upstream:
    """The remote branch that `--onto` means: `main`, or `origin/main`."""
    remote_name, _, branch = onto.partition("/")
    if not branch or f"remote.{remote_name}.url" not in repo.config:
        branch = onto
        # A detached HEAD follows no remote, so the base's own is asked.
        followed = remote.upstream(repo, f"refs/heads/{onto}" if ref == "HEAD" else ref)
        remote_name = repo.config.get(f"branch.{onto}.remote", ".")
        if remote_name == ".":
            remote_name = followed.remote
    remote.check_branch(repo, branch)
    return Upstream(remote_name, branch)


def proposal(
    view: View,
    places: Places,
    theirs: str | None,
    published: str | None,
    source: Upstream,
    target: Upstream,
) -> str | None:
    """A commit with the brain's unpushed changes and nothing else, on top of upstream.

    It also has what the branch held before, so pushing it needs no force. None if there is
    nothing to propose.
    """
    repo = view.repo
    head = repo.head()
    if not theirs:
        raise BrainError(
            f"there is no {source} to put the changes on top of",
            "name a branch of the remote with --onto, "
            "or one to follow with `git branch --set-upstream-to`",
        )
    sync_checks.refuse_code_branch(view, places, published, theirs, target)
    if not head.commit:
        return None
    tip = _without_code(view, places, head.commit, theirs, published)
    if not tip or not count_commits(repo, tip, theirs):
        return None
    tip = join(view, tip, published, target).commit
    return join(view, tip, theirs, source).commit


def _without_code(
    view: View, places: Places, tip: str, theirs: str, published: str | None
) -> str | None:
    """Make the unpushed commits again with only their brain files, and drop those with none.

    A commit that needs no change stays itself, and one that was made for an earlier push is used
    again, so a later merge finds the right base.
    """
    repo = view.repo
    made = {}
    if published:
        for commit in log.commits(repo, published, f"^{theirs}", changes=False):
            made[commit.tree, *commit.parents] = commit.id
    copies: dict[str, str | None] = {}
    for commit in log.commits(repo, tip, f"^{theirs}", order="topo", oldest_first=True):
        copied_parents = [copies.get(parent, parent) for parent in commit.parents]
        parents = list(dict.fromkeys(filter(None, copied_parents)))
        tree = _brain_of(view, places, commit, parents)
        first = parents[0] if parents else None
        is_signed = not _missing_sign_off(repo, commit)
        if (tree, parents) == (commit.tree, commit.parents) and is_signed:
            copies[commit.id] = commit.id
        elif len(parents) <= 1 and tree == tree_of(repo, first):
            copies[commit.id] = first
        else:
            copies[commit.id] = made.get((tree, *parents)) or _copy(view, commit, tree, parents)
    return copies.get(tip, tip)


def _brain_of(view: View, places: Places, commit: Commit, parents: list[str]) -> str:
    """The tree that has a commit's brain files, and for the rest what the new parents have."""
    repo = view.repo
    if len(parents) > 1:
        below = merged_tree(view, *parents[:2])
    else:
        below = tree_of(repo, parents[0] if parents else None)
    own = set(places.own(commit))
    taken = {}
    for path, entry in entries.diff_trees(repo, below, commit.tree).items():
        if path in own or places.holds(path):
            taken[path] = entry
    return repo.objects.edit_tree(below, taken)


def _copy(view: View, commit: Commit, tree: str, parents: list[str]) -> str:
    """Make a commit with this one's author and message, but another tree and parents."""
    repo = view.repo
    author = {
        "GIT_AUTHOR_NAME": commit.author,
        "GIT_AUTHOR_EMAIL": remote.author_email(repo, commit.id),
        "GIT_AUTHOR_DATE": commit.time.isoformat(),
    }
    message = f"{commit.subject}\n\n{commit.body}".strip() + "\n"
    signature = _missing_sign_off(repo, commit)
    if signature:
        gap = "" if commit.trailers else "\n"
        message += f"{gap}{signature}\n"
    return commits.create_commit(repo, tree, parents, message, author)


def _missing_sign_off(repo: Repository, commit: Commit) -> str | None:
    """The sign-off line, if the settings ask for one and the commit lacks it."""
    signature = record.sign_off(repo)
    lines = [f"{key}: {value}" for key, value in commit.trailers]
    return None if signature in lines else signature
