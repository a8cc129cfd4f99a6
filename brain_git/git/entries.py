"""Files as git sees them, and git's listings of them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.git import process

FILE, EXECUTABLE, SYMLINK, SUBMODULE, TREE = 0o100644, 0o100755, 0o120000, 0o160000, 0o040000
_HUGE_OVER = 100_000_000


class Entry(NamedTuple):
    mode: int
    oid: str


Difference = dict[str, Entry | None]
"""For each path that differs, what is there now; None if it is gone."""


def object_id(data: bytes, kind: str) -> str:
    import hashlib

    header = b"%s %d\0" % (kind.encode(), len(data))
    return hashlib.sha1(header + data, usedforsecurity=False).hexdigest()


def blob_id(data: bytes) -> str:
    return object_id(data, "blob")


def size_if_huge(file: Path) -> int | None:
    """The size of a file that should not be held in memory, such as a video beside a page."""
    try:
        size = file.lstat().st_size
    except OSError:
        return None
    return size if size > _HUGE_OVER else None


def streamed_id(file: Path, size: int) -> str:
    import hashlib

    digest = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: digest).hexdigest()


def within(path: str, folders: Sequence[str]) -> bool:
    """Whether the path is one of these, or below one. No folders at all means anywhere."""
    return not folders or any(path == top or path.startswith(top + "/") for top in folders)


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


def list_tree(where: Path, tree: str, folders: Sequence[str] = ()) -> dict[str, Entry]:
    """Every file of a tree, or of some folders in it."""
    files = {}
    output = process.run(["ls-tree", "-r", "-z", "--full-tree", tree, "--", *folders], where)
    for item in process.fields(output):
        meta, _, path = item.partition("\t")
        files[path] = Entry(int(meta[:6], 8), meta[-40:])
    return files


def diff_trees(where: Path, old: str, new: str, folders: Sequence[str] = ()) -> Difference:
    if old == new:
        return {}
    args = ["diff-tree", "-r", "-z", "--no-renames", old, new, "--", *folders]
    return dict(parse_raw_diff(process.run(args, where)))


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
