"""Cargo.toml and Cargo.lock."""

from collections.abc import Iterator

from brain_git.research.packages.ecosystem import Declared, Ecosystem, LockedPackage
from brain_git.research.packages.values import exact, items, read_toml, string, table, version_of


def _cargo_manifest(text: str) -> Iterator[Declared]:
    """The crates that a Cargo.toml depends on, for any target, without local ones."""
    data = read_toml(text)
    crate = string(table(data, "package"), "name") or None
    for section in (data, table(data, "workspace"), *table(data, "target").values()):
        for group in ("dependencies", "dev-dependencies", "build-dependencies"):
            for name, spec in table(section, group).items():
                # An inherited one is declared, under its true name, by the workspace's manifest.
                if not {"path", "workspace"} & table(spec).keys():
                    pinned = exact(version_of(spec), "=", 3)
                    yield Declared(string(spec, "package") or name, pinned, crate)


def _cargo_lock(text: str) -> Iterator[LockedPackage]:
    """The crates of a Cargo.lock, and the version that each of the repository's own asks for."""
    for package in items(read_toml(text).get("package")):
        name = string(package, "name")
        if string(package, "source"):
            yield LockedPackage(name, version_of(package))
            continue
        yield LockedPackage(name, None)  # A crate of this repository.
        for dependency in items(table(package).get("dependencies")):
            # Cargo adds the version to a name when the lock holds more than one.
            words = str(dependency).split()
            if len(words) > 1:
                yield LockedPackage(words[0], words[1], name)


CARGO = Ecosystem(
    "cargo",
    {"Cargo.toml": _cargo_manifest},
    {"Cargo.lock": _cargo_lock},
    lambda name: name.lower().replace("_", "-"),
)
