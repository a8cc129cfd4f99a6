"""Dropping the parentheses that a formatter adds or removes."""

from itertools import pairwise

from brain_git.code.symbol_reach import OPTIONAL_SEMICOLONS
from brain_git.code.token_stream import (
    CLOSERS,
    END,
    INFIX,
    KEYWORDS,
    LEADERS,
    PAIRS,
    SCRIPTS,
    Token,
    nested,
    with_next,
)

_BARE_CONDITIONS = ("python", "ruby", "go", "rust")

# How tightly an operator binds, where all the languages agree.
_LOOSEST = 0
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
# Between one of each of these, an expression of any kind stands whole.
_OPENS_SLOT = {*PAIRS, *LEADERS, *"=,;:?", "+=", "-=", "*=", "/=", "|=", ":=", "=>"}
_ENDS_SLOT = {*CLOSERS, ",", ";", ":"}


def without_parentheses(code: list[Token], language: str) -> list[Token]:
    """Drop the parentheses that change nothing, from the inside out."""
    kept = [END, END]  # So that two tokens come before any parenthesis.
    opened: list[int] = []
    for token, after in with_next(code):
        if token.text == "(":
            opened.append(len(kept))
        elif token.text == ")" and opened:
            start = opened.pop()
            if _is_redundant(kept[start - 2 : start], kept[start + 1 :], after, language):
                opening = kept.pop(start)  # The token after it takes over its place in the line.
                kept[start] = kept[start]._replace(indent=opening.indent)
                continue
        kept.append(token)
    return kept[2:]


def _is_redundant(before: list[Token], inside: list[Token], after: Token, language: str) -> bool:
    """Whether the code means the same without the parentheses around `inside`.

    `before` are the two tokens before them, and `after` is the one after them.
    """
    earlier, left = before
    if not inside:
        return False
    is_returned_object = left.text == "=>" and inside[0].text == "{"  # `() => ({})`
    if is_returned_object:
        return False
    is_only_parameter = after.text == "=>" and len(inside) == 1  # `(a) => a`
    if is_only_parameter and language in SCRIPTS:
        return True
    outermost = [token for token, bracket in nested(inside) if not bracket]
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
    starts_statement = after.indent is not None and after.is_word and after.text not in INFIX
    if language in OPTIONAL_SEMICOLONS and starts_statement:
        return True
    next_strength = _LOOSEST if after.text == "?" else _BINDING.get(after.text, _ATOM)
    groups_leftwards = next_strength < _POWER and next_strength != _COMPARISON
    return strength > next_strength or (strength == next_strength and groups_leftwards)


def _ends_python_expression(text: str, strength: int) -> bool:
    """Whether a token of Python ends an expression that binds so tightly."""
    if text in ("if", "else", "for"):
        return strength > _LOOSEST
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

    It is `_LOOSEST` for one with anything that is not understood here.
    """
    weakest = _ATOM
    for before, token in pairwise([END, *outermost]):
        if token.text in _BINDING:
            weakest = min(weakest, _BINDING[token.text])
        elif token.text in ("in", "is"):
            weakest = min(weakest, _COMPARISON)
        elif token.is_word:
            if token.text in KEYWORDS or before.ends_operand or before.text in PAIRS:
                return _LOOSEST
        elif token.text not in (".", *PAIRS):
            return _LOOSEST
    return weakest
