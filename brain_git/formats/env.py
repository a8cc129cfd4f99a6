"""`.env`: a brain's secrets."""

import io
import re
from collections.abc import Iterator

from brain_git.formats.text import clean

_LOOSE = r"""\s*+(?:(?i:export|set) ++|\$env:)?([\w.]++)[ \t]*+[:=][ \t"']*+([^\s"']+)"""


def parse(text: str) -> dict[str, str]:
    """The keys that have a value. A line that is no assignment is passed over in silence."""
    return {key: value for key, value in dict(assignments(text)).items() if value}


def assignments(text: str, *, loose: bool = False) -> Iterator[tuple[str, str]]:
    """Each key with each value that it is given, in order.

    `loose` adds what a line such as `KEY: value` or `KEY="unclosed` was meant to say.
    """
    from dotenv.parser import parse_stream

    for line in parse_stream(io.StringIO(clean(text))):
        meant = None
        if loose and (line.error or not line.value):
            meant = re.match(_LOOSE, line.original.string)
        if meant:
            yield meant[1], meant[2]
        elif line.key:
            yield line.key.removeprefix("$env:"), line.value or ""
