"""The links by which Obsidian's bases, and Dataview's and Tasks' queries, select notes."""

import re
from collections.abc import Callable

from brain_git.formats import links
from brain_git.formats.links import Link

BASE = ".base"

_CODE = (
    r"(?m)^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)[ \t]*+(?P<language>[^`\s]*+)[^`\n]*+\n"
    r"(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)|(?<!`)`(?P<inline>\$?=)?[^`\n]++`"
)
_LANGUAGES = ("base", "dataview", "dataviewjs", "query", "tasks")
_CALL = (
    r"""\b(?:link|file|hasLink|linksTo|page|fileLink)\(\s*+(?P<quote>\\?"|''?)"""
    r"(?P<name>[^\[\]#|\n]{1,300}?)(?:[#|][^\n]{0,300}?)?(?P=quote)\s*+[,)]"
)
_ESCAPED_APOSTROPHE = r"\\*'+"
_YAML_STRING = r"""[ \t>]*+(?:- ++|[\w. -]++: ++)++(["'])"""


def find(text: str, path: str) -> list[Link]:
    """The links in a base or in a note's queries, both `[[Books]]` and `link("Books")`."""
    found = []
    for start, end in _spans(text, path):
        found += [link for link in links.candidates(text, start, end) if link.wiki]
        for call in re.compile(_CALL).finditer(text, start, end):
            name_start, name_end = call.span("name")
            found.append(Link(call["name"], wiki=True, start=name_start, end=name_end))
    found.sort(key=lambda link: link.start)
    return [link._replace(target=re.sub(_ESCAPED_APOSTROPHE, "'", link.target)) for link in found]


def rewrite(text: str, path: str, new_target: Callable[[Link], str | None]) -> str:
    """The text with some links of its queries pointing elsewhere."""

    def spelled(link: Link) -> str | None:
        """A link's new target as it must be written in its query. None if it stays."""
        target = new_target(link)
        if not target:
            return None
        if link.target.endswith(".md"):
            target += ".md"
        return target.replace("'", _apostrophe(text, link))

    return links.rewrite(text, find(text, path), spelled)


def _spans(text: str, path: str) -> list[tuple[int, int]]:
    """Where a file's queries are. All of a base is one query."""
    if path.endswith(BASE):
        return [(0, len(text))]
    spans = []
    for code in re.finditer(_CODE, text):
        if code["inline"] or code["language"] in _LANGUAGES:
            spans.append(code.span())
    return spans


def _apostrophe(text: str, link: Link) -> str:
    """How an apostrophe is spelled in a link, which may be in a string within a YAML string."""
    before = text[text.rfind("\n", 0, link.start) + 1 : link.start]
    is_in_single_quotes = before.removesuffix("[[").endswith("'")
    spelled = "\\'" if is_in_single_quotes else "'"
    yaml_string = re.match(_YAML_STRING, before)
    if not yaml_string:
        return spelled
    if yaml_string[1] == "'":
        return spelled.replace("'", "''")
    return spelled.replace("\\", "\\\\")
