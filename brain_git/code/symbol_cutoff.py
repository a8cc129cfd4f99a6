"""The lines that may belong to a symbol, though a parser that met an error left them out."""

import re
from functools import lru_cache

from brain_git.code.symbols import ParsedFile, Symbol

_NO_CODE = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""")


def lines_cut_off(source: ParsedFile, symbol: Symbol) -> list[range]:
    """In a file with errors, the lines around a symbol that its brackets or indents give it."""
    if not source.errors:
        return []
    above = range(_likely_start(source, symbol), symbol.first - 1)
    below = range(symbol.last, _likely_end(source, symbol))
    return [span for span in (above, below) if span]


def _likely_start(source: ParsedFile, symbol: Symbol) -> int:
    """The line, from 0, at which a symbol starts if unparsed lines just above it belong to it."""
    code = _bare_lines(source)
    error_lines = {error.range().end.line for error in source.errors}
    start = symbol.first - 1
    while start - 1 in error_lines and not code[start - 1].rstrip().endswith((";", "}")):
        start -= 1
    return start


def _likely_end(source: ParsedFile, symbol: Symbol) -> int:
    """The line, from 1, at which a symbol ends to judge by brackets and indents alone."""
    code = _bare_lines(source)
    first = symbol.node.range().start.line
    margin = _indent(code[first])
    depth = sum(map(_opened, code[first : symbol.last]))
    end = symbol.last
    for number in range(symbol.last, len(code)):
        line = code[number].strip()
        is_directive_or_label = re.match(r"#|\w+:$", line)
        if not line or (depth <= 0 and is_directive_or_label):
            continue
        is_inside = depth > 0 or _indent(code[number]) > margin
        # A `}` at the margin of a whole symbol closes something around it.
        own_brackets = "{})]" if end > symbol.last else "{"
        is_own_bracket = _indent(code[number]) == margin and line[0] in own_brackets
        if not (is_inside or is_own_bracket):
            break
        depth += _opened(line)
        end = number + 1
    return end


@lru_cache(maxsize=8)
def _bare_lines(source: ParsedFile) -> list[str]:
    """The file's lines without comments and the content of strings, where brackets mean nothing."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n") if found[0].startswith("/") else '""'

    return _NO_CODE.sub(blank, source.text).split("\n")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _opened(line: str) -> int:
    """How many more brackets a line opens than it closes."""
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
