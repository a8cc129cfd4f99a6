"""Changing a page's text in the form that it has: a plain page stays plain."""

from brain_git.formats.page import Page, trim
from brain_git.formats.text import in_style_of
from brain_git.formats.timeline import Entry
from brain_git.git.change import Change
from brain_git.layout import page_id
from brain_git.pages import creating, editing
from brain_git.view import View


def written(page: Page) -> str:
    """The truth, without the note that stands in a new page until someone writes one."""
    return trim(page.truth.replace(creating.PLACEHOLDER, ""))


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, map(trim, parts)))


def revise(view: View, path: str, page: Page, truth: str, why: str, by: str) -> Change:
    """Replace the truth. A page that has a timeline records why."""
    change = Change()
    if page.timeline_marker or page.truth_marker:
        entry = Entry.new(view.now, "note", why, source=by, affects=[page_id(path)])
        return editing.save(view, path, page.with_entries([entry]).with_truth(truth), change)
    head = page.text[: page.header.body_start]
    gap = "" if not page.header.span else "\n" if head.endswith("\n") else "\n\n"
    page = Page(head + in_style_of(page.text, f"{gap}{trim(truth)}\n"))
    if page.get("updated"):
        return editing.save(view, path, page, change)
    change.write(path, page.text)
    return change
