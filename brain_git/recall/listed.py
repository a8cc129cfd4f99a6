"""What every answer that lists pages says of each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Listed:
    id: str
    title: str
    category: str
    """For what is not a page: `root`, `diary`, `guide` or `skill`."""
    status: str
    tags: list[str]
    path: str
