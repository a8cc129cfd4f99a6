"""Following source files through a repository: their other names, and what a branch has touched."""

from collections.abc import Iterator

from brain_git.git import process
from brain_git.git.repository import Repository

_MAIN_LINES = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "@{upstream}")
_RENAMES = ("-z", "-M", "--name-status", "--diff-filter=R")


def former_names(repo: Repository, path: str, tip: str) -> list[str]:
    """What a file was called before, latest first."""
    args = ["log", "--follow", "--format=", "--no-show-signature", *_RENAMES, "--ignore-missing"]
    return [old for old, _ in _pairs(repo.git(*args, tip, "--", path))]


def later_name(repo: Repository, path: str, tip: str) -> str | None:
    """What a file that is gone was renamed to."""
    if last := repo.line("rev-list", "-1", "--ignore-missing", tip, "--", path):
        renames = repo.git("diff-tree", "-r", "--no-commit-id", *_RENAMES, last)
        return dict(_pairs(renames)).get(path)
    return None


def uncommitted_renames(repo: Repository) -> dict[str, str]:
    """The staged renames, from old name to new."""
    return dict(_pairs(repo.git("diff-index", "--cached", *_RENAMES, repo.head().tree, "--")))


def fork_point(repo: Repository) -> str | None:
    """The tree from which the current branch left the main line."""
    main = next(filter(None, map(repo.resolve, _MAIN_LINES)), None)
    base = main and repo.line("merge-base", "HEAD", main, ok=(0, 1, 128))
    return repo.resolve(base, "tree") if base else None


def _pairs(output: bytes) -> Iterator[tuple[str, str]]:
    items = process.fields(output)
    return zip(items[1::3], items[2::3], strict=True)
