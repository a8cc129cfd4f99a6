"""Markdown as Obsidian reads it: the rules that CommonMark and its plugins lack.

The parser knows no other page. `markdown.py` gives its tokens their addresses and their HTML.
"""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.ruler import RuleOptionsType
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token
from mdit_py_plugins.admon.index import admonition
from mdit_py_plugins.dollarmath.index import math_block_dollar, math_inline_dollar
from mdit_py_plugins.footnote import footnote_plugin

from brain_git.formats import notes
from brain_git.formats.page import Page
from brain_git.site import safe_html

_WIKI = re.compile(r"!?\[\[(?![\s#|]*+\]\])[^\[\]\n]++\]\](?!\([^\s()]++\))")
_COMMENTS = {"<!--": "-->", "<script": "</script>", "<style": "</style>"}
"""How each thing that a reader does not see begins and ends. `comments.py` takes `%%` out."""
_CALLOUT = re.compile(r"\[!([^\[\]|]++)[^\[\]]*+\]([+-]?)(?!\()\s*(.*)")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +[\w-]+(?:[\w -]*+".*)?\s*')
_BLOCK_ID = re.compile(r"(?:^|(?<=\s)|(?<=\]\]|\$\$))\^([A-Za-z0-9-]++)\s*+\Z")
_TASK = re.compile(r"\[([ xX/<>!?*-])\](?:\s+|\Z)")
_HASHED = re.compile(r"(?<!\S)#[^\s#]{1,200}")
_TAG_NAME = re.compile(r"</?([a-zA-Z][a-zA-Z0-9]*+)(?![^\s/>])")
_WRAPPER = re.compile(r"(?:</(?:div|details|figure)>|<\w+ [^<>]*\bmarkdown\b[^<>]*>)\s*")
"""A tag that Markdown may follow with no blank line."""
_FOR_MKDOCS = re.compile(r"(?<=\))\{:[^{}\n]*+\}|:(?:material|octicons|fontawesome)-[a-z0-9-]++:")
_SHELL = re.compile(r"\$[^$]++\$[\w{(]")
_NO_FORMULA = re.compile(r"\$[^$`]*+`|\$[^$]++\$\d|(?<=\d)\$(?![$\\^_])")
_BRACKETED = re.compile(r"\\\(([^$]{1,1000}?)\\\)|\\\[([^$]{1,1000}?)\\\]")
_TEX = re.compile(r"\\[a-zA-Z]|\w[\^=]|_\{")
_FORMULA_LINES = 200
_MATHS_BLOCK = math_block_dollar(allow_labels=False, allow_blank_lines=True)
_MATHS = math_inline_dollar(allow_space=False, allow_digits=True, allow_double=True)
_TEXTS = ("paragraph_open", "heading_open", "title_open")
_EQUALS = ord("=")


def parser() -> MarkdownIt:
    options = {"linkify": True, "xhtmlOut": False, "maxNesting": 50}
    made = MarkdownIt("commonmark", options).enable(["table", "strikethrough", "linkify"])
    made.use(footnote_plugin)
    # Only an address with its scheme is a link. This rule would make one of `README.md`.
    made.core.ruler.disable("linkify")
    made.core.ruler.before("block", "hide_bars", _hide_bars)
    made.core.ruler.after("block", "marks", _marks)
    made.core.ruler.after("block", "show_bars", _show_bars)
    interrupts: RuleOptionsType = {"alt": ["paragraph", "reference", "blockquote", "list"]}
    made.block.ruler.before("table", "callout", _callout)
    made.block.ruler.at("html_block", _html_block, interrupts)
    for block_rule in (_comment_block, _admonition, _maths_block, _block_id):
        made.block.ruler.before("fence", block_rule.__name__, block_rule, interrupts)
    made.inline.ruler.at("html_inline", _html_tag)
    made.inline.ruler.before("link", "wiki", _wiki_link)
    made.inline.ruler.before("escape", "bracketed_maths", _bracketed_maths)
    for rule in (_maths, _unseen, _highlight, _hashtag):
        made.inline.ruler.before("autolink", rule.__name__, rule)
    made.inline.ruler2.after("emphasis", "highlight", _pair_highlights)
    return made


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _hide_bars(state: StateCore) -> None:
    """The bar of `[[a|b]]` ends no table cell. A NUL stands in, since the text has none by now."""
    state.src = _WIKI.sub(lambda link: link[0].replace("|", "\0"), state.src)


def _show_bars(state: StateCore) -> None:
    for token in state.tokens:
        token.content = token.content.replace("\0", "|")


def _comment_end(text: str, start: int) -> int | None:
    for opening, closing in _COMMENTS.items():
        if text.startswith(opening, start):
            inside = start + len(opening)
            if last_place(text, closing) >= inside:
                return text.index(closing, inside) + len(closing)
    return None


@lru_cache(maxsize=4)
def last_place(text: str, closing: str) -> int:
    """Where `closing` last occurs. Cached, or each unclosed comment would search again."""
    return text.rfind(closing)


def _comment_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """A comment that starts a line may hold blank ones."""
    start = state.bMarks[first] + state.tShift[first]
    end = _comment_end(state.src, start)
    if end is None:
        return False
    last = first + state.src.count("\n", start, end)
    if last >= limit:
        return False
    rest = state.src[end : state.eMarks[last]].lstrip()
    if last == first and (rest or silent):
        return False
    if not silent and rest:  # What follows the comment is read as a line of its own.
        state.bMarks[last] = state.eMarks[last] - len(rest)
        state.tShift[last], state.sCount[last] = 0, state.blkIndent
    if not silent:
        state.line = last if rest else last + 1
    return True


def _callout(state: StateBlock, first: int, limit: int, _silent: bool) -> bool:
    """The inside of a quote that starts with `[!kind] Title`."""
    if not state.tokens or (quote := state.tokens[-1]).type != "blockquote_open":
        return False
    if not (found := _CALLOUT.fullmatch(_line(state, first))):
        return False
    kind, fold, title = found.groups()
    quote.meta["callout"] = kind.strip().lower()
    if fold:
        state.push("details_open", "details", 1).attrs = {"open": ""} if fold == "+" else {}
    tag = "summary" if fold else "p"
    state.push("title_open", tag, 1).attrSet("class", "title")
    words = state.push("inline", "", 0)
    words.content, words.children = title.strip() or kind.replace("-", " ").capitalize(), []
    state.push("title_close", tag, -1)
    state.line = first + 1
    state.md.block.tokenize(state, first + 1, limit)
    if fold:
        state.push("details_close", "details", -1)
    return True


def _admonition(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """MkDocs' callout, `!!! kind "Title"`. A sentence after three such signs is not one."""
    if not _ADMONITION.fullmatch(_line(state, first)):
        return False
    start = len(state.tokens)
    if not (found := admonition(state, first, limit, silent)) or silent:
        return found
    opening, *rest = state.tokens[start:]
    opening.meta["callout"] = opening.meta["tag"]
    if opening.content:
        rest[0].attrSet("class", "title")
    if opening.content and opening.markup[0] == "?":
        opening.tag = rest[-1].tag = "details"
        rest[0].tag = rest[2].tag = "summary"
        opening.attrs = {"open": ""} if opening.markup[-1] == "+" else {}
    return True


def _maths_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """It may interrupt a paragraph, unless its `$$` closes a formula that began in one."""
    if not (line := _line(state, first)).startswith("$$"):
        return False
    if silent:
        before = state.src[state.bMarks[state.line] : state.bMarks[first]]
        return line.strip() == "$$" and before.count("$$") % 2 == 0
    return _MATHS_BLOCK(state, first, min(limit, first + _FORMULA_LINES), silent)


def _block_id(state: StateBlock, first: int, _limit: int, silent: bool) -> bool:
    """`^name` on a line of its own names the block above it."""
    if not (found := _BLOCK_ID.match(_line(state, first))):
        return False
    if not silent:
        state.push("block_id", "", 0).info = found[1]
        state.line = first + 1
    return True


def _html_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Markdown inside HTML is read too, except in `<pre>`."""
    if not (found := _TAG_NAME.match(_line(state, first))):
        return False
    if _WRAPPER.fullmatch(_line(state, first)):
        limit = first + 1
    if found[1].lower() not in safe_html.TAGS or not html_block(state, first, limit, silent):
        return False
    if not silent and "<pre" not in (block := state.tokens[-1]).content.lower():
        block.type, block.children, block.meta = "inline", [], {"html": True}
    return True


def _marks(state: StateCore) -> None:
    """Take the `[x]` from the start of a list item, and the `^name` from the end of a text."""
    tokens = state.tokens
    for at, token in enumerate(tokens):
        if token.type != "inline" or not at or tokens[at - 1].type not in _TEXTS:
            continue
        if "^" in token.content and (found := _BLOCK_ID.search(token.content)):
            tokens[at - 1].meta["block"] = found[1]
            token.content = token.content[: found.start()].rstrip()
        if tokens[at - 2].type == "list_item_open" and (found := _TASK.match(token.content)):
            tokens[at - 2].meta["task"] = found[1]
            token.content = token.content[found.end() :]


def _take(state: StateInline, silent: bool, kind: str, spelled: str) -> bool:
    if not silent:
        state.push(kind, "", 0).content = spelled
    state.pos += len(spelled)
    return True


def _wiki_link(state: StateInline, silent: bool) -> bool:
    found = _WIKI.match(state.src, state.pos, state.posMax)
    return bool(found and _take(state, silent, "wiki", found[0]))


def _html_tag(state: StateInline, silent: bool) -> bool:
    name = _TAG_NAME.match(state.src, state.pos)
    if not name or name[1].lower() not in safe_html.TAGS or state.env.get("plain"):
        return False
    if not (found := safe_html.TAG.match(state.src, state.pos, state.posMax)):
        return False
    if name[1].lower() == "a" and not silent:  # An address inside a link is not another link.
        state.linkLevel = int(not found[0].startswith("</"))
    return _take(state, silent, "html_inline", found[0])


def _hashtag(state: StateInline, silent: bool) -> bool:
    if state.linkLevel or not (found := _HASHED.match(state.src, state.pos, state.posMax)):
        return False
    tags = notes.inline_tags(Page(found[0]))
    return bool(tags) and _take(state, silent, "hashtag", f"#{tags[0]}")


def _maths(state: StateInline, silent: bool) -> bool:
    """A `$` of a code span or of a price is no formula's. Outside a vault, nor is `$HOME/$USER`."""
    if state.src[state.pos] != "$" or _NO_FORMULA.match(state.src, state.pos):
        return False
    if not state.env.get("vault") and _SHELL.match(state.src, state.pos):
        return False
    return _MATHS(state, silent)


def _bracketed_maths(state: StateInline, silent: bool) -> bool:
    """TeX between `\\(` and `\\)`, or square brackets. With no sign of TeX, they are escapes."""
    found = _BRACKETED.match(state.src, state.pos, state.posMax)
    if not found or not _TEX.search(tex := found[1] or found[2]):
        return False
    if not silent:
        state.push("math_inline" if found[1] else "math_inline_double", "math", 0).content = tex
    state.pos = found.end()
    return True


def _unseen(state: StateInline, _silent: bool) -> bool:
    """A comment, or what only MkDocs reads: `{:width="50%"}` after a link, or an icon's name."""
    found = _FOR_MKDOCS.match(state.src, state.pos)
    end = found.end() if found else _comment_end(state.src, state.pos)
    if end is None or end > state.posMax:
        return False
    state.pos = end
    return True


def _highlight(state: StateInline, silent: bool) -> bool:
    """`==`, which the parser pairs as it does `**`. That of `x==1` is left alone."""
    if silent or not state.src.startswith("==", state.pos):
        return False
    run = state.scanDelims(state.pos, True)
    around = state.src[state.pos - 1 : state.pos + 3].replace("==", "")
    state.push("text", "", 0).content = "=" * run.length
    if run.length == 2 and not (len(around) == 2 and around.isascii() and around.isalnum()):
        place = len(state.tokens) - 1
        state.delimiters.append(Delimiter(_EQUALS, 0, place, -1, run.can_open, run.can_close))
    state.pos += run.length
    return True


def _pair_highlights(state: StateInline) -> None:
    nested = (meta["delimiters"] for meta in state.tokens_meta if meta)
    for delimiters in (state.delimiters, *nested):
        for opening in delimiters:
            if opening.marker == _EQUALS and opening.end >= 0:
                state.tokens[opening.token] = Token("mark_open", "mark", 1)
                state.tokens[delimiters[opening.end].token] = Token("mark_close", "mark", -1)
