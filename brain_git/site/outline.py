"""The headings and named blocks of a page, which links lead to and embeds show."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from markdown_it.token import Token

from brain_git.formats import listing
from brain_git.formats.text import slug
from brain_git.site import safe_html


def anchor(place: str) -> str:
    """The id of what follows the `#` of a link: a heading's words, or `^` and a block's name."""
    if not place:
        return ""
    if place.startswith("^"):
        return f"b-{slug(place)}"
    return f"h-{slug(place) or _code_points(place)}"


def _code_points(place: str) -> str:
    """A name for a heading that has no words, such as an emoji: the numbers of its signs."""
    signs = [sign for sign in place if not sign.isspace() and sign != "\ufe0f"]
    return "-".join(f"{ord(sign):x}" for sign in signs)


def mark(tokens: list[Token]) -> dict[str, slice]:
    """Give each heading and named block its anchor. The result says which tokens each spans."""
    places = dict(_sections(tokens))
    for name, span in _blocks(tokens):
        key = anchor(f"^{name}")
        if key not in places:
            places[key] = span
            tokens[span.start].meta["anchor"] = key
    return places


def _sections(tokens: list[Token]) -> Iterator[tuple[str, slice]]:
    """Give each heading a distinct id, and yield its anchors with the tokens of its section."""
    uses = Counter[str]()
    for at, heading in enumerate(tokens):
        if heading.type != "heading_open":
            continue
        spelled = tokens[at + 1].content
        name = anchor(safe_html.TAG.sub("", listing.unlinked(spelled))) or "h-"
        key = f"{name}-{uses[name]}" if uses[name] else name
        uses[name] += 1
        heading.attrSet("id", key)
        end = at + 1
        while end < len(tokens) and not _ends_section(tokens[end], heading):
            end += 1
        yield key, slice(at, end)
        # Obsidian links to `## [[a|b]]` as `#a b`.
        if "[" in spelled and anchor(spelled) != name:
            heading.meta["anchor"] = anchor(spelled)
            yield anchor(spelled), slice(at, end)


def _ends_section(token: Token, heading: Token) -> bool:
    """Whether a token ends a heading's section.

    That is a heading of its rank or above, the footnotes, or the end of the quote or item that
    holds it.
    """
    if token.type == "heading_open" and token.level == heading.level:
        return token.tag <= heading.tag
    return token.type == "footnote_block_open" or (
        token.nesting < 0 and token.level < heading.level
    )


def _blocks(tokens: list[Token]) -> Iterator[tuple[str, slice]]:
    """Each block's `^name`, with its tokens.

    A name at the end of a text is that of its list item, else its quote, else its own. One on a
    line by itself is that of the block before it.
    """
    open_blocks: list[int] = []
    names = defaultdict[int, list[str]](list)
    last_block = None
    for at, token in enumerate(tokens):
        if token.nesting > 0:
            open_blocks.append(at)
            if "blocks" in token.meta:
                items = [start for start in open_blocks if tokens[start].tag == "li"]
                owner = items[-1] if items else open_blocks[0]
                names[owner] += token.meta["blocks"]
        elif token.nesting < 0:
            last_block = slice(open_blocks.pop(), at + 1)
            for name in names.get(last_block.start, ()):
                yield name, last_block
        elif token.type != "block_id":
            last_block = slice(at, at + 1)
        elif last_block:
            yield token.info, last_block
