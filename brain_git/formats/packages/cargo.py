"""Cargo.toml and Cargo.lock."""

from collections.abc import Iterator

from brain_git.formats.packages.model import (
    Declared,
    Ecosystem,
    Locked,
    exact,
    items,
    string,
    table,
    toml,
    version_of,
)


def manifest(text: str) -> Iterator[Declared]:
    data = toml(text)
    crate = string(table(data, "package"), "name") or None
    for section in (data, table(data, "workspace"), *table(data, "target").values()):
        for group in ("dependencies", "dev-dependencies", "build-dependencies"):
            for name, spec in table(section, group).items():
                # An inherited one is declared, under its true name, by the workspace's manifest.
                if not {"path", "workspace"} & table(spec).keys():
                    pinned = exact(version_of(spec), "=", 3)
                    yield Declared(string(spec, "package") or name, pinned, crate)


def lock(text: str) -> Iterator[Locked]:
    for package in items(toml(text).get("package")):
        name, local = string(package, "name"), not string(package, "source")
        yield Locked(name, None if local else version_of(package))
        for dependency in items(table(package).get("dependencies")) if local else ():
            # Cargo adds the version to a name when the lock holds more than one.
            if len(words := str(dependency).split()) > 1:
                yield Locked(words[0], words[1], name)


ECOSYSTEM = Ecosystem(
    "cargo",
    {"Cargo.toml": manifest},
    {"Cargo.lock": lock},
    lambda name: name.lower().replace("_", "-"),
)
