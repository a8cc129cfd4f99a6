"""What is in a folder on disk, where `git status` does not say. No file is read."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from brain_git.git import process
from brain_git.git.entries import EXECUTABLE, FILE, SYMLINK
from brain_git.git.repository import Repository


def is_bare_repository(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def unwatched(repo: Repository, folder: str) -> list[str]:
    """The files in a folder whose edits git was told to overlook, as by `--assume-unchanged`."""
    rows = process.fields(repo.git("ls-files", "-v", "-z", "--", folder))
    # A row starts with a letter: S for skip-worktree, and any in lower case for assume-unchanged.
    marked = [row[2:] for row in rows if row[0] == "S" or row[0].islower()]
    return [path for path in marked if os.path.lexists(repo.top / path)]


def list_files(folder: Path, skip: frozenset[str]) -> dict[str, int]:
    """The mode of each file, but for those that git ignores there and the folders in `skip`."""
    modes = _modes_on_disk(folder, skip)
    # The user named this folder, so git may look for the repository that it is in.
    args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"]
    ignored = set(process.fields(process.run(args, folder, ok=(0, 128))))
    if modes.keys() <= ignored:  # The repository around it ignores the whole folder.
        return modes
    return {path: mode for path, mode in modes.items() if path not in ignored}


def _modes_on_disk(folder: Path, skip: frozenset[str]) -> dict[str, int]:
    """The mode of each file and link below a folder, outside `.git` and the folders in `skip`."""
    modes = {}
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        folders[:] = [name for name in folders if name != ".git" and name not in skip]
        for name in files + links:
            if name == ".git":
                continue
            file = Path(parent, name)
            path = file.relative_to(folder).as_posix()
            if file.is_symlink():
                modes[path] = SYMLINK
            elif file.is_file():
                is_executable = file.stat().st_mode & stat.S_IXUSR
                modes[path] = EXECUTABLE if is_executable else FILE
    return modes


def visible_files(repo: Repository, folder: str) -> list[str]:
    """The files on disk at or below a path, but for those that git ignores."""
    output = repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", folder)
    places = {path: repo.top / path for path in process.fields(output)}
    return sorted(path for path, file in places.items() if file.is_symlink() or file.is_file())


def tracked_but_ignored(repo: Repository, tree: str, folders: Sequence[str]) -> list[str]:
    """The files of the index or of a tree, in these folders, that an ignore rule matches."""
    options = ["-z", "--cached", "--ignored", "--exclude-standard", f"--with-tree={tree}"]
    return process.fields(repo.git("ls-files", *options, "--", *folders))
