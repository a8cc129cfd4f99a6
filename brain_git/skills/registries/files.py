"""The files of a registry at one moment: a commit, a folder or a download."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Mapping
from functools import cached_property, partial
from pathlib import Path

from brain_git.git import entries, folders
from brain_git.git.entries import FILE, SUBMODULE
from brain_git.git.trees import File
from brain_git.skills.litter import CACHES, is_litter
from brain_git.skills.registries.mirror import Mirror


class RegistryFiles(ABC):
    """A registry's files by path. Their modes are known at once, their contents once loaded."""

    modes: Mapping[str, int]
    commit = ""

    @abstractmethod
    def load(self, paths: Collection[str]) -> dict[str, int]:
        """Make files readable, all in one go, and return their sizes."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """A loaded file, or the target of a link."""

    def read_ahead(self, paths: Collection[str]) -> None:  # noqa: B027 - most kinds need not
        """Read loaded files that are about to be needed, if reading them together is quicker."""

    def file(self, path: str) -> File:
        return File(self.modes[path], partial(self.read, path))

    def has(self, path: str) -> bool:
        """Whether a file or a folder is at this path. A folder's may end with a slash."""
        return path in self.modes or bool(self.under(path.rstrip("/")))

    def under(self, folder: str) -> list[str]:
        """The paths below a folder, sorted. The empty folder is the root."""
        if not folder:
            return self._sorted
        start = bisect_left(self._sorted, folder + "/")
        end = bisect_left(self._sorted, folder + "0")  # "0" is the character after "/".
        return self._sorted[start:end]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.modes)


class CommitFiles(RegistryFiles):
    """One commit of a git registry. A blob is fetched when it is first loaded."""

    def __init__(self, mirror: Mirror, commit: str) -> None:
        self.commit = commit
        self._mirror = mirror
        self._files = mirror.files(commit)
        self._sizes: dict[str, int] = {}
        self._read: dict[str, bytes] = {}
        self.modes = {path: entry.mode for path, entry in self._files.items()}

    def load(self, paths: Collection[str]) -> dict[str, int]:
        oids = {path: self._files[path].oid for path in paths if self.modes[path] != SUBMODULE}
        unknown = {oid for oid in oids.values() if oid not in self._sizes}
        if unknown:
            self._sizes |= self._mirror.load(unknown)
        return {path: self._sizes[oid] for path, oid in oids.items()}

    def read(self, path: str) -> bytes:
        oid = self._files[path].oid
        if oid not in self._read:
            self._read[oid] = self._mirror.read(oid)
        return self._read[oid]

    def read_ahead(self, paths: Collection[str]) -> None:
        """Read them all with one request to git."""
        oids = sorted({self._files[path].oid for path in paths} - self._read.keys())
        self._read.update(zip(oids, self._mirror.read_all(oids), strict=True))

    def file(self, path: str) -> File:
        return File(self.modes[path], partial(self.read, path), self._files[path].oid)


class FolderFiles(RegistryFiles):
    """A folder as it is on disk. `plain` drops executable bits, which a wheel may not keep."""

    def __init__(self, root: Path, *, plain: bool = False) -> None:
        self._root = root
        self._read: dict[str, bytes] = {}
        listed = folders.list_files(root, CACHES)
        self.modes = {path: mode for path, mode in listed.items() if not is_litter(path)}
        if plain:
            self.modes = dict.fromkeys(self.modes, FILE)

    def load(self, paths: Collection[str]) -> dict[str, int]:
        return {path: (self._root / path).lstat().st_size for path in paths}

    def read(self, path: str) -> bytes:
        # Read once, so that what is installed is what was inspected.
        if path not in self._read:
            self._read[path] = entries.read_disk(self._root / path) or b""
        return self._read[path]


class DownloadedFiles(RegistryFiles):
    """Files that came from a web server, and are held in memory."""

    def __init__(self, files: Mapping[str, File]) -> None:
        self._files = files
        self.modes = {path: file.mode for path, file in files.items()}

    def load(self, paths: Collection[str]) -> dict[str, int]:
        return {path: len(self.read(path)) for path in paths}

    def read(self, path: str) -> bytes:
        return self._files[path].read()


def is_hidden(path: str) -> bool:
    """Whether any name in a path begins with a dot."""
    return "/." in f"/{path}"
