"""What every answer that lists pages says of each."""

from dataclasses import dataclass

from brain_git.catalog.rows import Row
from brain_git.pages.reading import PageInfo


@dataclass(frozen=True)
class Listed:
    id: str
    title: str
    category: str
    """For what is not a page: `root`, `diary`, `guide` or `skill`."""
    status: str
    tags: list[str]
    path: str


def info(row: Row) -> PageInfo:
    return PageInfo(row.id, row.title, row.category, row.status, row.tag_list, row.path)
