"""Merging a page: header, truth and timeline, each by its own rule."""

from typing import NamedTuple

from brain_git.formats.page import Page
from brain_git.git.merging import Markers, agree, merge_text
from brain_git.history.merge import header, timeline
from brain_git.pages.creating import PLACEHOLDER


class Text(NamedTuple):
    text: str
    conflict: str | None = None


def merge(base: Page, ours: Page, theirs: Page, markers: Markers, overruled: list[str]) -> Text:
    pages = base, ours, theirs
    if any(page.header.error for page in pages):
        # A broken header is merged as lines, and the timeline still as entries.
        head = lines([page.text[: page.header.body_start] for page in pages], markers)
    else:
        head = Text(header.merge(*pages, overruled))
    truth = _truth(pages, markers)
    conflict = head.conflict or (truth.conflict and "both sides changed the same part of its text")
    marker = _marker([_at(page, page.timeline_marker) for page in pages])
    if not marker:
        return Text(head.text + truth.text, conflict)
    tail = lines([timeline.tail(page) for page in pages], markers)
    gap = "" if truth.text.endswith("\n") else "\n\n"
    parts = head.text, truth.text, gap, marker, timeline.merge(*pages), tail.text
    return Text("".join(parts), conflict or tail.conflict)


def lines(sides: list[str], markers: Markers) -> Text:
    base, ours, theirs = (side.encode() for side in sides)
    merged = merge_text(base, ours, theirs, markers)
    return Text(merged.data.decode(), merged.conflict)


def _truth(pages: tuple[Page, Page, Page], markers: Markers) -> Text:
    """All that is between the header and the timeline."""
    sections = [page.text[page.header.body_start : page.truth_span[1]] for page in pages]
    marker = _marker([_at(page, page.truth_marker) for page in pages])
    if not marker or len(agree(*sections)) == 1:
        return lines(sections, markers)
    leads = [
        page.text[page.header.body_start : page.truth_marker[0]] if page.truth_marker else "\n"
        for page in pages
    ]
    truths = [f"{page.truth}\n" for page in pages]
    if not pages[0].text:
        truths[0] = f"{PLACEHOLDER}\n"  # Both made the page, and one may have said nothing yet.
    lead, truth = lines(leads, markers), lines(truths, markers)
    return Text(f"{lead.text}{marker}\n\n{truth.text}\n", lead.conflict or truth.conflict)


def _marker(spellings: list[str]) -> str:
    return max(agree(*spellings)) or max(spellings[1:])


def _at(page: Page, span: tuple[int, int] | None) -> str:
    return page.text[slice(*span)] if span else ""
