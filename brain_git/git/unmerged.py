"""A merge that git has left half done: its unmerged files, and the way to go on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from brain_git.git import process
from brain_git.git.entries import Entry
from brain_git.git.repository import Repository


class Stages(NamedTuple):
    base: Entry | None
    ours: Entry | None
    theirs: Entry | None


def files(repo: Repository) -> dict[str, Stages]:
    found: dict[str, list[Entry | None]] = defaultdict(lambda: [None, None, None])
    for item in process.fields(repo.git("ls-files", "-z", "--unmerged")):
        meta, _, path = item.partition("\t")
        mode, oid, stage = meta.split()
        found[path][int(stage) - 1] = Entry(int(mode, 8), oid)
    return {path: Stages._make(stages) for path, stages in found.items()}


def marked(repo: Repository, folders: Sequence[str]) -> list[str]:
    """The tracked files in these folders that have a line like a conflict's first."""
    args = ["grep", "-z", "-l", "-I", "--no-color", "--basic-regexp", "-e", "^<<<<<<<"]
    return process.fields(repo.git(*args, "--", *folders, ok=(0, 1)))


def mark_resolved(repo: Repository, paths: Sequence[str]) -> None:
    """Stage these files as they are on disk."""
    args = ["update-index", "--add", "--remove", "-z", "--stdin"]
    repo.git(*args, stdin=process.listing(paths))


def carry_on(repo: Repository, operation: str, *, verify: bool) -> None:
    """Let git finish, with the message that it has prepared. It may stop at another conflict."""
    if operation == "merge":
        args = ["commit", "--no-edit", "--cleanup=strip", *([] if verify else ["--no-verify"])]
    elif (repo.git_dir / "rebase-apply/applying").exists():
        args = ["am", "--continue"]
    else:
        changes = operation == "rebase" or repo.git("diff-index", "--cached", "HEAD", "--")
        args = [operation, "--continue" if changes else "--skip"]
    # These commands run the user's hooks, which expect git as the user has it.
    env = {"GIT_EDITOR": "true", "GIT_LITERAL_PATHSPECS": "0"}
    with process.start(args, repo.top, env) as child:
        output, errors = child.communicate()
    if child.returncode and not files(repo):
        raise process.failure(args, errors or output)
