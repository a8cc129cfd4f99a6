"""`.env`: a brain's secrets."""

import io

from brain_git.formats.text import clean


def parse(text: str) -> dict[str, str]:
    """The keys that have a value. A line that is no assignment is passed over in silence."""
    from dotenv.parser import parse_stream

    pairs = {line.key: line.value for line in parse_stream(io.StringIO(clean(text)))}
    return {key: value for key, value in pairs.items() if key and value}
