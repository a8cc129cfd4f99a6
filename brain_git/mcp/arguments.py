"""A tool's arguments, as clients really send them."""

from typing import Any

from pydantic import ValidationError

from brain_git.errors import UsageError
from brain_git.formats.plain import is_left_out
from brain_git.formats.text import one_line

Schema = dict[str, Any]

_TYPE_NAMES = {
    "array": "a list of strings",
    "boolean": "true or false",
    "integer": "a whole number",
    "string": "a string",
}


def tidy(tool: str, schema: Schema, sent: dict[str, Any]) -> dict[str, Any]:
    """Drop the optional arguments that are empty, and take a string for a list of one.

    An unknown argument is refused. The SDK would drop it and report success.
    """
    known = schema["properties"]
    required = schema.get("required", [])
    arguments = {}
    for name, value in sent.items():
        if name not in known:
            takes = ", ".join(known) or "no arguments"
            raise UsageError(f"unknown argument {one_line(name, 60)!r}", f"{tool} takes {takes}")
        types = _types(known[name])
        if isinstance(value, str) and "string" not in types and value.strip() in ("null", "[]"):
            value = None  # Some clients send every value as a string of JSON.
        if is_left_out(value) and name not in required:
            continue
        if isinstance(value, str) and types == ["array"]:
            value = [value]
        arguments[name] = value
    return arguments


def refusal(tool: str, schema: Schema, invalid: ValidationError) -> UsageError:
    """Say in our own words what is wrong with the first argument that does not fit."""
    problem = invalid.errors()[0]
    name = str(problem["loc"][0])
    field = schema["properties"][name]
    hint = f"{name}: {field['description']}"
    if problem["type"] == "missing":
        return UsageError(f"{tool} needs {name!r}", hint)
    limits = problem.get("ctx", {})
    if "ge" in limits:
        return UsageError(f"{name!r} must be at least {limits['ge']:,}", hint)
    if "le" in limits:
        return UsageError(f"{name!r} must be at most {limits['le']:,}", hint)
    wanted = " or ".join(_TYPE_NAMES[kind] for kind in _types(field))
    return UsageError(f"{name!r} must be {wanted}", hint)


def _types(field: Schema) -> list[str]:
    """The JSON types that an argument may have, other than null."""
    choices = field.get("anyOf", [field])
    return [choice["type"] for choice in choices if choice["type"] != "null"]
