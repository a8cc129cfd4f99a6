"""Turning what the user calls a moment into the commit or tree that the repository had then.

Following source files through a repository: their other names, and what a branch has touched.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time

from brain_git.errors import AmbiguousError, GitError, NotFoundError, UsageError
from brain_git.formats import dates
from brain_git.git import process
from brain_git.git.repository import Repository

DEEPEN = "fetch the rest with `git fetch --unshallow`"


def tree_at(repo: Repository, moment: str) -> str:
    return repo.resolve(moment, "tree") or tree_of(repo, commit_at(repo, moment))


def tree_of(repo: Repository, commit: str | None) -> str:
    """The tree of a commit that is known to exist. No commit has the empty tree."""
    return repo.line("rev-parse", f"{commit}^{{tree}}") if commit else repo.empty_tree


def commit_at(repo: Repository, moment: str) -> str:
    """The commit that a revision names, else the one that this branch was at on a date."""
    if commit := repo.resolve(moment):
        return commit
    when = _time(repo, moment)
    if when is None:
        raise unknown(repo, moment, "a revision or a date", "a commit, a tag, 2026-06-22 or -3d")
    if commit := _last_before(repo, when):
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


def clone_filter(repo: Repository) -> str:
    """What a partial clone has left on its remotes, such as `blob:none`. Empty for a whole one."""
    filters = (value for key, value in repo.config.items() if key.endswith(".partialclonefilter"))
    return "+".join(filters)


def lacks_trees(repo: Repository) -> bool:
    """Whether git would have to fetch, commit by commit, to tell which files each one changed."""
    return "tree" in clone_filter(repo)


def past_time(text: str, now: datetime, clock: time) -> datetime:
    """A time as it stands, or a day at `clock`. With no offset, both are in the zone of `now`."""
    if ":" in text and (exact := dates.parse_time(text, now.tzinfo)):
        return exact
    return datetime.combine(dates.parse_day(text, now.date(), past=True), clock, now.tzinfo)


def _time(repo: Repository, moment: str) -> datetime | None:
    try:
        return past_time(moment, repo.now(), time.max)
    except UsageError as error:
        if "ambiguous" in error.message:
            raise
        return None


def _last_before(repo: Repository, when: datetime) -> str | None:
    """Only first parents count: a side branch's commit was never the state of this one.

    A rebase gives a commit a new date. It still counts from when it was written, provided that
    all below it was written by then too.
    """
    limit = when.timestamp()
    args = ["rev-list", "--first-parent", "--no-commit-header", "--format=%H %at %ct"]
    found = None
    for line in repo.line(*args, "--ignore-missing", "HEAD", "--").splitlines():
        commit, written, committed = line.split()
        if int(committed) <= limit:
            return found or commit
        found = (found or commit) if int(written) <= limit else None
    return found


_MAIN_LINES = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "@{upstream}")


def _renames(repo: Repository, command: str, *args: str) -> Iterator[tuple[str, str]]:
    """The old and new names that a command finds.

    To see that two files are alike, git reads both. Where the clone lacks some, only files that
    moved unchanged are found.
    """
    listing = ["-z", "--name-status", "--diff-filter=R", *args]
    if not clone_filter(repo):
        with suppress(GitError):
            return _pairs(repo.git(command, "-M", *listing))
    return _pairs(repo.git(command, "-M100%", *listing))


def former_names(repo: Repository, path: str, tip: str) -> list[str]:
    """What a file was called before, latest first."""
    if lacks_trees(repo):
        return []
    args = ["--follow", "--format=", "--no-show-signature", "--ignore-missing", tip, "--", path]
    return [old for old, _ in _renames(repo, "log", *args)]


def later_name(repo: Repository, path: str, tip: str) -> str | None:
    """What a file that is gone was renamed to."""
    if lacks_trees(repo):
        return None
    if last := repo.line("rev-list", "-1", "--ignore-missing", tip, "--", path):
        return dict(_renames(repo, "diff-tree", "-r", "--no-commit-id", last)).get(path)
    return None


def uncommitted_renames(repo: Repository) -> dict[str, str]:
    """The staged renames, from old name to new."""
    return dict(_renames(repo, "diff-index", "--cached", repo.head().tree, "--"))


def fork_point(repo: Repository) -> str | None:
    """The tree from which the current branch left the main line."""
    main = next(filter(None, map(repo.resolve, _MAIN_LINES)), None)
    base = main and repo.line("merge-base", "HEAD", main, ok=(0, 1, 128))
    return repo.resolve(base, "tree") if base else None


def _pairs(output: bytes) -> Iterator[tuple[str, str]]:
    items = process.fields(output)
    return zip(items[1::3], items[2::3], strict=True)
