"""What a note is called and tagged, by Obsidian's conventions."""

import re

from brain_git.formats import listing
from brain_git.formats.page import Page
from brain_git.formats.text import fold, slug

_HIDDEN = (
    r"(?m)^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)"
    r"|<!--(?s:.*?)(?:-->|\Z)|%%(?s:.*?)(?:%%|\Z)"
)
_HIDDEN_OR_CODE = rf"{_HIDDEN}|(?P<code>`[^`\n]++`)"
_LIST_FIELD = r"[📅📆🗓⏳⌛🛫]|(?i:due|scheduled|start|project) *::"
_QUERY = r"`\$?=|(?:```|~~~) *(?:base|dataview|query|tasks)"
_H1 = r"(?m)^ {0,3}#[^\S\r\n]++(\S.*)|^(\w.*)\r?\n={3,}+[ \t]*+\r?$"
_NO_TAGS = r"`[^`\n]*+`|\[\[[^\[\]\n]*+\]\]|<[^<>\n]*+>"
_TAG = r"""#(?<!\S#)([^\s!-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f\u3000-\u303f，！？：；（）]++)"""


def visible(page: Page) -> str:
    """A page's text without its header, code blocks and comments."""
    return re.sub(_HIDDEN, "", page.text[page.header.body_start :])


def blanked(page: Page) -> str:
    """A page's text with spaces for its header, and NULs for its code blocks and comments."""

    def blank(text: str, filler: str) -> str:
        return re.sub(r"[^\r\n]", filler, text)

    def blank_unless_inline_code(part: re.Match[str]) -> str:
        return part["code"] or blank(part[0], "\0")

    start = page.header.body_start
    body = re.sub(_HIDDEN_OR_CODE, blank_unless_inline_code, page.text[start:])
    return blank(page.text[:start], " ") + body


def may_have_list_fields(page: Page) -> bool:
    """Whether a page has the sign or the name of a field that makes a list item a diary entry."""
    if page.text.isascii() and "::" not in page.text:
        return False
    return bool(re.search(_LIST_FIELD, page.text))


def may_have_queries(page: Page) -> bool:
    """Whether a page has what looks like the start of a base or a query."""
    return bool(re.search(_QUERY, page.text))


def first_heading(page: Page) -> str:
    """The words of the first H1, wherever it is. Badges often come before it."""
    body = page.text[page.header.body_start :]
    if "#" not in body and "===" not in body:
        return ""
    heading = re.search(_H1, visible(page)) if re.search(_H1, body) else None
    if not heading:
        return ""
    words = listing.unlinked(heading[1] or heading[2]).strip()
    unclosed = words.rstrip("#")
    return unclosed.rstrip() if unclosed.endswith(" ") else words


def title(page: Page, name: str) -> str:
    """A note's title: the header's, else its leading H1, else the file's name.

    One of several H1s only heads a section, unless it echoes the file's name.
    """
    if page.get("title"):
        return page.get("title")
    if not page.title:
        return name
    has_sections = "\n# " in page.text and len(re.findall(_H1, visible(page))) > 1
    if has_sections and slug(page.title) not in slug(name):
        return name
    return page.title


def aliases(page: Page) -> list[str]:
    """The other names that a note's header gives it, each once."""
    names = (*page.get_list("aliases"), *page.get_list("alias"))
    return list(dict.fromkeys(" ".join(name.split()) for name in names if name != "null"))


def inline_tags(page: Page) -> list[str]:
    """Each `#tag` of the text, without its sign. A number alone is no tag."""
    if not re.search(_TAG, page.text):
        return []
    found = (tag.rstrip("/") for tag in re.findall(_TAG, re.sub(_NO_TAGS, ".", visible(page))))
    return list(dict.fromkeys(tag for tag in found if tag and not tag.isdigit()))


def tag_key(tag: str) -> str:
    """A tag as it is compared: in any letter case, and with or without its `#`."""
    return fold(tag.strip().removeprefix("#"))


def without_signs(spelled: list[str]) -> list[str]:
    """Tags without their `#`, each once. `#a #b` is two."""
    found = []
    for text in spelled:
        if text.startswith("#"):
            found += text.removeprefix("#").split(" #")
        else:
            found.append(text)
    return list(dict.fromkeys(filter(None, found)))


def tags(page: Page) -> list[str]:
    """The header's tags, then the text's, each once in any letter case."""
    declared = without_signs([*page.get_list("tags"), *page.get_list("tag")])
    found: dict[str, str] = {}
    for tag in (*declared, *inline_tags(page)):
        found.setdefault(fold(tag), tag)
    return list(found.values())
