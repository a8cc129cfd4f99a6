"""What the parser's rules share."""

from markdown_it.ruler import RuleOptionsType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

INTERRUPTS: RuleOptionsType = {"alt": ["paragraph", "reference", "blockquote", "list"]}
"""The option for a block that needs no blank line before it."""


def line_at(state: StateBlock, number: int) -> str:
    """A line of the source, without its indentation."""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def take(state: StateInline, silent: bool, kind: str, spelled: str) -> bool:
    """Move past some inline text, and unless `silent` make it a token of this kind."""
    if not silent:
        state.push(kind, "", 0).content = spelled
    state.pos += len(spelled)
    return True
