"""The steps that every edit of a page shares: open it, date it, and describe the commit."""

import re

from brain_git.errors import UsageError, errors_in
from brain_git.formats import timeline, yaml_write
from brain_git.formats.page import Page
from brain_git.formats.text import slug
from brain_git.formats.trailers import Record
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.view import View

MAX_TITLE = 1_000
MAX_SLUG = 60
_MAX_SUBJECT = 80
_COMMENT = r"(?s)%%.*?(?:%%|\Z)|<!--.*?(?:-->|\Z)"


def open_page(view: View, path: str) -> Page:
    """The page at a path, to be edited. Raises if its header cannot be read."""
    page = view.page(path)
    if page.header.error:
        raise page.header.error.at(path)
    return page


def save(
    view: View, path: str, page: Page, change: Change, /, **fields: yaml_write.Value | None
) -> Change:
    """Add a page to a change, with these header fields set and `updated` brought to now."""
    with errors_in(path):
        page = page.with_fields(**fields, updated=timeline.stamp(view.now))
    change.write(path, page.text)
    return change


def change_for(operation: str, path: str, subject: str, why: str = "", source: str = "") -> Change:
    """An empty change with the message and trailers of an operation on one page."""
    change = Change(subject, record=Record(operation, pages=[page_id(path)], source=source))
    if why:
        change.subject += f": {why}"
    if "\n" in why or len(subject) + len(why) > _MAX_SUBJECT:
        change.body = why  # The subject line has no room for all of it.
    return change


def slug_of(title: str) -> str:
    """A title as a file's name, without its comments, which a name could not keep hidden.

    A long one ends with a whole word, unless that would lose half of it.
    """
    name = slug(re.sub(_COMMENT, " ", title))
    if len(name) <= MAX_SLUG:
        return name
    end = name.rfind("-", MAX_SLUG // 2, MAX_SLUG + 1)
    return name[:end] if end > 0 else name[:MAX_SLUG]


def required(what: str, text: str) -> str:
    """The text, unless it is blank. The error calls it `what`."""
    if not text.strip():
        raise UsageError(f"the {what} is empty", f"give the {what}")
    return text


def title(typed: str) -> str:
    """A title that is neither empty nor too long, without the spaces around it."""
    stripped = required("title", typed).strip()
    if len(stripped) > MAX_TITLE:
        raise UsageError(
            f"a title may have at most {MAX_TITLE:,} characters",
            "shorten it, and put the rest in the text",
        )
    return stripped
