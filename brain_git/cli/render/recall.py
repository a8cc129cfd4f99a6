"""How the recall commands print a page."""

import re
from collections.abc import Sequence

from brain_git.cli import output
from brain_git.cli.output import Piece, Styled
from brain_git.formats.text import one_line

_SHOWN = 5


def heading(id: str, title: str, *marks: str) -> None:
    """A page's first line. A mark is something that the reader must not miss."""
    name = f"  {one_line(title, 100)}" if title != id else ""
    flags = [Styled(f"  [{one_line(mark)}]", "yellow") for mark in marks if mark]
    output.line(Styled(one_line(id), "cyan"), Styled(name, "bold"), *flags)


def highlighted(text: str, words: Sequence[str]) -> list[Piece]:
    if not words:
        return [text]
    either = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    parts = re.split(f"({either})", text)
    return [Styled(part, "green") if n % 2 else part for n, part in enumerate(parts)]


def some(items: Sequence[str]) -> list[str]:
    """The first few items, each on one line, and how many more there are."""
    more = [f"and {len(items) - _SHOWN:,} more"] if items[_SHOWN:] else []
    return [one_line(item) for item in items[:_SHOWN]] + more
