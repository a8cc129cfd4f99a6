"""The headings and named blocks of a page, which links lead to and embeds show."""

from collections import Counter
from collections.abc import Iterator

from markdown_it.token import Token

from brain_git.formats import listing
from brain_git.formats.text import slug
from brain_git.site import safe_html


def anchor(place: str) -> str:
    """The id of what follows the `#` of a link: a heading's words, or `^` and a block's name."""
    return f"b-{slug(place)}" if place.startswith("^") else place and f"h-{slug(place)}"


def mark(tokens: list[Token]) -> dict[str, slice]:
    """Give each heading and named block its anchor. The result says which tokens each spans."""
    places = dict(_sections(tokens))
    for name, span in _blocks(tokens):
        if (key := anchor(f"^{name}")) not in places:
            places[key] = span
            tokens[span.start].meta["anchor"] = key
    return places


def _sections(tokens: list[Token]) -> Iterator[tuple[str, slice]]:
    """A section ends at a heading of its rank or above, or with the quote or item that holds it."""
    seen = Counter[str]()
    for at, heading in enumerate(tokens):
        if heading.type != "heading_open":
            continue
        spelled = tokens[at + 1].content
        name = anchor(safe_html.TAG.sub("", listing.unlinked(spelled))) or "h-"
        heading.attrSet("id", key := f"{name}-{seen[name]}" if seen[name] else name)
        seen[name] += 1
        ends = (n for n in range(at + 1, len(tokens)) if _ends_section(tokens[n], heading))
        yield key, (span := slice(at, next(ends, len(tokens))))
        # Obsidian links to `## [[a|b]]` as `#a b`.
        if "[" in spelled and anchor(spelled) != name:
            heading.meta["anchor"] = anchor(spelled)
            yield anchor(spelled), span


def _ends_section(token: Token, heading: Token) -> bool:
    if token.type == "heading_open" and token.level == heading.level:
        return token.tag <= heading.tag
    return token.type == "footnote_block_open" or (
        token.nesting < 0 and token.level < heading.level
    )


def _blocks(tokens: list[Token]) -> Iterator[tuple[str, slice]]:
    """A name at the end of a text is that of its list item, else its quote, else its own."""
    opened: list[int] = []
    names: dict[int, str] = {}
    latest = None
    for at, token in enumerate(tokens):
        if token.nesting > 0:
            opened.append(at)
            if name := token.meta.get("block"):
                items = [start for start in opened if tokens[start].tag == "li"]
                names[items[-1] if items else opened[0]] = name
        elif token.nesting < 0:
            latest = slice(opened.pop(), at + 1)
            if latest.start in names:
                yield names[latest.start], latest
        elif token.type != "block_id":
            latest = slice(at, at + 1)
        elif latest:
            yield token.info, latest
