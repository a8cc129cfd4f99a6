"""Searching the files on disk."""

from collections.abc import Sequence

from brain_git.git import process


def is_on_disk(repo: process.Git, pattern: str, folders: Sequence[str]) -> bool:
    """Whether any file in these folders has a line that matches, in any letter case.

    The pattern is an extended regular expression. Untracked and ignored files count.
    """
    where = ["--no-index", "--no-exclude-standard"]
    how = ["--files-with-matches", "--ignore-case", "--extended-regexp", "-e", pattern]
    return bool(repo.git("grep", *where, *how, "--", *folders, ok=(0, 1)))
