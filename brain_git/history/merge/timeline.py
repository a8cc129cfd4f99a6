"""Merging timelines: both sides' new entries, each once, and every redaction kept."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.formats.page import Page
from brain_git.formats.sameness import REDACTED, essence, redacts
from brain_git.formats.timeline import ENTRY_START, Entry
from brain_git.git.merge import agree
from brain_git.history.merge.prose import taken_out
from brain_git.history.merge.sequences import Item, numbered, weave


class Block(NamedTuple):
    """An entry, or prose between entries."""

    text: str
    gap: str
    """The blank space before it."""


def merge(base: Page, ours: Page, theirs: Page) -> str:
    """What goes between the timeline's marker and the end of its last entry."""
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


def tail(page: Page) -> str:
    """What follows the last entry."""
    if not page.timeline_marker:
        return "\n"
    end = page.entry_spans[-1][1] if page.entry_spans else page.timeline_marker[1]
    return page.text[end:].rstrip("\n") + "\n"


def _blocks(page: Page) -> Iterator[Block]:
    position = page.timeline_marker[1] if page.timeline_marker else 0
    for start, end in page.entry_spans:
        between = page.text[position:start]
        if prose := between.strip():
            before, _, between = between.partition(prose)
            yield Block(prose, before)
        yield Block(page.text[start:end], between)
        position = end


def _time(entry: Entry) -> str:
    return entry.get("time") if ENTRY_START.match(f"\n{entry.text}") else ""


def _originals(keys: list[list[str]], entries: dict[str, Entry]) -> dict[str, str]:
    """For each entry that a side has redacted, what it says where it has not been."""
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
