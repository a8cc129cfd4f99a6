"""Long work reports here, and whoever owns a terminal may listen."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str, int, int], None]
"""Called with a label, the steps done and their total. Equal counts mean that it is over."""

listeners: list[Listener] = []

last_chance: ContextVar[Callable[[], None]] = ContextVar("last_chance", default=lambda: None)
"""Called just before a write lands. A caller that has given up meanwhile raises from it."""


def track(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield the items, telling the listeners how far along they are."""
    try:
        for done, item in enumerate(items):
            for listener in listeners:
                listener(label, done, total)
            yield item
    finally:
        for listener in listeners:
            listener(label, total, total)
