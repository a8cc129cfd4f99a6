"""Merging a page: its header, truth and timeline, each by its own rule."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from brain_git.formats import frontmatter, yaml_read
from brain_git.formats.page import LISTS, Page
from brain_git.formats.redaction import taken_out
from brain_git.formats.sameness import REDACTED, essence, essences, redacts
from brain_git.formats.timeline import ENTRY_START, Entry
from brain_git.git.merge import Markers, agree
from brain_git.history.merge import prose
from brain_git.history.merge.prose import Text, lines
from brain_git.history.merge.sequences import Item, instant, members, numbered, weave
from brain_git.pages.create import PLACEHOLDER

_KEY = re.compile(r"""^["']?([^\s#"':-][^\n"':]*?)["']?[ \t]*:(?=\s)""", re.M)
_STATUS_RANKS = {"draft": 1, "archived": 2}


def merge(base: Page, ours: Page, theirs: Page, markers: Markers, overruled: list[str]) -> Text:
    """The merged page. Header fields that both sides set are added to `overruled`."""
    pages = base, ours, theirs
    if any(page.header.error for page in pages):
        # A broken header is merged as lines, and the timeline still as entries.
        head = lines([page.text[: page.header.body_start] for page in pages], markers)
    else:
        head = Text(_header(*pages, overruled))
    truth = _truth(pages, markers)
    conflict = head.conflict or (truth.conflict and "both sides changed the same part of its text")
    marker = _marker([_text_at(page, page.timeline_marker) for page in pages])
    if not marker:
        return Text(head.text + truth.text, conflict)
    tail = lines([_tail(page) for page in pages], markers)
    gap = "" if truth.text.endswith("\n") else "\n\n"
    parts = head.text, truth.text, gap, marker, _timeline(*pages), tail.text
    return Text("".join(parts), conflict or tail.conflict)


def _truth(pages: tuple[Page, Page, Page], markers: Markers) -> Text:
    """All that is between the header and the timeline."""
    sections = [page.text[page.header.body_start : page.truth_span[1]] for page in pages]
    marker = _marker([_text_at(page, page.truth_marker) for page in pages])
    if len(agree(*sections)) == 1:
        return lines(sections, markers)
    if not marker:
        return prose.merge(sections, markers, deliberate=())
    leads = [
        page.text[page.header.body_start : page.truth_marker[0]] if page.truth_marker else "\n"
        for page in pages
    ]
    truths = [f"{page.truth}\n" for page in pages]
    if not pages[0].text:
        truths[0] = f"{PLACEHOLDER}\n"  # Both made the page, and one may have said nothing yet.
    known = essences(pages[0])
    deliberate = [text for text, page in zip(truths, pages, strict=True) if essences(page) - known]
    lead, truth = lines(leads, markers), prose.merge(truths, markers, deliberate)
    return Text(f"{lead.text}{marker}\n\n{truth.text}\n", lead.conflict or truth.conflict)


def _marker(spellings: list[str]) -> str:
    """The merged spelling of a marker. It stays if either side still has it."""
    return max(agree(*spellings)) or max(spellings[1:])


def _text_at(page: Page, span: tuple[int, int] | None) -> str:
    return page.text[slice(*span)] if span else ""


class Field(NamedTuple):
    text: str
    """Its lines, with the comments below them."""
    value: Any


def _header(base: Page, ours: Page, theirs: Page, overruled: list[str]) -> str:
    """Merge field by field, fences included. It never conflicts: markers would break the YAML."""
    pages = base, ours, theirs
    if len(settled := agree(*(page.text[: page.header.body_start] for page in pages))) == 1:
        return settled[0]
    old, mine, other = map(_fields, pages)
    texts = {
        key: text
        for key in sorted({*mine, *other})
        if (text := _field(key, old.get(key), mine.get(key), other.get(key), overruled))
    }
    order, *rival = agree(*([key for key in side if key in texts] for side in (old, mine, other)))
    if rival or len(order) < len(texts):
        order = [key for key in dict.fromkeys(["", *old, *texts]) if key in texts]
    return f"---\n{''.join(texts[key] for key in order)}---\n"


def firmer_status(*statuses: str) -> str:
    """Of two new statuses, the one that claims less: archived, then draft, then active."""
    return max(statuses, key=lambda status: (_STATUS_RANKS.get(status.lower(), 0), status))


def _fields(page: Page) -> dict[str, Field]:
    """By key. Comments above the first field are under the empty key."""
    source = page.text[slice(*page.header.span)] if page.header.span else ""
    values = page.header.fields
    starts = [("", 0)]
    starts += [(key[1].lower(), key.start()) for key in _KEY.finditer(source)]
    starts = [(key, start) for key, start in starts if not key or key in values]
    ends = [start for _, start in starts[1:]] + [len(source)]
    return {
        key: Field(source[start:end], values.get(key))
        for (key, start), end in zip(starts, ends, strict=True)
    }


def _field(
    key: str, base: Field | None, ours: Field | None, theirs: Field | None, overruled: list[str]
) -> str:
    sides = base, ours, theirs
    if len(settled := agree(*sides)) == 1:
        return settled[0].text if settled[0] else ""
    present = [side for side in (ours, theirs) if side]
    if len(values := agree(*(side and side.value for side in sides))) == 1:
        # They differ only in spelling or comments.
        return max((side.text for side in present if side.value == values[0]), default="")
    if key in LISTS:
        return _as_set(key, *sides)
    if key in ("updated", "created", "created_at"):
        pick = max if key == "updated" else min
        return pick((instant(yaml_read.as_text(s.value)), s.text) for s in present)[1]
    overruled.append(key)
    if key == "status":
        status = firmer_status(*(str(side.value) for side in present))
        return next(side.text for side in present if str(side.value) == status)
    # The choice may depend only on the two values, because the index's merge must make it too.
    return max((str(side.value), side.text) for side in present)[1]


def _as_set(key: str, *sides: Field | None) -> str:
    items = members(*(yaml_read.as_list(side and side.value) for side in sides))
    text = max(side.text for side in sides[1:] if side)
    return frontmatter.update(f"---\n{text}---\n", {key: items or None})[4:-4]


class Block(NamedTuple):
    """An entry, or prose between entries."""

    text: str
    gap: str
    """The blank space before it."""


def _timeline(base: Page, ours: Page, theirs: Page) -> str:
    """Both sides' entries, each once, with every redaction kept."""
    sides = [list(_blocks(page)) for page in (base, ours, theirs)]
    keys = [[essence(Entry(block.text)) for block in side] for side in sides]
    entries = {
        key: Entry(block.text)
        for own, side in zip(keys, sides, strict=True)
        for key, block in zip(own, side, strict=True)
    }
    originals = _originals(keys, entries)
    old, mine, other = (
        dict(zip(numbered(originals.get(key, key) for key in own), side, strict=True))
        for own, side in zip(keys, sides, strict=True)
    )

    def block(item: Item) -> Block:
        versions = [side[item] for side in (mine, other) if item in side]
        if item in old:
            versions = agree(old[item], *versions)
        return _most_redacted(item[0], versions)

    order = weave(list(old), list(mine), list(other), lambda key: _time(entries[key]))
    return "".join(found.gap + found.text for found in map(block, order))


def _tail(page: Page) -> str:
    """What follows the last entry."""
    if not page.timeline_marker:
        return "\n"
    end = page.entry_spans[-1][1] if page.entry_spans else page.timeline_marker[1]
    return page.text[end:].rstrip("\n") + "\n"


def _blocks(page: Page) -> Iterator[Block]:
    position = page.timeline_marker[1] if page.timeline_marker else 0
    for start, end in page.entry_spans:
        between = page.text[position:start]
        if text := between.strip():
            before, _, between = between.partition(text)
            yield Block(text, before)
        yield Block(page.text[start:end], between)
        position = end


def _time(entry: Entry) -> str:
    return entry.get("time") if ENTRY_START.match(f"\n{entry.text}") else ""


def _originals(keys: list[list[str]], entries: dict[str, Entry]) -> dict[str, str]:
    """The unredacted form of each entry that a side has redacted."""
    old, mine, other = map(set, keys)
    originals = {}
    for own, rest in ((mine, other), (other, mine)):
        candidates = sorted(old - own) + sorted(rest - own - old)
        for key in sorted(key for key in own - old if REDACTED in key):
            found = (whole for whole in candidates if redacts([entries[key]], entries[whole]))
            if whole := next(found, None):
                originals[key] = whole
                candidates.remove(whole)
    return originals


def _most_redacted(whole: str, versions: list[Block]) -> Block:
    """One version of an entry, without anything that either side took out."""
    best, *others = sorted(versions, key=lambda block: (-block.text.count(REDACTED), block))
    text = best.text
    for other in (other for other in others if REDACTED in other.text):
        for secret in taken_out(essence(Entry(other.text)), whole):
            # An essence has lost its quotes and line breaks, and the text has not.
            text = re.sub(
                r"""[\s"'\\]*""".join(map(re.escape, secret.replace(" ", ""))), REDACTED, text
            )
    return best._replace(text=text)
