"""Merging lists, so that every clone arrives at the same order."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from brain_git.formats.dates import parse_time
from brain_git.git.merge import agree


class Item(NamedTuple):
    text: str
    repeat: int
    """How many like it come before it."""


def members(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """Merge lists as sets: what either side removed is gone, and what they added follows."""
    settled = agree(base, ours, theirs)
    if len(settled) == 1:
        return list(settled[0])
    both = set(ours) & set(theirs)
    kept = [name for name in dict.fromkeys(base) if name in both]
    return kept + sorted({*ours, *theirs}.difference(base))


def numbered(texts: Iterable[str]) -> list[Item]:
    """Tell repeats apart, so that what was said twice stays said twice."""
    seen = Counter[str]()
    items = []
    for text in texts:
        items.append(Item(text, seen[text]))
        seen[text] += 1
    return items


def weave(
    base: Sequence[Item], ours: Sequence[Item], theirs: Sequence[Item], time: Callable[[str], str]
) -> list[Item]:
    """Merge two logs: every new item once, and none that a side removed.

    Clocks can be wrong, so each side's order is kept even where its times run backwards.
    Time, and then text, only decide whose next item goes first.
    """
    old = set(base)
    removed = old - (set(ours) & set(theirs))
    left = deque(item for item in ours if item not in removed)
    right = deque(item for item in theirs if item not in removed)
    woven: dict[Item, None] = {}

    def rank(side: deque[Item]) -> tuple[bool, datetime, Item]:
        # An old item waits for whatever the other side has put before it.
        first = side[0]
        return first in old, instant(time(first.text)), first

    while left and right:
        side = left if left[0] == right[0] else min(left, right, key=rank)
        woven[side.popleft()] = None
        for queue in (left, right):
            while queue and queue[0] in woven:
                queue.popleft()
    rest = [item for item in (*left, *right) if item not in woven]
    return [*woven, *rest]


def instant(text: str) -> datetime:
    """A time for sorting. One with no offset counts as UTC: the machine's zone must not matter."""
    return parse_time(text, UTC) or datetime.min.replace(tzinfo=UTC)
