"""What a commit hook may do: read the commit that is being made, and add generated files to it."""

import os
from collections.abc import Mapping
from pathlib import Path

from brain_git.git import process
from brain_git.git.change import Edit
from brain_git.git.entries import FILE
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Staged, stored_id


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
