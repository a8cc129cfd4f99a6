"""Claims: the sentences of a truth, and the entries that give one up or take it back."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.formats import timeline
from brain_git.formats.page import Page
from brain_git.formats.timeline import TimelineEntry

FIELDS = ("reverses", "reinstates")

_FIELD = re.compile(r"re(?:verses|instates):")
_BLOCK_START = r"(?m)^[ \t>]*(?:#{1,6} +(.*)|(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] +)?|```.*|~~~.*)"
_QUOTED_LINE = r"(?m)^[ \t]*>[ \t>]*"
_LINK = r"!?\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]|!?\[([^\[\]]*+)\](?:\([^()]*+\)|\[[^\[\]]*+\])"
_BREAKS = r"(?i)<!--|-->|</?(?:p|br|li|td|th|div|h\d|blockquote)\b[^<>]*+>|\||\n[ \t=-]*\n"
_MARKUP = r"""</?[a-zA-Z][^<>]*+>|\[\^[^\[\]]*+\]|[*_`~\\"'‘’“”«»「」]"""
_SENTENCE_END = r"(?<=[.!?])[)\]]*\s|(?<=[。！？])"


class ClaimEvent(NamedTuple):
    """A reversal or a reinstatement."""

    field: str
    claim: str
    key: str
    time: str
    summary: str


def record(page: Page) -> str:
    """A page's reversals and reinstatements as JSON, for the catalog. Empty if it has none."""
    recorded = []
    for entry in _entries_naming_claims(page):
        for field in FIELDS:
            claim = entry.get(field)
            if claim:
                event = ClaimEvent(
                    field, claim, key(claim), entry.get("time"), entry.get("summary")
                )
                recorded.append(event)
    return json.dumps(recorded) if recorded else ""


def _entries_naming_claims(page: Page) -> Iterator[TimelineEntry]:
    """The entries that have `reverses` or `reinstates`. No others are parsed, which saves time."""
    if not page.timeline_marker:
        return
    text = page.text
    start = page.timeline_marker[1]
    while True:
        field = _FIELD.search(text, start)
        if not field:
            return
        following = timeline.ENTRY_START.search(text, field.end())
        end = following.start() if following else len(text)
        stretch = text[start:end]
        span = timeline.last_span(stretch, 0)
        if span:
            yield TimelineEntry(stretch[span[0] : span[1]])
        start = end


def events(recorded: str) -> list[ClaimEvent]:
    """Read back what `record` wrote."""
    return [ClaimEvent(*fields) for fields in json.loads(recorded or "[]")]


def overturned(recorded: str) -> list[str]:
    """The claims that were given up and not taken back."""
    last = {event.key: event for event in events(recorded)}
    return [event.claim for event in last.values() if event.field == "reverses"]


def sentences(markdown: str) -> list[str]:
    """Split a text into sentences with no case, spacing, markup or full stop.

    A question keeps its mark.
    """
    text = markdown.replace("\r", "")
    text = re.sub(_BLOCK_START, r"\n\n\1\n\n", text)
    text = re.sub(_QUOTED_LINE, "", text)
    text = re.sub(_LINK, r"\1\2", text)
    bare: list[str] = []
    for block in re.split(_BREAKS, text):
        prose = re.sub(_MARKUP, "", block)
        bare += map(_bare, re.split(_SENTENCE_END, prose))
    return [sentence for sentence in bare if sentence]


def _bare(sentence: str) -> str:
    """A sentence in lower case, with no spaces and no closing punctuation."""
    folded = unicodedata.normalize("NFKC", sentence).casefold()
    return "".join(folded.split()).rstrip(".!。;:")


def key(markdown: str) -> str:
    """A text as claims are compared: a truth holds a claim if its key contains the claim's."""
    found = sentences(markdown)
    return "\n".join(["", *found, ""]) if found else ""
