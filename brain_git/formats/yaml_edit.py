"""Editing a YAML mapping that a person keeps. Comments, order, BOM and line ends survive."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from brain_git.errors import FormatError
from brain_git.formats import yaml_read, yaml_write
from brain_git.formats.text import clean, saved_like

_DASH = re.compile(r"^( *)[^\s#-][^\n]*:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*\1( *)- ", re.M)
_NESTED = re.compile(r"^[^\s#-][^\n]*:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*( +)[^\s#-]", re.M)


def put(text: str, keys: Sequence[str], value: Any) -> str:
    """Set the value under a path of keys, making the mappings on the way."""

    def change(data: Any) -> None:
        for key in keys[:-1]:
            if not isinstance(data.get(key), Mapping):
                data[_node(key)] = CommentedMap()
            data = data[key]
        data[_node(keys[-1])] = _node(value)

    return _edit(text, change)


def append(text: str, key: str, item: Any) -> str:
    """Add an item to the list under a top-level key."""

    def change(data: Any) -> None:
        if yaml_read.as_bool(data.get(key)):
            data[key].append(_node(item))
        else:
            data[key] = _node([item])

    return _edit(text, change)


def remove(text: str, keys: Sequence[str | int]) -> str:
    """Delete the key or list item at the end of a path, which must exist."""

    def change(data: Any) -> None:
        for key in keys[:-1]:
            data = data[key]
        del data[keys[-1]]

    return _edit(text, change)


def _node(value: Any) -> Any:
    """A value as ruamel's data. Text is quoted where it could pass for a number or a switch."""
    if isinstance(value, str):
        return value if yaml_write.scalar(value) == value else DoubleQuotedScalarString(value)
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, Mapping):
        return CommentedMap((_node(key), _node(item)) for key, item in value.items())
    return CommentedSeq(map(_node, value)) if isinstance(value, list | tuple) else value


def _edit(text: str, change: Callable[[Any], None]) -> str:
    """Let `change` alter a text's data, and return the text with only that difference."""
    source = clean(text)
    if source and not source.endswith("\n"):
        source += "\n"
    # Our own reader goes first: it bounds the nesting, and names the line of a mistake.
    is_empty = not yaml_read.load_mapping(source)
    if is_empty:
        source = re.sub(r"(?m)^\{ *\}.*\n", "", source)
    yaml = _editor(source)
    try:
        data = CommentedMap() if is_empty else yaml.load(source)
        change(data)
        after = _dump(yaml, data)
    except (YAMLError, ValueError):
        raise FormatError("this YAML cannot be edited safely", "make the edit by hand") from None
    before = "" if is_empty else _dump(yaml, yaml.load(source))
    return saved_like(text, _splice(source, before, after))


class _AsSpelled(VersionedResolver):
    """Takes scalars for text, as our reader does, so that the key `8080` is found by its name."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return super().resolve(kind, value, implicit if value in ("", "<<") else (False, True))


def _editor(source: str) -> YAML:
    """A ruamel editor that keeps quotes, and indents as the source does."""
    yaml = YAML()
    yaml.Resolver = _AsSpelled
    yaml.preserve_quotes = True
    yaml.width = 1 << 30
    dash = _DASH.search(source)
    nested = _NESTED.search(source)
    offset = len(dash[2]) if dash else 2
    yaml.indent(mapping=len(nested[1]) if nested else 2, sequence=offset + 2, offset=offset)
    return yaml


def _dump(yaml: YAML, data: Any) -> str:
    stream = io.StringIO()
    yaml.dump(data, stream)
    return stream.getvalue() if data else ""


def _splice(source: str, before: str, after: str) -> str:
    """Carry the edit over to the source, because a dump also respells and drops other lines.

    `before` and `after` are dumps without and with the edit. Comments are taken from the source
    alone: ruamel hangs them on a neighbouring value, and loses them along with it.
    """
    lines = source.splitlines(keepends=True)
    places = [number for number, line in enumerate(lines) if _is_content(line)]
    old = list(filter(_is_content, before.splitlines(keepends=True)))
    new = list(filter(_is_content, after.splitlines(keepends=True)))
    if len(old) != len(places):
        return after
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for step, start, end, new_start, new_end in reversed(steps):
        if step == "equal":
            continue
        for number in reversed(places[start:end]):
            del lines[number]
        if end > start:
            at = places[start]
        elif start > 0:
            at = places[start - 1] + 1
        else:
            at = len(lines)
        lines[at:at] = new[new_start:new_end]
    spliced = "".join(lines)
    with suppress(FormatError):
        if yaml_read.load(spliced) == yaml_read.load(after):
            return spliced
    return after


def _is_content(line: str) -> bool:
    return line.strip() not in ("", "---") and not line.lstrip().startswith("#")
