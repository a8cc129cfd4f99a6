"""Splitting code into tokens, with each number and string in one spelling.

The parser says only where comments and strings are. No name or shape of a node gets into a token.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from brain_git.code.symbols import ParsedFile
from brain_git.code.syntax import is_comment, start_of
from brain_git.code.token_commas import without_commas
from brain_git.code.token_stream import (
    SCRIPTS,
    Token,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LITERAL = re.compile(
    r"(\w+_)?string(_literal)?|char(acter)?(_literal)?|rune_literal|regex|text_block"
    r"|(here|now)doc_body|interpolated_string_expression|subshell"
)
_JOINED = ("concatenated_string", "chained_string")
_HOLES = ("interpolation", "template_substitution")
_TOKEN = r"""(?P<space>(?:\s|\\\n{comment})+) | "(?:\\.|[^"\\\n])*"
    | (?:\d|(?<![\w.)\]])\.\d)(?:[eEpP][+-]\d|\w|\.(?![.A-Za-z_]))* | [\w$]+
    {steps} | && | \|\| | \*\* | << | >> | => | -> | :: | [=!]== | [-+*/%&|^<>=!:]= | ."""


def bare_texts(source: ParsedFile, nodes: Iterable["SgNode"]) -> list[str]:
    """The tokens of some nodes as they are written, without comments and docstrings."""
    texts: list[str] = []
    for node in nodes:
        for token in scan(source, node):
            is_an_item = bool(texts) and texts[-1] in ("(", "[", "{", ",")
            is_statement = token.indent is not None and not is_an_item
            is_docstring = source.language == "python" and token.is_literal and is_statement
            if not is_docstring:
                texts.append(token.text)
    return texts


def scan(source: ParsedFile, node: "SgNode") -> Iterator[Token]:
    """The tokens of a node without its comments, each knowing whether it starts a line."""
    pattern = token_pattern(source.language)
    span = node.range()
    position = span.start.index
    indent: int | None = span.start.column
    # The pattern splits the code up to each comment or literal, and last up to the node's end.
    for special in [*_comments_and_literals(node), None]:
        limit = start_of(special) if special else span.end.index
        for match in pattern.finditer(source.text, position, limit):
            if match["space"]:
                _, line_end, margin = match[0].replace("\\\n", "").rpartition("\n")
                if line_end:
                    indent = len(margin)
            else:
                yield Token(_number(match[0]), indent, is_literal=match[0].startswith('"'))
                indent = None
        if not special:
            return
        if not is_comment(special):
            yield Token(_literal(source, special), indent, is_literal=True)
            indent = None
        position = special.range().end.index


@cache
def token_pattern(language: str) -> re.Pattern[str]:
    """The pattern of one token, or of the space between two, in a language.

    The parser does not look inside a C macro, so its strings and comments are found here.
    """
    comment = "|//.*" if language in ("c", "cpp") else ""
    steps = "" if language in ("python", "ruby", "rust") else r"| \+\+ | --"
    return re.compile(_TOKEN.format(comment=comment, steps=steps), re.VERBOSE)


def _comments_and_literals(node: "SgNode") -> Iterator["SgNode"]:
    """The comments, strings and other literals within a node, in the file's order."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        kind = node.kind()
        if kind.endswith("comment") or (kind not in _JOINED and _LITERAL.fullmatch(kind)):
            yield node
        else:
            waiting += reversed(node.named_children())


def _number(text: str) -> str:
    """A number such as `1.50`, `.5` or `0XFF` in its one spelling. Any other token stays."""
    if not re.match(r"\.?\d", text):
        return text
    decimal = re.fullmatch(r"(\d*)\.(\d*)", text)
    if decimal:
        return f"{decimal[1] or 0}.{decimal[2].rstrip('0') or 0}"
    return text.lower().replace("e+", "e")


def _literal(source: ParsedFile, node: "SgNode") -> str:
    """A literal in its one spelling.

    Where the kind of quote means nothing, that is its prefix, a double quote and its content.
    A text block loses its indent.
    """
    language = source.language
    text = _with_plain_holes(source, node)
    is_text_block = language in ("java", "csharp") and '"""' in text[:5]
    if is_text_block or node.kind().endswith("doc_body"):
        first, _, rest = text.partition("\n")
        return f"{first}\n{textwrap.dedent(rest.rstrip())}"
    quoted = re.fullmatch(r"""([A-Za-z]*)("{3}|'{3}|"|')(.*)\2""", text, re.DOTALL)
    if not quoted:
        return text
    letters, _, content = quoted.groups()
    if language == "python":
        prefix = "".join(sorted(letters.lower().replace("u", "")))
        if "r" not in prefix:
            content = _unescaped(content)
        return f'{prefix}"{content}'
    quotes_matter = re.search(r"\\[^'\"]|\$|#[{@]", content)
    if language in SCRIPTS or (language in ("ruby", "php") and not quotes_matter):
        return f'"{_unescaped(content)}'
    return text


def _with_plain_holes(source: ParsedFile, node: "SgNode") -> str:
    """A string's text, with the code that it embeds as tokens."""
    end = node.range().end.index
    position = start_of(node)
    pieces = []
    for code in _embedded_code(node):
        inside = without_commas(list(scan(source, code)), source.language)
        pieces.append(source.text[position : start_of(code)].rstrip())
        pieces.append(" ".join(token.text for token in inside))
        position = code.range().end.index
        while position < end and source.text[position].isspace():
            position += 1
    return "".join(pieces) + source.text[position:end]


def _embedded_code(string: "SgNode") -> Iterator["SgNode"]:
    """The expression in each `{...}` of a string."""
    for child in string.named_children():
        if child.kind() in _HOLES:
            inside = [one for one in child.named_children() if one.text() != "{"]
            if inside:
                yield inside[0]


def _unescaped(content: str) -> str:
    """A string's content with its quotes unescaped, and its hexadecimal escapes in lower case."""

    def plain(escape: re.Match[str]) -> str:
        if escape[1] in "'\"":
            return escape[1]
        if escape["hex"]:
            return escape[0].lower()
        return escape[0]

    return re.sub(r"\\((?P<hex>[xu][0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4})|.)", plain, content)
