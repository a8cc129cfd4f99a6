"""Reading and writing git's objects.

Importing pygit2 costs as much as twenty runs of git, and a third of an everyday write. So loose
objects are handled here, the first few packed ones by the git program, and only more by pygit2.
"""

import os
import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from brain_git.git import process
from brain_git.git.entries import TREE, Entry, object_id
from brain_git.git.repository import EMPTY_TREE

if TYPE_CHECKING:
    import pygit2

_FEW_READS = 10
_RECORD = re.compile(rb"(\d+ ([^\0]+)\0.{20})", re.S)

Records = dict[bytes, bytes]
"""A tree's entries as git stores them, by name and in git's order."""


class Objects:
    def __init__(self, git_dir: Path) -> None:
        self._git_dir = git_dir
        self._reads = 0
        self._records = lru_cache(maxsize=32)(self._read_tree)

    @cached_property
    def _odb(self) -> "pygit2.Odb":
        """The object folder alone: pygit2 cannot open a reftable repository, but can this."""
        import pygit2

        return pygit2.Odb(str(self._git_dir / "objects"))

    def __contains__(self, oid: str) -> bool:
        return oid in self._odb

    def read(self, oid: str, kind: str = "blob") -> bytes:
        with suppress(FileNotFoundError, zlib.error):
            return zlib.decompress(self._loose(oid).read_bytes()).partition(b"\0")[2]
        self._reads += 1
        # What a partial clone lacks, only the git program can fetch.
        if (self._reads > _FEW_READS or "pygit2" in sys.modules) and oid in self._odb:
            return self._odb.read(oid)[1]
        args = ["--git-dir=.", "--no-replace-objects", "cat-file", kind, oid]
        return process.run(args, self._git_dir)

    def write(self, data: bytes, kind: str = "blob") -> str:
        """Store a loose object. It gets its name only once it is whole."""
        oid = object_id(data, kind)
        file = self._loose(oid)
        if file.exists():
            return oid
        partial = self._git_dir / "objects" / f"tmp_obj_{os.urandom(6).hex()}"
        try:
            partial.write_bytes(zlib.compress(b"%s %d\0%s" % (kind.encode(), len(data), data), 1))
            # A repack that runs beside us removes each folder that it finds empty.
            while partial.exists():
                file.parent.mkdir(exist_ok=True)
                with suppress(FileNotFoundError):
                    partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)
        return oid

    def entry(self, tree: str, path: str) -> Entry | None:
        """The file or folder at a path."""
        found = Entry(TREE, tree)
        for name in os.fsencode(path).split(b"/"):
            if found.mode != TREE or not (record := self._records(found.oid).get(name)):
                return None
            found = Entry(int(record[: record.index(b" ")], 8), record[-20:].hex())
        return found

    def edit_tree(self, tree: str, edits: Mapping[str, Entry | None]) -> str:
        """Write the tree that has these paths set or removed. Emptied folders go too."""
        here: dict[str, Entry | None] = {}
        below: dict[str, dict[str, Entry | None]] = defaultdict(dict)
        for path, entry in edits.items():
            name, slash, rest = path.partition("/")
            if slash:
                below[name][rest] = entry
            else:
                here[name] = entry
        for name, inner in below.items():
            old = self.entry(tree, name)
            new = self.edit_tree(old.oid if old and old.mode == TREE else EMPTY_TREE, inner)
            if new != EMPTY_TREE:
                here[name] = Entry(TREE, new)
            elif old and old.mode == TREE:
                here.setdefault(name, None)
        return self.write(tree_bytes(here, self._records(tree)), "tree")

    def _loose(self, oid: str) -> Path:
        return self._git_dir.joinpath("objects", oid[:2], oid[2:])

    def _read_tree(self, oid: str) -> Records:
        data = b"" if oid == EMPTY_TREE else self.read(oid, "tree")
        return {name: record for record, name in _RECORD.findall(data)}


def tree_bytes(entries: Mapping[str, Entry | None], start: Records | None = None) -> bytes:
    """A tree object of these entries, or of `start` with them set and removed."""
    records, in_order = dict(start or {}), True
    for spelled, entry in entries.items():
        name = os.fsencode(spelled)
        if entry:
            record = b"%o %s\0%s" % (entry.mode, name, bytes.fromhex(entry.oid))
            in_order = in_order and records.get(name, b"")[:1] == record[:1]
            records[name] = record
        else:
            records.pop(name, None)
    if in_order:
        return b"".join(records.values())
    # Git sorts a folder, whose mode alone starts with a 4, as if its name ended in a slash.
    order = sorted(records, key=lambda name: name + b"/" if records[name][:1] == b"4" else name)
    return b"".join([records[name] for name in order])


def patch(path: str, old: bytes | None, new: bytes | None) -> str:
    """One file's change as a unified diff."""
    import pygit2

    made = pygit2.Patch.create_from(old, new, old_as_path=path, new_as_path=path)
    return made.data.decode(errors="replace")
