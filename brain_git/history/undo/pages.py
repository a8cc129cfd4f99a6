"""Undoing on a page: the text goes back, and the timeline only grows."""

from collections.abc import Iterator
from typing import NamedTuple

from brain_git.formats.page import Page
from brain_git.formats.sameness import essence, essences, same_belief
from brain_git.formats.timeline import TimelineEntry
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
    def added(self) -> list[TimelineEntry]:
        """The timeline entries that the commit added."""
        known = essences(self.old)
        return [entry for entry in self.new.entries if essence(entry) not in known]


def taken_back(step: PageStep) -> Page:
    """The old page with the commit's entries. A page that the commit made is archived."""
    if step.old:
        return step.old.with_entries(step.added)
    return step.new.with_fields(status="archived")


def is_built_on(head: View, step: PageStep, path: str) -> bool:
    """Whether a page that the commit made has since been given another truth or rule."""
    if step.old or not head.snapshot.exists(path):
        return False
    return not same_belief(step.new, head.page(path))


def explain(merged: View, change: Change, commit: Commit, step: PageStep, path: str) -> None:
    """Stamp a page that has been taken back, and say so in its timeline if a belief changed."""
    if not merged.snapshot.exists(path):
        return
    page = edit.open_page(merged, path)
    old = step.old
    is_same = old and old.status == step.new.status and same_belief(old, step.new)
    if step.added or not is_same:
        page = page.with_entries(_reversals(merged, commit, step, page, page_id(path)))
    elif old and old.header.fields == step.new.header.fields:
        return  # Only its links followed another page.
    if page.header.span:
        edit.save(merged, path, page, change)
    else:
        change.write(path, page.text)


def _reversals(
    view: View, commit: Commit, step: PageStep, page: Page, name: str
) -> Iterator[TimelineEntry]:
    """The entries that record the undo: one, or one for each claim that the commit had turned."""
    summary = f"Undid {commit.id[:7]}"
    claims = []
    # An entry that has been redacted since must not be quoted back from the commit's message.
    if set(map(essence, step.added)) <= essences(page):
        summary += f": {unprefixed(view.repo, commit.subject)}"
        claims = _opposite_claims(step.added)
    code = _earlier_code(step, page)
    for fields in claims or [{}]:
        yield TimelineEntry.new(
            view.now,
            "reversal",
            summary,
            source="git brain undo",
            affects=[name],
            code=code,
            **fields,
        )


def _opposite_claims(entries: list[TimelineEntry]) -> list[dict[str, str]]:
    """The fields that reinstate what these entries reversed, and the reverse; newest first."""
    claims = []
    for entry in reversed(entries):
        for field, opposite in _OPPOSITES.items():
            claim = entry.get(field)
            if claim:
                claims.append({opposite: claim})
    return claims


def _earlier_code(step: PageStep, page: Page) -> str | None:
    """The digest of the code that the restored truth was last checked against."""
    undone = _latest_code(step.added)
    if step.old and undone and undone == _latest_code(page.entries):
        return _latest_code(step.old.entries)
    return None


def _latest_code(entries: list[TimelineEntry]) -> str | None:
    """The `code` field of the last entry that has one."""
    for entry in reversed(entries):
        if entry.get("code"):
            return entry.get("code")
    return None
