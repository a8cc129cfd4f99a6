"""Replacing a truth without losing text: what was given, what is uncommitted, and old timelines."""

import re
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats import timeline
from brain_git.formats.page import Page, trim
from brain_git.formats.sameness import essence, essences
from brain_git.formats.text import clean, count, one_line
from brain_git.formats.timeline import TimelineEntry
from brain_git.formats.yaml_read import is_flat
from brain_git.git.snapshot import WorkTree
from brain_git.rules import secrets
from brain_git.store.view import View, committed

_PAGE_FIELDS = {"id", "title", "category", "type", "tags"}
_NOT_TAKEN = ("id", "category", "created", "updated")
_PLACEHOLDER = re.compile(r"<!--[^<>`]*`git brain update-[^<>]*-->")
_HEADING = re.compile(r"\A# .*")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\n\d\.)\s+|(?<=[。！？])|\n(?=[ \t]*(?:\n|[-*+#|>`]|\d+[.)]\s))"
)
_SHOWN_SENTENCES = 10
_DATE = r"\b(?:\d{4}|\d+[/.-]\d+)\b"


class Given(NamedTuple):
    """A text that was given as a truth, taken apart."""

    truth: str
    fields: dict[str, str | list[str]]
    entries: list[TimelineEntry]


def take_apart(text: str, page: Page) -> Given:
    """Split what was given as the new truth of `page`.

    If it is a whole page, it gives its truth, and the header fields and entries that `page` lacks.
    """
    whole = Page(text)
    known = essences(page)
    if not _is_whole_page(whole, known):
        return Given(text, {}, [])
    loose = [part.strip() for part in loose_text(whole) if not _holds(page.text, part)]
    entries = [entry for entry in whole.entries if essence(entry) not in known]
    return Given("\n\n".join([whole.truth, *loose]), _new_fields(whole, page), entries)


def _is_whole_page(given: Page, known_entries: set[str]) -> bool:
    """Whether a text has a page's header, starts with the truth marker, or has a known entry."""
    if not given.header.error and not _PAGE_FIELDS.isdisjoint(given.header.fields):
        return True
    if given.truth_marker:
        above_marker = given.text[given.header.body_start : given.truth_marker[0]]
        return not above_marker.strip()
    return not known_entries.isdisjoint(essences(given))


def _new_fields(given: Page, page: Page) -> dict[str, str | list[str]]:
    """The header fields in which a given page differs. None if it has another page's id."""
    if page.get("id") and given.get("id") not in ("", page.get("id")):
        return {}
    fields = {}
    for key, value in given.header.fields.items():
        if key not in _NOT_TAKEN and value != page.header.fields.get(key) and is_flat(value):
            fields[key] = value
    return fields


def loose_text(page: Page) -> list[str]:
    """The text that is neither truth nor entry: above the marker, or among the entries."""
    spans = page.prose_spans
    spans.remove(page.truth_span)
    return [page.text[start:end] for start, end in spans]


def _holds(text: str, part: str) -> bool:
    """Whether a text holds a part, however either is spaced or wrapped."""
    return _squeezed(part) in _squeezed(text)


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def replaceable(view: View, path: str, page: Page) -> str:
    """The text that a rewrite replaces: the truth, or all that is under a root page's header."""
    if view.layout.role(path) == "root":
        return trim(page.text[page.header.body_start :])
    return page.truth


def is_unwritten(truth: str) -> bool:
    """Whether a truth has at most a heading and the placeholder of a new page."""
    return not _PLACEHOLDER.sub("", _HEADING.sub("", truth)).strip()


def taken_out(view: View, name: str, old: str, new: str) -> list[str]:
    """A note that quotes the sentences of the old text which the new one lacks, if any."""
    if is_unwritten(old):
        return []
    kept = set(_sentences(new))
    if kept.issuperset(_sentences(old)):
        return []
    mask = secrets.mask(view)  # Of the whole texts, since a part of a key is not recognised.
    kept = set(_sentences(mask.text(new)))
    gone = [sentence for sentence in _sentences(mask.text(old)) if sentence not in kept]
    if not gone:
        return []
    lines = [f"  {one_line(sentence, 200)}" for sentence in gone[:_SHOWN_SENTENCES]]
    if len(gone) > len(lines):
        lines.append(f"  … and {count(len(gone) - len(lines), 'more sentence')}")
    return ["\n".join([f"taken out of {name}:", *lines])]


def _sentences(text: str) -> list[str]:
    """The sentences, list items and headings of a text, however its lines are wrapped."""
    pieces = map(_squeezed, _SENTENCE_END.split(clean(text)))
    return list(dict.fromkeys(filter(None, pieces)))


def old_timeline(page: Page, truth: str) -> str:
    """The history that stands within a page's truth, and would be lost with that truth.

    It is under a timeline marker that has no entries which we can read, or is not the page's last.
    """
    history = "\n".join(_histories(page.truth))
    if not history.strip() or _histories(truth):
        return ""
    staying = f"{truth}\n{page.text[page.truth_span[1] :]}"
    blocks = re.split(r"\n(?:[ \t]*\n)+(?=\S)", history)
    return "\n\n".join(block.strip("\n") for block in blocks if not _holds(staying, block))


def _histories(truth: str) -> list[str]:
    """What stands under each timeline marker of a truth, if it is a history.

    All that follows `<!-- timeline -->` is one. `## Timeline` may also head a plan, and other
    sections may follow it, so only its own section counts, and only if that has a date.
    """
    text = f"\n{clean(truth)}"
    histories: list[str] = []
    for marker in timeline.MARKER.finditer(text):
        if _is_in_code(text, marker.start()):
            continue
        if "<!--" in marker[0]:
            return [*histories, timeline.MARKER.sub("", text[marker.end() :])]
        section = text[marker.end() : _section_end(text, marker.end())]
        if re.search(_DATE, section):
            histories.append(section)
    return histories


def _section_end(text: str, start: int) -> int:
    """Where a timeline's section ends: at a marker, or an H1 or H2 that starts with no date."""
    ends = re.compile(rf"\n##?[ \t]+(?!\W*{_DATE})|{timeline.MARKER.pattern}", re.I)
    for end in ends.finditer(text, start):
        if not _is_in_code(text, end.start()):
            return end.start()
    return len(text)


def _is_in_code(text: str, position: int) -> bool:
    """Whether a place is within a fenced block of a text that starts with a line end."""
    fences = text.count("\n```", 0, position) + text.count("\n~~~", 0, position)
    return fences % 2 == 1


def refuse_to_drop_edits(view: View, path: str, page: Page, truth: str, way_on: str) -> None:
    """Refuse a new truth that lacks a line which someone typed and has not committed.

    `way_on` is added to the error's hint.
    """
    current = _squeezed(replaceable(view, path, page))
    new = _squeezed(truth)
    for line in _typed_lines(view, path):
        if line in new or line not in current or view.repo.ignored([path]):
            continue
        if any(secrets.Scanner(view).in_text(line)):
            continue  # It could never be committed.
        raise BrainError(
            f"{path} has an uncommitted edit that the new text lacks: {one_line(line, 60)!r}",
            f"keep that line, or commit it first with `git brain commit -m WHY`{way_on}",
        )


def _typed_lines(view: View, path: str) -> list[str]:
    """The lines that someone has typed into a page's truth on disk, and HEAD lacks."""
    head = committed(view)
    disk = WorkTree(view.repo, view.snapshot.tree)
    on_disk = disk.entry(path)
    if not on_disk or on_disk == head.snapshot.entry(path):
        return []
    old = head.page_or_blank(path)
    edited = view.of(disk).page_or_blank(path)
    if _looks_recorded(view, old, edited) and on_disk.oid in view.repo.objects:
        return []  # A write with --stage or --no-commit left it so, and such writes stack up.
    old_text = _squeezed(replaceable(view, path, old))
    lines = map(_squeezed, replaceable(view, path, edited).split("\n"))
    return [line for line in lines if line not in old_text]


def _looks_recorded(view: View, old: Page, edited: Page) -> bool:
    """Whether an edit came with an entry or, in a page that has none, with a fresh `updated`."""
    if edited.entries:
        return len(edited.entries) > len(old.entries)
    updated = edited.get("updated")
    return updated != old.get("updated") or updated == timeline.stamp(view.now)
