"""A generated block between two markers, in a file that is otherwise someone's own."""

from typing import NamedTuple

from brain_git.errors import FormatError
from brain_git.formats.text import in_style_of, line_at


class Block(NamedTuple):
    begin: str
    end: str

    def span(self, text: str) -> tuple[int, int] | None:
        """Where the block is, markers included."""
        start, stop = text.find(self.begin), text.find(self.end)
        if start < 0 and stop < 0:
            return None
        if text.count(self.begin) != 1 or text.count(self.end) != 1 or stop < start:
            raise FormatError(
                "the markers of a generated block are not one pair",
                f"leave one {self.begin} followed by one {self.end}, or remove them all",
                line_at(text, max(start, stop)),
            )
        return start, stop + len(self.end)

    def put(self, text: str, body: str) -> str:
        """The text with `body` in the block, which is appended if there was none."""
        block = f"{self.begin}\n{body}\n{self.end}"
        if span := self.span(text):
            return text[: span[0]] + in_style_of(text, block) + text[span[1] :]
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return text + in_style_of(text, f"{gap}{block}\n")
