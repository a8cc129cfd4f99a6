"""Merging a page: its header, truth and timeline, each by its own rule."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from brain_git.formats import frontmatter, yaml_read
from brain_git.formats.categories import STATUSES
from brain_git.formats.page import LISTS, Page, list_field
from brain_git.formats.redaction import taken_out
from brain_git.formats.sameness import REDACTED, essence, essences, redacts
from brain_git.formats.timeline import ENTRY_START, TimelineEntry
from brain_git.git.merge import Markers, agree
from brain_git.history.merge import prose
from brain_git.history.merge.prose import MergedText, lines
from brain_git.history.merge.sequences import Item, instant, members, numbered, weave
from brain_git.pages.create import PLACEHOLDER

_KEY = re.compile(r"""^["']?([^\s#"':-][^\n"':]*?)["']?[ \t]*:(?=\s)""", re.M)
_SPACING = r"""[\s"'\\]*"""
_STATUS_RANKS = {status: rank for rank, status in enumerate(STATUSES)}


def merge(
    base: Page, ours: Page, theirs: Page, markers: Markers, overruled: list[str]
) -> MergedText:
    """The merged page. Header fields that both sides set are added to `overruled`."""
    pages = base, ours, theirs
    if any(page.header.error for page in pages):
        # A broken header is merged as lines, and the timeline still as entries.
        head = lines([page.text[: page.header.body_start] for page in pages], markers)
    else:
        head = MergedText(_header(*pages, overruled))
    truth = _truth(pages, markers)
    conflict = head.conflict
    if truth.conflict and not conflict:
        conflict = "both sides changed the same part of its text"
    marker = _marker([_text_at(page, page.timeline_marker) for page in pages])
    if not marker:
        return MergedText(head.text + truth.text, conflict)
    tail = lines([_tail(page) for page in pages], markers)
    gap = "" if truth.text.endswith("\n") else "\n\n"
    parts = head.text, truth.text, gap, marker, _timeline(*pages), tail.text
    return MergedText("".join(parts), conflict or tail.conflict)


def _truth(pages: tuple[Page, Page, Page], markers: Markers) -> MergedText:
    """Merge all that is between the header and the timeline."""
    sections = [page.text[page.header.body_start : page.truth_span[1]] for page in pages]
    marker = _marker([_text_at(page, page.truth_marker) for page in pages])
    if len(agree(*sections)) == 1:
        return lines(sections, markers)
    if not marker:
        return prose.merge(sections, markers, deliberate=())
    truths = [f"{page.truth}\n" for page in pages]
    base = pages[0]
    if not base.text:
        truths[0] = f"{PLACEHOLDER}\n"  # Both made the page, and one may have said nothing yet.
    deliberate = []  # The truths that came with a new timeline entry.
    for text, page in zip(truths, pages, strict=True):
        if essences(page) - essences(base):
            deliberate.append(text)
    lead = lines([_lead(page) for page in pages], markers)
    truth = prose.merge(truths, markers, deliberate)
    return MergedText(f"{lead.text}{marker}\n\n{truth.text}\n", lead.conflict or truth.conflict)


def _lead(page: Page) -> str:
    """The text between a page's header and its truth marker."""
    if not page.truth_marker:
        return "\n"
    return page.text[page.header.body_start : page.truth_marker[0]]


def _marker(spellings: list[str]) -> str:
    """The merged spelling of a marker. It stays if either side still has it."""
    base, ours, theirs = spellings
    # Of two spellings `max` takes the same one whichever side merges, and never the empty one.
    return max(agree(base, ours, theirs)) or max(ours, theirs)


def _text_at(page: Page, span: tuple[int, int] | None) -> str:
    return page.text[slice(*span)] if span else ""


class _HeaderField(NamedTuple):
    text: str
    """Its lines, with the comments below them."""
    value: Any


def _header(base: Page, ours: Page, theirs: Page, overruled: list[str]) -> str:
    """Merge field by field, fences included. It never conflicts: markers would break the YAML."""
    pages = base, ours, theirs
    settled = agree(*(page.text[: page.header.body_start] for page in pages))
    if len(settled) == 1:
        return settled[0]
    old, mine, other = map(_fields, pages)
    texts = {}
    for key in sorted({*mine, *other}):
        text = _field(key, old.get(key), mine.get(key), other.get(key), overruled)
        if text:
            texts[key] = text
    order = _key_order(list(texts), old, mine, other)
    return f"---\n{''.join(texts[key] for key in order)}---\n"


def _key_order(keys: list[str], *sides: dict[str, _HeaderField]) -> list[str]:
    """The keys in the order that the sides agree on; else in the base's, with new ones last."""
    orders = []
    for side in sides:
        orders.append([key for key in side if key in keys])
    settled = agree(*orders)
    if len(settled) == 1 and len(settled[0]) == len(keys):
        return settled[0]
    top_comments = ""
    base_order = orders[0]
    return [key for key in dict.fromkeys([top_comments, *base_order, *keys]) if key in keys]


def firmer_status(*statuses: str) -> str:
    """Of two new statuses, the one that claims less: archived, then draft, then active."""
    return max(statuses, key=lambda status: (_STATUS_RANKS.get(status.lower(), 0), status))


def _fields(page: Page) -> dict[str, _HeaderField]:
    """A header's fields by key. Comments above the first field are under the empty key."""
    source = _text_at(page, page.header.span)
    values = page.header.fields
    fields = {}
    key = ""
    start = 0
    for match in _KEY.finditer(source):
        next_key = match[1].lower()
        if next_key in values:
            fields[key] = _HeaderField(source[start : match.start()], values.get(key))
            key = next_key
            start = match.start()
    fields[key] = _HeaderField(source[start:], values.get(key))
    return fields


def _field(
    key: str,
    base: _HeaderField | None,
    ours: _HeaderField | None,
    theirs: _HeaderField | None,
    overruled: list[str],
) -> str:
    """The merged lines of one field; empty if it is gone. A forced choice goes to `overruled`."""
    settled = agree(base, ours, theirs)
    if len(settled) == 1:
        return settled[0].text if settled[0] else ""
    present = [side for side in (ours, theirs) if side]
    values = agree(_value(base), _value(ours), _value(theirs))
    if len(values) == 1:  # They differ only in spelling or comments.
        spellings = [side.text for side in present if side.value == values[0]]
        return max(spellings, default="")
    if key in LISTS:
        return _as_set(key, base, ours, theirs)
    if key == "updated":
        return max(present, key=_by_time).text
    if key in ("created", "created_at"):
        return min(present, key=_by_time).text
    overruled.append(key)
    if key == "status":
        texts = {str(side.value): side.text for side in present}
        return texts[firmer_status(*texts)]
    # The choice may depend only on the two values, because the index's merge must make it too.
    return max(present, key=lambda side: (str(side.value), side.text)).text


def _value(field: _HeaderField | None) -> Any:
    return field.value if field else None


def _by_time(field: _HeaderField) -> tuple[datetime, str]:
    """The key that sorts fields by the time that they hold."""
    return instant(yaml_read.as_text(field.value)), field.text


def _as_set(
    key: str, base: _HeaderField | None, ours: _HeaderField | None, theirs: _HeaderField | None
) -> str:
    """The lines of a list field, with both sides' additions and removals."""
    old, mine, other = (list_field(key, _value(side)) for side in (base, ours, theirs))
    items = members(old, mine, other)
    text = max(side.text for side in (ours, theirs) if side)
    header = frontmatter.update(f"---\n{text}---\n", {key: items or None})
    return header.removeprefix("---\n").removesuffix("---\n")


class _EntryText(NamedTuple):
    """An entry, or prose between entries."""

    text: str
    gap: str
    """The blank space before it."""


def _timeline(base: Page, ours: Page, theirs: Page) -> str:
    """Merge three timelines: both sides' entries, each once, with every redaction kept."""
    sides = [_Timeline.of(page) for page in (base, ours, theirs)]
    entries: dict[str, TimelineEntry] = {}
    for side in sides:
        entries.update(side.entries())
    originals = _originals([side.keys for side in sides], entries)
    old, mine, other = (side.by_item(originals) for side in sides)

    parts = []
    for item in weave(list(old), list(mine), list(other), lambda key: _time(entries[key])):
        versions = [blocks[item] for blocks in (mine, other) if item in blocks]
        if item in old:
            versions = agree(old[item], *versions)
        block = _most_redacted(item.text, versions)
        parts.append(block.gap + block.text)
    return "".join(parts)


class _Timeline(NamedTuple):
    """One version of a timeline: its blocks, and for each the key by which it is compared."""

    blocks: list[_EntryText]
    keys: list[str]

    @classmethod
    def of(cls, page: Page) -> "_Timeline":
        blocks = list(_blocks(page))
        return cls(blocks, [essence(TimelineEntry(block.text)) for block in blocks])

    def entries(self) -> dict[str, TimelineEntry]:
        return {
            key: TimelineEntry(block.text)
            for key, block in zip(self.keys, self.blocks, strict=True)
        }

    def by_item(self, originals: dict[str, str]) -> dict[Item, _EntryText]:
        """The blocks, each under the key that it had before any redaction."""
        items = numbered(originals.get(key, key) for key in self.keys)
        return dict(zip(items, self.blocks, strict=True))


def _tail(page: Page) -> str:
    """What follows the last entry."""
    if not page.timeline_marker:
        return "\n"
    end = page.entry_spans[-1][1] if page.entry_spans else page.timeline_marker[1]
    return page.text[end:].rstrip("\n") + "\n"


def _blocks(page: Page) -> Iterator[_EntryText]:
    """A timeline's entries, and the prose between them, in order."""
    position = page.timeline_marker[1] if page.timeline_marker else 0
    for start, end in page.entry_spans:
        between = page.text[position:start]
        text = between.strip()
        if text:
            before, _, between = between.partition(text)
            yield _EntryText(text, before)
        yield _EntryText(page.text[start:end], between)
        position = end


def _time(entry: TimelineEntry) -> str:
    """An entry's time; empty for prose between entries."""
    return entry.get("time") if ENTRY_START.match(f"\n{entry.text}") else ""


def _originals(keys: list[list[str]], entries: dict[str, TimelineEntry]) -> dict[str, str]:
    """For the key of each entry that a side has redacted, the key that it had before.

    `keys` has those of the base, of ours and of theirs.
    """
    old, mine, other = map(set, keys)
    originals = {}
    for own, rest in ((mine, other), (other, mine)):
        # The original is one that this side lacks: of the base, or new on the other side.
        candidates = sorted(old - own) + sorted(rest - own - old)
        newly_redacted = [key for key in own - old if REDACTED in key]
        for key in sorted(newly_redacted):
            for whole in candidates:
                if redacts([entries[key]], entries[whole]):
                    originals[key] = whole
                    candidates.remove(whole)
                    break
    return originals


def _most_redacted(whole: str, versions: list[_EntryText]) -> _EntryText:
    """One version of an entry, without anything that either side took out."""
    best, *others = sorted(versions, key=lambda block: (-block.text.count(REDACTED), block))
    text = best.text
    for other in others:
        if REDACTED not in other.text:
            continue
        for secret in taken_out(essence(TimelineEntry(other.text)), whole):
            # An essence has lost its quotes and line breaks, and the text has not.
            letters = map(re.escape, secret.replace(" ", ""))
            text = re.sub(_SPACING.join(letters), REDACTED, text)
    return best._replace(text=text)
