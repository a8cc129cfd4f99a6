"""Git's conflict markers in a text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HUNK = (
    rb"(?m)^(<{7,})(?: [^\n]*|\r)?\n(?P<ours>(?:.*\n)*?)"
    rb"(?:\|{7,}(?: [^\n]*|\r)?\n(?:.*\n)*?)?"
    rb"={7,}\r?\n(?P<theirs>(?:.*\n)*?)>{7,}(?: [^\n]*|\r)?(?:\n|\Z)"
)
_MARKER = rb"(?m)^(?:\xef\xbb\xbf)?(?:(?P<opening><{7,})|>{7,})(?: .*|\r)?$"
_MARKER_OR_FENCE = _MARKER + rb"|^[ \t]*(?P<fence>`{3,}|~{3,})(?P<info>.*)"
_OF_UPDATE = rb"(?m)^(?:<{7} local|>{7} upstream)\r?$"


class Sides(NamedTuple):
    ours: bytes
    theirs: bytes


def split(data: bytes) -> Sides | None:
    """The text with every conflict settled for one side, and for the other. None if it has none."""
    if b"\n>>>>>>>" not in data or not re.search(_HUNK, data):
        return None
    return Sides(re.sub(_HUNK, rb"\g<ours>", data), re.sub(_HUNK, rb"\g<theirs>", data))


def has_marker(data: bytes) -> bool:
    """Whether any marker is left, even of a conflict that was half removed."""
    return bool(re.search(_MARKER, data))


def are_quoted(data: bytes) -> bool:
    """Whether every marker is in a code block, as on a page that explains conflicts."""
    return not any(_unquoted(data))


def first_line(data: bytes) -> int | None:
    """The line on which the first conflict opens that is no example."""
    start = None
    for marker in _unquoted(data):
        if start is None and marker["opening"]:
            start = marker.start()
        elif start is not None and not marker["opening"]:
            return data.count(b"\n", 0, start) + 1
    return None


def first_line_of_update(data: bytes) -> int | None:
    """The line of the first marker that a skill's update left, even inside a code block."""
    marker = re.search(_OF_UPDATE, data)
    return data.count(b"\n", 0, marker.start()) + 1 if marker else None


def _unquoted(data: bytes) -> Iterator[re.Match[bytes]]:
    """The markers outside code blocks. Within a conflict, fences need not pair up."""
    if b"<<<<<<<" not in data and b">>>>>>>" not in data:
        return
    open_fence = b""
    in_conflict = False
    for line in re.finditer(_MARKER_OR_FENCE, data):
        fence = line["fence"]
        if not fence and not open_fence:
            in_conflict = bool(line["opening"])
            yield line
        elif fence and not in_conflict:
            if not open_fence:
                open_fence = fence
            elif fence.startswith(open_fence) and not line["info"].strip():
                open_fence = b""
