"""A page's name that one side of a merge gave to another page. Git takes the two for one file."""

from contextlib import suppress

from brain_git.errors import FormatError
from brain_git.formats.page import Page
from brain_git.formats.sameness import REDACTED, essences

REASON = "one side gave its name to another page; `git brain resolve` keeps the two apart"


def newcomer(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """The side that has put a new page in the base's place, if the other side kept the old one."""
    with suppress(FormatError):
        old, mine, other = (Page.from_bytes(side) for side in (base, ours, theirs))
        if _is_another(old, mine) and essences(old) & essences(other):
            return ours
        if _is_another(old, other) and essences(old) & essences(mine):
            return theirs
    return None


def _is_another(old: Page, page: Page) -> bool:
    """Whether a page has a timeline that shares no entry with the old one, redactions aside."""
    if not page.entries or REDACTED in page.entries[0].text:
        return False
    return essences(old).isdisjoint(essences(page))
