"""A document's text, parsed once: its HTML, its plain words and its headings."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it.token import Token
from markupsafe import Markup

from brain_git.formats import listing
from brain_git.formats.links import Link, Parts
from brain_git.site import outline, safe_html
from brain_git.site.markdown.addresses import Targets
from brain_git.site.markdown.blocks import resolve_block
from brain_git.site.markdown.inline import resolve
from brain_git.site.markdown.tokens import parser, render, words_of


class Heading(NamedTuple):
    anchor: str
    text: str


class Body:
    """A text with its links resolved. Only its embeds are left for later."""

    def __init__(self, source: str, targets: Targets) -> None:
        self._env: dict[str, Any] = {"vault": targets.in_vault, "source": source}
        self._tokens = parser().parse(source, self._env)
        self._places = outline.mark(self._tokens)
        for at, token in enumerate(self._tokens):
            resolve_block(self._tokens, at, targets)
            if token.children:
                breaks = targets.breaks and "html" not in token.meta
                resolve(token.children, targets, breaks=breaks)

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
            return words_of([text]) or title
        return listing.unlinked(title)

    @property
    def text(self) -> str:
        """What a reader sees, without markup and without what is embedded."""
        return words_of([token for token in self._tokens if "title" not in token.meta])

    @property
    def lead(self) -> str:
        """The words of the first paragraph that has more than pictures."""
        for opening, text in pairwise(self._tokens):
            if opening.type != "paragraph_open":
                continue
            words = words_of([child for child in text.children or () if "aside" not in child.meta])
            if words:
                return words
        return ""

    @property
    def headings(self) -> list[Heading]:
        """The table of contents: the headings of the highest level, where an H1 counts as H2."""
        by_tag = defaultdict(list)
        for opening, text in pairwise(self._tokens):
            if opening.type == "heading_open" and "title" not in opening.meta:
                by_tag[opening.tag].append(Heading(str(opening.attrs["id"]), words_of([text])))
        return by_tag[min(by_tag)] if by_tag else []

    def has(self, anchor: str) -> bool:
        """Whether the text has this anchor. The empty one stands for all of it."""
        return not anchor or anchor in self._places

    def html(self, embed: Callable[[Link, Parts], str], anchor: str = "", home: str = "") -> Markup:
        """Render all of it, or the part at an anchor. `home` is its page, if it is embedded."""
        tokens = self._tokens[self._places[anchor]] if anchor else self._tokens
        env = self._env | {"embed": embed}
        html = render(list(_shown(tokens)), env)
        if html.startswith("<li"):
            html = f"<ul>{html}</ul>"
        return safe_html.clean(html, home)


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
