"""Merging a page: header, truth and timeline, each by its own rule."""

from brain_git.formats.page import Page
from brain_git.formats.sameness import essences
from brain_git.git.merge import Markers, agree
from brain_git.history.merge import header, prose, timeline
from brain_git.history.merge.prose import Text, lines
from brain_git.knowledge.pages.create import PLACEHOLDER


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


def _truth(pages: tuple[Page, Page, Page], markers: Markers) -> Text:
    """All that is between the header and the timeline."""
    sections = [page.text[page.header.body_start : page.truth_span[1]] for page in pages]
    marker = _marker([_at(page, page.truth_marker) for page in pages])
    if len(agree(*sections)) == 1:
        return lines(sections, markers)
    if not marker:
        return prose.merge(sections, markers, deliberate=())
    leads = [
        page.text[page.header.body_start : page.truth_marker[0]] if page.truth_marker else "\n"
        for page in pages
    ]
    truths = [f"{page.truth}\n" for page in pages]
    if not pages[0].text:
        truths[0] = f"{PLACEHOLDER}\n"  # Both made the page, and one may have said nothing yet.
    known = essences(pages[0])
    deliberate = [text for text, page in zip(truths, pages, strict=True) if essences(page) - known]
    lead, truth = lines(leads, markers), prose.merge(truths, markers, deliberate)
    return Text(f"{lead.text}{marker}\n\n{truth.text}\n", lead.conflict or truth.conflict)


def _marker(spellings: list[str]) -> str:
    return max(agree(*spellings)) or max(spellings[1:])


def _at(page: Page, span: tuple[int, int] | None) -> str:
    return page.text[slice(*span)] if span else ""
