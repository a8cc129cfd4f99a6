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
    first: dict[tuple[str, str], dict[str | None, Dependency]] = {}
    for each in sorted(found, key=lambda each: each.manifest.count("/")):
        name = ECOSYSTEMS[each.ecosystem].normal(each.name)
        first.setdefault((each.ecosystem, name), {}).setdefault(each.version, each)
    return [
        each
        for versions in first.values()
        for each in versions.values()
        if each.version or len(versions) == 1
    ]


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
        """Those called `NAME` or `ECOSYSTEM:NAME`. Indirect ones count if no direct one does."""
        only, _, name = package.strip().rpartition(":")
        wanted = [each for each in ECOSYSTEMS.values() if only.lower() in ("", each.name)]
        direct = [
            found
            for each in wanted
            for found in self.direct
            if found.ecosystem == each.name and each.normal(found.name) == each.normal(name)
        ]
        return direct or [
            found
            for each in wanted
            for lock in self._locks
            if posixpath.basename(lock) in each.locks
            for found in self._resolve(each, Declared(name), lock, lock)
            if found.version
        ]

    def successors(self, then: Dependency) -> list[Dependency]:
        """Today's entries for a dependency that an earlier run saw."""
        now = self.named(f"{then.ecosystem}:{then.name}")
        return [then] if then in now else [e for e in now if e.manifest == then.manifest] or now

    def beside(self, package: Dependency) -> list[Dependency]:
        """The versions that are locked along with this one, for the same manifest."""
        found = list(filter(package.is_beside, self.named(f"{package.ecosystem}:{package.name}")))
        return [each for each in found if each.version and each != package and package in found]

    def _declared(self, ecosystem: Ecosystem, paths: list[str]) -> Iterator[Dependency]:
        used, likely = set(), tuple(glob.rpartition("*")[2] for glob in ecosystem.manifests)
        for path in (path for path in paths if path.endswith(likely)):
            readers = ecosystem.manifests.items()
            if reader := next((r for glob, r in readers if PurePosixPath(path).match(glob)), None):
                used.add(lock := self._nearest_lock(ecosystem, path))
                for declared in self._read(path, reader):
                    yield from self._resolve(ecosystem, declared, path, lock)
        folders = {posixpath.dirname(lock) for lock in used if lock}
        for path in (path for path in paths if path.endswith(tuple(ecosystem.locks))):
            folder, name = posixpath.split(path)
            # With no manifest to say which are direct, all that a lock holds may be.
            if name in ecosystem.locks and folder not in folders:
                for entries in self._lock(ecosystem, path).values():
                    yield from self._resolve(ecosystem, Declared(entries[0].name), path, path)

    def _nearest_lock(self, ecosystem: Ecosystem, manifest: str) -> str | None:
        """The nearest lock file above a manifest, even an ignored one, as libraries often have."""
        if posixpath.basename(manifest) in ecosystem.locks:
            return manifest
        folders = PurePosixPath(manifest).parents
        places = (str(folder / name) for folder in folders for name in ecosystem.locks)
        return next(filter(self._snapshot.exists, places), None)

    def _resolve(
        self, ecosystem: Ecosystem, declared: Declared, manifest: str, lock: str | None
    ) -> list[Dependency]:
        """One for each version, the highest first; none for a part of the repository."""
        name = ecosystem.normal(declared.alias or declared.name)
        entries = self._lock(ecosystem, lock).get(name) if lock else None
        folder = PurePosixPath(manifest).parent.relative_to(posixpath.dirname(lock or ""))
        if not entries or (declared.exact and not _governs(lock, manifest, folder)):
            source = manifest if declared.exact else None
            return [Dependency(ecosystem.name, declared.name, manifest, declared.exact, source)]
        versions = _pick(entries, [declared.scope, *map(str, (folder, *folder.parents))])
        return [Dependency(ecosystem.name, declared.name, manifest, v, lock) for v in versions]

    def _lock(self, ecosystem: Ecosystem, path: str) -> dict[str, list[LockedPackage]]:
        if path not in self._locks:
            self._locks[path] = {}
            for entry in self._read(path, ecosystem.locks[posixpath.basename(path)]):
                self._locks[path].setdefault(ecosystem.normal(entry.name), []).append(entry)
        return self._locks[path]

    def _read(self, path: str, reader: Callable[[str], Iterable[T]]) -> list[T]:
        top = self._snapshot.repo.top
        target = Path(os.path.realpath(top / path))
        # A link's target is read where the repository holds it.
        if not target.is_relative_to(top):
            return []
        if (data := self._snapshot.read(target.relative_to(top).as_posix())) is None:
            return []
        try:
            text = "".join(f"{line.rstrip()}\n" for line in re.split("[\r\n]", clean(decode(data))))
            if conflict := re.search(r"^<{7} ", text, re.M):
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
    """The versions meant for the first of these scopes that has any, or else all of them."""
    in_scope = ([entry for entry in entries if entry.scope == scope] for scope in scopes)
    # A scope shows that the repository's own code asked for it, as in a Cargo workspace.
    meant = next(filter(None, in_scope), [entry for entry in entries if entry.scope] or entries)
    versions = dict.fromkeys(entry.version for entry in meant if entry.version)
    return sorted(versions, key=lambda v: [*map(int, re.findall(r"\d{1,18}", v))], reverse=True)
