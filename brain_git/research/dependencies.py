"""A repository's dependencies, each at the version that its lock file holds."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from brain_git.errors import FormatError
from brain_git.findings import Finding
from brain_git.formats.text import clean, decode, line_at
from brain_git.git.folders import visible_files
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.progress import track
from brain_git.research.packages import ECOSYSTEMS
from brain_git.research.packages.ecosystem import Declared, Ecosystem, LockedPackage

_NOT_OURS = re.compile(r"(?:^|/)(?:\.[^/]+|node_modules|vendor|site-packages|testdata|fixtures)/")
T = TypeVar("T")


@dataclass(frozen=True)
class Dependency:
    ecosystem: str
    name: str
    manifest: str
    """The file that declares it; the lock file, if it is only a dependency's dependency."""
    version: str | None = None
    """None if nothing pins it."""
    pinned_in: str | None = None

    def is_beside(self, other: "Dependency") -> bool:
        """Whether the two differ in version at most, as when a lock has one for each platform."""
        return (self.name, self.manifest) == (other.name, other.manifest)


def own_files(snapshot: Snapshot) -> list[str]:
    """The project's files, less other people's code and test data."""
    on_disk = isinstance(snapshot, WorkTree)
    paths = visible_files(snapshot.repo, ".") if on_disk else sorted(snapshot.files())
    return [path for path in paths if not _NOT_OURS.search(path)]


def distinct(found: Sequence[Dependency]) -> list[Dependency]:
    """Each version of a package once. An unpinned entry is dropped if a pinned one exists."""
    by_package: dict[tuple[str, str], dict[str | None, Dependency]] = {}
    for each in sorted(found, key=lambda each: each.manifest.count("/")):
        name = ECOSYSTEMS[each.ecosystem].normal(each.name)
        versions = by_package.setdefault((each.ecosystem, name), {})
        versions.setdefault(each.version, each)
    kept = []
    for versions in by_package.values():
        kept += [each for each in versions.values() if each.version or len(versions) == 1]
    return kept


class Dependencies:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._locks: dict[str, dict[str, list[LockedPackage]]] = {}
        self.unreadable: list[Finding] = []
        """A file that cannot be read is named, and the others still count."""
        self.direct: list[Dependency] = []
        paths = own_files(snapshot)
        for ecosystem in track(ECOSYSTEMS.values(), "reading manifests", len(ECOSYSTEMS)):
            self.direct += dict.fromkeys(self._declared(ecosystem, paths))

    def named(self, package: str) -> list[Dependency]:
        """The direct dependencies called `NAME` or `ECOSYSTEM:NAME`, or else the indirect ones."""
        only, _, name = package.strip().rpartition(":")
        ecosystems = [each for each in ECOSYSTEMS.values() if only.lower() in ("", each.name)]
        found = []
        for ecosystem in ecosystems:
            wanted = ecosystem.normal(name)
            for each in self.direct:
                if each.ecosystem == ecosystem.name and ecosystem.normal(each.name) == wanted:
                    found.append(each)
        if found:
            return found
        for ecosystem in ecosystems:
            for lock in self._locks:
                if posixpath.basename(lock) in ecosystem.locks:
                    found += self._resolve(ecosystem, Declared(name), lock, lock)
        return [each for each in found if each.version]

    def successors(self, then: Dependency) -> list[Dependency]:
        """Today's entries for a dependency that an earlier run saw."""
        now = self.named(f"{then.ecosystem}:{then.name}")
        if then in now:
            return [then]
        in_same_manifest = [each for each in now if each.manifest == then.manifest]
        return in_same_manifest or now

    def beside(self, package: Dependency) -> list[Dependency]:
        """The versions that are locked along with this one, for the same manifest."""
        versions = list(
            filter(package.is_beside, self.named(f"{package.ecosystem}:{package.name}"))
        )
        if package not in versions:
            return []
        return [each for each in versions if each.version and each != package]

    def _declared(self, ecosystem: Ecosystem, paths: list[str]) -> Iterator[Dependency]:
        """An ecosystem's direct dependencies, from the manifests and locks among these paths."""
        served_folders = set()
        for path in paths:
            reader = _manifest_reader(ecosystem, path)
            if not reader:
                continue
            lock = self._nearest_lock(ecosystem, path)
            if lock:
                served_folders.add(posixpath.dirname(lock))
            for declared in self._read(path, reader):
                yield from self._resolve(ecosystem, declared, path, lock)
        for path in paths:
            folder, _, name = path.rpartition("/")
            # With no manifest to say which are direct, all that a lock holds may be.
            if name in ecosystem.locks and folder not in served_folders:
                for entries in self._lock(ecosystem, path).values():
                    yield from self._resolve(ecosystem, Declared(entries[0].name), path, path)

    def _nearest_lock(self, ecosystem: Ecosystem, manifest: str) -> str | None:
        """The nearest lock file above a manifest, even an ignored one, as libraries often have."""
        if posixpath.basename(manifest) in ecosystem.locks:
            return manifest
        for folder in PurePosixPath(manifest).parents:
            for name in ecosystem.locks:
                path = str(folder / name)
                if self._snapshot.exists(path):
                    return path
        return None

    def _resolve(
        self, ecosystem: Ecosystem, declared: Declared, manifest: str, lock: str | None
    ) -> list[Dependency]:
        """A declared dependency at each locked version. Empty for a part of the repository."""
        name = ecosystem.normal(declared.alias or declared.name)
        entries = self._lock(ecosystem, lock).get(name) if lock else None
        folder = PurePosixPath(manifest).parent.relative_to(posixpath.dirname(lock or ""))
        if not entries or (declared.exact and not _governs(lock, manifest, folder)):
            source = manifest if declared.exact else None
            return [Dependency(ecosystem.name, declared.name, manifest, declared.exact, source)]
        versions = _pick(entries, [declared.scope, *map(str, (folder, *folder.parents))])
        return [Dependency(ecosystem.name, declared.name, manifest, v, lock) for v in versions]

    def _lock(self, ecosystem: Ecosystem, path: str) -> dict[str, list[LockedPackage]]:
        """A lock file's packages by name. Each file is read once."""
        if path not in self._locks:
            self._locks[path] = {}
            for entry in self._read(path, ecosystem.locks[posixpath.basename(path)]):
                self._locks[path].setdefault(ecosystem.normal(entry.name), []).append(entry)
        return self._locks[path]

    def _read(self, path: str, reader: Callable[[str], Iterable[T]]) -> list[T]:
        """What `reader` finds in a file. One that cannot be read is added to `unreadable`."""
        top = self._snapshot.repo.top
        target = Path(os.path.realpath(top / path))
        # A link's target is read where the repository holds it.
        if not target.is_relative_to(top):
            return []
        data = self._snapshot.read(target.relative_to(top).as_posix())
        if data is None:
            return []
        try:
            lines = re.split("[\r\n]", clean(decode(data)))
            text = "".join(f"{line.rstrip()}\n" for line in lines)
            conflict = re.search(r"^<{7} ", text, re.M)
            if conflict:
                line = line_at(text, conflict.start())
                raise FormatError("it has conflict markers", "finish the merge", line)
            return list(reader(text))
        except FormatError as error:
            message = f"no versions were taken from it: {error.problem}"
            finding = Finding("research", "warn", path, error.line, message, error.hint)
            if finding not in self.unreadable:
                self.unreadable.append(finding)
            return []


def _governs(lock: str | None, manifest: str, folder: PurePosixPath) -> bool:
    """Whether a lock outranks a pin. One in a folder above may be another project's."""
    return not folder.parts and not manifest.endswith(".txt") and not (lock or "").endswith(".txt")


def _pick(entries: list[LockedPackage], scopes: list[str | None]) -> list[str]:
    """The versions that a lock means for these scopes, the highest first."""
    versions = dict.fromkeys(entry.version for entry in _meant(entries, scopes) if entry.version)
    return sorted(versions, key=_version_numbers, reverse=True)


def _meant(entries: list[LockedPackage], scopes: list[str | None]) -> list[LockedPackage]:
    """The entries of the first of these scopes that has any, or else all of them."""
    for scope in scopes:
        in_scope = [entry for entry in entries if entry.scope == scope]
        if in_scope:
            return in_scope
    # A scope shows that the repository's own code asked for it, as in a Cargo workspace.
    return [entry for entry in entries if entry.scope] or entries


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", version)]


def _manifest_reader(ecosystem: Ecosystem, path: str) -> Callable[[str], Iterable[Declared]] | None:
    """The function that reads a file, if it is one of an ecosystem's manifests."""
    for glob, reader in ecosystem.manifests.items():
        ending = glob.rpartition("*")[2]  # Far quicker to test than the glob.
        if path.endswith(ending) and PurePosixPath(path).match(glob):
            return reader
    return None
