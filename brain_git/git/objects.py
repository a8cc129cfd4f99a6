"""Git's objects, which the git program reads and writes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import IO, NamedTuple

from brain_git.errors import GitError
from brain_git.git import process, temporary
from brain_git.git.entries import SUBMODULE, TREE, Entry, list_tree, present
from brain_git.git.filters import Filters

_EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_CAT_FILE = ("--no-replace-objects", "cat-file", "--batch=%(objectsize)")
_MANY_OBJECTS = 30
"""From this many on, a git that is given all the ids at once is worth its start."""
_BYTES_A_WORKER = 1_000_000
_KINDS = {TREE: "tree", SUBMODULE: "commit"}

_Listing = dict[bytes, bytes]
"""For each name in a tree: its mode, a space, the name, a NUL and the raw id."""


class NewFile(NamedTuple):
    """The bytes that are to be stored for a path."""

    path: str
    data: bytes
    exact: bool
    """Whether only a filter may change the bytes. Line ends, for one, then stay as they are."""


class _Reader:
    """Reads objects through one `git cat-file`, which starts at the first read."""

    def __init__(self, git: process.Git, empty_tree: str) -> None:
        self._git = git
        self._empty_tree = empty_tree
        self._tree_item = rb"(?s)(\d+ ([^\0]+)\0.{%d})" % (len(empty_tree) // 2)
        self._cat_file: process.BatchCommand | None = None

    def read(self, oid: str) -> bytes:
        if not (self._cat_file and self._cat_file.is_open):
            self._cat_file = process.BatchCommand(self._git, *_CAT_FILE)
        with self._cat_file.ask(f"{oid}\n".encode()) as stream:
            return _next_object(stream, oid)

    def listing(self, tree: str) -> _Listing:
        """The items of a tree, by name."""
        if tree == self._empty_tree:
            return {}
        # Each item gives three parts: the nothing before it, the whole item, and its name.
        parts = re.split(self._tree_item, self.read(tree))
        return dict(zip(parts[2::3], parts[1::3], strict=True))


def _next_object(stream: IO[bytes], oid: str) -> bytes:
    """Read one answer of `cat-file --batch`: a line with the size, the object, and a line end."""
    size = stream.readline().strip()
    if size.isdigit():
        data = stream.read(int(size))
        if stream.read(1) == b"\n":
            return data
    raise GitError(f"git cannot read the object {oid}", "run `git fsck`")


class Objects:
    """The blobs and trees of one repository."""

    def __init__(
        self,
        git: process.Git,
        *,
        algorithm: str = "sha1",
        filters: Filters | None = None,
    ) -> None:
        """`algorithm` is the repository's hash kind. Without `filters`, none is set up."""
        self._filters = filters or Filters(git, dict)
        self._git = git
        self._algorithm = algorithm
        self.empty_tree = _EMPTY_TREES[algorithm]
        self._id_size = len(self.empty_tree) // 2
        self._reader = _Reader(git, self.empty_tree)
        self._listing = lru_cache(maxsize=32)(self._reader.listing)
        self._files = lru_cache(maxsize=8)(partial(list_tree, git))

    def __contains__(self, oid: str) -> bool:
        """Whether the object is here. A partial clone does not go and fetch it."""
        if len(oid) != len(self.empty_tree):
            return False
        args = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--no-walk"]
        return bool(self._git.git(*args, "--filter=tree:0", oid, "--"))

    def present(self, blobs: Iterable[str]) -> set[str]:
        """Those of the blobs that the clone has. `cat-file` would fetch the others, or die."""
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        if not asked:
            return set()
        args = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any"]
        output = self._git.git(
            *args, "--ignore-missing", "--stdin", stdin=asked, env=process.OFFLINE
        )
        return set(output.decode().split())

    def read(self, oid: str) -> bytes:
        """An object as it is stored. `Snapshot.content` gives what a file says."""
        return self._reader.read(oid)

    def read_all(self, oids: Sequence[str]) -> Iterator[bytes]:
        """Many objects as they are stored, in order."""
        if len(oids) < _MANY_OBJECTS:
            yield from map(self.read, oids)
            return
        with (
            temporary.lines(oids) as ids,
            temporary.file() as errors,
            self._git.start([*_CAT_FILE, "--buffer"], stdin=ids, stderr=errors) as child,
        ):
            assert child.stdout
            for oid in oids:
                if not child.stdout.peek(1):  # type: ignore[attr-defined]
                    errors.seek(0)
                    raise process.failure(_CAT_FILE, errors.read())
                yield _next_object(child.stdout, oid)

    def sizes(self, oids: Sequence[str]) -> list[int]:
        """How many bytes each object has as it is stored, in order."""
        if not oids:
            return []
        asked = "".join(f"{oid}\n" for oid in oids).encode()
        output = self._git.git("cat-file", "--batch-check=%(objectsize)", stdin=asked)
        sizes = []
        for oid, size in zip(oids, output.splitlines(), strict=True):
            if not size.isdigit():
                raise GitError(f"git cannot read the object {oid}", "run `git fsck`")
            sizes.append(int(size))
        return sizes

    def entry(self, tree: str, path: str) -> Entry | None:
        """The file or folder at a path in a tree."""
        entry = Entry(TREE, tree)
        for name in os.fsencode(path).split(b"/"):
            if entry.mode != TREE:
                return None
            item = self._listing(entry.oid).get(name)
            if not item:
                return None
            entry = self._as_entry(item)
        return entry

    def files(self, tree: str, folders: Sequence[str] = ()) -> dict[str, Entry]:
        """Every file of a tree, or of some folders in it. The latest answers are remembered."""
        return dict(self._files(tree, tuple(folders)))

    def names(self, tree: str, folder: str) -> list[str]:
        """The names of the files and folders directly in a folder."""
        entry = self.entry(tree, folder) if folder else Entry(TREE, tree)
        if not entry or entry.mode != TREE:
            return []
        return os.fsdecode(b"\0".join(self._listing(entry.oid))).split("\0")

    def identify(self, path: str, data: bytes, *, exact: bool = False) -> str:
        """The id that `store` would return. Nothing is stored."""
        if self._converts(NewFile(path, data, exact)):
            return self._converted_id(path, data)
        return self.plain_id(data)

    def identify_file(self, path: str) -> str:
        """The id that `git add` would give a file on disk, however large."""
        return self._converted_id(path, None)

    def plain_id(self, data: bytes) -> str:
        """The id that these bytes have if they are stored as they are."""
        import hashlib

        header = b"blob %d\0" % len(data)
        return hashlib.new(self._algorithm, header + data, usedforsecurity=False).hexdigest()

    def keeps_crlf(self, tree: str, path: str, data: bytes) -> bool:
        """Whether `git add` would leave these line ends alone, as the file is committed so."""
        if b"\r\n" not in data:
            return False
        committed = self.entry(tree, path)
        if not committed or committed.mode in (TREE, SUBMODULE):
            return False
        return b"\r\n" in self.read(committed.oid)

    def store(self, path: str, data: bytes, *, exact: bool = False) -> str:
        """Store what `git add` would make of these bytes at this path.

        With `exact`, only a filter may change them: line ends, for one, stay as they are.
        """
        return self.store_all([NewFile(path, data, exact)])[0]

    def store_all(self, files: Sequence[NewFile]) -> list[str]:
        """Store each file as `store` does, and return the ids in order.

        Those that git does not convert are all stored in one go.
        """
        ids = {}
        plain = []
        for file in files:
            if self._converts(file):
                ids[file] = self._hash(file.path, file.data, "-w")
            else:
                plain.append(file)
        plain_ids = self.store_plain([file.data for file in plain])
        ids.update(zip(plain, plain_ids, strict=True))
        return [ids[file] for file in files]

    def store_plain(self, contents: Sequence[bytes]) -> list[str]:
        """Store blobs as they are, past every filter, and return their ids in order.

        Git compresses on one core, so a large lot is shared out among several gits.
        """
        distinct = list(dict.fromkeys(contents))
        workers = min(os.cpu_count() or 1, sum(map(len, distinct)) // _BYTES_A_WORKER)
        ids: dict[bytes, str] = {}
        if workers < 2:
            ids = self.store_raw("blob", distinct)
        else:
            from concurrent.futures import ThreadPoolExecutor

            shares = [distinct[first::workers] for first in range(workers)]
            with ThreadPoolExecutor(workers) as pool:
                for stored in pool.map(partial(self.store_raw, "blob"), shares):
                    ids.update(stored)
        return [ids[data] for data in contents]

    def store_raw(self, kind: str, contents: Sequence[bytes]) -> dict[bytes, str]:
        """Store objects of one kind, such as `blob` or `tag`, and return the id of each."""
        if not contents:
            return {}
        with temporary.folder() as scratch:
            names = []
            for number, data in enumerate(contents):
                file = scratch / str(number)
                file.write_bytes(data)
                names.append(f"{file}\n")
            args = ["hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths"]
            output = self._git.git(*args, stdin=os.fsencode("".join(names)))
        return dict(zip(contents, output.decode().split(), strict=True))

    def edit_tree(self, tree: str, edits: Mapping[str, Entry | None]) -> str:
        """Store the tree that has these paths set or removed. Emptied folders go too."""
        [edited] = self.edit_trees(tree, [edits])
        return edited

    def edit_trees(self, tree: str, versions: Sequence[Mapping[str, Entry | None]]) -> list[str]:
        """Store a version of a tree for each set of edits, and return their ids in order."""
        mktree = process.BatchCommand(self._git, "mktree", "-z", "--batch", "--missing")
        try:
            return [self._edit_tree(mktree, tree, edits) for edits in versions]
        finally:
            mktree.close()

    def _edit_tree(
        self, mktree: process.BatchCommand, tree: str, edits: Mapping[str, Entry | None]
    ) -> str:
        """Edit the subfolders of a tree and then the tree itself, and return its new id."""
        here: dict[str, Entry | None] = {}
        below: dict[str, dict[str, Entry | None]] = defaultdict(dict)
        for path, entry in edits.items():
            name, slash, rest = path.partition("/")
            if slash:
                below[name][rest] = entry
            else:
                here[name] = entry
        for name, inner_edits in below.items():
            old = self.entry(tree, name)
            old_tree = old.oid if old and old.mode == TREE else None
            new_tree = self._edit_tree(mktree, old_tree or self.empty_tree, inner_edits)
            if new_tree != self.empty_tree:
                here[name] = Entry(TREE, new_tree)
            elif old_tree:
                here.setdefault(name, None)  # The folder goes, unless a file takes its place.
        items: dict[str, Entry | None] = {}
        for raw_name, item in self._listing(tree).items():
            items[os.fsdecode(raw_name)] = self._as_entry(item)
        return self._make_tree(mktree, present(items | here))

    def _make_tree(self, mktree: process.BatchCommand, items: Mapping[str, Entry]) -> str:
        """Store one tree with these files and folders directly in it, and return its id."""
        if not items:
            return self.empty_tree
        lines = []
        for name, entry in items.items():
            kind = _KINDS.get(entry.mode, "blob")
            lines.append(f"{entry.mode:o} {kind} {entry.oid}\t{name}")
        with mktree.ask(process.listing([*lines, ""])) as stream:
            return stream.readline().decode().strip()

    def _converted_id(self, path: str, data: bytes | None) -> str:
        """The id that git gives these bytes, or the file on disk, after converting them."""
        if self._filters.driver(path) != "lfs":
            return self._hash(path, data)
        # LFS keeps a copy of whatever it is shown.
        with temporary.folder() as scratch:
            return self._hash(path, data, **{"lfs.storage": str(scratch)})

    def _converts(self, file: NewFile) -> bool:
        """Whether git may store other bytes than these, by a filter, an encoding or line ends."""
        if file.exact:
            return bool(self._filters.driver(file.path))
        return b"\r\n" in file.data or bool(self._filters.converted([file.path]))

    def _hash(self, path: str, data: bytes | None, *flags: str, **settings: str) -> str:
        """Run `git hash-object` on these bytes at a path, or with None on the file on disk."""
        settings["core.safecrlf"] = "false"
        driver = self._filters.driver(path)
        if driver:
            # Unless a filter is required, git stores the plain text when it fails.
            settings[f"filter.{driver}.required"] = "true"
        source = ["--", path] if data is None else ["--stdin", f"--path={path}"]
        args = [*process.settings(settings), "hash-object", *flags, *source]
        return self._git.git(*args, stdin=data).decode().strip()

    def _as_entry(self, item: bytes) -> Entry:
        """The mode and id in one item of a tree's listing."""
        return Entry(int(item.partition(b" ")[0], 8), item[-self._id_size :].hex())


def patch(path: str, old: bytes | None, new: bytes | None, *, binary: bool = False) -> str:
    """One file's change as a unified diff. With `binary` it loses no byte, as `git apply` needs."""
    import pygit2

    flag = pygit2.enums.DiffOption.SHOW_BINARY if binary else pygit2.enums.DiffOption.NORMAL
    made = pygit2.Patch.create_from(old, new, old_as_path=path, new_as_path=path, flag=flag)
    return made.data.decode(errors="surrogateescape" if binary else "replace")
