"""The header fields by which a note asks not to be published."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from brain_git.formats import frontmatter, yaml_read
from brain_git.formats.text import legible

_PRIVATE_IF_OFF = ("publish", "published", "dg-publish", "share", "public")
_PRIVATE_IF_ON = ("private", "draft", "unlisted", "hidden", "headless", "password")
_PRIVATE_VALUES = ("private", "never")
_FENCE = re.compile(r"^(?:---|\+\+\+)[ \t]*$", re.M)
_FIELD = r"""(?m)^[ \t]*+["']?([\w-]++)["']?[ \t]*+[:=][ \t]*+["']?([^"'#,\s]*+)"""


def is_private(data: bytes) -> bool:
    """Whether a file's header marks it private, even if the file is otherwise unreadable."""
    text = legible(data).replace("\r", "\n")
    return any(_is_mark(key, value) for key, value in _fields(text))


def marks(fields: Mapping[str, Any]) -> dict[str, str]:
    """The header fields that a note made from this one needs to be as private as it is."""
    if any(_is_mark(key, value) for key, value in fields.items()):
        return {"publish": "false"}
    return {}


def _fields(text: str) -> Iterator[tuple[str, Any]]:
    """The header's fields. TOML and broken YAML are read line by line."""
    header = frontmatter.parse(text)
    yield from header.fields.items()
    if header.error or text.lstrip().startswith("+++"):
        for lines in _FENCE.split(text.lstrip(), 2)[1:2]:
            yield from re.findall(_FIELD, lines)


def _is_mark(key: str, value: Any) -> bool:
    """Whether one header field asks that its note not be published."""
    key = key.lower().replace("_", "-")
    if key in ("build", "-build") and isinstance(value, dict):  # Hugo's.
        return _is_mark("render", value.get("render"))
    words = [word.lower() for word in yaml_read.as_list(value)]
    if not words:
        return False
    is_on = all(map(yaml_read.as_bool, words))
    if key in _PRIVATE_IF_ON:
        return is_on
    if key in (*_PRIVATE_IF_OFF, "visibility", "render"):
        return not is_on or words[0] in _PRIVATE_VALUES
    return False
