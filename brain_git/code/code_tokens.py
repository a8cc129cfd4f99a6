"""A symbol's code as tokens, without all that a formatter or a comment can change, and its digest.

Pages store these digests, so the tokens of given code must never change: neither here, nor in the
`token*.py` files.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from brain_git.code.symbol_reach import OPTIONAL_SEMICOLONS, ReachedCode, reach
from brain_git.code.symbols import ParsedFile
from brain_git.code.token_commas import without_commas
from brain_git.code.token_parentheses import without_parentheses
from brain_git.code.token_scan import scan, token_pattern
from brain_git.code.token_stream import (
    CLOSERS,
    END,
    SCRIPTS,
    Token,
    nested,
    with_next,
)
from brain_git.formats.text import digest

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LAST_ONE_WINS = ("python", "javascript", "ruby")
_PYTHON_BLOCK = re.compile("async|case|class|def|elif|else|except|finally|for|if|try|while|with")


def fingerprint(source: ParsedFile, name: str) -> str | None:
    """A digest of a name's definitions and of all in their reach. None if it is not defined."""
    defined = definitions_digest(source, name)
    if not defined:
        return None
    around = reach(source, name)
    codes = [_spelled(source, part) for part in around.parts]
    if source.language not in _LAST_ONE_WINS:
        codes.sort()
    codes += sorted(_spelled(source, part) for part in around.in_functions)
    codes += [_plain_tokens(source, span) for span in around.cut_off]
    if not codes:
        return defined
    return _digest([defined, *codes])


def _digest(codes: list[str]) -> str:
    """A short digest of some texts, in their order."""
    return digest("\0\0".join(codes).encode(errors="replace"))[:16]


def _spelled(source: ParsedFile, part: ReachedCode) -> str:
    """A part's fact and tokens, as one text."""
    texts = [part.fact]
    for node in part.nodes:
        texts += tokens(source, [node])
    return "\0".join(texts)


def _plain_tokens(source: ParsedFile, lines: range) -> str:
    """The tokens of lines that the parser could not read, found without it."""
    text = "\n".join(source.text.split("\n")[lines.start : lines.stop])
    found = token_pattern(source.language).finditer(text)
    return "\0".join(match[0] for match in found if not match["space"])


def definitions_digest(source: ParsedFile, name: str) -> str | None:
    """A digest of the tokens of every definition of a name. None if there is none."""
    codes = ["\0".join(tokens(source, symbol.nodes)) for symbol in source.named(name)]
    if source.language not in _LAST_ONE_WINS:
        codes.sort()
    return _digest(codes) if codes else None


def tokens(source: ParsedFile, nodes: Iterable["SgNode"]) -> list[str]:
    """The tokens of some nodes, spelled the same however the code is formatted."""
    language = source.language
    code: list[Token] = []
    for node in nodes:
        code += scan(source, node)
    if language == "python":
        code = _python_statements(_joined_strings(code))
    elif language == "ruby":
        code = _ruby_statements(code)
    code = without_commas(code, language)
    code = without_parentheses(code, language)
    if language in OPTIONAL_SEMICOLONS:
        code = list(_without_semicolons(code))
    if language in SCRIPTS:
        code = list(_without_script_styles(code))
    texts = []
    for token in code:
        if token.text == ">>":
            texts += [">", ">"]  # `A<B<C>>` may also be spelled `A<B<C> >`.
        else:
            texts.append(token.text)
    return texts


def _joined_strings(code: list[Token]) -> list[Token]:
    """The tokens with neighbouring strings made one, since Python reads `"a" "b"` as `"ab"`."""
    kept: list[Token] = []
    for token, bracket in nested(code):
        starts_statement = token.indent is not None and not bracket
        follows_string = bool(kept) and kept[-1].is_literal
        if token.is_literal and follows_string and not starts_statement:
            joined = _joined(kept[-1].text, token.text)
            if joined:
                kept[-1] = kept[-1]._replace(text=joined)
                continue
        kept.append(token)
    return kept


def _joined(first: str, second: str) -> str | None:
    """Two Python strings, as `_literal` spells them, as one. None if their prefixes clash."""
    parts = [first.partition('"'), second.partition('"')]
    common_prefix = max(prefix for prefix, _, _ in parts)
    joined = f'{common_prefix}"'
    for prefix, _, content in parts:
        if prefix == common_prefix:
            joined += content
        elif f"f{prefix}" == common_prefix:
            joined += content.replace("{", "{{").replace("}", "}}")
        else:
            return None
    return joined


def _python_statements(code: list[Token]) -> list[Token]:
    """Each statement after its depth and before a `;`, however it is indented. No docstrings."""
    kept = []
    for depth, words in _split_statements(code):
        texts = [word.text for word in words]
        is_docstring = len(texts) == 1 and texts[0].startswith(('"', 'r"'))
        if not words or is_docstring:
            continue
        if texts[0] == "class" and texts[-3:] == ["(", ")", ":"]:
            del words[-3:-1]
        kept += [Token(str(depth)), END, *words, END]
    return kept


def _split_statements(code: list[Token]) -> list[tuple[int, list[Token]]]:
    """Python's statements, each with the number of blocks that it is in."""
    statements: list[tuple[int, list[Token]]] = []
    columns: list[int] = []
    depth = 0
    is_open = False
    for token, bracket in nested(code):
        if token.indent is not None and not bracket:
            columns = [column for column in columns if column < token.indent]
            columns.append(token.indent)
            depth = len(columns)
            is_open = False
        if not is_open:
            statements.append((depth, []))
            is_open = True
        if token.text == ";" and not bracket:
            is_open = False
            continue
        _, words = statements[-1]
        words.append(token._replace(indent=None))
        if token.text == ":" and not bracket and _PYTHON_BLOCK.fullmatch(words[0].text):
            depth += 1
            is_open = False
    return statements


def _ruby_statements(code: list[Token]) -> list[Token]:
    """The tokens with one `;` between statements. A line ends one unless it plainly goes on."""
    kept = [END]
    for token, bracket in nested(code):
        is_whole = kept[-1].is_word or kept[-1].text in (*CLOSERS, "?", "!")
        goes_on = bracket in ("(", "[") or token.text in (".", "&", *CLOSERS)
        if token.indent is not None and is_whole and not goes_on:
            kept.append(END)
        if token.text != ";" or kept[-1].text != ";":
            kept.append(token)
    return kept[1:]


def _without_semicolons(code: list[Token]) -> Iterator[Token]:
    """Drop semicolons but those of a `for`, and put one after a `return` that returns nothing."""
    for (token, bracket), (_, after) in zip(nested(code), with_next(code), strict=True):
        if token.text != ";" or bracket == "(":
            yield token
        ends_here = after.text in (";", "}") or after.indent is not None
        if token.text == "return" and ends_here:
            yield END


def _without_script_styles(code: list[Token]) -> Iterator[Token]:
    """Drop the quotes of a key, the bar that leads a union, and JSX's `{" "}`."""
    texts = [token.text for token in code]
    jsx_spaces: set[int] = set()
    for number in range(len(texts)):
        if texts[number : number + 3] == ["{", '" ', "}"]:
            jsx_spaces.update(range(number, number + 3))
    padded = ["", *texts, ""]
    for number, token in enumerate(code):
        before, text, after = padded[number : number + 3]
        is_key = before in ("{", ",") and after == ":"
        leads_union = text == "|" and before in ("=", ":", "(", "<", ",")
        if is_key and text.startswith('"') and text[1:].isidentifier():
            yield Token(text[1:])
        elif number not in jsx_spaces and not leads_union:
            yield token
