"""Dropping the trailing commas that a formatter adds or removes."""

from brain_git.code.token_stream import CLOSERS, END, PAIRS, Token, with_next

_LIST_ENDS = {"python": ";=", "java": ";", "kotlin": ";", "rust": "{"}
"""What else than a closing bracket may follow a trailing comma."""


def without_commas(code: list[Token], language: str) -> list[Token]:
    """Drop trailing commas, but for the one that makes a tuple of one item."""
    kept: list[Token] = []
    makes_tuple = [False]  # For the statement and each open bracket: would a comma make one now?
    for token, after in with_next(code):
        before = kept[-1] if kept else END
        is_in_brackets = len(makes_tuple) > 1
        if token.text in PAIRS:
            makes_tuple.append(_may_open_tuple(before, token, language))
        elif token.text in CLOSERS and is_in_brackets:
            makes_tuple.pop()
        elif token.text in (";", "=") and not is_in_brackets:
            makes_tuple = [language == "python"]
        elif token.text == ",":
            marks_a_hole = before.text in (",", "[")  # As in JavaScript's `[a,,]`.
            is_needed = makes_tuple[-1] or marks_a_hole
            makes_tuple[-1] = False
            is_last = after.text in (*CLOSERS, ">", ">>", *_LIST_ENDS.get(language, ""))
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
