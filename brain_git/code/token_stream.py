"""One token of code, and going through a list of them."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

SCRIPTS = ("javascript", "typescript", "tsx")

PAIRS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = (")", "]", "}")

INFIX = {"in", "is", "as", "instanceof", "satisfies"}
LEADERS = {"return", "yield", "throw", "assert", "del", "elif", "with", "except"}
_OTHER_KEYWORDS = "and or not if else for while await lambda raise"
KEYWORDS = INFIX | LEADERS | set(_OTHER_KEYWORDS.split())


class Token(NamedTuple):
    text: str
    indent: int | None = None
    """Its column, if it is the first on its line."""
    is_literal: bool = False

    @property
    def is_word(self) -> bool:
        """Whether it is a name, a keyword, a number or a string, and no sign."""
        return self.is_literal or self.text[:1].isalnum() or self.text[:1] in ("_", "$")

    @property
    def ends_operand(self) -> bool:
        """Whether an expression can end with it."""
        return self.text in CLOSERS or (self.is_word and self.text not in KEYWORDS)


END = Token(";")


def nested(code: Iterable[Token]) -> Iterator[tuple[Token, str]]:
    """Each token with the innermost bracket that is open before it, or else an empty string."""
    opened: list[str] = []
    for token in code:
        yield token, opened[-1] if opened else ""
        if token.text in PAIRS:
            opened.append(token.text)
        elif token.text in CLOSERS and opened:
            opened.pop()


def with_next(code: list[Token]) -> Iterator[tuple[Token, Token]]:
    """Each token with the one after it. A `;` follows the last."""
    return pairwise([*code, END])
