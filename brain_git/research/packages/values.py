"""Picking values out of manifests and lock files, which may have any shape."""

import re
import tomllib
from typing import Any

from brain_git.errors import FormatError
from brain_git.formats import records

Tree = dict[str, Any]


def read_json(text: str) -> Tree:
    """Read a JSON object. A key may repeat, as the `//` of people's comments does."""
    return records.parse(text, repeats=True)


def read_toml(text: str) -> Tree:
    """Read a TOML file, or raise `FormatError`."""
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
    """A value that should be a list; empty if it is anything else."""
    return value if isinstance(value, list) else []


def string(value: object, key: str) -> str:
    """A mapping's text under a key; empty if anything else is there."""
    found = table(value).get(key)
    return found if isinstance(found, str) else ""


def version_of(spec: object) -> str:
    """The constraint in `"1.2"` or `{version = "1.2"}`."""
    return spec if isinstance(spec, str) else string(spec, "version")


def exact(spec: str, prefix: str, parts: int = 1) -> str | None:
    """The version to which a constraint pins a package. None if it allows more than one.

    `prefix` is a pattern for the operator, and the version must have at least `parts` numbers.
    """
    number = rf"\d+(?:[.!]\d+){{{parts - 1},}}+(?!\.[xX])[\w.+-]*+"
    match = re.fullmatch(rf"{prefix}\s*v?({number})", spec.strip())
    return match[1] if match else None
