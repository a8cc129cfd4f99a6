"""Markdown as Obsidian reads it: the rules that CommonMark and its plugins lack.

The parser knows no other page. `markdown.py` gives its tokens their addresses and their HTML.

A rule returns whether it matched. With `silent`, it is only asked, and must add no token.
"""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.ruler import RuleOptionsType
from markdown_it.rules_block import StateBlock, fence, html_block
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.admon.index import admonition
from mdit_py_plugins.dollarmath.index import math_block_dollar, math_inline_dollar
from mdit_py_plugins.footnote import footnote_plugin

from brain_git.formats import notes
from brain_git.formats.page import Page
from brain_git.site import lenient, safe_html

_WIKI = re.compile(r"!?\[\[(?![\s#|]*+\]\])[^\[\]\n]++\]\](?!\([^\s()]++\))")
_COMMENTS = {"<!--": "-->", "<script": "</script>", "<style": "</style>", "<svg": "</svg>"}
"""How each thing that a reader does not see begins and ends. `comments.py` takes `%%` out."""
_CALLOUT = re.compile(r"\[!([^\[\]|]++)[^\[\]]*+\]([+-]?)(?!\()\s*(.*)")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +[\w-]+(?:[\w -]*+".*)?\s*')
CALLOUT_FENCE = re.compile(r"(?:`{3,}+|~{3,}+) *ad-([\w-]++)\s*")
_CALLOUT_SETTING = re.compile(r"(title|collapse|icon|color):(?: *#+ )?(.*)")
"""A title may be written as a heading."""
_FOLDS = {"open": "+", "close": "-", "closed": "-", "true": "-"}
_BLOCK_ID = re.compile(r"(?m)(?:^|(?<=\s)|(?<=\]\]|\$\$))\^([A-Za-z0-9-]++)[^\S\n]*+$")
_TASK = re.compile(r"\[([ xX/<>!?*-])\](?:\s+|\Z)")
_TASK_IN_VAULT = re.compile(r"\[([^\d\[\]])\](?:\s+|\Z)")
_HASHED = re.compile(r"(?<!\S)#[^\s#]{1,200}")
_TAG_NAME = re.compile(r"</?([a-zA-Z][a-zA-Z0-9-]*+)(?![^\s/>])")
_WRAPPER = re.compile(r"(?:</(?:div|details|figure)>|<\w+ [^<>]*\bmarkdown\b[^<>]*>)\s*")
"""A tag that Markdown may follow with no blank line."""
_FOR_MKDOCS = re.compile(r"(?<=\))\{:[^{}\n]*+\}|:(?:material|octicons|fontawesome)-[a-z0-9-]++:")
_FOOTNOTE = re.compile(r"\[\^(?!\w-\w)([\w-]++)\](?![(*+])")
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
    """A CommonMark parser with tables, footnotes and the rules of this file."""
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
    for block_rule in (_comment_block, _fenced_callout, _admonition, _maths_block, _block_id):
        made.block.ruler.before("fence", block_rule.__name__, block_rule, interrupts)
    made.inline.ruler.at("html_inline", _html_tag)
    lenient.install(made)
    made.inline.ruler.before("link", "wiki", _wiki_link)
    made.inline.ruler.before("escape", "bracketed_maths", _bracketed_maths)
    for rule in (_maths, _unseen, _highlight, _hashtag):
        made.inline.ruler.before("autolink", rule.__name__, rule)
    made.inline.ruler.after("footnote_ref", "lone_footnote", _lone_footnote)
    made.inline.ruler2.after("emphasis", "highlight", _pair_highlights)
    return made


def _line(state: StateBlock, number: int) -> str:
    """A line of the source, without its indentation."""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _hide_bars(state: StateCore) -> None:
    """Put a NUL for the bar of `[[a|b]]`, so that it ends no table cell."""
    state.src = _WIKI.sub(lambda link: link[0].replace("|", "\0"), state.src)


def _show_bars(state: StateCore) -> None:
    """Put back the bars that `_hide_bars` replaced. The text has no NUL of its own."""
    for token in state.tokens:
        token.content = token.content.replace("\0", "|")


def _comment_end(text: str, start: int) -> int | None:
    """Where the comment, script or style that opens here ends. None if none does."""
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
    """Skip a comment that starts a line. It may hold blank lines."""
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
    if silent:
        return True
    if rest:  # What follows the comment is read as a line of its own.
        state.bMarks[last] = state.eMarks[last] - len(rest)
        state.tShift[last] = 0
        state.sCount[last] = state.blkIndent
        state.line = last
    else:
        state.line = last + 1
    return True


def _callout(state: StateBlock, first: int, limit: int, _silent: bool) -> bool:
    """Read the inside of a quote that starts with `[!kind] Title`. A `+` or `-` makes it fold."""
    if not state.tokens or state.tokens[-1].type != "blockquote_open":
        return False
    callout = _CALLOUT.fullmatch(_line(state, first))
    if not callout:
        return False
    kind, fold, title = callout.groups()
    _fill_callout(state, kind, fold, title, range(first + 1, limit))
    return True


def _fenced_callout(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Read the Admonition plugin's callout: a fence of `ad-kind`, with settings at its top."""
    opening = CALLOUT_FENCE.fullmatch(_line(state, first))
    if not opening or not fence(state, first, limit, silent):
        return False
    if silent:
        return True
    after = state.line
    start = first + 1
    end = start + lines_inside(state.tokens.pop())
    settings = {}
    while start < end:
        setting = _CALLOUT_SETTING.match(_line(state, start))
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
    if not _ADMONITION.fullmatch(_line(state, first)):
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


def _maths_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Read a formula between `$$`. It interrupts a paragraph, unless it closes one begun there."""
    line = _line(state, first)
    if not line.startswith("$$"):
        return False
    if silent:
        before = state.src[state.bMarks[state.line] : state.bMarks[first]]
        return line.strip() == "$$" and before.count("$$") % 2 == 0
    return _MATHS_BLOCK(state, first, min(limit, first + _FORMULA_LINES), silent)


def _block_id(state: StateBlock, first: int, _limit: int, silent: bool) -> bool:
    """Read a `^name` on a line of its own, which names the block above it."""
    name = _BLOCK_ID.match(_line(state, first))
    if not name:
        return False
    if not silent:
        state.push("block_id", "", 0).info = name[1]
        state.line = first + 1
    return True


def _is_tag(text: str, start: int, env: EnvType) -> bool:
    """Whether a name in angle brackets is HTML. That of `Vec<T>` or `cat <input>` is text."""
    opening = _TAG_NAME.match(text, start)
    if not opening:
        return False
    name = opening[1].lower()
    is_known = name in safe_html.WORDS_ONLY
    if name in safe_html.TAGS or (is_known and env.get("vault")):
        return True
    if not (is_known or env.get("vault")):
        return False
    tag = safe_html.TAG.match(text, start)
    return bool(tag and "=" in tag[0]) or name in _closed_tags(env.get("source", ""))


@lru_cache(maxsize=4)
def _closed_tags(source: str) -> set[str]:
    """The names of the closing tags in a text, outside its code."""
    prose = re.sub(r"`[^`\n]*+`", "", notes.visible(Page(source)))
    return set(re.findall(r"</([a-z][a-z0-9-]*+)>", prose.lower()))


def _html_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Read a block of HTML. Markdown inside it is read too, except in `<pre>`."""
    line = _line(state, first)
    if not _is_tag(line, 0, state.env):
        return False
    if _WRAPPER.fullmatch(line):
        limit = first + 1
    if not html_block(state, first, limit, silent):
        return False
    if not silent and "<pre" not in state.tokens[-1].content.lower():
        block = state.tokens[-1]
        block.type = "inline"
        block.children = []
        block.meta = {"html": True}
    return True


def _marks(state: StateCore) -> None:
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
        if after and (before.count("$$") % 2 or before.count("`") % 2):
            continue
        opening.meta.setdefault("blocks", []).append(name[1])
        text.content = before.rstrip() + after


def _take(state: StateInline, silent: bool, kind: str, spelled: str) -> bool:
    """Move past some inline text, and unless `silent` make it a token of this kind."""
    if not silent:
        state.push(kind, "", 0).content = spelled
    state.pos += len(spelled)
    return True


def _wiki_link(state: StateInline, silent: bool) -> bool:
    """Read a `[[link]]` or an `![[embed]]`."""
    link = _WIKI.match(state.src, state.pos, state.posMax)
    if not link:
        return False
    return _take(state, silent, "wiki", link[0])


def _html_tag(state: StateInline, silent: bool) -> bool:
    """Read an HTML tag."""
    name = _TAG_NAME.match(state.src, state.pos)
    if not name or state.env.get("plain") or not _is_tag(state.src, state.pos, state.env):
        return False
    tag = safe_html.TAG.match(state.src, state.pos, state.posMax)
    if not tag:
        return False
    if name[1].lower() == "a" and not silent:  # An address inside a link is not another link.
        state.linkLevel = 0 if tag[0].startswith("</") else 1
    return _take(state, silent, "html_inline", tag[0])


def _hashtag(state: StateInline, silent: bool) -> bool:
    """Read a `#tag` outside a link."""
    word = _HASHED.match(state.src, state.pos, state.posMax)
    if not word or state.linkLevel:
        return False
    tags = notes.inline_tags(Page(word[0]))
    if not tags:
        return False
    return _take(state, silent, "hashtag", f"#{tags[0]}")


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


def _unseen(state: StateInline, _silent: bool) -> bool:
    """Skip a comment, or what only MkDocs reads: `{:width="50%"}` or an icon's name."""
    found = _FOR_MKDOCS.match(state.src, state.pos)
    end = found.end() if found else _comment_end(state.src, state.pos)
    if end is None or end > state.posMax:
        return False
    state.pos = end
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
        state.delimiters.append(Delimiter(_EQUALS, 0, place, -1, can_open, can_close))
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
