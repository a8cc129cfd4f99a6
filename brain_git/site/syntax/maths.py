"""Formulas, between dollar signs or TeX's brackets."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath.index import math_block_dollar, math_inline_dollar

from brain_git.site.syntax.reading import INTERRUPTS, line_at

_SHELL = re.compile(r"\$[^$]++\$[\w{(]")
_NO_FORMULA = re.compile(r"\$[^$`]*+`|\$[^$]++\$\d|(?<=\d)\$(?![$\\^_])")
_BRACKETED = re.compile(r"\\\(([^$]{1,1000}?)\\\)|\\\[([^$]{1,1000}?)\\\]")
_TEX = re.compile(r"\\[a-zA-Z]|\w[\^=]|_\{")
_FORMULA_LINES = 200
_MATHS_BLOCK = math_block_dollar(allow_labels=False, allow_blank_lines=True)
_MATHS = math_inline_dollar(allow_space=False, allow_digits=True, allow_double=True)


def install(parser: MarkdownIt) -> None:
    """Have a parser read by the rules of this file."""
    parser.block.ruler.before("fence", "maths_block", _maths_block, INTERRUPTS)
    parser.inline.ruler.before("escape", "bracketed_maths", _bracketed_maths)
    parser.inline.ruler.before("autolink", "maths", _maths)


def _maths_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Read a formula between `$$`. It interrupts a paragraph, unless it closes one begun there."""
    line = line_at(state, first)
    if not line.startswith("$$"):
        return False
    if silent:
        before = state.src[state.bMarks[state.line] : state.bMarks[first]]
        return line.strip() == "$$" and before.count("$$") % 2 == 0
    return _MATHS_BLOCK(state, first, min(limit, first + _FORMULA_LINES), silent)


def _maths(state: StateInline, silent: bool) -> bool:
    """Read a formula between `$` signs: not a price, nor outside a vault `$HOME/$USER`."""
    if state.src[state.pos] != "$" or _NO_FORMULA.match(state.src, state.pos):
        return False
    if not state.env.get("vault") and _SHELL.match(state.src, state.pos):
        return False
    return _MATHS(state, silent)


def _bracketed_maths(state: StateInline, silent: bool) -> bool:
    """Read TeX between `\\(` and `\\)`, or square brackets. Without TeX, they are escapes."""
    formula = _BRACKETED.match(state.src, state.pos, state.posMax)
    if not formula:
        return False
    inline, displayed = formula.groups()
    if not _TEX.search(inline or displayed):
        return False
    if not silent:
        kind = "math_inline" if inline else "math_inline_double"
        state.push(kind, "math", 0).content = inline or displayed
    state.pos = formula.end()
    return True
