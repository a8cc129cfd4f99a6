"""Searching the files on disk."""

import os
from collections.abc import Collection, Sequence

from brain_git.git import process


def markdown_with(repo: process.Git, texts: Collection[str], outside: Sequence[str]) -> list[str]:
    """The Markdown files outside these folders that hold one of the texts, in any letter case.

    Untracked files count, and ignored ones do not.
    """
    how = ["--files-with-matches", "-z", "--ignore-case", "--fixed-strings", "-f", "-"]
    where = ["*.md", "*.mdc", *(f":(exclude,literal){folder}" for folder in outside)]
    args = ["grep", "--untracked", "--no-recurse-submodules", *how, "--", *where]
    output = repo.git(
        *args,
        stdin=os.fsencode("\n".join(texts)),
        env={"GIT_LITERAL_PATHSPECS": "0"},
        ok=(0, 1),
    )
    return process.fields(output)
