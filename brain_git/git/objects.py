"""Git's objects. The git program writes them all; it and pygit2 read them."""

import hashlib
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from brain_git.errors import GitError
from brain_git.git import process
from brain_git.git.entries import SUBMODULE, TREE, Entry
from brain_git.git.filters import Filters

_BULK = 5000
"""From this many blobs on, pygit2 saves more time than its import takes."""
_BYTES_A_WORKER = 1_000_000
_KINDS = {TREE: "tree", SUBMODULE: "commit"}

_Listing = dict[bytes, bytes]
"""For each name in a tree: its mode, a space, the name, a NUL and the raw id."""


class _Reader:
    """Reads objects through one `git cat-file`, which starts at the first read."""

    def __init__(self, git: process.Git, empty_tree: str) -> None:
        self._git = git
        self._empty_tree = empty_tree
        self._tree_item = re.compile(rb"(\d+ ([^\0]+)\0.{%d})" % (len(empty_tree) // 2), re.S)
        self._cat_file: process.Conversation | None = None

    def read(self, oid: str) -> bytes:
        if not (self._cat_file and self._cat_file.is_open):
            args = ["--no-replace-objects", "cat-file", "--batch=%(objectsize)"]
            self._cat_file = process.Conversation(self._git, *args)
        with self._cat_file.ask(f"{oid}\n".encode()) as stream:
            size = stream.readline().strip()
            data = stream.read(int(size) + 1) if size.isdigit() else b""
            if not size.isdigit() or len(data) <= int(size):
                raise GitError(f"git cannot read the object {oid}", "run `git fsck`")
        return data[:-1]

    def listing(self, tree: str) -> _Listing:
        parts = self._tree_item.split(b"" if tree == self._empty_tree else self.read(tree))
        return dict(zip(parts[2::3], parts[1::3], strict=True))


class Objects:
    def __init__(
        self,
        git: process.Git,
        folder: Path,
        algorithm: str = "sha1",
        filters: Filters | None = None,
    ) -> None:
        """`folder` is the repository's `objects`, and `algorithm` its hash kind."""
        self._filters = filters or Filters(git, dict)
        self._git = git
        self._folder = folder
        self._algorithm = algorithm
        self.empty_tree = hashlib.new(algorithm, b"tree 0\0", usedforsecurity=False).hexdigest()
        self._id_size = len(self.empty_tree) // 2
        self._reader = _Reader(git, self.empty_tree)
        self._listing = lru_cache(maxsize=32)(self._reader.listing)

    def __contains__(self, oid: str) -> bool:
        """Whether the object is here. A partial clone does not go and fetch it."""
        if len(oid) != len(self.empty_tree):
            return False
        args = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--no-walk"]
        return bool(self._git.git(*args, "--filter=tree:0", oid, "--"))

    def read(self, oid: str) -> bytes:
        """An object as it is stored. `Snapshot.content` gives what a file says."""
        return self._reader.read(oid)

    def read_all(self, oids: Sequence[str]) -> Iterator[bytes]:
        """Many objects as they are stored, in order."""
        if len(oids) < _BULK or self._algorithm != "sha1":
            yield from map(self.read, oids)
            return
        import pygit2

        # The object folder alone: pygit2 cannot open a reftable repository, but can this.
        odb = pygit2.Odb(str(self._folder))
        for oid in oids:
            try:
                yield odb.read(oid)[1]
            except KeyError:  # What a partial clone lacks, only the git program can fetch.
                yield self.read(oid)

    def entry(self, tree: str, path: str) -> Entry | None:
        """The file or folder at a path."""
        found = Entry(TREE, tree)
        for name in os.fsencode(path).split(b"/"):
            if found.mode != TREE or not (item := self._listing(found.oid).get(name)):
                return None
            found = self._as_entry(item)
        return found

    def names(self, tree: str, folder: str) -> list[str]:
        """The names of the files and folders directly in a folder."""
        found = self.entry(tree, folder) if folder else Entry(TREE, tree)
        if not found or found.mode != TREE:
            return []
        return os.fsdecode(b"\0".join(self._listing(found.oid))).split("\0")

    def identify(self, path: str, data: bytes, *, exact: bool = False) -> str:
        """The id that `store` would return. Nothing is stored."""
        return (
            self._converted_id(path, data)
            if self._converts(path, data, exact)
            else self.plain_id(data)
        )

    def identify_file(self, path: str) -> str:
        """The id that `git add` would give a file on disk, however large."""
        return self._converted_id(path, None)

    def plain_id(self, data: bytes) -> str:
        """The id that these bytes have if they are stored as they are."""
        header = b"blob %d\0" % len(data)
        return hashlib.new(self._algorithm, header + data, usedforsecurity=False).hexdigest()

    def keeps_crlf(self, tree: str, path: str, data: bytes) -> bool:
        """Whether `git add` would leave these line ends alone, as the file is committed so."""
        old = self.entry(tree, path) if b"\r\n" in data else None
        return bool(old and old.mode not in (TREE, SUBMODULE) and b"\r\n" in self.read(old.oid))

    def store(self, path: str, data: bytes, *, exact: bool = False) -> str:
        """Store what `git add` would make of these bytes at this path.

        With `exact`, only a filter may change them: line ends, for one, stay as they are.
        """
        return self.store_all([(path, data, exact)])[0]

    def store_all(self, files: Sequence[tuple[str, bytes, bool]]) -> list[str]:
        """`store` for each path, bytes and `exact`. Those that git does not convert go at once."""
        pairs = [(file, self._converts(*file)) for file in files]
        plain = iter(self.store_plain([data for (_, data, _), converts in pairs if not converts]))
        return [
            self._hash(path, data, "-w") if converts else next(plain)
            for (path, data, _), converts in pairs
        ]

    def store_plain(self, contents: Sequence[bytes]) -> list[str]:
        """Store blobs as they are, past every filter, and return their ids.

        Git compresses on one core, so a large lot is shared out among several gits.
        """
        workers = min(os.cpu_count() or 1, sum(map(len, contents)) // _BYTES_A_WORKER)
        if workers < 2:
            return self._store_plain(contents)
        from concurrent.futures import ThreadPoolExecutor

        shares = [contents[first::workers] for first in range(workers)]
        with ThreadPoolExecutor(workers) as pool:
            ids = list(pool.map(self._store_plain, shares))
        return [ids[n % workers][n // workers] for n in range(len(contents))]

    def _store_plain(self, contents: Sequence[bytes]) -> list[str]:
        if not contents:
            return []
        with tempfile.TemporaryDirectory() as scratch:
            files = [Path(scratch, str(number)) for number in range(len(contents))]
            for file, data in zip(files, contents, strict=True):
                file.write_bytes(data)
            names = os.fsencode("".join(f"{file}\n" for file in files))
            args = ["hash-object", "-w", "--no-filters", "--stdin-paths"]
            return self._git.git(*args, stdin=names).decode().split()

    def edit_tree(self, tree: str, edits: Mapping[str, Entry | None]) -> str:
        """Store the tree that has these paths set or removed. Emptied folders go too."""
        mktree = process.Conversation(self._git, "mktree", "-z", "--batch", "--missing")
        try:
            return self._edit_tree(mktree, tree, edits)
        finally:
            mktree.close()

    def _edit_tree(
        self, mktree: process.Conversation, tree: str, edits: Mapping[str, Entry | None]
    ) -> str:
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
            old_tree = old.oid if old and old.mode == TREE else self.empty_tree
            if (new := self._edit_tree(mktree, old_tree, inner)) != self.empty_tree:
                here[name] = Entry(TREE, new)
            elif old and old.mode == TREE:
                here.setdefault(name, None)
        kept = {
            os.fsdecode(name): self._as_entry(item) for name, item in self._listing(tree).items()
        }
        lines = [
            f"{entry.mode:o} {_KINDS.get(entry.mode, 'blob')} {entry.oid}\t{name}"
            for name, entry in (kept | here).items()
            if entry
        ]
        if not lines:
            return self.empty_tree
        with mktree.ask(process.listing([*lines, ""])) as stream:
            return stream.readline().decode().strip()

    def _converted_id(self, path: str, data: bytes | None) -> str:
        if self._filters.driver(path) != "lfs":
            return self._hash(path, data)
        # LFS keeps a copy of whatever it is shown.
        with tempfile.TemporaryDirectory() as scratch:
            return self._hash(path, data, **{"lfs.storage": scratch})

    def _converts(self, path: str, data: bytes, exact: bool) -> bool:
        if exact:
            return bool(self._filters.driver(path))
        return b"\r\n" in data or bool(self._filters.converted([path]))

    def _hash(self, path: str, data: bytes | None, *flags: str, **settings: str) -> str:
        settings["core.safecrlf"] = "false"
        if driver := self._filters.driver(path):
            # Unless a filter is required, git stores the plain text when it fails.
            settings[f"filter.{driver}.required"] = "true"
        source = ["--", path] if data is None else ["--stdin", f"--path={path}"]
        args = [*process.settings(settings), "hash-object", *flags, *source]
        return self._git.git(*args, stdin=data).decode().strip()

    def _as_entry(self, item: bytes) -> Entry:
        return Entry(int(item.partition(b" ")[0], 8), item[-self._id_size :].hex())


def patch(path: str, old: bytes | None, new: bytes | None, *, binary: bool = False) -> str:
    """One file's change as a unified diff. With `binary` it loses no byte, as `git apply` needs."""
    import pygit2

    flag = pygit2.enums.DiffOption.SHOW_BINARY if binary else pygit2.enums.DiffOption.NORMAL
    made = pygit2.Patch.create_from(old, new, old_as_path=path, new_as_path=path, flag=flag)
    return made.data.decode(errors="surrogateescape" if binary else "replace")
