"""A symbol's code as tokens, without all that a formatter or a comment can change.

Pages store a digest of these tokens, so what they are for given code must never change. The parser
says only where comments and strings are. No name or shape of its nodes gets into a token.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code.symbol_reach import OPTIONAL_SEMICOLONS, Part, reach
from brain_git.code.symbols import Source
from brain_git.formats.text import digest

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_SCRIPTS = ("javascript", "typescript", "tsx")
_BARE_CONDITIONS = ("python", "ruby", "go", "rust")
_LAST_ONE_WINS = ("python", "javascript", "ruby")

_LITERAL = re.compile(
    r"(\w+_)?string(_literal)?|char(acter)?(_literal)?|rune_literal|regex|text_block"
    r"|(here|now)doc_body|interpolated_string_expression|subshell"
)
_JOINED = ("concatenated_string", "chained_string")
_HOLES = ("interpolation", "template_substitution")
_TOKEN = r"""(?P<space>(?:\s|\\\n{comment})+) | "(?:\\.|[^"\\\n])*"
    | (?:\d|(?<![\w.)\]])\.\d)(?:[eEpP][+-]\d|\w|\.(?![.A-Za-z_]))* | [\w$]+
    {steps} | && | \|\| | \*\* | << | >> | => | -> | :: | [=!]== | [-+*/%&|^<>=!:]= | ."""
_PAIRS = {"(": ")", "[": "]", "{": "}"}
_CLOSERS = (")", "]", "}")
_LIST_ENDS = {"python": ";=", "java": ";", "kotlin": ";", "rust": "{"}
"""What else than a closing bracket may follow a trailing comma."""

# How tightly an operator binds, where all the languages agree.
_LEVELS = ("|| or", "&& and", "not", "== != === !== < > <= >=", "+ -", "* / %", "**")
_BINDING = {sign: n for n, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_COMPARISON, _POWER, _ATOM = _BINDING["=="], _BINDING["**"], len(_LEVELS) + 1
_INFIX = {"in", "is", "as", "instanceof", "satisfies"}
_LEADERS = {"return", "yield", "throw", "assert", "del", "elif", "with", "except"}
_OTHER_KEYWORDS = "and or not if else for while await lambda raise"
_KEYWORDS = _INFIX | _LEADERS | set(_OTHER_KEYWORDS.split())
# Between one of each of these, an expression of any kind stands whole.
_OPENS_SLOT = {*_PAIRS, *_LEADERS, *"=,;:?", "+=", "-=", "*=", "/=", "|=", ":=", "=>"}
_ENDS_SLOT = {*_CLOSERS, ",", ";", ":"}
_PYTHON_BLOCK = re.compile("async|case|class|def|elif|else|except|finally|for|if|try|while|with")


class Token(NamedTuple):
    text: str
    indent: int | None = None
    """Its column, if it is the first on its line."""
    is_literal: bool = False

    @property
    def is_word(self) -> bool:
        return self.is_literal or self.text[:1].isalnum() or self.text[:1] in ("_", "$")

    @property
    def ends_operand(self) -> bool:
        return self.text in _CLOSERS or (self.is_word and self.text not in _KEYWORDS)


_END = Token(";")


def fingerprint(source: Source, name: str) -> str | None:
    """A digest of a name's definitions and of all in their reach. None if it is not defined."""
    defined = definitions_digest(source, name)
    if not defined:
        return None
    found = reach(source, name)
    codes = [_spelled(source, part) for part in found.parts]
    if source.language not in _LAST_ONE_WINS:
        codes.sort()
    codes += sorted(_spelled(source, part) for part in found.in_functions)
    codes += [_plain_tokens(source, span) for span in found.cut_off]
    if not codes:
        return defined
    return digest("\0\0".join([defined, *codes]).encode(errors="replace"))[:16]


def _spelled(source: Source, part: Part) -> str:
    found = [token for node in part.nodes for token in tokens(source, [node])]
    return "\0".join([part.fact, *found])


def _plain_tokens(source: Source, lines: range) -> str:
    """The tokens of lines that the parser could not read, found without it."""
    text = "\n".join(source.text.split("\n")[lines.start : lines.stop])
    found = _token_pattern(source.language).finditer(text)
    return "\0".join(match[0] for match in found if not match["space"])


def definitions_digest(source: Source, name: str) -> str | None:
    """A digest of the tokens of every definition of a name. None if there is none."""
    codes = ["\0".join(tokens(source, symbol.nodes)) for symbol in source.named(name)]
    if source.language not in _LAST_ONE_WINS:
        codes.sort()
    return digest("\0\0".join(codes).encode(errors="replace"))[:16] if codes else None


def tokens(source: Source, nodes: Iterable["SgNode"]) -> list[str]:
    language = source.language
    found = [token for node in nodes for token in _scan(source, node)]
    if language == "python":
        found = _python_statements(_joined_strings(found))
    elif language == "ruby":
        found = list(_ruby_statements(found))
    found = _without_parentheses(_without_commas(found, language), language)
    if language in OPTIONAL_SEMICOLONS:
        found = list(_without_semicolons(found))
    if language in _SCRIPTS:
        found = list(_without_script_styles(found))
    # `A<B<C>>` may also be spelled `A<B<C> >`.
    return [text for token in found for text in (">>" if token.text == ">>" else [token.text])]


def _scan(source: Source, node: "SgNode") -> Iterator[Token]:
    """The tokens of a node, each knowing whether it starts a line."""
    text, span = source.text, node.range()
    pattern = _token_pattern(source.language)
    position, indent = span.start.index, span.start.column
    starts_line = True
    for special in [*_comments_and_literals(node), None]:
        limit = special.range().start.index if special else span.end.index
        for match in pattern.finditer(text, position, limit):
            if not match["space"]:
                yield Token(_number(match[0]), indent if starts_line else None, match[0][0] == '"')
                starts_line = False
            elif "\n" in (space := match[0].replace("\\\n", "")):
                starts_line, indent = True, len(space.rpartition("\n")[2])
        if special and "comment" not in special.kind():
            yield Token(_literal(source, special), indent if starts_line else None, True)
            starts_line = False
        position = special.range().end.index if special else limit


@cache
def _token_pattern(language: str) -> re.Pattern[str]:
    """The parser does not look inside a C macro, so its strings and comments are found here."""
    comment = "|//.*" if language in ("c", "cpp") else ""
    steps = "" if language in ("python", "ruby", "rust") else r"| \+\+ | --"
    return re.compile(_TOKEN.format(comment=comment, steps=steps), re.VERBOSE)


def _comments_and_literals(node: "SgNode") -> Iterator["SgNode"]:
    waiting = [node]
    while waiting:
        kind = (node := waiting.pop()).kind()
        if kind.endswith("comment") or (kind not in _JOINED and _LITERAL.fullmatch(kind)):
            yield node
        else:
            waiting += reversed(node.named_children())


def _number(text: str) -> str:
    """`1.50`, `.5`, `1.` and `0XFF` as formatters spell them. Any other token stays."""
    if not re.match(r"\.?\d", text):
        return text
    if decimal := re.fullmatch(r"(\d*)\.(\d*)", text):
        return f"{decimal[1] or 0}.{decimal[2].rstrip('0') or 0}"
    return text.lower().replace("e+", "e")


def _literal(source: Source, node: "SgNode") -> str:
    """A string as its prefix, a double quote and its content, where the kind of quote is free."""
    language, text = source.language, _with_plain_holes(source, node)
    quoted = re.fullmatch(r"""([A-Za-z]*)("{3}|'{3}|"|')(.*)\2""", text, re.DOTALL)
    if language == "python" and quoted:
        prefix = "".join(sorted(quoted[1].lower().replace("u", "")))
        return f'{prefix}"{quoted[3] if "r" in prefix else _unescaped(quoted[3])}'
    if node.kind().endswith("doc_body") or (language in ("java", "csharp") and '"""' in text[:5]):
        first, _, rest = text.partition("\n")
        return f"{first}\n{textwrap.dedent(rest.rstrip())}"
    if quoted and language in _SCRIPTS:
        return f'"{_unescaped(quoted[3])}'
    if quoted and language in ("ruby", "php") and not re.search(r"\\[^'\"]|\$|#[{@]", quoted[3]):
        return f'"{_unescaped(quoted[3])}'
    return text


def _with_plain_holes(source: Source, node: "SgNode") -> str:
    """A string's text, with the code that it embeds as tokens."""
    span, pieces = node.range(), []
    position = span.start.index
    for hole in (child for child in node.named_children() if child.kind() in _HOLES):
        for code in [one for one in hole.named_children() if one.text() != "{"][:1]:
            inside = _without_commas(list(_scan(source, code)), source.language)
            pieces.append(source.text[position : code.range().start.index].rstrip())
            pieces.append(" ".join(token.text for token in inside))
            position = code.range().end.index
            position += len(gap := source.text[position : span.end.index]) - len(gap.lstrip())
    return "".join(pieces) + source.text[position : span.end.index]


def _unescaped(content: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        return escape[1] if escape[1] in "'\"" else escape[0].lower() if escape[2] else escape[0]

    return re.sub(r"\\(([xu][0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4})|.)", plain, content)


def _nested(found: Iterable[Token]) -> Iterator[tuple[Token, str]]:
    """Each token with the innermost bracket that is open before it."""
    opened = [""]
    for token in found:
        yield token, opened[-1]
        if token.text in _PAIRS:
            opened.append(token.text)
        elif token.text in _CLOSERS and opened[1:]:
            opened.pop()


def _joined_strings(found: list[Token]) -> list[Token]:
    """Python reads `"a" "b"` as `"ab"`."""
    kept: list[Token] = []
    for token, bracket in _nested(found):
        if kept and kept[-1].is_literal and token.is_literal and (bracket or token.indent is None):
            parts = [one.text.partition('"')[::2] for one in (kept[-1], token)]
            prefix = max(own for own, _ in parts)
            if all(own == prefix or f"f{own}" == prefix for own, _ in parts):
                text = "".join(
                    t if own == prefix else re.sub("[{}]", r"\g<0>" * 2, t) for own, t in parts
                )
                kept[-1] = kept[-1]._replace(text=f'{prefix}"{text}')
                continue
        kept.append(token)
    return kept


def _python_statements(found: list[Token]) -> list[Token]:
    """Each statement after its depth and before a `;`, however it is indented. No docstrings."""
    statements: list[tuple[int, list[Token]]] = []
    columns: list[int] = []
    depth, is_open = 0, False
    for token, bracket in _nested(found):
        if token.indent is not None and not bracket:
            columns = [*(column for column in columns if column < token.indent), token.indent]
            depth, is_open = len(columns), False
        if not is_open:
            statements.append((depth, []))
        words = statements[-1][1]
        is_open = bool(bracket) or token.text != ";"
        words += [token._replace(indent=None)] * is_open
        if token.text == ":" and not bracket and _PYTHON_BLOCK.fullmatch(words[0].text):
            depth, is_open = depth + 1, False
    kept = []
    for depth, words in statements:
        if words and not (len(words) == 1 and re.match('r?"', words[0].text)):
            if words[0].text == "class" and [word.text for word in words[-3:]] == ["(", ")", ":"]:
                del words[-3:-1]
            kept += [Token(str(depth)), _END, *words, _END]
    return kept


def _ruby_statements(found: list[Token]) -> Iterator[Token]:
    """A line's end parts statements, unless the line plainly goes on."""
    before = _END
    for token, bracket in _nested(found):
        is_whole = before.is_word or before.text in (*_CLOSERS, "?", "!")
        goes_on = bracket in ("(", "[") or token.text in (".", "&", *_CLOSERS)
        if token.indent is not None and is_whole and not goes_on:
            yield (before := _END)
        if not token.text == before.text == ";":
            yield (before := token)


def _without_commas(found: list[Token], language: str) -> list[Token]:
    """Drop trailing commas, but for the one that makes a tuple of one item."""
    kept: list[Token] = []
    lone = [False]  # For each open bracket: would its first comma make a tuple?
    for token, after in zip(found, [*found[1:], _END], strict=False):
        before = kept[-1] if kept else _END
        if token.text in _PAIRS:
            is_call = before.ends_operand or before.text in (">", "!")
            is_index = language == "python" and token.text == "[" and is_call
            is_tuple = language in ("python", "rust") and token.text == "(" and not is_call
            lone.append(is_index or is_tuple)
        elif token.text in _CLOSERS and lone[1:]:
            lone.pop()
        elif token.text in (";", "=") and not lone[1:]:
            lone = [language == "python"]
        elif token.text == ",":
            is_needed, lone[-1] = lone[-1] or before.text in (",", "["), False
            is_last = after.text in (*_CLOSERS, ">", ">>", *_LIST_ENDS.get(language, ""))
            if (is_last or (language == "rust" and before.text == "}")) and not is_needed:
                continue
        kept.append(token)
    return kept


def _without_parentheses(found: list[Token], language: str) -> list[Token]:
    """Drop the parentheses that change nothing, from the inside out."""
    kept: list[Token] = [_END, _END]
    opened: list[int] = []
    for token, after in zip(found, [*found[1:], _END], strict=False):
        if token.text == "(":
            opened.append(len(kept))
        elif token.text == ")" and opened:
            start = opened.pop()
            if _is_redundant(kept[start - 2 : start], kept[start + 1 :], after, language):
                kept[start : start + 2] = [kept[start + 1]._replace(indent=kept[start].indent)]
                continue
        kept.append(token)
    return kept[2:]


def _is_redundant(before: list[Token], inside: list[Token], after: Token, language: str) -> bool:
    earlier, left = before
    if not inside or (left.text == "=>" and inside[0].text == "{"):
        return False
    if after.text == "=>" and len(inside) == 1 and language in _SCRIPTS:
        return True
    own = [token for token, bracket in _nested(inside) if not bracket]
    strength = _binding(own)
    if any(token.text in (",", ";", "for") for token in own):
        return language == "python" and _is_whole_tuple(left.text, after.text)
    is_condition = left.text in ("if", "while") and language in _BARE_CONDITIONS
    opens = left.text in _OPENS_SLOT or is_condition
    ends = after.text in _ENDS_SLOT or (is_condition and after.text == "{")
    if language == "python":
        opens = opens or (left.text in ("for", "in", "else") and strength > _COMPARISON)
        ends = ends or after.text in ("=", "as")
        ends = ends or (strength > 0 and after.text in ("if", "else", "for"))
        ends = ends or (strength > _COMPARISON and after.text in ("in", "is", "not"))
    elif language in OPTIONAL_SEMICOLONS and after.indent is not None:
        ends = ends or (after.is_word and after.text not in _INFIX)
    if left.text in _BINDING:
        is_binary = earlier.ends_operand or left.text == "not"
        opens = strength > _BINDING[left.text if is_binary else "*"]
    right = 0 if after.text == "?" else _BINDING.get(after.text, _ATOM)
    return opens and (
        ends or strength > right or (strength == right < _POWER and right != _COMPARISON)
    )


def _is_whole_tuple(left: str, right: str) -> bool:
    """Whether Python reads a tuple between these tokens the same without parentheses."""
    if left in ("=", ";", "return", "yield", "del"):
        return right in (";", "=")
    return (left, right) in (("for", "in"), ("in", ":"), ("with", ":"))


def _binding(own: list[Token]) -> int:
    """How tightly an expression holds together, from its tokens outside any brackets."""
    weakest = _ATOM
    for before, token in zip([_END, *own], own, strict=False):
        if token.text in _BINDING:
            weakest = min(weakest, _BINDING[token.text])
        elif token.text in ("in", "is"):
            weakest = min(weakest, _COMPARISON)
        elif token.is_word:
            if token.text in _KEYWORDS or before.ends_operand or before.text in _PAIRS:
                return 0
        elif token.text not in (".", *_PAIRS):
            return 0
    return weakest


def _without_semicolons(found: list[Token]) -> Iterator[Token]:
    """Keep those of a `for`, and mark a `return` that returns nothing."""
    for (token, bracket), after in zip(_nested(found), [*found[1:], _END], strict=False):
        if token.text != ";" or bracket == "(":
            yield token
        if token.text == "return" and (after.text in (";", "}") or after.indent is not None):
            yield _END


def _without_script_styles(found: list[Token]) -> Iterator[Token]:
    """Drop the quotes of a key, the bar that leads a union, and JSX's `{" "}`."""
    texts = ["", *(token.text for token in found), "", ""]
    spaces = {
        n + k
        for n in range(len(found))
        if texts[n + 1 : n + 4] == ["{", '" ', "}"]
        for k in range(3)
    }
    for number, token in enumerate(found):
        before, text, after = texts[number : number + 3]
        if before in ("{", ",") and after == ":" and text[0] == '"' and text[1:].isidentifier():
            yield Token(text[1:])
        elif number not in spaces and not (text == "|" and before in ("=", ":", "(", "<", ",")):
            yield token
