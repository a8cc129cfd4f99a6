"""Claims: the sentences of a truth, and the entries that give one up or take it back."""

import json
import re
import unicodedata
from typing import NamedTuple

from brain_git.formats.page import Page

FIELDS = ("reverses", "reinstates")

_BLOCK_START = (
    r"(?m)^[ \t>]*(?:#{1,6} +(.*?)[ #]*$|(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] +)?|```.*|~~~.*)"
)
_QUOTED_LINE = r"(?m)^[ \t]*>[ \t>]*"
_LINK = r"!?\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]|!?\[([^\[\]]*+)\](?:\([^()]*+\)|\[[^\[\]]*+\])"
_BREAKS = r"(?i)<!--|-->|</?(?:p|br|li|td|th|div|h\d|blockquote)\b[^<>]*+>|\||\n[ \t=-]*\n"
_MARKUP = r"""</?[a-zA-Z][^<>]*+>|\[\^[^\[\]]*+\]|[*_`~\\"'‘’“”«»「」]"""
_SENTENCE_END = r"(?<=[.!?])\s|(?<=[。！？])"


class Event(NamedTuple):
    """A reversal or a reinstatement."""

    field: str
    claim: str
    time: str
    summary: str


def record(page: Page) -> str:
    """A page's events in order, as the catalog keeps them. Empty if it has none."""
    if not any(f"{field}:" in page.text for field in FIELDS):
        return ""
    found = [
        Event(field, claim, entry.get("time"), entry.get("summary"))
        for entry in page.entries
        for field in FIELDS
        if f"{field}:" in entry.text and (claim := entry.get(field))
    ]
    return json.dumps(found) if found else ""


def events(recorded: str) -> list[Event]:
    return list(map(Event._make, json.loads(recorded or "[]")))


def sentences(markdown: str) -> list[str]:
    """Each sentence with no case, spacing, markup or full stop. A question keeps its mark."""
    text = re.sub(_BLOCK_START, r"\n\n\1\n\n", markdown.replace("\r", ""))
    text = re.sub(_LINK, r"\1\2", re.sub(_QUOTED_LINE, "", text))
    keys = (
        "".join(unicodedata.normalize("NFKC", sentence).casefold().split()).rstrip(".!。;:")
        for block in re.split(_BREAKS, text)
        for sentence in re.split(_SENTENCE_END, re.sub(_MARKUP, "", block))
    )
    return list(filter(None, keys))


def key(markdown: str) -> str:
    """A text as claims are compared: a truth holds a claim if its key contains the claim's."""
    found = sentences(markdown)
    return "\n".join(["", *found, ""]) if found else ""
