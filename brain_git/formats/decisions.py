"""Decision records, as adr-tools and MADR write them."""

import re
from typing import NamedTuple

from brain_git.formats import listing, notes
from brain_git.formats.page import Page
from brain_git.formats.text import clean, one_line

_NUMBERED = re.compile(r"(?:^|/)(?:adr[-_ ]?\d+|(?!(?:19|20)\d\d\D)\d{3,5}[-_ ])[^/]*$", re.I)
_FOLDER = re.compile(r"(?:^|/)(?:adrs?|decisions?|decision-records)/", re.I)
_TEMPLATE = re.compile(r"(?:^|/)(?:\d+-|adr-)?template[^/]*$", re.I)
_UNDERLINED = re.compile(r"^ {0,3}([*_]*+\w.*+)\n {0,3}(-{2,}+|=++)[ \t]*+$", re.M)
_SECTION = (
    r"^ {{0,3}}#{{1,3}}[ \t]+(?:\d+\.? +)?[*_]*(?:{})[*_ \t:#]*$"
    r"(?s:(.*?))(?=^ {{0,3}}#{{1,3}}[ \t]|\Z)"
)
_STATUS_SECTION = re.compile(_SECTION.format("status"), re.I | re.M)
_DECISION_SECTION = re.compile(_SECTION.format("decision|decision outcome"), re.I | re.M)
_STATUS_LINE = re.compile(
    r"^(?:[-*+|] +)?[*_]*status[*_]* *[:|][*_]*[ \t]*(\S[^|\n]*)", re.I | re.M
)
_SUPERSEDED = re.compile(
    r"[\W\d]*(?:super[sc]eded\b(?!\W+(?:in part|partly|partially)\b)"
    r"|(?:accepted[\W\d]+(?:now |later )?)?(?:super[sc]eded|replaced|obsoleted) by\b)",
    re.I,
)
"""A date may come first, or the status that it had before."""
_GIVEN_UP = re.compile(r"[\W\d]*(?:rejected|deprecated|withdrawn|obsolete)\b", re.I)
_BY = re.compile(r"\b(?:super[sc]eded|replaced|obsoleted|deprecated) by\b:?\s*(.+)", re.I)
_STRUCK = re.compile(r"~~.*?~~")
_SUCCESSOR_FIELDS = ("superseded_by", "superseded-by", "superseded by", "supersededby")
_WIDTH = 200


class Standing(NamedTuple):
    """Whether a page still holds."""

    status: str
    """In lower case, as the page words it."""
    retired: bool = False
    """It is archived, superseded, or a decision that was rejected or deprecated."""
    successor: str = ""
    """What replaced it, as the page names that: a link, or words such as `ADR-0002`."""


def is_record(path: str, page: Page) -> bool:
    """Whether a file is a decision record, by its name or folder and by its sections."""
    if _TEMPLATE.search(path):
        return False
    text = _with_hashes(page.text[page.header.body_start :])
    signs = (
        _NUMBERED.search(path) or _FOLDER.search(path),
        page.get("status") or _STATUS_SECTION.search(text) or _STATUS_LINE.search(text),
        _DECISION_SECTION.search(text),
    )
    return sum(map(bool, signs)) >= 2


def standing(page: Page, *, is_record: bool, is_belief: bool) -> Standing:
    """A `rejected` note may be about a job or a paper, so only a belief is retired by that word."""
    lines = [page.get("status")] if page.status != "active" else []
    if is_record and not lines:
        lines = _status_lines(page)
    named = next((name for key in _SUCCESSOR_FIELDS for name in page.get_list(key)), "")
    if named and not any(map(_SUPERSEDED.match, lines)):
        lines = [f"superseded by {named}", *lines]
    if not lines:
        return Standing("active")
    ends = [line for line in lines if _SUPERSEDED.match(line)]
    if is_record or is_belief:
        ends += filter(_GIVEN_UP.match, lines)
    line = (ends or lines)[0]
    status = one_line(listing.unlinked(line).strip("*_. "), _WIDTH).lower()
    if page.status == "archived" or not status:
        status = page.status
    successor = by[1].strip("*_. ") if ends and (by := _BY.search(line)) else named
    return Standing(status, bool(ends) or status == "archived", successor)


def _with_hashes(text: str) -> str:
    """Underlined headings as `#` and `##`. Among `##` headings, a bare `---` is meant as a rule."""
    has_hashes = "\n## " in text

    def heading(found: re.Match[str]) -> str:
        words, line = found[1].rstrip(), found[2]
        if line == "---" and has_hashes:
            return found[0]
        return f"# {words}" if line[0] == "=" else f"## {words}"

    return _UNDERLINED.sub(heading, clean(text).replace("\N{NO-BREAK SPACE}", " "))


def _status_lines(page: Page) -> list[str]:
    """adr-tools has a section with a line for each state or link. MADR 2 has a `Status:` line."""
    text = _with_hashes(notes.visible(page))
    if section := _STATUS_SECTION.search(text):
        lines = section[1].splitlines()
    else:
        lines = _STATUS_LINE.findall(text.partition("\n## ")[0])[:1]
    return [kept for line in lines if (kept := _STRUCK.sub("", line).strip(" \t\r*+->"))]


def decision(page: Page) -> str:
    """The first paragraph of what a record decides, with the list that it may lead into."""
    if not (section := _DECISION_SECTION.search(_with_hashes(notes.visible(page)))):
        return ""
    first, *rest = re.split(r"\n\s*\n", section[1].strip())
    if rest and not first.rstrip().endswith((".", "!", "?", "。")):
        first += "\n" + rest[0]
    return one_line(listing.unlinked(re.sub(r"(?m)^\s*[-*+] ", "", first)), _WIDTH)
