"""Files as git sees them, and git's listings of them."""

import os
import posixpath
import re
import stat
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from brain_git.errors import BrainError
from brain_git.git import process

FILE = 0o100644
EXECUTABLE = 0o100755
SYMLINK = 0o120000
SUBMODULE = 0o160000
TREE = 0o040000

_HUGE_OVER = 100_000_000
_NOT_ON_WINDOWS = r'[<>:"|?*\\\x00-\x1f]'
_DEVICES = r"(?i)aux|con|conin\$|conout\$|nul|prn|com[1-9]|lpt[0-9]"


class Entry(NamedTuple):
    mode: int
    oid: str


class FileStamp(NamedTuple):
    """What changes about a file or a link when it is written."""

    mode: int
    size: int
    time_ns: int


Difference = dict[str, Entry | None]
"""For each path that differs, what is there now; None if it is gone."""


class Replacement(Protocol):
    """What is to be at a path."""

    @property
    def entry(self) -> Entry | None:
        """None deletes the file."""

    @property
    def data(self) -> bytes | None:
        """What the file says. None if the entry names a blob that is already stored."""


def present(changes: Mapping[str, Entry | None]) -> dict[str, Entry]:
    """The changes without the paths that are gone."""
    return {path: entry for path, entry in changes.items() if entry}


def size_if_huge(file: Path) -> int | None:
    """The size of a file that is too large to hold in memory, such as a video. Else None."""
    try:
        size = file.lstat().st_size
    except OSError:
        return None
    return size if size > _HUGE_OVER else None


def stamp(file: Path) -> FileStamp | None:
    """The stamp of a file or a link. None for a folder, or for nothing."""
    try:
        status = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISDIR(status.st_mode):
        return None
    return FileStamp(status.st_mode, status.st_size, status.st_mtime_ns)


def is_folder(item: Path) -> bool:
    """Whether this is a real folder, and not a link to one."""
    return item.is_dir() and not item.is_symlink()


def within(path: str, folders: Sequence[str]) -> bool:
    """Whether the path is one of these, or below one. No folders, or `.`, means anywhere."""
    return not folders or any(top in (path, ".") or path.startswith(top + "/") for top in folders)


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder that holds one of these paths, up to the top, which is the empty string."""
    folders = {""}
    for path in paths:
        folder = path.rpartition("/")[0]
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def check_path(path: str) -> str:
    """Return a path if a write may go there: below the top, and not into a git directory."""
    if not path.isascii() and any("\ud800" <= char <= "\udfff" for char in path):
        raise BrainError(f"the name {path!r} is not UTF-8", "rename that file")
    for part in path.replace("\\", "/").split("/"):
        if part in ("", ".", "..") or _is_git_dir(part) or "\0" in part:
            raise BrainError(
                f"{path!r} is not a safe path", "use a relative path with no `..` or `.git` in it"
            )
    return path


def _is_git_dir(name: str) -> bool:
    """Whether a name is `.git`, in any of the spellings that Windows and macOS take for it."""
    visible = "".join(filter(str.isprintable, name))
    without_stream = visible.partition(":")[0]
    return without_stream.lower().rstrip(". ") in (".git", "git~1")


def unportable(path: str) -> str | None:
    """Why git could not check this path out on Windows. None if it could."""
    for name in path.split("/"):
        forbidden = re.search(_NOT_ON_WINDOWS, name)
        if forbidden:
            return f"Windows allows no {forbidden[0]!r} in a name"
        stem = name.partition(".")[0]
        if re.fullmatch(_DEVICES, stem.rstrip(" ")):
            return f"Windows keeps the name {stem!r} for a device"
        if name.endswith((".", " ")):
            return "Windows allows no dot or space at the end of a name"
    return None


def same_but_for_case(paths: Iterable[str]) -> tuple[str, str] | None:
    """Two files or folders among these paths that macOS and Windows would take for one."""
    spellings: dict[str, str] = {}
    for path in paths:
        while path:
            first_spelling = spellings.setdefault(fold_case(path), path)
            if first_spelling != path:
                return first_spelling, path
            path = posixpath.dirname(path)
    return None


def fold_case(name: str) -> str:
    """A name as macOS and Windows compare it."""
    return unicodedata.normalize("NFC", name).lower()


def list_tree(git: process.Git, tree: str, folders: Sequence[str] = ()) -> dict[str, Entry]:
    """Every file of a tree, or of some folders in it."""
    files = {}
    for item in process.fields(git.git("ls-tree", "-r", "-z", "--full-tree", tree, "--", *folders)):
        meta, _, path = item.partition("\t")
        mode, _, oid = meta.split()
        files[path] = Entry(int(mode, 8), oid)
    return files


def diff_trees(git: process.Git, old: str, new: str, folders: Sequence[str] = ()) -> Difference:
    """How one tree differs from another, in these folders or everywhere."""
    if old == new:
        return {}
    args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new]
    return dict(parse_raw_diff(git.git(*args, "--", *folders)))


def parse_raw_diff(output: bytes) -> Iterator[tuple[str, Entry | None]]:
    """Each path of git's raw `-z` diff, with its new entry, or None if it was deleted."""
    items = process.fields(output)
    for meta, path in zip(items[::2], items[1::2], strict=True):
        _, mode, _, oid, _ = meta.split()
        yield path, Entry(int(mode, 8), oid) if int(mode, 8) else None


def read_disk(file: Path) -> bytes | None:
    """A file's bytes or a link's target, as git would store them. None for anything else."""
    if file.is_symlink():
        return os.fsencode(os.readlink(file))  # noqa: PTH115 - Path.readlink normalises the target
    try:
        return file.read_bytes() if file.is_file() else None
    except FileNotFoundError:
        return None
