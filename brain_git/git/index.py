"""What a commit hook may do: read the commit that is being made, and add generated files to it.

A merge that git has left half done: its unmerged files, and the way to go on.
"""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from brain_git.git import process
from brain_git.git.entries import FILE, Entry
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Staged, stored_id
from brain_git.store.change import Edit


def commit_index() -> Path | None:
    """The index that git is about to commit. None outside a commit."""
    name = os.environ.get("GIT_INDEX_FILE")
    return Path(name).absolute() if name else None


def stage(staged: Staged, edits: Mapping[str, Edit]) -> None:
    """Make edits part of the commit that is being made."""
    repo, lines = staged.repo, []
    for path, edit in edits.items():
        if edit.data is None:
            lines.append(f"0 {'0' * 40}\t{path}")
        else:
            oid = stored_id(repo, staged.tree, path, edit.data, write=True)
            lines.append(f"{FILE:o} {oid}\t{path}")
    written = [path for path, edit in edits.items() if edit.entry]
    for index in _indexes(repo):
        env = {"GIT_INDEX_FILE": str(index)}
        repo.git("update-index", "-z", "--index-info", stdin=process.listing(lines), env=env)
        # Until git has looked at a file again, its plumbing takes it for changed.
        repo.git("add", "--refresh", "--", *written, env=env, ok=(0, 1))


def write(repo: Repository, edits: Mapping[str, Edit]) -> None:
    """Put edits in the work tree.

    This is no transaction: git holds `index.lock` while its hook runs, so to queue behind a writer
    that waits for that lock would stall both.
    """
    for path, edit in edits.items():
        file = repo.top / path
        if file.resolve() != file:
            continue  # Never write through a link.
        if edit.data is None:
            file.unlink(missing_ok=True)
            continue
        file.parent.mkdir(parents=True, exist_ok=True)
        beside = file.with_name(f".{file.name}.git-brain")
        try:
            beside.write_bytes(edit.data)
            beside.replace(file)
        finally:
            beside.unlink(missing_ok=True)


def _indexes(repo: Repository) -> list[Path]:
    """`git commit PATH` commits a throwaway index, and then makes `index.lock` the real one.

    Unless that has the edit too, the next commit would take it back.
    """
    index = commit_index() or repo.git_dir / "index"
    if index.name.startswith("next-index-"):
        return [index, repo.git_dir / "index.lock"]
    return [index]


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
