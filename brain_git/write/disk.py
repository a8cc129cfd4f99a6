"""What the journal does to the work tree's files itself. No path is followed through a link."""

import posixpath
import stat
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from brain_git.git import entries, locks
from brain_git.git.entries import FileStamp

_RENAME_SECONDS = 2.0

Stamps = dict[str, FileStamp | None]


def stamps(top: Path, paths: Collection[str]) -> Stamps:
    """The stamp of each file. None if it is missing, or one of its folders is a link."""
    folders = {posixpath.dirname(path) for path in paths}
    real = {folder for folder in folders if (top / folder).resolve() == top / folder}
    found: Stamps = dict.fromkeys(paths)
    for path in paths:
        if posixpath.dirname(path) in real:
            found[path] = entries.stamp(top / path)
    return found


def from_json(saved: Mapping[str, Sequence[int] | None]) -> Stamps:
    """The stamps that JSON has turned into lists."""
    return {path: FileStamp(*values) if values else None for path, values in saved.items()}


def _is_there(top: Path, path: str) -> bool:
    """Whether a file or a link is at a path, and not only reached through a link."""
    return stamps(top, [path])[path] is not None


def read(top: Path, path: str) -> bytes | None:
    """A file's bytes or a link's target. None if there is neither, or it lies beyond a link."""
    return entries.read_disk(top / path) if _is_there(top, path) else None


def keep_permissions(file: Path, was: FileStamp | None) -> None:
    """Give a file the permissions in its old stamp, unless its executable bit has changed.

    Git makes each file anew, and would open one to all that the user had kept private.
    """
    now = entries.stamp(file)
    if not (was and now):
        return
    are_files = stat.S_ISREG(was.mode) and stat.S_ISREG(now.mode)
    has_same_executable_bit = was.mode & stat.S_IXUSR == now.mode & stat.S_IXUSR
    if are_files and has_same_executable_bit:
        file.chmod(stat.S_IMODE(was.mode))


def rename(source: Path, target: Path) -> None:
    """Rename a file over another, and keep trying while Windows says that it is open."""
    if not locks.keep_trying(lambda: source.replace(target), (PermissionError,), _RENAME_SECONDS):
        source.replace(target)  # The last try raises its error.


def remove(top: Path, path: str) -> None:
    """Delete a file that the write made, and the folders that this empties."""
    file = top / path
    if _is_there(top, path):
        file.unlink()
        folders_below_top = file.parents[: path.count("/")]
        with suppress(OSError):  # It stops at the first that is not empty.
            for parent in folders_below_top:
                parent.rmdir()
