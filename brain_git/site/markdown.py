"""A page's Markdown as HTML. Raw HTML stays text, and nothing is loaded from the network."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple, Protocol
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from brain_git.formats import links
from brain_git.formats.links import Link
from brain_git.formats.text import slug

_WIKI = re.compile(r"!?\[\[([^\[\]|#\n]*+)(?:#([^\[\]|\n]*+))?(?:\|([^\[\]\n]*+))?\]\](?!\()")
_COMMENTS = {"<!--": "-->", "%%": "%%"}
_BREAK = re.compile(r"<br ?/?>", re.I)
_TASK = re.compile(r"\[([ xX])\] ")
_OUTSIDE = re.compile(r"(?:https?://|mailto:)", re.I)
_HAS_MARKUP = re.compile(r"[\[`]")


class Targets(Protocol):
    """Where the links of one document lead. Addresses are relative to that document."""

    def page(self, link: Link) -> tuple[str, str] | None:
        """A page's address and title."""

    def picture(self, link: Link) -> str | None: ...


class Heading(NamedTuple):
    anchor: str
    text: str


class Rendered(NamedTuple):
    html: Markup
    text: str
    """What a reader sees, without markup."""
    headings: list[Heading]


def render(source: str, title: str, targets: Targets) -> Rendered:
    """A leading H1 that repeats the title is left out, since the page already shows it."""
    parser, env = _parser(), {"targets": targets}
    tokens = parser.parse(source, env)
    if tokens and tokens[0].tag == "h1" and tokens[1].content == title:
        del tokens[:3]
    headings = list(_anchor_headings(tokens))
    _mark_tasks_and_cells(tokens)
    html = parser.renderer.render(tokens, parser.options, env)
    return Rendered(Markup(html), " ".join(_words(tokens).split()), headings)


def render_line(source: str, targets: Targets) -> Markup:
    """A timeline's summary: plain text, unless it holds a link or code."""
    if not _HAS_MARKUP.search(source):
        return escape(source)
    return Markup(_parser().renderInline(source, {"targets": targets}))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.block.ruler.before("fence", "comment", _comment_block)
    parser.inline.ruler.before("link", "wiki", _wiki_link)
    parser.inline.ruler.before("autolink", "comment", _comment_or_break)
    parser.add_render_rule("link_open", _link_open)
    parser.add_render_rule("link_close", _link_close)
    parser.add_render_rule("image", _image)
    parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser


def _comment_end(text: str, start: int) -> int | None:
    for opening, closing in _COMMENTS.items():
        if text.startswith(opening, start):
            inside = start + len(opening)
            if _last(text, closing) >= inside:
                return text.index(closing, inside) + len(closing)
    return None


@lru_cache(maxsize=4)
def _last(text: str, closing: str) -> int:
    """Where `closing` last occurs. Cached, or each unclosed comment would search again."""
    return text.rfind(closing)


def _comment_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """A comment on lines of its own, which may hold blank ones."""
    start = state.bMarks[first] + state.tShift[first]
    if (end := _comment_end(state.src, start)) is None:
        return False
    last = first + state.src.count("\n", start, end)
    if last >= limit or state.src[end : state.eMarks[last]].strip():
        return False
    state.line = last + 1
    return True


def _comment_or_break(state: StateInline, silent: bool) -> bool:
    """The only HTML with a meaning here: comments, and the `<br>` that a table cell needs."""
    if found := _BREAK.match(state.src, state.pos):
        if not silent:
            state.push("hardbreak", "br", 0)
        state.pos = found.end()
        return True
    end = _comment_end(state.src, state.pos)
    if end is None or end > state.posMax:
        return False
    state.pos = end
    return True


def _wiki_link(state: StateInline, silent: bool) -> bool:
    found = _WIKI.match(state.src, state.pos, state.posMax)
    if not found or not (found[1].strip() or found[2]):
        return False
    state.pos = found.end()
    if silent:
        return True
    targets: Targets = state.env["targets"]
    name, heading, label = ((part or "").strip("\\ \t") for part in found.groups())
    link = Link(name, True, 0, 0)
    token = state.push("html_inline", "", 0)
    if found[0][0] == "!" and (picture := targets.picture(link)):
        token.content = _picture(picture, label or name)
    elif page := targets.page(link) if name else ("", heading):
        token.meta["words"] = label = label or page[1]
        token.content = f'<a href="{escape(page[0] + _fragment(heading))}">{escape(label)}</a>'
    else:
        token.meta["words"] = label = label or name
        token.content = f'<span class="missing" title="No such page">{escape(label)}</span>'
    return True


def _link_open(_self: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> str:
    address, env["in_link"] = str(tokens[at].attrGet("href")), True
    if _OUTSIDE.match(address):
        return _outside(address)
    heading = _fragment(unquote(address.partition("#")[2]))
    if address.startswith("#"):
        return f'<a href="{heading}">'
    if (link := _local(address)) and (page := env["targets"].page(link)):
        return f'<a href="{escape(page[0])}{heading}">'
    return f'<a class="unlinked" title="{escape(unquote(address))}">'


def _link_close(_self: Any, _tokens: Sequence[Token], _at: int, _options: Any, env: Any) -> str:
    env["in_link"] = False
    return "</a>"


def _image(_self: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> str:
    """A picture from elsewhere becomes a link: showing it would tell its host who is reading."""
    address, words = str(tokens[at].attrGet("src")), _words(tokens[at].children or ())
    if address.startswith("data:"):
        return _picture(address, words)
    if (link := _local(address)) and (picture := env["targets"].picture(link)):
        return _picture(picture, words)
    label = escape(f"Image: {words or unquote(address)}")
    if _OUTSIDE.match(address) and not env.get("in_link"):
        return f"{_outside(address)}{label}</a>"
    return f'<span class="unlinked">{label}</span>'


def _local(address: str) -> Link | None:
    return next(iter(links.candidates(f"](<{address}>)")), None)


def _outside(address: str) -> str:
    return f'<a class="outside" rel="noreferrer" href="{escape(address)}">'


def _picture(address: str, words: str) -> str:
    return f'<img src="{escape(address)}" alt="{escape(words)}" loading="lazy">'


def _fragment(heading: str) -> str:
    return f"#h-{slug(heading)}" if heading and not heading.startswith("^") else ""


def _anchor_headings(tokens: list[Token]) -> Iterator[Heading]:
    """Give every heading an anchor, and yield those that belong in the table of contents."""
    seen = Counter[str]()
    for at, token in enumerate(tokens):
        if token.tag == "h1":
            token.tag = "h2"
        if token.type == "heading_open":
            text = _words(tokens[at + 1].children or ())
            name = f"h-{slug(text)}"
            token.attrSet("id", anchor := f"{name}-{seen[name]}" if seen[name] else name)
            seen[name] += 1
            if token.tag == "h2":
                yield Heading(anchor, text)


def _mark_tasks_and_cells(tokens: list[Token]) -> None:
    for at, token in enumerate(tokens):
        # The site's content security policy allows no inline style.
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).removeprefix("text-align:"))
        if token.type != "list_item_open" or tokens[at + 1].type != "paragraph_open":
            continue
        words = tokens[at + 2].children
        if words and words[0].type == "text" and (task := _TASK.match(words[0].content)):
            words[0].content = words[0].content[task.end() :]
            state = 'aria-label="To do"' if task[1] == " " else 'aria-label="Done" checked'
            box = f'<input type="checkbox" disabled {state}>'
            words.insert(0, Token("html_inline", "", 0, content=box))
            token.attrSet("class", "task")


def _words(tokens: Sequence[Token]) -> str:
    parts = []
    for token in tokens:
        if token.children is not None:
            parts.append(_words(token.children))
        elif token.type == "html_inline":
            parts.append(token.meta.get("words", ""))
        else:
            parts.append(token.content)
        if token.block or token.tag == "br":
            parts.append(" ")
    return "".join(parts)
