"""Revisions and dates as commits and trees, and what a shallow or partial clone lacks."""

import re
from datetime import datetime, time

from brain_git.errors import AmbiguousError, NotFoundError, UsageError
from brain_git.formats import dates
from brain_git.git.repository import Repository

DEEPEN = "fetch the rest with `git fetch --unshallow`"
_MAIN_LINES = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "@{upstream}")


def tree_at(repo: Repository, moment: str) -> str:
    """The tree that a revision names, else the one that this branch had on a date."""
    return repo.resolve(moment, "tree") or tree_of(repo, commit_at(repo, moment))


def tree_of(repo: Repository, commit: str | None) -> str:
    """The tree of a commit that is known to exist. No commit has the empty tree."""
    return repo.line("rev-parse", f"{commit}^{{tree}}") if commit else repo.empty_tree


def commit_at(repo: Repository, moment: str) -> str:
    """The commit that a revision names, else the one that this branch was at on a date."""
    commit = repo.resolve(moment)
    if commit:
        return commit
    when = _time(repo, moment)
    if when is None:
        raise unknown(repo, moment, "a revision or a date", "a commit, a tag, 2026-06-22 or -3d")
    commit = _last_before(repo, when)
    if commit:
        return commit
    if is_shallow(repo):
        raise NotFoundError(f"this shallow clone does not reach back to {moment}", DEEPEN)
    raise NotFoundError(
        f"this branch has no commit as old as {moment}", "`git brain log` shows how far it goes"
    )


def unknown(repo: Repository, name: str, what: str, examples: str) -> Exception:
    """The error for a name that git does not know, which in a shallow clone it may only lack."""
    if re.fullmatch(r"[0-9a-f]{4,39}", name) and repo.line("rev-parse", f"--disambiguate={name}"):
        return AmbiguousError(f"{name} does not name one commit", "give more of its id")
    if is_shallow(repo):
        return NotFoundError(f"{name!r} is not in this shallow clone", DEEPEN)
    return NotFoundError(f"{name!r} is not {what}", f"give {examples}")


def merge_base(repo: Repository, *commits: str) -> str | None:
    """The best common ancestor of the first commit and any of the others."""
    return repo.line("merge-base", *commits, ok=(0, 1, 128)) or None


def merge_bases(repo: Repository, *commits: str) -> list[str]:
    """Every best ancestor that all these commits have in common."""
    return repo.line("merge-base", "--all", "--octopus", *commits, ok=(0, 1)).split()


def count_commits(repo: Repository, tip: str, *known: str) -> int:
    """How many commits, merges aside, `tip` has and the known ones lack."""
    others = [f"^{commit}" for commit in known]
    return int(repo.line("rev-list", "--count", "--no-merges", tip, *others, "--"))


def is_published(repo: Repository, commit: str) -> bool:
    """Whether a remote branch holds the commit, as far as this clone knows."""
    return bool(repo.line("for-each-ref", "--count=1", "--contains", commit, "refs/remotes"))


def upstream_url(repo: Repository) -> str:
    """The address of the remote that this branch pulls from. Empty if there is none."""
    return repo.line("ls-remote", "--get-url", ok=(0, 128))


def author_name(repo: Repository) -> str:
    """The name under which git would commit now. Empty if it has none."""
    return repo.line("var", "GIT_AUTHOR_IDENT", ok=(0, 128)).partition(" <")[0]


def committer(repo: Repository) -> str:
    """The name and address of who would commit now. Empty if git has none."""
    return repo.line("var", "GIT_COMMITTER_IDENT", ok=(0, 128)).rsplit(" ", 2)[0]


def is_shallow(repo: Repository) -> bool:
    return (repo.common_dir / "shallow").exists()


def shallow_edges(repo: Repository) -> set[str]:
    """The commits at which a shallow clone's history is cut."""
    file = repo.common_dir / "shallow"
    return set(file.read_text(encoding="ascii").split()) if file.exists() else set()


def reachable(repo: Repository) -> set[str]:
    """The commits that any ref, or the HEAD of any work tree, leads to."""
    return set(repo.line("rev-list", "--ignore-missing", "--all").split())


def clone_filter(repo: Repository) -> str:
    """What a partial clone has left on its remotes, such as `blob:none`. Empty for a whole one."""
    filters = (value for key, value in repo.config.items() if key.endswith(".partialclonefilter"))
    return "+".join(filters)


def lacks_trees(repo: Repository) -> bool:
    """Whether git would have to fetch, commit by commit, to tell which files each one changed."""
    return "tree" in clone_filter(repo)


def past_time(text: str, now: datetime, clock: time) -> datetime:
    """A time as it stands, or a day at `clock`. With no offset, both are in the zone of `now`."""
    if ":" in text:
        exact = dates.parse_time(text, now.tzinfo)
        if exact:
            return exact
    return datetime.combine(dates.parse_day(text, now.date(), past=True), clock, now.tzinfo)


def _time(repo: Repository, moment: str) -> datetime | None:
    """The time that a date such as `-3d` names; a day means its end. None if it is no date."""
    try:
        return past_time(moment, repo.now(), time.max)
    except dates.AmbiguousDateError:
        raise
    except UsageError:
        return None


def _last_before(repo: Repository, when: datetime) -> str | None:
    """The commit that this branch was at, at a time. None if it had none yet.

    Only first parents count: a side branch's commit was never the state of this one. A rebase
    gives a commit a new date. It still counts from when it was written, provided that all below it
    was written by then too.
    """
    limit = when.timestamp()
    args = ["rev-list", "--first-parent", "--no-commit-header", "--format=%H %at %ct"]
    newest_written = None
    for line in repo.line(*args, "--ignore-missing", "HEAD", "--").splitlines():
        commit, written, committed = line.split()
        if int(committed) <= limit:
            return newest_written or commit
        if int(written) > limit:
            newest_written = None
        elif newest_written is None:
            newest_written = commit
    return newest_written


def main_lines(repo: Repository) -> list[str]:
    """The main branch, and with a remote one also its local twin, which may be ahead of it.

    On that twin itself only the remote one counts, so that unpushed work is seen as new.
    """
    for main in _MAIN_LINES:
        if repo.resolve(main):
            return [main, *_local_twin(repo, main)]
    return []


def _local_twin(repo: Repository, branch: str) -> list[str]:
    """The local namesake of a branch of `origin`, if there is one and HEAD is on another."""
    if not branch.startswith("origin/"):
        return []
    remote = repo.line("rev-parse", "--symbolic-full-name", f"refs/remotes/{branch}", ok=(0, 128))
    twin = remote.replace("refs/remotes/origin/", "refs/heads/", 1)
    if repo.head().ref in (twin, "HEAD") or not repo.resolve(twin):
        return []
    return [twin]


def fork_point(repo: Repository) -> str | None:
    """The tree from which the current branch left the main line."""
    mains = main_lines(repo)
    base = merge_base(repo, "HEAD", *mains) if mains else None
    return repo.resolve(base, "tree") if base else None
