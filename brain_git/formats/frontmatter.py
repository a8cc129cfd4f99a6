"""The YAML header of a Markdown file."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import yaml_read, yaml_write
from brain_git.formats.text import BOM, in_style_of, line_at

_OPENING = re.compile(r"\ufeff?(?:[ \t]*\r?\n)*---[ \t]*\r?\n")
_CLOSING = re.compile(r"\n(?:---|\.\.\.)[ \t]*(?:\r?\n|\r?\Z)")


class Header(NamedTuple):
    fields: dict[str, Any]
    """With lower-case keys. For a broken header, what could be salvaged."""
    span: tuple[int, int] | None
    """Where the YAML is, between the fences."""
    body_start: int
    error: FormatError | None = None


def parse(text: str) -> Header:
    no_header = int(text.startswith(BOM))
    if not (opening := _OPENING.match(text)):
        if text.startswith("---\r", no_header):
            error = FormatError("lines end with CR alone", "save it with LF or CRLF", 1)
            return Header({}, None, no_header, error)
        return Header({}, None, no_header)
    start = opening.end()
    first_line = line_at(text, start)
    if not (closing := _CLOSING.search(text, start - 1)):
        error = FormatError("the header never ends", "close it with a `---` line", first_line - 1)
        return Header({}, None, no_header, error)
    span = start, closing.start() + 1
    source = text[start : span[1]].replace("\r\n", "\n")
    try:
        fields, problem = yaml_read.load_mapping(source, first_line), None
    except FormatError as error:
        fields, problem = yaml_read.salvage(source), error
    return Header({k.lower(): v for k, v in fields.items()}, span, closing.end(), problem)


def source(text: str) -> str:
    """The header's YAML, unparsed."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end() - 1)
    return text[opening.end() : closing.start() + 1] if opening and closing else ""


def render(fields: Mapping[str, yaml_write.Value]) -> str:
    lines = "".join(f"{key}: {yaml_write.inline(value)}\n" for key, value in fields.items())
    return f"---\n{lines}---\n"


def update(text: str, fields: Mapping[str, yaml_write.Value | None]) -> str:
    """Set fields, or remove those given as None. Every other byte stays."""
    header = parse(text)
    if header.error:
        raise header.error
    if header.span is None:
        new = render({key: value for key, value in fields.items() if value is not None})
        start = header.body_start
        return text[:start] + in_style_of(text, new + "\n") + text[start:]
    start, end = header.span
    source = text[start:end]
    for key, value in fields.items():
        source = _set(source, key, value, in_style_of(text, "\n"))
    edited = text[:start] + source + text[end:]
    wanted = {k: v if isinstance(v, str) else list(v) for k, v in fields.items() if v is not None}
    kept = {key: value for key, value in header.fields.items() if key not in fields}
    result = parse(edited)
    if result.error or result.fields != kept | wanted:
        raise FormatError(
            "the header is in a form that cannot be edited safely",
            "write it as one `key: value` line for each field",
            line_at(text, start),
        )
    return edited


def _set(source: str, key: str, value: yaml_write.Value | None, newline: str) -> str:
    found = re.search(
        rf"""^["']?({re.escape(key)})["']?[ \t]*:([^\r\n]*)\r?\n""", source, re.I | re.M
    )
    if not found:
        return source if value is None else f"{source}{key}: {yaml_write.inline(value)}{newline}"
    start, end = found.span(2)
    if "#" in found[2] or not re.match(r"\w|\Z", source[found.end() :]):
        # A comment to keep, or a value that goes on below.
        start, end = yaml_read.value_span(source, found[1]) or (start, end)
    if value is None:
        return source[: found.start()] + source[source.index("\n", end) + 1 :]
    return f"{source[:start]} {yaml_write.inline(value)}{source[end:]}"
