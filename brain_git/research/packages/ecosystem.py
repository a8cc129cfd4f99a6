"""What every ecosystem has: readers of its manifests and locks, and what those yield."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple


class Declared(NamedTuple):
    """A dependency in a manifest."""

    name: str
    exact: str | None = None
    """The version, if the manifest allows only one."""
    scope: str | None = None
    """Picks among the several versions that a lock may hold. See `LockedPackage.scope`."""
    alias: str | None = None
    """The name that it is installed under, if that is another."""


class LockedPackage(NamedTuple):
    """A package in a lock file."""

    name: str
    version: str | None
    """None for a package that is part of the repository."""
    scope: str = ""
    """What asked for this version: a workspace's folder, a range (Yarn) or a crate (Cargo)."""


class Ecosystem(NamedTuple):
    name: str
    manifests: Mapping[str, Callable[[str], Iterable[Declared]]]
    """Readers by glob, matched against the end of a path."""
    locks: Mapping[str, Callable[[str], Iterable[LockedPackage]]]
    """Readers by file name, the most trusted first."""
    normal: Callable[[str], str] = str.lower
    """A package's name as it is compared."""
