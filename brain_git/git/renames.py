"""The other names that a file has had."""

from collections.abc import Iterator
from contextlib import suppress

from brain_git.errors import GitError
from brain_git.git import process
from brain_git.git.repository import Repository
from brain_git.git.revisions import clone_filter, lacks_trees


def former_names(repo: Repository, path: str, tip: str) -> list[str]:
    """What a file was called before, latest first."""
    if lacks_trees(repo):
        return []
    args = ["--follow", "--format=", "--no-show-signature", "--ignore-missing", tip, "--", path]
    return [old for old, _ in _renames(repo, "log", *args)]


def last_change(repo: Repository, path: str, tip: str) -> str:
    """The newest commit that touched a path. Empty if none did, or if this clone cannot tell."""
    if lacks_trees(repo):
        return ""
    return repo.line("rev-list", "-1", "--ignore-missing", tip, "--", path)


def later_name(repo: Repository, path: str, tip: str) -> str | None:
    """What a file that is gone was renamed to."""
    commit = last_change(repo, path, tip)
    if not commit:
        return None
    return dict(_renames(repo, "diff-tree", "-r", "--no-commit-id", commit)).get(path)


def between(repo: Repository, old_tree: str, new_tree: str) -> dict[str, str]:
    """The renames from one tree to another, from old name to new."""
    return dict(_renames(repo, "diff-tree", "-r", old_tree, new_tree))


def staged(repo: Repository) -> dict[str, str]:
    """The staged renames, from old name to new."""
    return dict(_renames(repo, "diff-index", "--cached", repo.head().tree, "--"))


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


def _pairs(output: bytes) -> Iterator[tuple[str, str]]:
    """The old and new names in a `--name-status -z` listing of renames."""
    items = process.fields(output)
    return zip(items[1::3], items[2::3], strict=True)
