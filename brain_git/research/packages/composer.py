"""composer.json and composer.lock."""

from collections.abc import Iterator

from brain_git.research.packages.ecosystem import Declared, Ecosystem, LockedPackage
from brain_git.research.packages.values import exact, items, read_json, string, table, version_of


def _composer_manifest(text: str) -> Iterator[Declared]:
    """The packages that a composer.json requires."""
    data = read_json(text)
    for name, spec in (table(data, "require") | table(data, "require-dev")).items():
        # A name with no vendor is PHP itself, or one of its extensions.
        if "/" in name:
            yield Declared(name, exact(version_of(spec), "=*"))


def _composer_lock(text: str) -> Iterator[LockedPackage]:
    """The packages of a composer.lock."""
    data = read_json(text)
    for package in (*items(data.get("packages")), *items(data.get("packages-dev"))):
        version = version_of(package).removeprefix("v")
        commit = string(table(package, "source"), "reference")
        if commit and (version.startswith("dev-") or version.endswith("-dev")):
            version += f"#{commit[:12]}"  # A branch keeps its name as it moves.
        local = string(table(package, "dist"), "type") == "path"
        yield LockedPackage(string(package, "name"), None if local else version)


COMPOSER = Ecosystem(
    "composer", {"composer.json": _composer_manifest}, {"composer.lock": _composer_lock}
)
