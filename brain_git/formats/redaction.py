"""Putting `[REDACTED]` in place of a text, so that headers and entries still read as before."""

import re
from collections.abc import Iterable

from brain_git.formats import secret_shapes
from brain_git.formats.page import Page
from brain_git.formats.sameness import REDACTED

Pattern = re.Pattern[str]

_GAP = r"(?:\s|\\[rn]|(?<=\n)>)+"
_UNQUOTED_VALUE = r"(?m)^([ \t]*(?:(?:- +)?[\w-]+: +|- +))(\[[^\r\n]*?)(?=(?: +#.*)?[ \t]*\r?$)"
_FLOW_ITEM = r""""(?:[^"\\]|\\.)*"|'[^']*'|[^\s,][^,]*"""


def pattern(texts: Iterable[str]) -> Pattern:
    """A pattern for any of the texts, however it was wrapped, indented or escaped for YAML."""
    spelled = set()
    for text in texts:
        spelled.update(secret_shapes.spellings(text))
        spelled.add(text.replace("'", "''"))
    longest_first = sorted(spelled, key=lambda text: (-len(text), text))
    choices = [_GAP.join(map(re.escape, text.split())) for text in longest_first]
    # A marker that is already there is matched as a whole, and so stays whole.
    return re.compile("|".join([*choices, re.escape(REDACTED)]))


def in_prose(text: str, unwanted: Pattern) -> str:
    return unwanted.sub(REDACTED, text)


def in_yaml(text: str, unwanted: Pattern) -> str:
    """Redact YAML, and quote each value in which the marker would be read as a list."""
    replaced = in_prose(text, unwanted)
    if replaced == text:
        return text
    return re.sub(_UNQUOTED_VALUE, lambda line: line[1] + _quoted(line[2]), replaced)


def in_page(page: Page, unwanted: Pattern) -> Page:
    """Redact a page: its header and timeline as YAML, and its truth as prose."""
    header = page.header.body_start
    timeline = page.timeline_marker[1] if page.timeline_marker else len(page.text)
    return Page(
        in_yaml(page.text[:header], unwanted)
        + in_prose(page.text[header:timeline], unwanted)
        + in_yaml(page.text[timeline:], unwanted)
    )


def taken_out(redacted: str, whole: str) -> list[str]:
    """The texts that `[REDACTED]` replaced, found by comparing a redacted text with the whole."""
    first, *middle, last = redacted.split(REDACTED)
    if not (whole.startswith(first) and whole.endswith(last)):
        return []
    rest = whole[len(first) :].removesuffix(last)
    secrets = []
    for piece in filter(None, middle):
        secret, _, rest = rest.partition(piece)
        secrets.append(secret)
    return [secret for secret in (*secrets, rest) if secret.strip() and secret != REDACTED]


def _quoted(value: str) -> str:
    """Quote a YAML value that starts with the marker, or the items of a list that hold it."""
    if value.startswith(REDACTED):
        return _single_quoted(value)
    if REDACTED not in value or not value.endswith("]"):
        return value
    return f"[{re.sub(_FLOW_ITEM, lambda item: _quoted_item(item[0]), value[1:-1])}]"


def _quoted_item(item: str) -> str:
    return _single_quoted(item) if REDACTED in item and item[0] not in "\"'" else item


def _single_quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
