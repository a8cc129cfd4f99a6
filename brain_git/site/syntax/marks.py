"""Obsidian's short marks: `[[link]]`, `^name`, `[x]`, `#tag`, `[^note]` and `==highlight==`."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token

from brain_git.formats import notes
from brain_git.formats.page import Page
from brain_git.site.syntax import lenient
from brain_git.site.syntax.reading import INTERRUPTS, line_at, take

_WIKI = re.compile(r"!?\[\[(?![\s#|]*+\]\])[^\[\]\n]++\]\](?!\([^\s()]++\))")
_BLOCK_ID = re.compile(r"(?m)(?:^|(?<=\s)|(?<=\]\]|\$\$))\^([A-Za-z0-9-]++)[^\S\n]*+$")
_TASK = re.compile(r"\[([ xX/<>!?*-])\](?:\s+|\Z)")
_TASK_IN_VAULT = re.compile(r"\[([^\d\[\]])\](?:\s+|\Z)")
_HASHED = re.compile(r"(?<!\S)#[^\s#]{1,200}")
_FOOTNOTE = re.compile(r"\[\^(?!\w-\w)([\w-]++)\](?![(*+])")
_TEXTS = ("paragraph_open", "heading_open", "title_open")
_EQUALS = ord("=")


def install(parser: MarkdownIt) -> None:
    """Have a parser read by the rules of this file."""
    parser.core.ruler.before("block", "hide_bars", _hide_bars)
    parser.core.ruler.after("block", "show_bars", _show_bars)
    parser.core.ruler.after("show_bars", "boxes_and_names", _take_boxes_and_names)
    parser.block.ruler.before("fence", "block_id", _block_id, INTERRUPTS)
    parser.inline.ruler.before("link", "wiki", _wiki_link)
    parser.inline.ruler.before("autolink", "highlight", _highlight)
    parser.inline.ruler.before("autolink", "hashtag", _hashtag)
    parser.inline.ruler.after("footnote_ref", "lone_footnote", _lone_footnote)
    parser.inline.ruler2.after("emphasis", "highlight", _pair_highlights)


def _hide_bars(state: StateCore) -> None:
    """Put a NUL for the bar of `[[a|b]]`, so that it ends no table cell."""
    state.src = _WIKI.sub(lambda link: link[0].replace("|", "\0"), state.src)


def _show_bars(state: StateCore) -> None:
    """Put back the bars that `_hide_bars` replaced. The text has no NUL of its own."""
    for token in state.tokens:
        token.content = token.content.replace("\0", "|")


def _wiki_link(state: StateInline, silent: bool) -> bool:
    """Read a `[[link]]` or an `![[embed]]`."""
    link = _WIKI.match(state.src, state.pos, state.posMax)
    if not link:
        return False
    return take(state, silent, "wiki", link[0])


def _block_id(state: StateBlock, first: int, _limit: int, silent: bool) -> bool:
    """Read a `^name` on a line of its own, which names the block above it."""
    name = _BLOCK_ID.match(line_at(state, first))
    if not name:
        return False
    if not silent:
        state.push("block_id", "", 0).info = name[1]
        state.line = first + 1
    return True


def _take_boxes_and_names(state: StateCore) -> None:
    """Take the `[x]` from the start of a list item, and the `^name` from the end of a text."""
    tokens = state.tokens
    task = _TASK_IN_VAULT if state.env.get("vault") else _TASK
    for at in range(1, len(tokens)):
        opening = tokens[at - 1]
        text = tokens[at]
        if text.type != "inline" or opening.type not in _TEXTS:
            continue
        if "^" in text.content:
            _take_block_id(opening, text)
        box = task.match(text.content)
        if box and tokens[at - 2].type == "list_item_open":
            tokens[at - 2].meta["task"] = box[1]
            text.content = text.content[box.end() :]


def _take_block_id(opening: Token, text: Token) -> None:
    """Move each `^name` that ends a line of a text, outside formulas and code, to its block."""
    for name in reversed(list(_BLOCK_ID.finditer(text.content))):
        before = text.content[: name.start()]
        after = text.content[name.end() :]
        is_in_formula_or_code = before.count("$$") % 2 or before.count("`") % 2
        if after and is_in_formula_or_code:
            continue
        opening.meta.setdefault("blocks", []).append(name[1])
        text.content = before.rstrip() + after


def _hashtag(state: StateInline, silent: bool) -> bool:
    """Read a `#tag` outside a link."""
    word = _HASHED.match(state.src, state.pos, state.posMax)
    if not word or state.linkLevel:
        return False
    tags = notes.inline_tags(Page(word[0]))
    if not tags:
        return False
    return take(state, silent, "hashtag", f"#{tags[0]}")


def _lone_footnote(state: StateInline, silent: bool) -> bool:
    """Read a vault's `[^name]` that has no definition, as in a passage copied from elsewhere."""
    mark = _FOOTNOTE.match(state.src, state.pos, state.posMax)
    if not mark or silent or not state.env.get("vault"):
        return False
    state.push("sup_open", "sup", 1)
    state.push("text", "", 0).content = mark[1]
    state.push("sup_close", "sup", -1)
    state.pos = mark.end()
    return True


def _highlight(state: StateInline, silent: bool) -> bool:
    """Note a `==`, which the parser pairs as it does `**`. That of `x==1` is left alone."""
    if silent or not state.src.startswith("==", state.pos):
        return False
    run = state.scanDelims(state.pos, True)
    neighbours = state.src[state.pos - 1 : state.pos + 3].replace("==", "")
    is_comparison = len(neighbours) == 2 and neighbours.isascii() and neighbours.isalnum()
    state.push("text", "", 0).content = "=" * run.length
    if run.length == 2 and not is_comparison:
        place = len(state.tokens) - 1
        can_open, can_close = lenient.sides(state, state.pos, run.length)
        unpaired = Delimiter(_EQUALS, length=0, token=place, end=-1, open=can_open, close=can_close)
        state.delimiters.append(unpaired)
    state.pos += run.length
    return True


def _pair_highlights(state: StateInline) -> None:
    """Turn each matched pair of `==` into the tags of a highlight."""
    nested = (meta["delimiters"] for meta in state.tokens_meta if meta)
    for delimiters in (state.delimiters, *nested):
        for opening in delimiters:
            if opening.marker == _EQUALS and opening.end >= 0:
                state.tokens[opening.token] = Token("mark_open", "mark", 1)
                state.tokens[delimiters[opening.end].token] = Token("mark_close", "mark", -1)
