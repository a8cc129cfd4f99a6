"""The definitions that a change to a file touches."""

from collections.abc import Iterable
from typing import NamedTuple

from brain_git.code import symbols, syntax
from brain_git.code.symbol_changes import function_around
from brain_git.code.symbols import Symbol


class Touched(NamedTuple):
    """A definition with changed lines in it."""

    name: str
    first: int
    last: int
    is_function: bool


def definitions(path: str, text: str, lines: Iterable[int]) -> list[Touched]:
    """The innermost definition around each of these lines, once.

    What is defined within a function counts as that function. Empty for a file with no parser.
    """
    source = symbols.parse(path, text.encode(errors="replace"))
    if not source:
        return []
    spans = [_as_touched(symbol) for symbol in source.symbols if not function_around(symbol.node)]
    touched = []
    for line in lines:
        around = [span for span in spans if span.first <= line <= span.last]
        if around:
            touched.append(min(around, key=lambda span: span.last - span.first))
    return list(dict.fromkeys(touched))


def _as_touched(symbol: Symbol) -> Touched:
    is_function = not symbol.is_value and syntax.role_of(symbol.node.kind()) != "type"
    return Touched(symbol.name, symbol.first, symbol.last, is_function)
