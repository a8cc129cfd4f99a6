"""The text of a file that search reads, cut into passages."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_git.formats import timeline, yaml_read
from brain_git.formats.page import Page
from brain_git.formats.text import clean
from brain_git.recall import days
from brain_git.recall.words import composed
from brain_git.store.rows import Row, linkable

BREAK = "\f"
"""Parts passages where several are stored together."""

_SHORTEST, _LONGEST, _OVERLAP = 250, 700, 80
_OPENING = 120
"""Minutes and transcripts give their day within this many characters."""
_CLEAN_ENDS = ("\n\n", ". ", ".\n", "? ", "! ", "。")
_COMMENT = re.compile(r"<!--(?<!`<!--)(?:(?!<!--).)*?-->", re.S)
_ENTRY_AS_TEXT = (
    (re.compile(r"\n[ \t]+(?:kind|code):.*"), ""),
    (re.compile(r"\n- +time: *(?:\W?(\d{4}-\d\d-\d\d)T.*)?"), r"\n\1"),
    (re.compile(r"\n[ \t]+\w+: *"), " · "),
)
_NAMES = ("aliases", "alias", "keywords")
_NOT_TEXT = {
    *("id", "slug", "role", "title", "category", "type", "status", "tags", *_NAMES),
    *("created", "created_at", "updated", "updated_at"),
}


class Content(NamedTuple):
    title: str
    labels: str
    """The other names of a page: its id, tags and aliases, and the marks of its day."""
    present: list[str]
    past: list[str]
    """The timeline."""


def of_page(row: Row, page: Page) -> Content:
    names = (name for field in _NAMES for name in page.get_list(field))
    text, past = _present_and_past(row, page)
    made = page.get("created") or page.get("created_at")
    day = days.marks_of(page.get("date"), row.id, row.title, text[:_OPENING], made)
    return Content(
        composed(row.title),
        composed(" ".join([row.id, row.tags, *names, *day])),
        cut(text) + cut("\n".join(_facts(page))),
        cut(_as_lines(past, row.id)),
    )


def truth(page: Page) -> str:
    """What a page says, without comments and generated lists."""
    return _COMMENT.sub("", "\n".join(page.text[start:end] for start, end in linkable(page)))


def cut(text: str) -> list[str]:
    """Passages that end with a paragraph or a sentence, or else overlap, to keep phrases whole."""
    text = composed(clean(text)).replace(BREAK, " ").strip()
    passages, start = [], 0
    while len(text) - start > _LONGEST:
        low, high = start + _SHORTEST, start + _LONGEST
        if end := _last(text, _CLEAN_ENDS, low, high):
            following = end
        else:
            end = _last(text, ("\n", " "), low, high) or high
            following = (
                _last(text, ("\n", " "), end - 2 * _OVERLAP, end - _OVERLAP) or end - _OVERLAP
            )
        passages.append(text[start:end])
        start = following
    return [*passages, text[start:]] if text else []


def _last(text: str, marks: Sequence[str], low: int, high: int) -> int | None:
    """The position after the last occurrence of the first mark that occurs."""
    return next(
        (at + len(mark) for mark in marks if (at := text.rfind(mark, low, high)) >= 0), None
    )


def _facts(page: Page) -> Iterator[str]:
    """The header's own fields, such as a person's employer or a diary entry's project."""
    for key, value in page.header.fields.items():
        if key not in _NOT_TEXT and (text := ", ".join(yaml_read.as_list(value))):
            yield f"{key}: {text}"


def _present_and_past(row: Row, page: Page) -> tuple[str, str]:
    """Only a page's entries are the past: not what is above its truth or below its last entry."""
    start = page.header.body_start
    above = page.text[start : page.truth_marker[0] if page.truth_marker else start]
    entries = below = ""
    if marker := page.timeline_marker:
        last = timeline.last_span(page.text, marker[1])
        end = marker[1] if row.role != "page" else last[1] if last else len(page.text)
        entries, below = page.text[marker[1] : end], page.text[end:]
    parts = _COMMENT.sub("", above), truth(page), _COMMENT.sub("", below)
    return "\n".join(parts).strip(), entries


def _as_lines(entries: str, id: str) -> str:
    """An entry on each line, without the field names. Parsing each as YAML would take seconds."""
    text = clean(entries).replace(f"\n  affects: [{id}]", "")
    for pattern, replacement in _ENTRY_AS_TEXT:
        text = pattern.sub(replacement, text)
    return text.replace("\\n", " ").replace('\\"', '"')
