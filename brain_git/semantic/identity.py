"""Whether two pages are about one subject, judged by their names and addresses."""

import re

from brain_git.catalog.rows import Row
from brain_git.formats import yaml_read
from brain_git.formats.text import fold, slug

_COPY = re.compile(r"(.+)-(?:copy(?:-\d)?|bak|duplicate)")
_MAYBE_COPY = re.compile(r".+-(?:old|new|backup)")
"""`postgres-backup` may be a copy of `postgres`, or a subject of its own."""
_FILLER = re.compile(r"^(?:the|dr)-|-(?:inc|corp|corporation|co|ltd|llc|gmbh|srl)$")
_DIRECTED = {"to", "from", "into", "over", "on", "in", "for", "of", "by", "as", "at", "with"}
"""With one of these, order matters: CSV to JSON is not JSON to CSV."""
_SIGNS = str.maketrans({"+": " plus ", "#": " sharp "})
_SHARED_MAILBOXES = {"info", "office", "contact", "hello", "support", "sales", "admin", "team"}


def names(row: Row) -> set[str]:
    """A page's id, title and aliases, each in a form that its other spellings share."""
    copy = _COPY.fullmatch(slug(row.id))
    known = [row.title, copy[1] if copy else row.id, *yaml_read.as_list(row.fields.get("aliases"))]
    return set(filter(None, map(_canonical, known)))


def emails(row: Row) -> set[str]:
    """The addresses in its header that belong to one owner."""
    found = map(fold, yaml_read.as_list(row.fields.get("email"))) if "@" in row.header else ()
    return {one for one in found if "@" in one and one.partition("@")[0] not in _SHARED_MAILBOXES}


def is_copy(row: Row) -> bool:
    return bool(_COPY.fullmatch(row.id) or _MAYBE_COPY.fullmatch(row.id))


def share_a_title(first: Row, second: Row) -> bool:
    """Whether the titles are the same, or nearly."""
    from rapidfuzz import fuzz

    return fuzz.ratio(_canonical(first.title), _canonical(second.title)) >= 85


def are_distinct(first: Row, second: Row) -> bool:
    """Two of a numbered or dated series, or two whom an address or their ids tell apart."""
    for pair in ((first.id, second.id), (first.title, second.title)):
        numbers = [re.findall(r"\d+", name) for name in pair]
        if all(numbers) and numbers[0] != numbers[1]:
            return True
    if emails(first) and emails(second):
        return not emails(first) & emails(second)
    return first.title == second.title and _is_qualified(first) and _is_qualified(second)


def _is_qualified(row: Row) -> bool:
    """Like `mercury-planet` under the title Mercury: its author knew of a namesake."""
    return slug(row.id).startswith(f"{slug(row.title)}-") and not is_copy(row)


def _canonical(name: str) -> str:
    words = _FILLER.sub("", slug(name.translate(_SIGNS))).split("-")
    is_ordered = len(words) > 3 or any(word.isdigit() or word in _DIRECTED for word in words)
    return " ".join(words if is_ordered else sorted(words))
