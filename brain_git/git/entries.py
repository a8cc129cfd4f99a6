"""Files as git sees them, and git's listings of them."""

import os
import posixpath
import re
import stat
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from brain_git.errors import BrainError
from brain_git.git import process

FILE, EXECUTABLE, SYMLINK, SUBMODULE, TREE = 0o100644, 0o100755, 0o120000, 0o160000, 0o040000
_HUGE_OVER = 100_000_000
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\\\x00-\x1f]')
_DEVICES = re.compile(r"aux|con|conin\$|conout\$|nul|prn|com[1-9]|lpt[0-9]", re.IGNORECASE)


class Entry(NamedTuple):
    mode: int
    oid: str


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


def size_if_huge(file: Path) -> int | None:
    """The size of a file that should not be held in memory, such as a video beside a page."""
    try:
        size = file.lstat().st_size
    except OSError:
        return None
    return size if size > _HUGE_OVER else None


def stamp(file: Path) -> list[int] | None:
    """What changes when a file or a link is written. None for a folder, or for nothing."""
    try:
        found = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return (
        None if stat.S_ISDIR(found.st_mode) else [found.st_mode, found.st_size, found.st_mtime_ns]
    )


def within(path: str, folders: Sequence[str]) -> bool:
    """Whether the path is one of these, or below one. No folders, or `.`, means anywhere."""
    return not folders or any(top in (path, ".") or path.startswith(top + "/") for top in folders)


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder that holds one of these paths, up to the top, which is the empty string."""
    below = {path.rsplit("/", up)[0] for path in paths for up in range(1, path.count("/") + 1)}
    return below | {""}


def check_path(path: str) -> str:
    """The one guard on where a write may go: below the top, and never into a git directory."""
    if not path.isascii() and any("\ud800" <= char <= "\udfff" for char in path):
        raise BrainError(f"the name {path!r} is not UTF-8", "rename that file")
    for part in path.replace("\\", "/").split("/"):
        # Windows and macOS have more spellings of ".git" than one.
        plain = "".join(filter(str.isprintable, part)).lower().partition(":")[0].rstrip(". ")
        if part in ("", ".", "..") or plain in (".git", "git~1") or "\0" in part:
            raise BrainError(
                f"{path!r} is not a safe path", "use a relative path with no `..` or `.git` in it"
            )
    return path


def unportable(path: str) -> str | None:
    """Why git could not check this path out on Windows. None if it could."""
    for name in path.split("/"):
        if found := _NOT_ON_WINDOWS.search(name):
            return f"Windows allows no {found[0]!r} in a name"
        if _DEVICES.fullmatch(name.partition(".")[0].rstrip(" ")):
            return f"Windows keeps the name {name.partition('.')[0]!r} for a device"
        if name.endswith((".", " ")):
            return "Windows allows no dot or space at the end of a name"
    return None


def same_but_for_case(paths: Iterable[str]) -> tuple[str, str] | None:
    """Two files or folders among these paths that macOS and Windows would take for one."""
    spellings: dict[str, str] = {}
    for path in paths:
        while path:
            if (other := spellings.setdefault(fold_case(path), path)) != path:
                return other, path
            path = posixpath.dirname(path)
    return None


def fold_case(name: str) -> str:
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
    if old == new:
        return {}
    args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new]
    return dict(parse_raw_diff(git.git(*args, "--", *folders)))


def parse_raw_diff(output: bytes) -> Iterator[tuple[str, Entry | None]]:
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
