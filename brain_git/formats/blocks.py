"""A generated block between two markers, in a file that is otherwise someone's own."""

import re
from typing import NamedTuple

from brain_git.errors import FormatError
from brain_git.formats.text import in_style_of, line_at


class Block(NamedTuple):
    begin: str
    end: str

    def span(self, text: str) -> tuple[int, int] | None:
        """Where the block is, markers included. A marker counts only at the start of a line."""
        starts, stops = (
            [
                found.start(1)
                for found in re.finditer(rf"(?m)^\ufeff?[ \t]*({re.escape(mark)})", text)
            ]
            for mark in self
        )
        if not starts and not stops:
            return None
        if len(starts) != 1 or len(stops) != 1 or stops < starts:
            raise FormatError(
                "the markers of a generated block are not one pair",
                f"leave one {self.begin} followed by one {self.end}, or remove them all",
                line_at(text, max(starts + stops)),
            )
        return starts[0], stops[0] + len(self.end)

    def put(self, text: str, body: str) -> str:
        """The text with `body` in the block, which is appended if there was none."""
        block = f"{self.begin}\n{body}\n{self.end}"
        if span := self.span(text):
            return text[: span[0]] + in_style_of(text, block) + text[span[1] :]
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return text + in_style_of(text, f"{gap}{block}\n")
