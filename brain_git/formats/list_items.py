"""A note's list items with dates and fields, as Obsidian's Tasks and Dataview plugins write them.

- [ ] Renew the passport 📅 2026-06-22
- [ ] Pay the rent [project:: [[Flat]]] [due:: 2026-06-22]
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from brain_git.formats import dates, listing, notes
from brain_git.formats.page import Page, Span

_ITEM = r"(?m)^\ufeff?[ \t>]*+(?:[-*+]|\d++[.)])[ \t]++(?:\[(?P<mark>.)\][ \t])?(?P<text>[^\r\n]*)"
_NAMES = {
    **dict.fromkeys("📅📆🗓", "due"),
    **dict.fromkeys("⏳⌛", "scheduled"),
    "🛫": "start",
    "➕": "created",
    "✅": "completion",
    "❌": "cancelled",
    "🔁": "repeat",
}
"""The name that Dataview has for each of Tasks' signs."""
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?(?:st|nd|rd|th)?[ -][A-Za-z]{3,9},?[ -]\d{4}"
    r"|[A-Za-z]{3,9} \d\d?(?:st|nd|rd|th)?,? \d{4}"
)
_LINKED_DAY = rf"(?:\[\[)?(?P<value>{_DAY})(?:\]\])?"
_FIELDS = (
    r"[\[(](?P<name>[\w -]{1,40})::\s*+(?P<link>\[\[)?"
    r"(?P<value>(?(link)[^\[\]]*+|[^\[\]()]*+))(?(link)\]\] *)[\])]",
    rf"(?P<name>[📅📆🗓⏳⌛🛫➕✅❌])\ufe0f?\s*+{_LINKED_DAY}",
    rf"\b(?P<name>due|scheduled|start)::\s*+{_LINKED_DAY}",
    r"(?P<name>🔁)\ufe0f?(?P<value>[a-zA-Z0-9, !]++)",
)
_TAKEN = "\0"
"""Stands in for each character of a field that has been read, so that offsets hold."""
_ORNAMENT = r"[🔺⏫🔼🔽⏬]\ufe0f?|[🆔⛔🏁]\ufe0f? *[\w,-]+|(?<!\S)\^[A-Za-z0-9-]+\s*$|\0"
"""Priorities, dependencies and a block's name, which are not among a task's words."""
_PLANNED = ("due", "scheduled", "start")


class ItemField(NamedTuple):
    value: str
    span: Span
    """Where the value is in the note."""


class ListItem(NamedTuple):
    line: int
    mark: str
    """What is in its checkbox. Empty if it has none."""
    mark_at: int
    words: str
    """Its text without fields, comments and the brackets of links."""
    fields: dict[str, ItemField]

    def get(self, name: str) -> str:
        return self.fields[name].value if name in self.fields else ""

    def day(self, name: str) -> date | None:
        """The day that a field holds, if it holds one."""
        time = dates.parse_time(self.get(name))
        return time.date() if time else None

    @property
    def planned_by(self) -> str:
        """The field that dates it: `due`, else `scheduled`, else `start`. Empty if none does."""
        return next(filter(self.day, _PLANNED), "")

    @property
    def unclear_day(self) -> str:
        """What is written as its day, if that is ambiguous or does not exist. Else it is empty."""
        for name in _PLANNED:
            if self.day(name):
                break
            if re.search(_DAY, self.get(name)):
                return self.get(name)
        return ""


def with_fields(page: Page) -> Iterator[ListItem]:
    """The items that have a date or a field, outside code and comments."""
    text = notes.blanked(page)
    line = 1
    counted_to = 0
    for item in re.finditer(_ITEM, text):
        fields, words = _take_fields(item["text"], item.start("text"))
        if fields:
            line += text.count("\n", counted_to, item.start())
            counted_to = item.start()
            yield ListItem(line, item["mark"] or "", item.start("mark"), words, fields)


def _take_fields(text: str, offset: int) -> tuple[dict[str, ItemField], str]:
    """Split an item's text, which starts at `offset` in its note, into fields and words."""
    fields = {}
    without_code = re.sub(r"`[^`]*+`", lambda code: "`" * len(code[0]), text)
    letters = list(text)
    for pattern in _FIELDS:
        for field in re.finditer(pattern, without_code):
            start, end = field.span()
            if letters[start] == _TAKEN:
                continue
            letters[start:end] = _TAKEN * (end - start)
            name = _NAMES.get(field["name"], field["name"].strip().lower())
            span = (offset + field.start("value"), offset + field.end("value"))
            fields[name] = ItemField(field["value"].strip(), span)
    if not fields:
        return {}, text
    words = listing.unlinked(re.sub(_ORNAMENT, "", "".join(letters)))
    return fields, " ".join(words.split())


def with_mark(text: str, item: ListItem, mark: str) -> str:
    """A note's text with another mark in an item's checkbox."""
    return text[: item.mark_at] + mark + text[item.mark_at + 1 :]


def with_day(text: str, item: ListItem, day: date) -> str:
    """A note's text with an item planned for another day. A time of day stays."""
    start, end = item.fields[item.planned_by].span
    clock = re.search(r"[T ]\d\d?:\d\d.*", text[start:end])
    if clock:
        end = start + clock.start()
    return text[:start] + day.isoformat() + text[end:]
