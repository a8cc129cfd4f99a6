"""The HTML of what stands inside a paragraph: links, embeds, pictures, tags and formulas."""

import re
from urllib.parse import unquote

from markdown_it.token import Token
from markupsafe import Markup, escape

from brain_git.formats import links, listing
from brain_git.formats.links import Link, Parts
from brain_git.site import safe_html
from brain_git.site.markdown.addresses import (
    LinkedPage,
    Targets,
    address,
    as_link,
    link_tag,
    media_html,
    picture_tag,
)
from brain_git.site.markdown.raw_html import tag_html
from brain_git.site.markdown.tokens import become, parser, render, words_of

_HAS_MARKUP = re.compile(r"[\[`*_~=$]|://")
_THIS_PAGE = LinkedPage(address="", title="")


def render_line(source: str, targets: Targets) -> Markup:
    """Render a timeline's summary or a property. HTML stays text in it, and an embed is a link."""
    if not _HAS_MARKUP.search(source):
        return escape(source)
    env = {"plain": True, "embed": lambda link, _: escape(link.target)}
    tokens = parser().parseInline(source.replace("![[", "[["), env)[0].children or []
    for token in tokens:
        if token.markup == "__":  # More likely `__init__.py` than bold.
            token.type = "text"
            token.content = "__"
    resolve(tokens, targets, breaks=False)
    return safe_html.clean(render(tokens, env))


def resolve(tokens: list[Token], targets: Targets, *, breaks: bool) -> None:
    """Give the links, pictures, formulas and raw tags of a text their HTML.

    With `breaks`, each line end starts a new line.
    """
    in_link = False
    for token in tokens:
        match token.type:
            case "wiki":
                _wiki_link(token, targets)
            case "link_open":
                in_link = True
                become(token, link_tag(str(token.attrs["href"]), targets))
            case "link_close":
                in_link = False
            case "image":
                _image(token, targets, in_link)
            case "html_inline" if "words" not in token.meta:
                in_link = _inline_tag(token, targets, in_link)
            case "hashtag":
                _hashtag(token, targets)
            case "math_inline" | "math_inline_double":
                draw_formula(token, targets)
    if breaks:
        _break_lines(tokens)


def _inline_tag(token: Token, targets: Targets, in_link: bool) -> bool:
    """Give a writer's own tag its HTML. Returns whether the text after it is inside a link."""
    start = token.content[:3].lower()
    html = tag_html(token.content, targets, in_link)
    separates_words = html.startswith(("<br", "</t", "</p", "</d", " "))
    become(token, html, " " if separates_words else "")
    if start in ("<a ", "</a"):
        return start == "<a "
    return in_link


def _hashtag(token: Token, targets: Targets) -> None:
    """Turn a `#word` into a button that searches for it, if it is one of the document's tags."""
    tag = escape(token.content)
    if targets.has_tag(token.content.removeprefix("#")):
        become(token, f'<button class="tag" data-search="{tag}">{tag}</button>', token.content)
    else:
        become(token, tag, token.content)


def _break_lines(tokens: list[Token]) -> None:
    """Make each line end a break, except beside what has a line of its own already."""
    for at, token in enumerate(tokens):
        beside = tokens[max(at - 1, 0) : at + 2]
        if token.type == "softbreak" and not any(one.meta.get("displayed") for one in beside):
            token.type = "hardbreak"


def draw_formula(token: Token, targets: Targets) -> None:
    """Turn TeX into MathML, or into code if it cannot be drawn."""
    is_inline = token.type == "math_inline"
    mathml = targets.figure("inline" if is_inline else "display", token.content)
    if mathml:
        look = "formula" if is_inline else "formula scroll"
        become(token, f'<span class="{look}">{mathml}</span>', Markup(mathml).striptags())
    else:
        html = f'<code title="A formula that cannot be drawn">{escape(token.content)}</code>'
        become(token, html, token.content)


def _wiki_link(token: Token, targets: Targets) -> None:
    """Give a `[[link]]` or an `![[embed]]` its HTML."""
    parts = links.parts(token.content)
    link = Link(parts.target, wiki=True, start=0, end=0)
    page = targets.page(link) if parts.target else _THIS_PAGE
    if not page:
        _link_to_file(token, parts, link, targets)
    elif parts.embed:
        _embed(token, parts, link)
    else:
        _link_to_page(token, parts, page, targets)


def _link_to_page(token: Token, parts: Parts, page: LinkedPage, targets: Targets) -> None:
    """Give HTML to a wiki link that leads to a page. Its words may hold a formula."""
    words = _label(parts, parts.target if targets.in_vault else page.title)
    label = escape(words)
    if "$" in words and "://" not in words:
        label = render_line(words, targets)
        words = label.striptags()
    become(token, f"{page.opening(address(page.address, parts))}{label}</a>", words)


def _label(parts: Parts, name: str) -> str:
    """The words of a wiki link: its own, else its target's name and heading, else its block."""
    return parts.label or " › ".join(filter(None, (name, parts.heading))) or parts.block


def _link_to_file(token: Token, parts: Parts, link: Link, targets: Targets) -> None:
    """Give HTML to a wiki link that leads to no page: to a picture, another file, or nothing."""
    words = _label(parts, parts.target)
    picture = targets.picture(link)
    if picture and (parts.embed or picture.startswith("data:")):  # No browser opens such a link.
        become(token, picture_tag(picture, parts.label, parts.target))
    elif picture:
        become(token, f'<a href="{escape(picture)}">{escape(words)}</a>', words)
    elif targets.has_file(link):
        look = "attachment" if parts.embed else "unlinked"
        title = "The site does not show this file"
        become(token, f'<span class="{look}" title="{title}">{escape(words)}</span>', words)
    else:
        words = parts.target if parts.embed else words
        become(token, f'<span class="missing" title="No such page">{escape(words)}</span>', words)
    if parts.embed:
        token.meta["aside"] = True


def _embed(token: Token, parts: Parts, link: Link) -> None:
    """Turn a token into an embed, which is filled in when the text is rendered."""
    token.type = "embed"
    token.children = None
    token.meta = {"embed": (link, parts), "words": "", "displayed": True}


def _image(token: Token, targets: Targets, in_link: bool) -> None:
    """Give `![words](source)` its HTML. In a vault, `![](Other.md#Part)` embeds a note."""
    source = str(token.attrs["src"])
    link = as_link(source)
    may_embed = targets.in_vault and not in_link
    if may_embed and link and targets.page(link):
        parts = links.parts(f"{link.target}#{unquote(source.partition('#')[2])}")
        _embed(token, parts, link)
    else:
        words = listing.unlinked(words_of(token.children or ()))
        become(token, media_html(source, words, targets, in_link))
