"""The files of a tree that have a word, and the commits that added or removed one."""

import re
from collections.abc import Collection, Iterator, Sequence

from brain_git.git import log, process
from brain_git.git.repository import Repository


def files_with(repo: Repository, tree: str, words: Collection[str]) -> list[str]:
    """The text files of a tree that have any of these whole words."""
    how = ["--files-with-matches", "-z", "-I", "--no-color", "--no-recurse-submodules", "-F", "-w"]
    patterns = "\n".join(words).encode()
    output = repo.git("grep", *how, "-f", "-", tree, "--", stdin=patterns, ok=(0, 1))
    return [item.removeprefix(f"{tree}:") for item in process.fields(output)]


def commits_with(
    repo: Repository, revisions: Sequence[str], paths: Sequence[str], texts: Collection[str]
) -> Iterator[log.Commit]:
    """The commits that add or remove a line with any of these texts, oldest first."""
    escaped = [re.sub(r"[][\\.*+?^$(){}|]", r"\\\g<0>", text) for text in texts]
    options = [f"-G{'|'.join(escaped)}", "--no-textconv"]
    return log.commits(
        repo, *revisions, paths=paths, order="topo", oldest_first=True, options=options
    )


def deletions(
    repo: Repository, revisions: Sequence[str], paths: Sequence[str]
) -> Iterator[log.Commit]:
    """The commits that delete or rename a file at or below these paths, oldest first."""
    options = ["--diff-filter=D"]
    return log.commits(
        repo, *revisions, paths=paths, order="topo", oldest_first=True, options=options
    )
