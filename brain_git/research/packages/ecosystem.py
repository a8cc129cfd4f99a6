"""What every ecosystem has, and the ways to pick values out of files of any shape."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import records

Tree = dict[str, Any]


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


def read_json(text: str) -> Tree:
    """Read a JSON object. A key may repeat, as the `//` of people's comments does."""
    return records.parse(text, repeats=True)


def read_toml(text: str) -> Tree:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"not valid TOML: {error}", "mend it, or generate it again") from None


def table(value: object, *keys: str) -> Tree:
    """The mapping under some keys; empty if anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object, key: str) -> str:
    """A mapping's text under a key; empty if anything else is there."""
    found = table(value).get(key)
    return found if isinstance(found, str) else ""


def version_of(spec: object) -> str:
    """The constraint in `"1.2"` or `{version = "1.2"}`."""
    return spec if isinstance(spec, str) else string(spec, "version")


def exact(spec: str, prefix: str, parts: int = 1) -> str | None:
    """The version in a constraint that is `prefix` (a regex) and a version of so many parts."""
    number = rf"\d+(?:[.!]\d+){{{parts - 1},}}+(?!\.[xX])[\w.+-]*+"
    match = re.fullmatch(rf"{prefix}\s*v?({number})", spec.strip())
    return match[1] if match else None
