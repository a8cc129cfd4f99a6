"""What the index of pages and the index of commits share: FTS5's patterns and its vocabulary."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from brain_git.store.database import IN_LIST, as_list

T = TypeVar("T")


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """The items in lists of this size, of which the last may be shorter."""
    rest = iter(items)
    batch = list(islice(rest, size))
    while batch:
        yield batch
        batch = list(islice(rest, size))


def phrase_pattern(terms: Iterable[str]) -> str:
    """A pattern that finds these terms in a row."""
    return f'"{" ".join(terms)}"'


def one_of_each(groups: Iterable[Iterable[str]]) -> str:
    """A pattern that needs a match from every group of patterns."""
    return " AND ".join(f"({' OR '.join(group)})" for group in groups)


def in_head(pattern: str) -> str:
    """A pattern that looks only at titles and labels."""
    return f"head : {pattern}"


def prefix_pattern(start: str) -> str:
    """A pattern that finds the terms that begin this way."""
    return f'"{start}" *'


class Vocabulary:
    """The terms of an index that has a `vocabulary` table."""

    _execute: Callable[..., sqlite3.Cursor]

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many rows hold each of these terms, for those that any does."""
        sql = f"SELECT term, doc FROM vocabulary WHERE term {IN_LIST}"
        return dict(self._execute(sql, [as_list(terms)]))

    def frequencies_from(self, letter: str) -> dict[str, int]:
        """How many rows hold each term that begins with a letter."""
        sql = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ?"
        return dict(self._execute(sql, [letter, chr(ord(letter) + 1)]))
