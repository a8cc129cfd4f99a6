"""The `Brain-...` trailers, in which a commit records what git brain did.

A new trailer is one more `Key`. `Record.add` writes it, and `Record.values` reads it.
"""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from brain_git.formats.text import one_line


class Key(StrEnum):
    OPERATION = "Brain-Op"
    """The command that made the commit."""
    PAGE = "Brain-Page"
    SKILL = "Brain-Skill"
    SOURCE = "Brain-Source"
    """Where the page's news, or the skill, on the line before came from."""
    UNDOES = "Brain-Undoes"
    """The commit that an `undo` took back."""
    UNCOMMITTED = "Brain-Uncommitted"
    """How many files had uncommitted edits that the write took in or replaced."""
    OVERRIDE = "Brain-Override"
    """A person's reason for letting a breach of the history rule stand."""


_KEYS_BY_LOWER_CASE = {key.lower(): key for key in Key}


class Trailer(NamedTuple):
    key: Key
    value: str


class Record:
    """Our trailers of one change or commit, in the order in which they are written."""

    def __init__(
        self,
        operation: str | None = None,
        *,
        pages: Iterable[str] = (),
        skills: Iterable[str] = (),
        source: str | None = None,
    ) -> None:
        self.trailers: list[Trailer] = []
        self.add(Key.OPERATION, operation)
        self.add(Key.PAGE, *pages)
        self.add(Key.SKILL, *skills)
        self.add(Key.SOURCE, source)

    @classmethod
    def parse(cls, pairs: Iterable[tuple[str, str]]) -> "Record":
        """Pick ours from a commit's keys and values. As in git, a key's letter case is free."""
        record = cls()
        for name, value in pairs:
            key = _KEYS_BY_LOWER_CASE.get(name.lower())
            if key:
                record.add(key, value)
        return record

    @property
    def operation(self) -> str | None:
        """The command that made the commit, or None if it was made by hand."""
        operations = self.operations
        return operations[0] if operations else None

    @property
    def operations(self) -> list[str]:
        """Every command that had a part in the commit."""
        return self.values(Key.OPERATION)

    @property
    def pages(self) -> list[str]:
        return self.values(Key.PAGE)

    @property
    def skills(self) -> list[str]:
        return self.values(Key.SKILL)

    def values(self, *keys: Key) -> list[str]:
        """The values of the trailers that have one of these keys."""
        return [value for key, value in self.trailers if key in keys]

    def add(self, key: Key, *values: str | None) -> None:
        """Append one trailer for each value that is not empty."""
        self.trailers += [Trailer(key, value) for value in values if value]

    def extend(self, other: "Record") -> None:
        """Append all the trailers of another record."""
        self.trailers += other.trailers

    def only(self, *keys: Key) -> "Record":
        """A copy with just the trailers that have one of these keys."""
        copy = Record()
        copy.trailers += [trailer for trailer in self.trailers if trailer.key in keys]
        return copy

    def without(self, unwanted: Key) -> "Record":
        """A copy without the trailers that have this key."""
        return self.only(*(key for key in Key if key != unwanted))

    def lines(self) -> list[str]:
        """The trailers as lines of a commit message, each once."""
        lines = [f"{key}: {one_line(value)}" for key, value in self.trailers]
        return list(dict.fromkeys(lines))


def operation_pattern(operation: str, *, quoted: bool = False) -> str:
    """The pattern with which `git log --grep` finds the commits of a command.

    With `quoted`, it also finds a squash, which indents the messages that it replaces.
    """
    if quoted:
        return f"^ *{Key.OPERATION}: {operation} *$"
    return f"^{Key.OPERATION}: {operation}$"


def quoted_value(message: str, key: Key) -> str | None:
    """The first value of a trailer anywhere in a message, even where a squash has indented it."""
    match = re.search(rf"^ *{key}: *(\S.*)", message, re.M | re.I)
    return match[1] if match else None


def quotes_operation(message: str, operation: str, page: str) -> bool:
    """Whether a message, such as a squash's, holds the record of this command on this page."""
    pattern = rf"^ *{Key.OPERATION}: {re.escape(operation)}\s+{Key.PAGE}: {re.escape(page)}\s*$"
    return bool(re.search(pattern, message, re.M))
