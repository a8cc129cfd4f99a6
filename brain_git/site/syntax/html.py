"""A writer's own HTML: which angle brackets are tags, and what a reader does not see."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_inline import StateInline
from markdown_it.utils import EnvType

from brain_git.formats import notes
from brain_git.formats.page import Page
from brain_git.site import safe_html
from brain_git.site.syntax.reading import INTERRUPTS, line_at, take

_COMMENTS = {"<!--": "-->", "<script": "</script>", "<style": "</style>", "<svg": "</svg>"}
"""How each thing that a reader does not see begins and ends. `comments.py` takes `%%` out."""
_TAG_NAME = re.compile(r"</?([a-zA-Z][a-zA-Z0-9-]*+)(?![^\s/>])")
_WRAPPER = re.compile(r"(?:</(?:div|details|figure)>|<\w+ [^<>]*\bmarkdown\b[^<>]*>)\s*")
"""A tag that Markdown may follow with no blank line."""
_FOR_MKDOCS = re.compile(r"(?<=\))\{:[^{}\n]*+\}|:(?:material|octicons|fontawesome)-[a-z0-9-]++:")


def install(parser: MarkdownIt) -> None:
    """Have a parser read by the rules of this file."""
    parser.block.ruler.at("html_block", _html_block, INTERRUPTS)
    parser.block.ruler.before("fence", "comment_block", _comment_block, INTERRUPTS)
    parser.inline.ruler.at("html_inline", _html_tag)
    parser.inline.ruler.before("autolink", "unseen", _unseen)


def _html_block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Read a block of HTML. Markdown inside it is read too, except in `<pre>`."""
    line = line_at(state, first)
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
    return take(state, silent, "html_inline", tag[0])


def _is_tag(text: str, start: int, env: EnvType) -> bool:
    """Whether a name in angle brackets is HTML. That of `Vec<T>` or `cat <input>` is text."""
    opening = _TAG_NAME.match(text, start)
    if not opening:
        return False
    name = opening[1].lower()
    if name in safe_html.TAGS:
        return True
    is_html_element = name in safe_html.WORDS_ONLY
    in_vault = env.get("vault")
    if is_html_element and in_vault:
        return True
    if not is_html_element and not in_vault:
        return False
    tag = safe_html.TAG.match(text, start)
    has_attribute = bool(tag and "=" in tag[0])
    return has_attribute or name in _closed_tags(env.get("source", ""))


@lru_cache(maxsize=4)
def _closed_tags(source: str) -> set[str]:
    """The names of the closing tags in a text, outside its code."""
    prose = re.sub(r"`[^`\n]*+`", "", notes.visible(Page(source)))
    return set(re.findall(r"</([a-z][a-z0-9-]*+)>", prose.lower()))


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


def _unseen(state: StateInline, _silent: bool) -> bool:
    """Skip a comment, or what only MkDocs reads: `{:width="50%"}` or an icon's name."""
    found = _FOR_MKDOCS.match(state.src, state.pos)
    end = found.end() if found else _comment_end(state.src, state.pos)
    if end is None or end > state.posMax:
        return False
    state.pos = end
    return True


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
