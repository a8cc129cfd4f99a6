"""A symbol's code as tokens, without all that a formatter or a comment can change.

Pages store a digest of these tokens, so what they are for given code must never change. The parser
says only where comments and strings are. No name or shape of its nodes gets into a token.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code.symbol_reach import OPTIONAL_SEMICOLONS, Part, reach
from brain_git.code.symbols import Source, is_comment, start_of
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
_COMPARISON = 4
_POWER = 7
_ATOM = 8
_BINDING = {
    **dict.fromkeys(["||", "or"], 1),
    **dict.fromkeys(["&&", "and"], 2),
    "not": 3,
    **dict.fromkeys(["==", "!=", "===", "!==", "<", ">", "<=", ">="], _COMPARISON),
    **dict.fromkeys(["+", "-"], 5),
    **dict.fromkeys(["*", "/", "%"], 6),
    "**": _POWER,
}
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
        """Whether it is a name, a keyword, a number or a string, and no sign."""
        return self.is_literal or self.text[:1].isalnum() or self.text[:1] in ("_", "$")

    @property
    def ends_operand(self) -> bool:
        """Whether an expression can end with it."""
        return self.text in _CLOSERS or (self.is_word and self.text not in _KEYWORDS)


_END = Token(";")


def fingerprint(source: Source, name: str) -> str | None:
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
    return digest("\0\0".join(codes).encode(errors="replace"))[:16]


def _spelled(source: Source, part: Part) -> str:
    """A part's fact and tokens, as one text."""
    texts = [part.fact]
    for node in part.nodes:
        texts += tokens(source, [node])
    return "\0".join(texts)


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
    return _digest(codes) if codes else None


def tokens(source: Source, nodes: Iterable["SgNode"]) -> list[str]:
    """The tokens of some nodes, spelled the same however the code is formatted."""
    language = source.language
    code: list[Token] = []
    for node in nodes:
        code += _scan(source, node)
    if language == "python":
        code = _python_statements(_joined_strings(code))
    elif language == "ruby":
        code = _ruby_statements(code)
    code = _without_commas(code, language)
    code = _without_parentheses(code, language)
    if language in OPTIONAL_SEMICOLONS:
        code = list(_without_semicolons(code))
    if language in _SCRIPTS:
        code = list(_without_script_styles(code))
    texts = []
    for token in code:
        if token.text == ">>":
            texts += [">", ">"]  # `A<B<C>>` may also be spelled `A<B<C> >`.
        else:
            texts.append(token.text)
    return texts


def bare_texts(source: Source, nodes: Iterable["SgNode"]) -> list[str]:
    """The tokens of some nodes as they are written, without comments and docstrings."""
    texts: list[str] = []
    for node in nodes:
        for token in _scan(source, node):
            starts_a_line = token.indent is not None
            if source.language == "python" and token.is_literal and starts_a_line:
                is_an_item = bool(texts) and texts[-1] in ("(", "[", "{", ",")
                if not is_an_item:
                    continue
            texts.append(token.text)
    return texts


def _scan(source: Source, node: "SgNode") -> Iterator[Token]:
    """The tokens of a node without its comments, each knowing whether it starts a line."""
    pattern = _token_pattern(source.language)
    span = node.range()
    position = span.start.index
    indent: int | None = span.start.column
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
def _token_pattern(language: str) -> re.Pattern[str]:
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
    """`1.50`, `.5`, `1.` and `0XFF` as formatters spell them. Any other token stays."""
    if not re.match(r"\.?\d", text):
        return text
    decimal = re.fullmatch(r"(\d*)\.(\d*)", text)
    if decimal:
        return f"{decimal[1] or 0}.{decimal[2].rstrip('0') or 0}"
    return text.lower().replace("e+", "e")


def _literal(source: Source, node: "SgNode") -> str:
    """A string as its prefix, a double quote and its content, where the kind of quote is free."""
    language = source.language
    text = _with_plain_holes(source, node)
    is_text_block = language in ("java", "csharp") and '"""' in text[:5]
    if is_text_block or node.kind().endswith("doc_body"):
        first, _, rest = text.partition("\n")
        return f"{first}\n{textwrap.dedent(rest.rstrip())}"
    quoted = re.fullmatch(r"""([A-Za-z]*)("{3}|'{3}|"|')(.*)\2""", text, re.DOTALL)
    if not quoted:
        return text
    content = quoted[3]
    if language == "python":
        prefix = "".join(sorted(quoted[1].lower().replace("u", "")))
        if "r" not in prefix:
            content = _unescaped(content)
        return f'{prefix}"{content}'
    quotes_matter = re.search(r"\\[^'\"]|\$|#[{@]", content)
    if language in _SCRIPTS or (language in ("ruby", "php") and not quotes_matter):
        return f'"{_unescaped(content)}'
    return text


def _with_plain_holes(source: Source, node: "SgNode") -> str:
    """A string's text, with the code that it embeds as tokens."""
    end = node.range().end.index
    position = start_of(node)
    pieces = []
    for code in _embedded_code(node):
        inside = _without_commas(list(_scan(source, code)), source.language)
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


def _nested(code: Iterable[Token]) -> Iterator[tuple[Token, str]]:
    """Each token with the innermost bracket that is open before it, or else an empty string."""
    opened: list[str] = []
    for token in code:
        yield token, opened[-1] if opened else ""
        if token.text in _PAIRS:
            opened.append(token.text)
        elif token.text in _CLOSERS and opened:
            opened.pop()


def _with_next(code: list[Token]) -> Iterator[tuple[Token, Token]]:
    """Each token with the one after it. A `;` follows the last."""
    return pairwise([*code, _END])


def _joined_strings(code: list[Token]) -> list[Token]:
    """The tokens with neighbouring strings made one, since Python reads `"a" "b"` as `"ab"`."""
    kept: list[Token] = []
    for token, bracket in _nested(code):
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
        kept += [Token(str(depth)), _END, *words, _END]
    return kept


def _split_statements(code: list[Token]) -> list[tuple[int, list[Token]]]:
    """Python's statements, each with the number of blocks that it is in."""
    statements: list[tuple[int, list[Token]]] = []
    columns: list[int] = []
    depth = 0
    is_open = False
    for token, bracket in _nested(code):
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
    kept = [_END]
    for token, bracket in _nested(code):
        is_whole = kept[-1].is_word or kept[-1].text in (*_CLOSERS, "?", "!")
        goes_on = bracket in ("(", "[") or token.text in (".", "&", *_CLOSERS)
        if token.indent is not None and is_whole and not goes_on:
            kept.append(_END)
        if token.text != ";" or kept[-1].text != ";":
            kept.append(token)
    return kept[1:]


def _without_commas(code: list[Token], language: str) -> list[Token]:
    """Drop trailing commas, but for the one that makes a tuple of one item."""
    kept: list[Token] = []
    makes_tuple = [False]  # For the statement and each open bracket: would a comma make one now?
    for token, after in _with_next(code):
        before = kept[-1] if kept else _END
        is_in_brackets = len(makes_tuple) > 1
        if token.text in _PAIRS:
            makes_tuple.append(_may_open_tuple(before, token, language))
        elif token.text in _CLOSERS and is_in_brackets:
            makes_tuple.pop()
        elif token.text in (";", "=") and not is_in_brackets:
            makes_tuple = [language == "python"]
        elif token.text == ",":
            is_needed = makes_tuple[-1] or before.text in (",", "[")
            makes_tuple[-1] = False
            is_last = after.text in (*_CLOSERS, ">", ">>", *_LIST_ENDS.get(language, ""))
            follows_rust_block = language == "rust" and before.text == "}"
            if (is_last or follows_rust_block) and not is_needed:
                continue
        kept.append(token)
    return kept


def _may_open_tuple(before: Token, bracket: Token, language: str) -> bool:
    """Whether one item and a comma within this bracket would be a tuple: `(a,)` or `x[a,]`."""
    follows_operand = before.ends_operand or before.text in (">", "!")
    if follows_operand:
        return language == "python" and bracket.text == "["
    return language in ("python", "rust") and bracket.text == "("


def _without_parentheses(code: list[Token], language: str) -> list[Token]:
    """Drop the parentheses that change nothing, from the inside out."""
    kept = [_END, _END]  # So that two tokens come before any parenthesis.
    opened: list[int] = []
    for token, after in _with_next(code):
        if token.text == "(":
            opened.append(len(kept))
        elif token.text == ")" and opened:
            start = opened.pop()
            if _is_redundant(kept[start - 2 : start], kept[start + 1 :], after, language):
                opening = kept.pop(start)
                kept[start] = kept[start]._replace(indent=opening.indent)
                continue
        kept.append(token)
    return kept[2:]


def _is_redundant(before: list[Token], inside: list[Token], after: Token, language: str) -> bool:
    """Whether the code means the same without the parentheses around `inside`.

    `before` are the two tokens before them, and `after` is the one after them.
    """
    earlier, left = before
    if not inside or (left.text == "=>" and inside[0].text == "{"):
        return False
    if after.text == "=>" and len(inside) == 1 and language in _SCRIPTS:
        return True
    outermost = [token for token, bracket in _nested(inside) if not bracket]
    if any(token.text in (",", ";", "for") for token in outermost):
        return language == "python" and _is_whole_tuple(left.text, after.text)
    strength = _binding(outermost)
    if not _holds_on_left(earlier, left, strength, language):
        return False
    if after.text == "{" and _starts_bare_condition(left, language):
        return True
    return _holds_on_right(after, strength, language)


def _starts_bare_condition(token: Token, language: str) -> bool:
    """Whether a token is an `if` or a `while` whose condition needs no parentheses."""
    return token.text in ("if", "while") and language in _BARE_CONDITIONS


def _holds_on_left(earlier: Token, left: Token, strength: int, language: str) -> bool:
    """Whether an expression that binds so tightly stays whole after these two tokens."""
    if left.text in _BINDING:
        is_sign = not earlier.ends_operand and left.text != "not"  # As in `-x` or `*x`.
        return strength > _BINDING["*" if is_sign else left.text]
    if language == "python" and left.text in ("for", "in", "else"):
        return strength > _COMPARISON
    return left.text in _OPENS_SLOT or _starts_bare_condition(left, language)


def _holds_on_right(after: Token, strength: int, language: str) -> bool:
    """Whether an expression that binds so tightly stays whole before this token."""
    if after.text in _ENDS_SLOT:
        return True
    if language == "python" and _ends_python_expression(after.text, strength):
        return True
    starts_statement = after.indent is not None and after.is_word and after.text not in _INFIX
    if language in OPTIONAL_SEMICOLONS and starts_statement:
        return True
    pull = 0 if after.text == "?" else _BINDING.get(after.text, _ATOM)
    groups_leftwards = pull < _POWER and pull != _COMPARISON
    return strength > pull or (strength == pull and groups_leftwards)


def _ends_python_expression(text: str, strength: int) -> bool:
    """Whether a token of Python ends an expression that binds so tightly."""
    if text in ("if", "else", "for"):
        return strength > 0
    if text in ("in", "is", "not"):
        return strength > _COMPARISON
    return text in ("=", "as")


def _is_whole_tuple(left: str, right: str) -> bool:
    """Whether Python reads a tuple between these tokens the same without parentheses."""
    if left in ("=", ";", "return", "yield", "del"):
        return right in (";", "=")
    return (left, right) in (("for", "in"), ("in", ":"), ("with", ":"))


def _binding(outermost: list[Token]) -> int:
    """How tightly an expression holds together, from its tokens outside any brackets.

    It is 0 for one with anything that is not understood here.
    """
    weakest = _ATOM
    for before, token in pairwise([_END, *outermost]):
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


def _without_semicolons(code: list[Token]) -> Iterator[Token]:
    """Drop semicolons but those of a `for`, and put one after a `return` that returns nothing."""
    for (token, bracket), (_, after) in zip(_nested(code), _with_next(code), strict=True):
        if token.text != ";" or bracket == "(":
            yield token
        ends_here = after.text in (";", "}") or after.indent is not None
        if token.text == "return" and ends_here:
            yield _END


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
