"""The HTML of the blocks that CommonMark lacks: callouts, tasks, formulas and diagrams."""

import re

from markdown_it.token import Token
from markupsafe import Markup, escape

from brain_git.site import figures, safe_html
from brain_git.site.markdown.addresses import Targets
from brain_git.site.markdown.inline import draw_formula
from brain_git.site.markdown.raw_html import checkbox, in_preformatted
from brain_git.site.markdown.tokens import become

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


def resolve_block(tokens: list[Token], at: int, targets: Targets) -> None:
    """Give a block its HTML, where that is not CommonMark's."""
    token = tokens[at]
    language = token.info.strip().lower() if token.type == "fence" else ""
    if token.tag == "h1":
        token.tag = "h2"
    elif token.meta.get("callout"):
        token.attrs |= {"class": "callout", "data-tone": _tone(token.meta["callout"])}
    elif token.meta.get("task"):
        text = tokens[at + 2]  # The item's opening, its paragraph's, and then the text.
        text.children = [_checkbox_token(token.meta["task"]), *(text.children or ())]
        token.attrSet("class", "task")
    elif token.type == "html_block":
        html = safe_html.TAG.sub(lambda tag: in_preformatted(tag[0], targets), token.content)
        become(token, html, Markup(token.content).striptags())
    elif token.type == "math_block" or language == "math":
        draw_formula(token, targets)
    elif language == "mermaid":
        _diagram(token, targets)


def _tone(callout: str) -> str:
    """The tone in which a kind of callout is coloured."""
    for tone, kinds in _TONES.items():
        if callout in kinds.split():
            return tone
    return "info"


def _checkbox_token(mark: str) -> Token:
    """The token for the box of a task."""
    box = Token("checkbox", "", 0)
    become(box, checkbox(mark))
    return box


def _diagram(token: Token, targets: Targets) -> None:
    """Turn a block of Mermaid into a picture. It stays code if it cannot be drawn."""
    svg = targets.figure("diagram", token.content)
    if svg:
        words = " ".join(_MERMAID_COMMENT.sub("", token.content).split())
        picture = f'<img src="{figures.data_address(svg.encode())}" alt="Diagram: {escape(words)}">'
        become(token, f'<div class="scroll diagram">{picture}</div>', words)
