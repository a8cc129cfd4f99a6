"""A page's Markdown as HTML. Nothing in it runs, and nothing is loaded from the network."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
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
"""The kinds of callout that have each of the style sheet's tones."""
_BOXES = {
    " ": 'aria-label="To do"',
    "x": 'aria-label="Done" checked',
    "/": 'aria-label="In progress" class="begun"',
    "-": 'aria-label="Cancelled" class="cancelled"',
}
_DISPLAYED = ("math_block", "math_inline_double")


class LinkedPage(NamedTuple):
    address: str
    title: str
    state: str = ""
    """A word that warns the reader, such as `archived`. Empty for a page that holds."""

    def opening(self, href: str) -> str:
        """The opening tag of a link to the page, or to a place in it."""
        state = f' data-state="{escape(self.state)}"' if self.state else ""
        return f'<a href="{escape(href)}"{state}>'


class Targets(Protocol):
    """Where the links of one document lead. Addresses are relative to that document."""

    in_vault: bool
    breaks: bool
    """Whether a single line end starts a new line."""

    def page(self, link: Link) -> LinkedPage | None: ...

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
        self._env: dict[str, Any] = {"vault": targets.in_vault, "source": source}
        self._tokens = _parser().parse(source, self._env)
        self._places = outline.mark(self._tokens)
        for at, token in enumerate(self._tokens):
            _dress(self._tokens, at, targets)
            if token.children:
                _resolve(token.children, targets, targets.breaks and "html" not in token.meta)

    def drop_title(self, title: str) -> str:
        """Leave out the first H1 if it is the title, and return the title's words."""
        for at, token in enumerate(self._tokens):
            if token.type != "heading_open" or token.markup not in ("#", "="):
                continue
            text = self._tokens[at + 1]
            if title not in (text.content, listing.unlinked(text.content).strip()):
                break
            for part in self._tokens[at : at + 3]:
                part.meta["title"] = True
            return _words([text]) or title
        return listing.unlinked(title)

    @property
    def text(self) -> str:
        """What a reader sees, without markup and without what is embedded."""
        return _words([token for token in self._tokens if "title" not in token.meta])

    @property
    def lead(self) -> str:
        """The words of the first paragraph that has more than pictures."""
        for opening, text in pairwise(self._tokens):
            if opening.type == "paragraph_open":
                words = _words(
                    [child for child in text.children or () if "aside" not in child.meta]
                )
                if words:
                    return words
        return ""

    @property
    def headings(self) -> list[Heading]:
        """The table of contents: the H1s and H2s, or the highest headings that there are."""
        by_tag = defaultdict(list)
        for opening, text in pairwise(self._tokens):
            if opening.type == "heading_open" and "title" not in opening.meta:
                by_tag[opening.tag].append(Heading(str(opening.attrs["id"]), _words([text])))
        return by_tag[min(by_tag)] if by_tag else []

    def has(self, anchor: str) -> bool:
        """Whether the text has this anchor. The empty one stands for all of it."""
        return not anchor or anchor in self._places

    def html(self, embed: Callable[[Link, Parts], str], anchor: str = "", home: str = "") -> Markup:
        """Render all of it, or the part at an anchor. `home` is its page, if it is embedded."""
        tokens = self._tokens[self._places[anchor]] if anchor else self._tokens
        env = self._env | {"embed": embed}
        html = _parser().renderer.render(list(_shown(tokens)), _parser().options, env)
        if html.startswith("<li"):
            html = f"<ul>{html}</ul>"
        return safe_html.clean(html, home)


def render_line(source: str, targets: Targets) -> Markup:
    """Render a timeline's summary or a property. HTML stays text in it, and an embed is a link."""
    if not _HAS_MARKUP.search(source):
        return escape(source)
    env = {"plain": True, "embed": lambda link, _: escape(link.target)}
    tokens = _parser().parseInline(source.replace("![[", "[["), env)[0].children or []
    for token in tokens:
        if token.markup == "__":  # More likely `__init__.py` than bold.
            token.type = "text"
            token.content = "__"
    _resolve(tokens, targets, breaks=False)
    return safe_html.clean(_parser().renderer.render(tokens, _parser().options, env))


def address(page: str, parts: Parts) -> str:
    """The address of a page, with the anchor that a link names."""
    anchor = place(parts)
    return f"{page}#{anchor}" if anchor else page


def place(parts: Parts) -> str:
    """The anchor of the heading or block that a link names; empty if it names none."""
    return outline.anchor(f"^{parts.block}" if parts.block else parts.heading)


@cache
def _parser() -> MarkdownIt:
    """The parser, with the rules that render our own tokens."""

    def embed(_self: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> Any:
        return env["embed"](*tokens[at].meta["embed"])

    parser = syntax.parser()
    parser.add_render_rule("embed", embed)
    parser.add_render_rule("block_id", lambda *_: "")
    parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser


def _shown(tokens: list[Token]) -> Iterator[Token]:
    """The tokens to render: without the title, and with an element for each extra anchor."""
    for token in tokens:
        anchor = token.meta.get("anchor")
        if anchor and token.tag == "li":
            token.attrSet("id", anchor)
        elif anchor:
            yield Token("html_block", "", 0, content=f'<a class="anchor" id="{anchor}"></a>')
        if "title" not in token.meta:
            yield token


def _become(token: Token, html: str, words: str = "") -> None:
    """Turn a token into finished HTML. `words` is what a reader sees of it."""
    token.meta |= {"words": words, "displayed": token.type in _DISPLAYED}
    token.type = "html_inline"
    token.content = html
    token.children = None


def _dress(tokens: list[Token], at: int, targets: Targets) -> None:
    """Give a block its HTML, where that is not CommonMark's."""
    token = tokens[at]
    language = token.info.strip().lower() if token.type == "fence" else ""
    if token.tag == "h1":
        token.tag = "h2"
    elif token.meta.get("callout"):
        token.attrs |= {"class": "callout", "data-tone": _tone(token.meta["callout"])}
    elif token.meta.get("task"):
        text = tokens[at + 2]
        text.children = [_checkbox(token.meta["task"]), *(text.children or ())]
        token.attrSet("class", "task")
    elif token.type == "html_block":
        html = safe_html.TAG.sub(lambda tag: _in_preformatted(tag[0], targets), token.content)
        _become(token, html, Markup(token.content).striptags())
    elif token.type == "math_block" or language == "math":
        _formula(token, targets)
    elif language == "mermaid":
        _diagram(token, targets)


def _tone(callout: str) -> str:
    """The tone in which a kind of callout is coloured."""
    for tone, kinds in _TONES.items():
        if callout in kinds.split():
            return tone
    return "info"


def _checkbox(mark: str) -> Token:
    """The token for the box of a task."""
    box = Token("checkbox", "", 0)
    _become(box, _box(mark))
    return box


def _box(mark: str) -> str:
    """The HTML of a checkbox. Only an `x` ticks it."""
    state = _BOXES.get(mark.lower(), f'aria-label="Marked {escape(mark)}" title="[{escape(mark)}]"')
    return f'<input type="checkbox" disabled {state}>'


def _diagram(token: Token, targets: Targets) -> None:
    """Turn a block of Mermaid into a picture. It stays code if it cannot be drawn."""
    svg = targets.figure("diagram", token.content)
    if svg:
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
                in_link = _inline_tag(token, targets, in_link)
            case "hashtag":
                _hashtag(token, targets)
            case "math_inline" | "math_inline_double":
                _formula(token, targets)
    if breaks:
        _break_lines(tokens)


def _inline_tag(token: Token, targets: Targets, in_link: bool) -> bool:
    """Give a writer's own tag its HTML. Returns whether the text after it is inside a link."""
    start = token.content[:3].lower()
    html = _raw_tag(token.content, targets, in_link)
    parts_words = html.startswith(("<br", "</t", "</p", "</d", " "))
    _become(token, html, " " if parts_words else "")
    if start in ("<a ", "</a"):
        return start == "<a "
    return in_link


def _hashtag(token: Token, targets: Targets) -> None:
    """Turn a `#word` into a button that searches for it, if it is one of the document's tags."""
    tag = escape(token.content)
    if targets.has_tag(token.content.removeprefix("#")):
        _become(token, f'<button class="tag" data-search="{tag}">{tag}</button>', token.content)
    else:
        _become(token, tag, token.content)


def _break_lines(tokens: list[Token]) -> None:
    """Make each line end a break, except beside what has a line of its own already."""
    for at, token in enumerate(tokens):
        beside = tokens[max(at - 1, 0) : at + 2]
        if token.type == "softbreak" and not any(one.meta.get("displayed") for one in beside):
            token.type = "hardbreak"


def _formula(token: Token, targets: Targets) -> None:
    """Turn TeX into MathML, or into code if it cannot be drawn."""
    is_inline = token.type == "math_inline"
    mathml = targets.figure("inline" if is_inline else "display", token.content)
    if mathml:
        look = "formula" if is_inline else "formula scroll"
        _become(token, f'<span class="{look}">{mathml}</span>', Markup(mathml).striptags())
    else:
        html = f'<code title="A formula that cannot be drawn">{escape(token.content)}</code>'
        _become(token, html, token.content)


def _wiki_link(token: Token, targets: Targets) -> None:
    """Give a `[[link]]` or an `![[embed]]` its HTML."""
    parts = links.parts(token.content)
    link = Link(parts.target, True, 0, 0)
    page = targets.page(link) if parts.target else LinkedPage("", "")
    if not page:
        _link_to_file(token, parts, link, targets)
    elif parts.embed:
        _embed(token, parts, link)
    else:
        words = _label(parts, parts.target if targets.in_vault else page.title)
        may_have_maths = "$" in words and "://" not in words
        label = render_line(words, targets) if may_have_maths else escape(words)
        html = f"{page.opening(address(page.address, parts))}{label}</a>"
        _become(token, html, label.striptags())


def _label(parts: Parts, name: str) -> str:
    """The words of a wiki link: its own, else its target's name and heading, else its block."""
    return parts.label or " › ".join(filter(None, (name, parts.heading))) or parts.block


def _link_to_file(token: Token, parts: Parts, link: Link, targets: Targets) -> None:
    """Give HTML to a wiki link that leads to no page: to a picture, another file, or nothing."""
    words = _label(parts, parts.target)
    picture = targets.picture(link)
    if picture and (parts.embed or picture.startswith("data:")):  # No browser opens such a link.
        _become(token, _picture(picture, parts.label, parts.target))
    elif picture:
        _become(token, f'<a href="{escape(picture)}">{escape(words)}</a>', words)
    elif targets.has_file(link):
        look = "attachment" if parts.embed else "unlinked"
        title = "The site does not show this file"
        _become(token, f'<span class="{look}" title="{title}">{escape(words)}</span>', words)
    else:
        words = parts.target if parts.embed else words
        _become(token, f'<span class="missing" title="No such page">{escape(words)}</span>', words)
    if parts.embed:
        token.meta["aside"] = True


def _embed(token: Token, parts: Parts, link: Link) -> None:
    """Turn a token into an embed, which is filled in when the text is rendered."""
    token.type = "embed"
    token.children = None
    token.meta = {"embed": (link, parts), "words": "", "displayed": True}


def _link(href: str, targets: Targets) -> str:
    """A link's opening tag. It has no address if it leads to nothing that the site shows."""
    if _OUTSIDE.match(href):
        return f'<a class="outside" rel="noreferrer" href="{escape(href)}">'
    anchor = outline.anchor(unquote(href.partition("#")[2]))
    fragment = f"#{anchor}" if anchor else ""
    if href.startswith("#"):
        return f'<a href="{fragment}">'
    link = _local(href)
    if link:
        page = targets.page(link)
        if page:
            return page.opening(page.address + fragment)
        picture = targets.picture(link)
        if picture and not picture.startswith("data:"):
            return f'<a href="{escape(picture)}">'
    return f'<a class="unlinked" title="{escape(unquote(href))}">'


def _image(token: Token, targets: Targets, in_link: bool) -> None:
    """Give `![words](source)` its HTML. In a vault, `![](Other.md#Part)` embeds a note."""
    source = str(token.attrs["src"])
    link = _local(source)
    may_embed = targets.in_vault and not in_link
    if may_embed and link and targets.page(link):
        parts = links.parts(f"{link.target}#{unquote(source.partition('#')[2])}")
        _embed(token, parts, link)
    else:
        words = listing.unlinked(_words(token.children or ()))
        _become(token, _media(source, words, targets, in_link))


def _media(source: str, words: str, targets: Targets, in_link: bool, kind: str = "Image") -> str:
    """The HTML of a picture or a player.

    What is on another host becomes a link, since showing it would tell that host who is reading.
    """
    if source.startswith("data:image/"):
        return _picture(source, words)
    link = _local(source)
    picture = targets.picture(link) if link else None
    if picture:
        return _picture(picture, words)
    caption, _ = _caption(words)
    file_name = unquote(source.partition("?")[0].rstrip("/").rpartition("/")[2])
    label = escape(f"{kind}: {caption or file_name}")
    if _OUTSIDE.match(source) and not in_link:
        return f"{_link(source, targets)}{label}</a>"
    return f'<span class="unlinked">{label}</span>'


def _raw_tag(spelled: str, targets: Targets, in_link: bool = False) -> str:
    """A writer's own tag, with its addresses resolved like Markdown's. A player becomes a link."""
    tag = safe_html.Tag(spelled)
    name = "h2" if tag.name == "h1" else tag.name
    attributes = tag.attributes
    if name not in safe_html.TAGS:
        return _stand_in(tag)
    if name == "img":
        words = f"{attributes.get('alt', '')}|{attributes.get('width', '')}"
        return _media(attributes.get("src", ""), words, targets, in_link)
    if name in safe_html.PLAYERS:
        if "src" not in attributes:
            return ""
        return _media(attributes["src"], attributes.get("title", ""), targets, in_link, "Media")
    if tag.closes:
        return "</table></div>" if name == "table" else f"</{name}>"
    if name == "a" and "href" in attributes:
        return _link(attributes["href"], targets)
    opening = f"<{name}{_allowed_attributes(attributes)}>"
    if name == "table":
        return f'<div class="scroll" tabindex="0">{opening}'
    return opening


def _stand_in(tag: safe_html.Tag) -> str:
    """What takes the place of a tag that a page may not have. Only its words are shown."""
    if tag.name in safe_html.BLOCKS:
        return "</div>" if tag.closes else "<div>"
    if tag.name == "input" and tag.attributes.get("type") == "checkbox":
        return _box("x" if "checked" in tag.attributes else " ")
    if tag.closes and tag.name in ("button", "label"):
        return " "
    return ""


def _in_preformatted(spelled: str, targets: Targets) -> str:
    """The HTML of a tag in a `<pre>`, where one that a page may not have is an example."""
    if safe_html.Tag(spelled).name not in safe_html.TAGS:
        return str(escape(spelled))
    return _raw_tag(spelled, targets)


def _allowed_attributes(attributes: dict[str, str]) -> str:
    """The attributes that a writer may set, as HTML. An `id` or a `name` becomes an anchor."""
    kept = {key: value for key, value in attributes.items() if key in safe_html.ATTRIBUTES}
    name = attributes.get("id") or attributes.get("name")
    if name:
        kept["id"] = outline.anchor(name)
    return "".join(f' {key}="{escape(value)}"' for key, value in kept.items())


def _local(href: str) -> Link | None:
    """An address as a link to a file of the repository. None if it is no such address."""
    for link in links.candidates(f"](<{href}>)"):
        return link
    return None


def _caption(label: str) -> tuple[str, str]:
    """The words and the width in a picture's label, as in `A map|300` or `300x200`."""
    words, _, last = label.rpartition("|")
    size = _SIZE.fullmatch(last)
    if size:
        return words, size[1]
    return label.removesuffix("|"), ""


def _picture(source: str, label: str, name: str = "") -> str:
    """An `<img>` tag. Its label may end in a width, and `name` stands in for no words."""
    words, width = _caption(label)
    size = f' width="{width}"' if width else ""
    return f'<img src="{escape(source)}" alt="{escape(words or name)}"{size} loading="lazy">'


def _words(tokens: Sequence[Token]) -> str:
    """What a reader sees of these tokens, as one line of plain text."""

    def pieces(tokens: Sequence[Token]) -> Iterator[str]:
        for token in tokens:
            if token.children is not None:
                yield from pieces(token.children)
            elif token.type != "admonition_open":
                yield token.meta.get("words", token.content)
            if token.block or token.tag == "br":
                yield " "

    return " ".join("".join(pieces(tokens)).split())
