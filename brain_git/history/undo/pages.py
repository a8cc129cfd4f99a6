"""Undoing on a page: the text goes back, and the timeline only grows."""

from collections.abc import Iterator
from typing import NamedTuple

from brain_git.formats.page import Page
from brain_git.formats.sameness import essence, essences, same_truth
from brain_git.formats.timeline import Entry
from brain_git.git.log import Commit
from brain_git.pages import edit
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.view import View
from brain_git.write.record import unprefixed

_OPPOSITES = {"reverses": "reinstates", "reinstates": "reverses"}


class PageStep(NamedTuple):
    """What one commit did to one page."""

    old_path: str
    path: str
    old: Page | None
    new: Page

    @property
    def added(self) -> list[Entry]:
        known = essences(self.old)
        return [entry for entry in self.new.entries if essence(entry) not in known]


def taken_back(step: PageStep) -> Page:
    """The old page with the commit's entries. A page that the commit made is archived."""
    if step.old:
        return step.old.with_entries(step.added)
    return step.new.with_fields(status="archived")


def is_built_on(head: View, step: PageStep, path: str) -> bool:
    """Whether a page that the commit made has since been given another truth."""
    return not step.old and head.snapshot.exists(path) and not same_truth(step.new, head.page(path))


def explain(merged: View, change: Change, commit: Commit, step: PageStep, path: str) -> None:
    """Stamp a page that has been taken back, and say so in its timeline if a belief changed."""
    if not merged.snapshot.exists(path):
        return
    page = edit.open_page(merged, path)
    old = step.old
    if step.added or not old or old.status != step.new.status or not same_truth(old, step.new):
        page = page.with_entries(_reversals(merged, commit, step, page, page_id(path)))
    elif old.header.fields == step.new.header.fields:
        return  # Only its links followed another page.
    if page.header.span:
        edit.save(merged, path, page, change)
    else:
        change.write(path, page.text)


def _reversals(
    view: View, commit: Commit, step: PageStep, page: Page, name: str
) -> Iterator[Entry]:
    """One entry, or one for each claim that the commit had given up or brought back."""
    # An entry that has been redacted since must not be quoted back from the commit's message.
    quotable = set(map(essence, step.added)) <= essences(page)
    claims = [
        {opposite: claim}
        for entry in reversed(step.added)
        for field, opposite in _OPPOSITES.items()
        if quotable and (claim := entry.get(field))
    ]
    for fields in claims or [{}]:
        yield Entry.new(
            view.now,
            "reversal",
            f"Undid {commit.id[:7]}"
            + (f": {unprefixed(view.repo, commit.subject)}" if quotable else ""),
            source="git brain undo",
            affects=[name],
            code=_earlier_code(step, page),
            **fields,
        )


def _earlier_code(step: PageStep, page: Page) -> str | None:
    """The digest of the code that the restored truth was last checked against."""

    def latest(entries: list[Entry]) -> str | None:
        return next((entry.get("code") for entry in reversed(entries) if entry.get("code")), None)

    undone = latest(step.added)
    if step.old and undone and undone == latest(page.entries):
        return latest(step.old.entries)
    return None
