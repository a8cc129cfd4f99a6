"""Where Obsidian forgives what CommonMark does not: spaces in an address, and tight emphasis."""

import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from markdown_it import MarkdownIt, helpers
from markdown_it.rules_inline import StateInline, emphasis, strikethrough

_Rule = Callable[[StateInline, bool], bool]

_SPACED_ADDRESS = re.compile(r'(?<=\]\()[^\s<>"()](?:[^\n<>"()]|\([^\n()]*+\)){1,500}+(?=\))')
_NAMES_A_PLACE = re.compile(r"https?://|#|[^#]*\.[a-zA-Z]\w{1,5}(?:#.*)?$")
_UNSPACED_SCRIPT = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]")


def install(parser: MarkdownIt) -> None:
    """Have a parser read by the rules of this file."""
    parser.helpers = SimpleNamespace(  # type: ignore[assignment]
        parseLinkDestination=_address,
        parseLinkLabel=helpers.parseLinkLabel,
        parseLinkTitle=helpers.parseLinkTitle,
    )
    parser.validateLink = _is_address  # type: ignore[method-assign]
    parser.inline.ruler.at("emphasis", _with_our_sides(emphasis.tokenize))
    parser.inline.ruler.at("strikethrough", _with_our_sides(strikethrough.tokenize))


def _is_address(url: str) -> bool:
    """Whether brackets hold a link. The renderer lets a reader follow only the safe ones."""
    return not url.strip().lower().startswith(("javascript:", "vbscript:"))


def _address(text: str, start: int, limit: int) -> Any:
    """Read a link's address. That of a file, a heading or a web page may have spaces in it."""
    address = helpers.parseLinkDestination(text, start, limit)
    spaced = _SPACED_ADDRESS.match(text, start, limit)
    if not spaced:
        return address
    spelled = spaced[0].rstrip()
    ends_in_title = spelled.endswith("'")
    if " " in spelled and not ends_in_title and _NAMES_A_PLACE.match(spelled):
        address.ok = True
        address.pos = spaced.end()
        address.str = spelled
    return address


def _with_our_sides(rule: _Rule) -> _Rule:
    """Wrap the parser's rule for `**` or `~~`, so that `sides` decides what opens and closes."""

    def read(state: StateInline, silent: bool) -> bool:
        start = state.pos
        known = len(state.delimiters)
        if not rule(state, silent):
            return False
        if state.src[start] != "_":
            can_open, can_close = sides(state, start, state.pos - start)
            for delimiter in state.delimiters[known:]:
                delimiter.open = can_open
                delimiter.close = can_close
        return True

    return read


def sides(state: StateInline, start: int, length: int) -> tuple[bool, bool]:
    """Whether a run of signs may open a span, and whether it may close one.

    CommonMark wants a space outside the signs if there is punctuation inside. Chinese, Japanese
    and Korean have none there. In a vault, a doubled sign needs only to touch some text.
    """
    before = state.src[start - 1 : start].strip()
    after = state.src[start + length : min(start + length + 1, state.posMax)].strip()
    if state.env.get("vault") and length == 2 and state.src[start] != "=":
        return bool(before or after), True
    if _UNSPACED_SCRIPT.search(before + after) or (state.env.get("vault") and length > 1):
        return bool(after), bool(before)
    run = state.scanDelims(start, True)
    return run.can_open, run.can_close
