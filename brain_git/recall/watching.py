"""Knowing that no file has changed without looking at each, for a process that searches often.

On 10,000 pages `git status` takes longer than a search. Linux queues an inotify event before the
call that changes a file returns, so an empty queue proves that the last look still holds. Where
there is no such proof, the answer is always "it may have changed".
"""

import ctypes
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path

# IN_MODIFY, IN_ATTRIB, IN_CLOSE_WRITE, both IN_MOVED, IN_CREATE, IN_DELETE and both IN_*_SELF.
_ANY_CHANGE = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
_LOCAL = {"bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}
"""On other file systems, another machine can make a change that this kernel never sees."""


class Watcher:
    def __init__(self) -> None:
        self._events: io.FileIO | None = None
        self._complete = False
        if sys.platform == "linux":
            self._libc = ctypes.CDLL(None)
            if (descriptor := self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)) >= 0:
                self._events = io.FileIO(descriptor)

    def __del__(self) -> None:
        if self._events:
            self._events.close()

    def is_quiet(self) -> bool:
        """Whether nothing watched has changed since the last call. If not, watch it all again."""
        if not self._events:
            return False
        quiet = self._events.readall() is None and self._complete
        self._complete = True
        return quiet

    def watch(self, folders: Iterable[Path]) -> None:
        """Watch what is directly in these folders. Call it before reading them."""
        for folder in folders:
            if self._events and folder.is_dir():
                name = os.fsencode(folder)
                added = self._libc.inotify_add_watch(self._events.fileno(), name, _ANY_CHANGE)
                self._complete = self._complete and added >= 0

    def watch_tree(self, top: Path, path: str, depth: int = sys.maxsize) -> None:
        """Watch a path, the folders that lead to it, and those that are below it."""
        self._complete = self._complete and _is_local(top)
        self.watch(top / parent for parent in reversed(Path(path).parents))
        level = [top / path] if self._events else []
        while level and depth >= 0:
            self.watch(level)
            level, depth = [inner for folder in level for inner in _folders_in(folder)], depth - 1


def _folders_in(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as items:
            return [Path(item) for item in items if item.is_dir(follow_symlinks=False)]
    except OSError:
        return []  # A file, or gone. If that changes, the watch on its parent tells.


def _is_local(top: Path) -> bool:
    """Whether the file system that holds a folder, and each one mounted inside it, is local."""
    try:
        lines = os.fsdecode(Path("/proc/self/mounts").read_bytes()).split("\n")[:-1]
    except OSError:
        return False
    mounts = {
        Path(at.replace("\\040", " ")): kind for _, at, kind, *_ in (m.split(" ") for m in lines)
    }
    holder = next((mounts[place] for place in (top, *top.parents) if place in mounts), "")
    return {holder, *(kind for at, kind in mounts.items() if at.is_relative_to(top))} <= _LOCAL
