"""Git's conflict markers in a text."""

import re
from typing import NamedTuple

_HUNK = re.compile(
    rb"^(<{7,})(?: [^\n]*|\r)?\n(?P<ours>(?:.*\n)*?)"
    rb"(?:\|{7,}(?: [^\n]*|\r)?\n(?:.*\n)*?)?"
    rb"={7,}\r?\n(?P<theirs>(?:.*\n)*?)>{7,}(?: [^\n]*|\r)?(?:\n|\Z)",
    re.M,
)
_OPENING = re.compile(rb"^<{7,}(?: |\r?$)", re.M)


class Sides(NamedTuple):
    ours: bytes
    theirs: bytes


def split(data: bytes) -> Sides | None:
    """The text with every conflict settled for one side, and for the other. None if it has none."""
    if b"\n>>>>>>>" not in data or not _HUNK.search(data):
        return None
    return Sides(_HUNK.sub(rb"\g<ours>", data), _HUNK.sub(rb"\g<theirs>", data))


def are_quoted(data: bytes) -> bool:
    """Whether every marker is in a code block, as on a page that explains conflicts."""
    return all(
        len(re.findall(rb"^[ \t]*(?:```|~~~)", data[: opening.start()], re.M)) % 2
        for opening in _OPENING.finditer(data)
    )


def has_marker(data: bytes) -> bool:
    """Whether any marker is left, even of a conflict that was half removed."""
    return bool(_OPENING.search(data) or re.search(rb"^>{7,}(?: |\r?$)", data, re.M))
