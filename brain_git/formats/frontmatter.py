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
    """Read a file's header. A broken one raises nothing: the result holds its error."""
    after_bom = 1 if text.startswith(BOM) else 0
    opening = _OPENING.match(text)
    if not opening:
        if text.startswith("---\r", after_bom):
            error = FormatError("lines end with CR alone", "save it with LF or CRLF", 1)
            return Header({}, None, after_bom, error)
        return Header({}, None, after_bom)
    start = opening.end()
    first_line = line_at(text, start)
    closing = _CLOSING.search(text, start - 1)
    if not closing:
        error = FormatError("the header never ends", "close it with a `---` line", first_line - 1)
        return Header({}, None, after_bom, error)
    end = closing.start() + 1
    source = text[start:end].replace("\r\n", "\n")
    problem = None
    try:
        fields = yaml_read.load_mapping(source, first_line)
    except FormatError as error:
        fields = yaml_read.salvage(source)
        problem = error
    fields = {key.lower(): value for key, value in fields.items()}
    return Header(fields, (start, end), closing.end(), problem)


def source(text: str) -> str:
    """The header's YAML, unparsed. Empty if there is no header."""
    opening = _OPENING.match(text)
    if not opening:
        return ""
    closing = _CLOSING.search(text, opening.end() - 1)
    if not closing:
        return ""
    return text[opening.end() : closing.start() + 1]


def render(fields: Mapping[str, yaml_write.Value]) -> str:
    """A whole header, fences included, with each field on one line."""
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
    """A header's YAML with one field set, added, or for None removed."""
    pattern = rf"""^["']?({re.escape(key)})["']?[ \t]*:([^\r\n]*)\r?\n"""
    line = re.search(pattern, source, re.I | re.M)
    if not line:
        if value is None:
            return source
        return f"{source}{key}: {yaml_write.inline(value)}{newline}"
    start, end = line.span(2)
    may_have_comment = "#" in line[2]
    may_go_on_below = not re.match(r"\w|\Z", source[line.end() :])
    if may_have_comment or may_go_on_below:
        start, end = yaml_read.value_span(source, line[1]) or (start, end)
    if value is None:
        return source[: line.start()] + source[source.index("\n", end) + 1 :]
    return f"{source[:start]} {yaml_write.inline(value)}{source[end:]}"
