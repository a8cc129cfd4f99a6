"""Links in Markdown.

A regex finds candidates quickly. Only a Markdown parser can tell which of them sit in code or in
a comment, and it is slow, so callers ask it about the few pages where the answer matters.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote

from brain_git.formats.text import fold

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_WIKI = re.compile(r"\[\[(?<!\\\[\[)[ \t]*+([^\[\]|#\n]*+)[^\[\]\n]*+\]\](?!\()")
FRAGMENT = r"(?:[^\s()]|\([^\s()]*+\))*+"
"""What follows the target in a Markdown link's address, such as `#Set-up%20(old)`."""
_MARKDOWN = re.compile(
    rf"\]\([ \t]*+(?:<([^<>#\n]*+)[^<>\n]*+>|((?:[^\s()#]|\([^\s()]*+\))++){FRAGMENT})"
    r"""(?:[ \t]++(?:"[^"\n]*+"|'[^'\n]*+'))?[ \t]*+\)"""
)
_DEFINITION = re.compile(
    r"(?m)^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t])*+"
    r"\[(?!\^)[^\[\]\n]++\]:[ \t]*+(?:<([^<>#\n]*+)[^<>\n]*+>|([^\s#]++)\S*+)"
    r"""(?:[ \t]++(?:"[^"\n]*+"|'[^'\n]*+'|\([^()\n]*+\)))?[ \t]*+\r?$"""
)
_HTML = re.compile(
    r"""<(?:a|img)(?=\s)[^<>]*?\s(?:href|src)=(?:"([^"<>#\n]*+)|'([^'<>#\n]*+))""", re.IGNORECASE
)
_PROPERTY = re.compile(
    r"""(?m)^[ \t]*+(?:- ++)?+(?:(?!(?i:title|forbid|require):)[^\s:#\["'][^:\n]*+:[ \t]++)?+"""
    r"""((?:[\["', ]*?!?(?:\[\[[^\[\]\n]++\]\]|\[[^\[\]\n"]*+\]\([^()\n]++\)))++)"""
    r"""[\]"', \t]*+(?:#.*)?\r?$"""
)
_ELSEWHERE = r"[a-zA-Z][a-zA-Z0-9+.-]*:|//|www\."
_MAY_HIDE = re.compile(r"[`<$]|\\[(\[]|%%|~~~|    |\t")
_CODE = re.compile(r"""(?<=[A-Za-z0-9_)\]]\[\[)[\d"']|(?<=\[\[ )(?:[$"!]|-[a-z] )|\d+, ?\d""")
"""How `x[[1]]`, the shell's `[[ -f x ]]` and `[[1, 2]]` go on after their brackets."""
_COMMENT = r"(?si)<!--.*?(?:-->|\Z)|<(pre|code|script|style)\b.*?(?:</\1>|\Z)"
_DATED = r"\d{4}-\d\d-\d\d-(?=.)"
_BLANK_LINE = r"\n[ \t>]*+\r?\n"
_TABLE_RULE = r"(?m)^(?=.*\|)(?=.*-)[ \t>|:-]++\r?$"
_TAG = "zqxlink"


class Link(NamedTuple):
    target: str
    """The page or file, without a label or a heading."""
    wiki: bool
    start: int
    end: int
    """Where the target is spelled in the text."""

    def __str__(self) -> str:
        return f"[[{self.target}]]" if self.wiki else f"({self.target})"


class Parts(NamedTuple):
    """All that a wiki link says, as in `![[target#heading|label]]` or `[[target#^block]]`."""

    target: str
    """Empty for a place in the same note."""
    heading: str = ""
    """Of `#Chapter#Section`, the last."""
    block: str = ""
    label: str = ""
    embed: bool = False


def parts(spelled: str) -> Parts:
    """Take apart a wiki link, given with or without its brackets."""
    inner = spelled.removeprefix("![[").removeprefix("[[").removesuffix("]]")
    address, _, label = inner.replace("\\|", "|").partition("|")
    target, *places = (part.strip() for part in address.split("#"))
    place = places[-1] if places else ""
    is_embed = spelled.startswith("![[")
    if place.startswith("^"):
        return Parts(target, block=place[1:], label=label.strip(), embed=is_embed)
    return Parts(target, heading=place, label=label.strip(), embed=is_embed)


def parts_at(text: str, link: Link) -> Parts:
    """The parts of a wiki link that `find` or `candidates` found in this text."""
    start = text.rindex("[[", 0, link.start)
    if text.endswith("!", 0, start):
        start -= 1
    end = text.index("]]", link.end) + 2
    return parts(text[start:end])


def in_header(text: str, span: tuple[int, int] | None) -> list[Link]:
    """The links in a header: the values and list items that are nothing but links."""
    if not span or text.find("]", *span) < 0:
        return []
    found = []
    for value in _PROPERTY.finditer(text, *span):
        for link in candidates(text, *value.span(1)):
            found.append(link._replace(target=_unquoted(text, link)))
    return found


def _unquoted(text: str, link: Link) -> str:
    """A header link's target, without the escapes of the YAML string around it."""
    if text.endswith("'[[", 0, link.start):
        return link.target.replace("''", "'")
    return link.target.replace('\\"', '"')


def candidates(text: str, start: int = 0, end: int | None = None) -> list[Link]:
    """Everything that looks like a link to another file, in order."""
    if end is None:
        end = len(text)
    found = []
    for match in _WIKI.finditer(text, start, end):
        target = match[1].rstrip("\\ \t")
        if target:
            found.append(Link(target, True, match.start(1), match.start(1) + len(target)))
    for sign, form in (("](", _MARKDOWN), ("]:", _DEFINITION), ("<", _HTML)):
        if text.find(sign, start, end) >= 0:
            found += _addresses(form.finditer(text, start, end))
    return sorted(found, key=lambda link: link.start)


def _addresses(matches: Iterator[re.Match[str]]) -> Iterator[Link]:
    """The links to local files among matches that have an address in their group 1 or 2."""
    for match in matches:
        group = 1 if match[2] is None else 2
        target = match[group].partition("?")[0]
        if target and not re.match(_ELSEWHERE, target):
            start = match.start(group)
            yield Link(unquote(target), False, start, start + len(target))


def find(text: str, start: int = 0, end: int | None = None) -> list[Link]:
    """The real links: the candidates outside code, maths and comments."""
    if end is None:
        end = len(text)
    found = candidates(text, start, end)
    found = [link for link in found if not (link.wiki and _CODE.match(text, link.start))]
    if not found:
        return []
    if all(link.wiki for link in found) and not _MAY_HIDE.search(text, start, end):
        return found
    # Tag each candidate, then see which tags the parser hands back as prose or as an address.
    visible = "\n".join(_visible(_tagged(text, found, start, end)))
    visible = re.sub(r"%%.*?%%", "", visible, flags=re.S)
    seen = {int(wiki or url) for wiki, url in re.findall(rf"{_TAG}(\d+)w|\0{_TAG}(\d+)m", visible)}
    return [link for number, link in enumerate(found) if number in seen]


def in_html(text: str, start: int, end: int) -> list[Link]:
    """The addresses of `<a>` and `<img>` tags outside code. `find` leaves these out."""
    places = {tag.start(tag.lastindex or 0) for tag in _HTML.finditer(text, start, end)}
    found = [link for link in candidates(text, start, end) if link.start in places]
    if not found:
        return []
    tokens = []
    for block in parser().parse(_tagged(text, found, start, end)):
        tokens += [block, *(block.children or ())]
    html = "".join(token.content for token in tokens if token.type.startswith("html_"))
    return [link for number, link in enumerate(found) if f"{_TAG}{number}m" in html]


def _tagged(text: str, found: list[Link], start: int, end: int) -> str:
    """Part of a text with a numbered tag before each target, to find it again after parsing."""
    pieces = []
    position = start
    for number, link in enumerate(found):
        form = "w" if link.wiki else "m"
        pieces += [text[position : link.start], f"{_TAG}{number}{form}"]
        position = link.start
    return "".join([*pieces, text[position:end]])


def rewrite(
    text: str,
    links: list[Link],
    new_target: Callable[[Link], str | None],
    labels_from: int | None = None,
) -> str:
    """The text with some links pointing elsewhere. Labels and headings stay.

    From the offset `labels_from` on, a wiki link with no label gets its old words as one.
    """
    pieces = []
    position = 0
    for link in links:
        target = new_target(link)
        if target is None:
            continue
        if not link.wiki:
            target = re.sub(r"""[\s()<>#?%"]""", lambda match: quote(match[0]), target)
        pieces += [text[position : link.start], target]
        position = link.end
        if link.wiki and labels_from is not None and link.start >= labels_from:
            position = text.index("]]", link.end)
            pieces += [text[link.end : position], _label(text, link, target)]
    return "".join([*pieces, text[position:]])


def _label(text: str, link: Link, target: str) -> str:
    """The `|label` that keeps a wiki link's words under a new target. Empty if none is needed."""
    old = parts_at(text, link)
    has_label = "|" in text[link.end : text.index("]]", link.end)]
    is_path = "/" in link.target and name(link.target) == name(target)
    if old.embed or is_path or has_label or target == link.target:
        return ""
    line_start = text.rfind("\n", 0, link.start) + 1
    bar = "\\|" if _is_in_table(text, line_start) else "|"
    return bar + " > ".join(filter(None, (link.target, old.heading)))


def _is_in_table(text: str, line_start: int) -> bool:
    """Whether a line is a table's head or row, where a bare `|` would end the cell."""
    above = re.split(_BLANK_LINE, text[:line_start])[-1]
    below = text[line_start:].split("\n", 2)[:2]
    return bool(re.search(_TABLE_RULE, "\n".join([above, *below])))


def stem(target: str) -> str:
    """A path or target as compared: folded, with no `.md`, and a folder for its `index.md`."""
    return fold(target).rstrip("/").removesuffix(".md").removesuffix("/index")


def ends_in(path: str, tail: str) -> bool:
    """Whether a path ends in this stem, counting whole names only."""
    return f"/{stem(path)}".endswith(f"/{tail}")


def name(target: str) -> str:
    """The last part of a path or target, as compared, without a diary entry's date."""
    return undated(stem(target).rpartition("/")[2])


def undated(file_name: str) -> str:
    """A file's name without the `2026-06-22-` that it may start with."""
    return file_name[11:] if re.match(_DATED, file_name) else file_name


@cache
def parser(*, inline: bool = True) -> "MarkdownIt":
    """The Markdown parser. Without `inline` it finds only the blocks, which is far quicker."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable([] if inline else ["inline"])


@cache
def _parser_with_maths() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.texmath import texmath_plugin

    # A price opens no formula: `$5 for [[a]], or $9`.
    dollars = {"allow_space": False, "allow_digits": False, "double_inline": True}
    markdown = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, **dollars)
    return markdown.use(texmath_plugin, delimiters="brackets")


def _visible(markdown: str) -> Iterator[str]:
    """The prose of a document, and its addresses, each of those after a NUL."""
    environment: dict[str, Any] = {}
    has_maths = re.search(r"\$|\\[(\[]", markdown)
    if has_maths:  # A `$` in a code span ends no formula.
        markdown = re.sub(r"`[^`\n]*+`", lambda code: code[0].replace("$", "."), markdown)
    blocks = (_parser_with_maths() if has_maths else parser()).parse(markdown, environment)
    # `[version]: 2` may be prose. Unused, a definition counts only if it names a Markdown file.
    for definition in environment.get("references", {}).values():
        if definition["href"].partition("#")[0].lower().endswith(".md"):
            yield f"\0{definition['href']}"
    for block in blocks:
        if block.type == "html_block":
            yield re.sub(_COMMENT, "", block.content)
        pending = list(reversed(block.children or ()))
        while pending:
            token = pending.pop()
            if token.type == "text":
                yield token.content
            elif token.type in ("link_open", "image"):
                yield f"\0{token.attrGet('href') or token.attrGet('src')}"
                pending += reversed(token.children or ())
