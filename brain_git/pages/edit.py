"""The steps that every edit of a page shares: open it, date it, and describe the commit."""

from brain_git.errors import UsageError, errors_in
from brain_git.formats import timeline, yaml_write
from brain_git.formats.page import Page
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.view import View

MAX_TITLE = 1_000


def open_page(view: View, path: str) -> Page:
    """A page that is safe to edit."""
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
    trailers = [("Brain-Op", operation), ("Brain-Page", page_id(path)), ("Brain-Source", source)]
    return Change(f"{subject}: {why}" if why else subject, _body(subject, why), trailers)


def required(what: str, text: str) -> str:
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


def _body(subject: str, why: str) -> str:
    """The whole reason, when the subject line has no room for it."""
    return why if "\n" in why or len(subject) + len(why) > 80 else ""
