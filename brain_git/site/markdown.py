"""A page's Markdown as HTML. Nothing in it runs, and nothing is loaded from the network."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from brain_git.formats import links, listing
from brain_git.formats.links import Link, Parts
from brain_git.site import figures, outline, safe_html, syntax

_OUTSIDE = re.compile(r"(?:https?://|mailto:)", re.I)
_HAS_MARKUP = re.compile(r"[\[`*_~=$]|://")
_SIZE = re.compile(r"\s*([0-9]+)(?:x[0-9]+)?\s*")
_MERMAID_COMMENT = re.compile(r"%%.*")
_TONES = {
    "good": "check done success",
    "warn": "attention caution faq help question warning",
    "fail": "bug danger error fail failure missing",
    "2": "abstract hint important summary tip tldr",
    "4": "example",
    "0": "cite quote",
}
_TONE_OF = {kind: tone for tone, kinds in _TONES.items() for kind in kinds.split()}
_DISPLAYED = ("math_block", "math_inline_double")


class Targets(Protocol):
    """Where the links of one document lead. Addresses are relative to that document."""

    in_vault: bool
    breaks: bool
    """Whether a single line end starts a new line."""

    def page(self, link: Link) -> tuple[str, str] | None:
        """A page's address and title."""

    def picture(self, link: Link) -> str | None: ...

    def figure(self, kind: figures.Kind, source: str) -> str | None:
        """A formula as MathML, or a diagram as SVG."""

    def has_file(self, link: Link) -> bool: ...

    def has_tag(self, tag: str) -> bool: ...


class Heading(NamedTuple):
    anchor: str
    text: str


class Body:
    """A text with its links resolved. Only its embeds are left for later."""

    def __init__(self, source: str, targets: Targets) -> None:
        self._env: dict[str, Any] = {"vault": targets.in_vault}
        self._tokens = _parser().parse(source, self._env)
        self._places = outline.mark(self._tokens)
        for at, token in enumerate(self._tokens):
            _dress(self._tokens, at, targets)
            if token.children:
                _resolve(token.children, targets, targets.breaks and "html" not in token.meta)

    def drop_title(self, title: str) -> str:
        """Leave out the H1 that is the title, which the page shows. The result is its words."""
        for at, token in enumerate(self._tokens):
            if token.markup in ("#", "=") and token.type == "heading_open":
                spelled = self._tokens[at + 1].content
                if title in (spelled, listing.unlinked(spelled).strip()):
                    token.meta["title"] = self._tokens[at + 1].meta["title"] = True
                    self._tokens[at + 2].meta["title"] = True
                    return _words(self._tokens[at + 1 : at + 2]) or title
                break
        return listing.unlinked(title)

    @property
    def text(self) -> str:
        """What a reader sees, without markup and without what is embedded."""
        return _words([token for token in self._tokens if "title" not in token.meta])

    @property
    def lead(self) -> str:
        """The words of the first paragraph that has more than pictures."""
        paragraphs = (
            [child for child in self._tokens[at + 1].children or () if "aside" not in child.meta]
            for at, token in enumerate(self._tokens)
            if token.type == "paragraph_open"
        )
        return next(filter(None, map(_words, paragraphs)), "")

    @property
    def headings(self) -> list[Heading]:
        """The table of contents: the H1s and H2s, or the highest headings that there are."""
        found = [
            (token, self._tokens[at + 1])
            for at, token in enumerate(self._tokens)
            if token.type == "heading_open" and "title" not in token.meta
        ]
        top = min((token.tag for token, _ in found), default="")
        return [Heading(str(t.attrs["id"]), _words([text])) for t, text in found if t.tag == top]

    def has(self, anchor: str) -> bool:
        return not anchor or anchor in self._places

    def html(self, embed: Callable[[Link, Parts], str], anchor: str = "", home: str = "") -> Markup:
        """All of it, or the section or block at an anchor. `home` is its page, if embedded."""
        tokens = self._tokens[self._places[anchor]] if anchor else self._tokens
        tokens = list(_shown(tokens))
        html = _parser().renderer.render(tokens, _parser().options, self._env | {"embed": embed})
        return safe_html.clean(f"<ul>{html}</ul>" if html.startswith("<li") else html, home)


def render_line(source: str, targets: Targets) -> Markup:
    """A timeline's summary or a property. HTML stays text in it, and an embed is a link."""
    if not _HAS_MARKUP.search(source):
        return escape(source)
    env = {"plain": True, "embed": lambda link, _: escape(link.target)}
    tokens = _parser().parseInline(source.replace("![[", "[["), env)[0].children or []
    for token in tokens:
        if token.markup == "__":  # More likely `__init__.py` than bold.
            token.type, token.content = "text", "__"
    _resolve(tokens, targets, breaks=False)
    return safe_html.clean(_parser().renderer.render(tokens, _parser().options, env))


def address(page: str, parts: Parts) -> str:
    anchor = place(parts)
    return f"{page}#{anchor}" if anchor else page


def place(parts: Parts) -> str:
    return outline.anchor(f"^{parts.block}" if parts.block else parts.heading)


@cache
def _parser() -> MarkdownIt:
    def embed(_self: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> Any:
        return env["embed"](*tokens[at].meta["embed"])

    parser = syntax.parser()
    parser.add_render_rule("embed", embed)
    parser.add_render_rule("block_id", lambda *_: "")
    parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser


def _shown(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if (anchor := token.meta.get("anchor")) and token.tag == "li":
            token.attrSet("id", anchor)
        elif anchor:
            yield Token("html_block", "", 0, content=f'<a class="anchor" id="{anchor}"></a>')
        if "title" not in token.meta:
            yield token


def _become(token: Token, html: str, words: str = "") -> None:
    token.meta |= {"words": words, "displayed": token.type in _DISPLAYED}
    token.type, token.content, token.children = "html_inline", html, None


def _dress(tokens: list[Token], at: int, targets: Targets) -> None:
    """Give a block its HTML, where that is not CommonMark's."""
    token = tokens[at]
    language = token.info.strip().lower() if token.type == "fence" else ""
    if token.tag == "h1":
        token.tag = "h2"
    elif kind := token.meta.get("callout"):
        token.attrs |= {"class": "callout", "data-tone": _TONE_OF.get(kind, "info")}
    elif mark := token.meta.get("task"):
        state = 'aria-label="To do"' if mark == " " else 'aria-label="Done" checked'
        box = Token("checkbox", "", 0)
        _become(box, f'<input type="checkbox" disabled {state}>')
        tokens[at + 2].children = [box, *(tokens[at + 2].children or ())]
        token.attrSet("class", "task")
    elif token.type == "html_block":
        html = safe_html.TAG.sub(lambda tag: _raw_tag(tag[0], targets), token.content)
        _become(token, html, Markup(token.content).striptags())
    elif token.type == "math_block" or language == "math":
        _formula(token, targets)
    elif language == "mermaid" and (svg := targets.figure("diagram", token.content)):
        words = " ".join(_MERMAID_COMMENT.sub("", token.content).split())
        picture = f'<img src="{figures.data_address(svg.encode())}" alt="Diagram: {escape(words)}">'
        _become(token, f'<div class="scroll diagram">{picture}</div>', words)


def _resolve(tokens: list[Token], targets: Targets, breaks: bool) -> None:
    """Give the links, pictures, formulas and raw tags of a text their HTML."""
    in_link = False
    for token in tokens:
        match token.type:
            case "wiki":
                _wiki_link(token, targets)
            case "link_open":
                in_link = True
                _become(token, _link(str(token.attrs["href"]), targets))
            case "link_close":
                in_link = False
            case "image":
                _image(token, targets, in_link)
            case "html_inline" if "words" not in token.meta:
                html = _raw_tag(token.content, targets, in_link)
                in_link = {"<a ": True, "</a": False}.get(token.content[:3].lower(), in_link)
                _become(token, html, " " if html.startswith(("<br", "</t", "</p", "</d")) else "")
            case "hashtag":
                tag = escape(token.content)
                button = f'<button class="tag" data-search="{tag}">{tag}</button>'
                _become(token, button if targets.has_tag(token.content[1:]) else tag, token.content)
            case "math_inline" | "math_inline_double":
                _formula(token, targets)
    if breaks:
        _break_lines(tokens)


def _break_lines(tokens: list[Token]) -> None:
    """A displayed formula or an embed has its own line already."""
    for at, token in enumerate(tokens):
        beside = tokens[max(at - 1, 0) : at + 2]
        if token.type == "softbreak" and not any(one.meta.get("displayed") for one in beside):
            token.type = "hardbreak"


def _formula(token: Token, targets: Targets) -> None:
    display = token.type != "math_inline"
    if mathml := targets.figure("display" if display else "inline", token.content):
        html = f'<span class="formula{" scroll" * display}">{mathml}</span>'
        _become(token, html, Markup(mathml).striptags())
    else:
        html = f'<code title="A formula that cannot be drawn">{escape(token.content)}</code>'
        _become(token, html, token.content)


def _wiki_link(token: Token, targets: Targets) -> None:
    parts = links.parts(token.content)
    link = Link(parts.target, True, 0, 0)
    page = targets.page(link) if parts.target else ("", "")
    if page and parts.embed:
        _embed(token, parts, link)
        return
    name = page[1] if page and not targets.in_vault else parts.target
    words = parts.label or " › ".join(filter(None, (name, parts.heading))) or parts.block
    if page:
        label = (
            render_line(words, targets) if "$" in words and "://" not in words else escape(words)
        )
        html, words = f'<a href="{escape(address(page[0], parts))}">{label}</a>', label.striptags()
    elif picture := targets.picture(link):
        html = f'<a href="{escape(picture)}">{escape(words)}</a>'
        if parts.embed or picture.startswith("data:"):  # A browser opens no link to such data.
            html, words = _picture(picture, parts.label, parts.target), ""
    elif targets.has_file(link):
        look = "attachment" if parts.embed else "unlinked"
        html = (
            f'<span class="{look}" title="The site does not show this file">{escape(words)}</span>'
        )
    else:
        words = parts.target if parts.embed else words
        html = f'<span class="missing" title="No such page">{escape(words)}</span>'
    _become(token, html, words)
    if parts.embed:
        token.meta["aside"] = True


def _embed(token: Token, parts: Parts, link: Link) -> None:
    token.type, token.children = "embed", None
    token.meta = {"embed": (link, parts), "words": "", "displayed": True}


def _link(href: str, targets: Targets) -> str:
    """A link's opening tag."""
    if _OUTSIDE.match(href):
        return f'<a class="outside" rel="noreferrer" href="{escape(href)}">'
    anchor = outline.anchor(unquote(href.partition("#")[2]))
    fragment = anchor and f"#{anchor}"
    if href.startswith("#"):
        return f'<a href="{fragment}">'
    if link := _local(href):
        if page := targets.page(link):
            return f'<a href="{escape(page[0])}{fragment}">'
        if (picture := targets.picture(link)) and not picture.startswith("data:"):
            return f'<a href="{escape(picture)}">'
    return f'<a class="unlinked" title="{escape(unquote(href))}">'


def _image(token: Token, targets: Targets, in_link: bool) -> None:
    """In a vault, `![](Other.md#Part)` embeds a note."""
    source = str(token.attrs["src"])
    if targets.in_vault and not in_link and (link := _local(source)) and targets.page(link):
        parts = links.parts(f"{link.target}#{unquote(source.partition('#')[2])}")
        _embed(token, parts, link)
    else:
        words = listing.unlinked(_words(token.children or ()))
        _become(token, _media(source, words, targets, in_link))


def _media(source: str, words: str, targets: Targets, in_link: bool, kind: str = "Image") -> str:
    """What is elsewhere becomes a link: showing it would tell its host who is reading."""
    if source.startswith("data:image/"):
        return _picture(source, words)
    if (link := _local(source)) and (picture := targets.picture(link)):
        return _picture(picture, words)
    name = unquote(source.partition("?")[0].rstrip("/").rpartition("/")[2])
    label = escape(f"{kind}: {_caption(words)[0] or name}")
    if _OUTSIDE.match(source) and not in_link:
        return f"{_link(source, targets)}{label}</a>"
    return f'<span class="unlinked">{label}</span>'


def _raw_tag(spelled: str, targets: Targets, in_link: bool = False) -> str:
    """A writer's own tag, with its addresses resolved like Markdown's. A player becomes a link."""
    tag = safe_html.Tag(spelled)
    name, given = "h2" if tag.name == "h1" else tag.name, tag.attributes
    if name not in safe_html.TAGS:
        return str(escape(spelled))
    if name == "img":
        words = f"{given.get('alt', '')}|{given.get('width', '')}"
        return _media(given.get("src", ""), words, targets, in_link)
    if name in safe_html.PLAYERS:
        words = given.get("title", "")
        return _media(given["src"], words, targets, in_link, "Media") if "src" in given else ""
    if tag.closes:
        return "</table></div>" if name == "table" else f"</{name}>"
    if name == "a" and "href" in given:
        return _link(given["href"], targets)
    kept = {key: value for key, value in given.items() if key in safe_html.ATTRIBUTES}
    if own := given.get("id") or given.get("name"):
        kept["id"] = outline.anchor(own)
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in kept.items())
    return '<div class="scroll" tabindex="0">' * (name == "table") + f"<{name}{attributes}>"


def _local(href: str) -> Link | None:
    return next(iter(links.candidates(f"](<{href}>)")), None)


def _caption(label: str) -> tuple[str, str]:
    """The words and the width in a picture's label, as in `A map|300` or `300x200`."""
    words, _, last = label.rpartition("|")
    size = _SIZE.fullmatch(last)
    return (words, size[1]) if size else (label.removesuffix("|"), "")


def _picture(source: str, label: str, name: str = "") -> str:
    words, width = _caption(label)
    size = width and f' width="{width}"'
    return f'<img src="{escape(source)}" alt="{escape(words or name)}"{size} loading="lazy">'


def _words(tokens: Sequence[Token]) -> str:
    def pieces(tokens: Sequence[Token]) -> Iterator[str]:
        for token in tokens:
            if token.children is not None:
                yield from pieces(token.children)
            elif token.type != "admonition_open":
                yield token.meta.get("words", token.content)
            if token.block or token.tag == "br":
                yield " "

    return " ".join("".join(pieces(tokens)).split())
