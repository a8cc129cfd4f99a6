"""Claims: the sentences of a truth, and the entries that give one up or take it back."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.formats import timeline
from brain_git.formats.page import Page
from brain_git.formats.timeline import Entry

FIELDS = ("reverses", "reinstates")

_FIELD = re.compile(r"re(?:verses|instates):")
_BLOCK_START = r"(?m)^[ \t>]*(?:#{1,6} +(.*)|(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] +)?|```.*|~~~.*)"
_QUOTED_LINE = r"(?m)^[ \t]*>[ \t>]*"
_LINK = r"!?\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]|!?\[([^\[\]]*+)\](?:\([^()]*+\)|\[[^\[\]]*+\])"
_BREAKS = r"(?i)<!--|-->|</?(?:p|br|li|td|th|div|h\d|blockquote)\b[^<>]*+>|\||\n[ \t=-]*\n"
_MARKUP = r"""</?[a-zA-Z][^<>]*+>|\[\^[^\[\]]*+\]|[*_`~\\"'‘’“”«»「」]"""
_SENTENCE_END = r"(?<=[.!?])[)\]]*\s|(?<=[。！？])"


class Event(NamedTuple):
    """A reversal or a reinstatement."""

    field: str
    claim: str
    key: str
    time: str
    summary: str


def record(page: Page) -> str:
    """A page's events in order, as the catalog keeps them. Empty if it has none."""
    found = [
        Event(field, claim, key(claim), entry.get("time"), entry.get("summary"))
        for entry in _entries_naming_claims(page)
        for field in FIELDS
        if (claim := entry.get(field))
    ]
    return json.dumps(found) if found else ""


def _entries_naming_claims(page: Page) -> Iterator[Entry]:
    """Search for the field and parse only its entry, so that a long timeline stays cheap."""
    if not page.timeline_marker:
        return
    text, start = page.text, page.timeline_marker[1]
    while field := _FIELD.search(text, start):
        following = timeline.ENTRY_START.search(text, field.end())
        end = following.start() if following else len(text)
        if span := timeline.last_span(stretch := text[start:end], 0):
            yield Entry(stretch[slice(*span)])
        start = end


def events(recorded: str) -> list[Event]:
    return list(map(Event._make, json.loads(recorded or "[]")))


def overturned(recorded: str) -> list[str]:
    """The claims that were given up and not taken back."""
    last = {event.key: event for event in events(recorded)}
    return [event.claim for event in last.values() if event.field == "reverses"]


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
