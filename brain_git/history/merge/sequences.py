"""Merging lists, so that every clone arrives at the same order."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

from brain_git.formats.dates import parse_time
from brain_git.git.merge import agree

Item = tuple[str, int]
"""A text, and how many like it come before it."""


def members(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """Merge lists as sets: what either side removed is gone, and what they added follows."""
    if len(settled := agree(base, ours, theirs)) == 1:
        return list(settled[0])
    both = set(ours) & set(theirs)
    kept = [name for name in dict.fromkeys(base) if name in both]
    return kept + sorted({*ours, *theirs}.difference(base))


def numbered(texts: Iterable[str]) -> list[Item]:
    """Tell repeats apart, so that what was said twice stays said twice."""
    seen = Counter[str]()
    items = []
    for text in texts:
        items.append((text, seen[text]))
        seen[text] += 1
    return items


def weave(
    base: Sequence[Item], ours: Sequence[Item], theirs: Sequence[Item], time: Callable[[str], str]
) -> list[Item]:
    """Merge two logs: every new item once, and none that a side removed.

    Clocks can be wrong, so each side's order is kept even where its times run backwards.
    Time, and then text, only decide whose next item goes first.
    """
    old, both = set(base), set(ours) & set(theirs)
    left, right = (deque(i for i in side if i in both or i not in old) for side in (ours, theirs))
    woven: dict[Item, None] = {}

    def rank(side: deque[Item]) -> tuple[bool, datetime, Item]:
        # An old item waits for whatever the other side has put before it.
        return side[0] in old, instant(time(side[0][0])), side[0]

    while left and right:
        side = left if left[0] == right[0] else min(left, right, key=rank)
        woven[side.popleft()] = None
        for queue in (left, right):
            while queue and queue[0] in woven:
                queue.popleft()
    return [*woven, *(item for item in left or right if item not in woven)]


def instant(text: str) -> datetime:
    """A time for sorting. One with no offset counts as UTC: the machine's zone must not matter."""
    return parse_time(text, UTC) or datetime.min.replace(tzinfo=UTC)
