"""Set-up that runs once, and is then repeated by writing the files that it left."""

import os
import stat
from typing import NamedTuple


class File(NamedTuple):
    mode: int
    content: bytes
    """For a link, its target. For a folder, nothing."""


def read_files(top):
    """Every file, link and folder under `top` by its relative path, with `top` itself."""
    if not top.exists():
        return {}
    return {str(path.relative_to(top)): _read(path) for path in [top, *top.rglob("*")]}


def _read(path):
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return File(mode, bytes(path.readlink()))
    if stat.S_ISDIR(mode):
        return File(mode, b"")
    return File(mode, path.read_bytes())


class Effect:
    """What a step of set-up did to a folder."""

    def __init__(self, before, after):
        self.removed = sorted(name for name in before if before[name] != after.get(name))
        self.added = {
            name: after[name] for name in sorted(after) if after[name] != before.get(name)
        }

    def repeat(self, top):
        """Do the same to another folder, which is as that one was."""
        for name in reversed(self.removed):
            _remove(top / name)
        for name, file in self.added.items():
            _write(top / name, file)


def _remove(path):
    if path.is_dir() and not path.is_symlink():
        path.rmdir()
    else:
        path.unlink(missing_ok=True)


def _write(path, file):
    if stat.S_ISLNK(file.mode):
        path.symlink_to(os.fsdecode(file.content))
    elif stat.S_ISDIR(file.mode):
        path.mkdir(parents=True, exist_ok=True)
    else:
        path.write_bytes(file.content)
        path.chmod(file.mode)
