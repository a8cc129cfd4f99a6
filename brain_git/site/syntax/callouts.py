"""Callouts: Obsidian's quotes, the Admonition plugin's fences, and those of MkDocs."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence
from markdown_it.token import Token
from mdit_py_plugins.admon.index import admonition

from brain_git.site.syntax.reading import INTERRUPTS, line_at

_CALLOUT = re.compile(r"\[!([^\[\]|]++)[^\[\]]*+\]([+-]?)(?!\()\s*(.*)")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +[\w-]+(?:[\w -]*+".*)?\s*')
CALLOUT_FENCE = re.compile(r"(?:`{3,}+|~{3,}+) *ad-([\w-]++)\s*")
_CALLOUT_SETTING = re.compile(r"(title|collapse|icon|color):(?: *#+ )?(.*)")
"""A title may be written as a heading."""
_FOLDS = {"open": "+", "close": "-", "closed": "-", "true": "-"}


def install(parser: MarkdownIt) -> None:
    """Have a parser read by the rules of this file."""
    parser.block.ruler.before("table", "callout", _callout)
    parser.block.ruler.before("fence", "fenced_callout", _fenced_callout, INTERRUPTS)
    parser.block.ruler.before("fence", "admonition", _admonition, INTERRUPTS)


def _callout(state: StateBlock, first: int, limit: int, _silent: bool) -> bool:
    """Read the inside of a quote that starts with `[!kind] Title`. A `+` or `-` makes it fold."""
    if not state.tokens or state.tokens[-1].type != "blockquote_open":
        return False
    callout = _CALLOUT.fullmatch(line_at(state, first))
    if not callout:
        return False
    kind, fold, title = callout.groups()
    _fill_callout(state, kind, fold, title, range(first + 1, limit))
    return True


def _fenced_callout(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Read the Admonition plugin's callout: a fence of `ad-kind`, with settings at its top."""
    opening = CALLOUT_FENCE.fullmatch(line_at(state, first))
    if not opening or not fence(state, first, limit, silent):
        return False
    if silent:
        return True
    after = state.line
    start = first + 1
    end = start + lines_inside(state.tokens.pop())
    settings = {}
    while start < end:
        setting = _CALLOUT_SETTING.match(line_at(state, start))
        if not setting:
            break
        settings[setting[1]] = setting[2].strip()
        start += 1
    fold = _FOLDS.get(settings.get("collapse", ""), "")
    line_max = state.lineMax
    state.lineMax = end  # Or the last paragraph would run on past the fence.
    state.push("blockquote_open", "blockquote", 1)
    _fill_callout(state, opening[1], fold, settings.get("title", ""), range(start, end))
    state.push("blockquote_close", "blockquote", -1)
    state.lineMax = line_max
    state.line = after
    return True


def lines_inside(block: Token) -> int:
    """How many lines a fenced block has between its fences."""
    return len(re.findall(r".*\n|.+", block.content))


def _fill_callout(state: StateBlock, kind: str, fold: str, title: str, lines: range) -> None:
    """Make a callout of the quote that has just opened, and read its text from these lines."""
    state.tokens[-1].meta["callout"] = kind.strip().lower()
    if fold:
        details = state.push("details_open", "details", 1)
        if fold == "+":
            details.attrSet("open", "")
    tag = "summary" if fold else "p"
    state.push("title_open", tag, 1).attrSet("class", "title")
    words = state.push("inline", "", 0)
    words.content = title.strip() or kind.replace("-", " ").capitalize()
    words.children = []
    state.push("title_close", tag, -1)
    state.line = lines.start
    state.md.block.tokenize(state, lines.start, lines.stop)
    if fold:
        state.push("details_close", "details", -1)


def _admonition(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Read MkDocs' callout, `!!! kind "Title"`. A sentence after three such signs is not one."""
    if not _ADMONITION.fullmatch(line_at(state, first)):
        return False
    start = len(state.tokens)
    if not admonition(state, first, limit, silent):
        return False
    if silent:
        return True
    opening = state.tokens[start]
    opening.meta["callout"] = opening.meta["tag"]
    if not opening.content:
        return True  # It has no title.
    title_open, _, title_close = state.tokens[start + 1 : start + 4]
    title_open.attrSet("class", "title")
    if opening.markup.startswith("?"):  # It folds.
        opening.tag = state.tokens[-1].tag = "details"
        title_open.tag = title_close.tag = "summary"
        opening.attrs = {"open": ""} if opening.markup.endswith("+") else {}
    return True
