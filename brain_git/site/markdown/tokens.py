"""A text's tokens: the parser that makes them, and their HTML and plain words."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from brain_git.site.syntax.parser import new_parser

_DISPLAYED = ("math_block", "math_inline_double")


@cache
def parser() -> MarkdownIt:
    """The parser, with the rules that render our own tokens."""

    def embed(_self: Any, tokens: Sequence[Token], at: int, _options: Any, env: Any) -> Any:
        return env["embed"](*tokens[at].meta["embed"])

    made = new_parser()
    made.add_render_rule("embed", embed)
    made.add_render_rule("block_id", lambda *_: "")
    made.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    made.add_render_rule("table_close", lambda *_: "</table></div>")
    return made


def render(tokens: Sequence[Token], env: dict[str, Any]) -> str:
    """The HTML of these tokens, not yet cleaned. `env["embed"]` makes that of each embed."""
    html: str = parser().renderer.render(tokens, parser().options, env)
    return html


def become(token: Token, html: str, words: str = "") -> None:
    """Turn a token into finished HTML. `words` is what a reader sees of it."""
    token.meta |= {"words": words, "displayed": token.type in _DISPLAYED}
    token.type = "html_inline"
    token.content = html
    token.children = None


def words_of(tokens: Sequence[Token]) -> str:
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
