"""JSON to frozen dataclasses and back.

Agents write this JSON by hand, so every wrong field is named at once, and letter case and spacing
are forgiven. A field `must_know` is the key `mustKnow`. One with a default may be missing or null.
"""

import json
import re
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, NewType, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from brain_git.errors import FormatError, RefusedError, suggest
from brain_git.findings import Finding
from brain_git.formats.text import clean, one_line

Url = NewType("Url", str)
T = TypeVar("T")

_URL = re.compile(r"https?://[^\s/?#<>@\\]+(?:[/?#][^\s<>]*)?", re.I)
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_SCALARS = {
    str: "text in double quotes",
    bool: "true or false",
    int: "a whole number",
    Url: "the address of the page that you fetched: http(s)://…, with no login in it",
}
_hints = cache(get_type_hints)


class ShapeError(RefusedError):
    """The text is valid JSON, but some of its fields are wrong."""

    def __init__(self, what: str, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.message = f"{what} cannot be used"
        self.args = (self.message,)


def parse(text: str, where: str | None = None, *, repeats: bool = False) -> dict[str, Any]:
    """The object in a JSON text. A repeated key is an error, unless `repeats` allows it."""
    hint = "write one JSON object: double quotes, no comments, no comma before } or ]"

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for key, value in pairs:
            if key in data:
                raise FormatError(f"the key {key!r} appears twice", "keep one", path=where)
            data[key] = value
        return data

    try:
        data = json.loads(clean(text), object_pairs_hook=None if repeats else unique)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", hint, error.lineno, where) from None
    except (RecursionError, ValueError):
        raise FormatError("a value is too deep or too long", hint, path=where) from None
    if not isinstance(data, dict):
        raise FormatError("not a JSON object", hint, path=where)
    return data


def load(
    shape: type[T], data: object, what: str, *, path: str | None = None, lenient: bool = False
) -> T:
    """Make a `shape` of the data, or refuse it with every problem. `lenient` allows other keys."""
    reader = _Reader(lenient)
    value = reader.read(shape, data, "")
    refuse(what, reader.problems, path)
    return cast(T, value)


def refuse(what: str, problems: list[tuple[str, str]], path: str | None = None) -> None:
    """Raise if there are problems, each a cause and its fix."""
    if problems:
        raise ShapeError(what, [Finding("format", "fail", path, None, *each) for each in problems])


def dump(value: Any) -> Any:
    """A record as JSON's types, without the fields that have their default. `load` reads it."""
    if isinstance(value, tuple):
        return [dump(item) for item in value]
    if not is_dataclass(value):
        return value
    data = {}
    for field in fields(value):
        item = getattr(value, field.name)
        if item != field.default:
            data[_key(field.name)] = dump(item)
    return data


def render(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"


class _Reader:
    def __init__(self, lenient: bool) -> None:
        self._lenient = lenient
        self.problems: list[tuple[str, str]] = []

    def read(self, shape: Any, value: object, place: str) -> Any:
        """Make a value of this type. If it does not fit, note the problem and return None."""
        origin = get_origin(shape)
        if origin in (Union, UnionType):
            return None if value is None else self.read(get_args(shape)[0], value, place)
        if is_dataclass(shape) and isinstance(value, dict):
            return self._record(shape, value, place)
        if origin is tuple and isinstance(value, list):
            item = get_args(shape)[0]
            return tuple(self.read(item, each, f"{place}[{n}]") for n, each in enumerate(value))
        scalar = _scalar(shape, value)
        if scalar is None:
            shown = one_line(json.dumps(value, ensure_ascii=False, default=repr), 60)
            self.problems.append((f"{place or 'it'} cannot be {shown}", f"give {_wanted(shape)}"))
        return scalar

    def _record(self, shape: Any, data: dict[str, Any], place: str) -> Any:
        """Make a dataclass of an object. None if a field is missing, wrong or unknown."""
        prefix = f"{place}." if place else ""
        earlier_problems = len(self.problems)
        known = {_key(field.name): field for field in fields(shape)}
        values = {}
        for key, field in known.items():
            kind = _hints(shape)[field.name]
            value = data.get(key)
            is_blank = isinstance(value, str) and not value.strip()
            if value is not None and not is_blank:
                values[field.name] = self.read(kind, value, prefix + key)
            elif field.default is MISSING:
                fix = field.metadata.get("fix") or f"give {_wanted(kind)}"
                self.problems.append((f"{prefix}{key} is missing", fix))
        for key in data:
            if key not in known and not self._lenient:
                fix = suggest(str(key), known, f"use only: {', '.join(known)}")
                self.problems.append((f"{prefix}{key} is not a known field", fix))
        if len(self.problems) > earlier_problems:
            return None
        return shape(**values)


def _scalar(shape: Any, value: object) -> object:
    """A value tidied to fit a scalar type. None if it does not fit."""
    if shape is int and isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str):
        return value if type(value) is shape else None
    text = _SURROGATE.sub("\ufffd", value.strip())
    if get_origin(shape) is Literal:
        choices = {choice.lower(): choice for choice in get_args(shape)}
        return choices.get(re.sub(r"[ -]", "_", text.lower()))
    if shape is Url and text.isprintable() and _URL.fullmatch(text):
        return text
    if shape is str and text:
        return text
    return None


def _wanted(shape: Any) -> str:
    """What a value of this type looks like, in words for a hint."""
    if get_origin(shape) is Literal:
        return f"one of: {', '.join(get_args(shape))}"
    if get_origin(shape) is tuple:
        return f"a list in [ ]; each item is {_wanted(get_args(shape)[0])}"
    if is_dataclass(shape):
        needed = (f'"{_key(field.name)}": …' for field in fields(shape) if field.default is MISSING)
        return f"an object like {{{', '.join(needed)}}}"
    return _SCALARS[shape]


def _key(name: str) -> str:
    """A field's name as JSON has it: `mustKnow` for `must_know`."""
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)
