"""Replacing a truth without losing text: what was given, what is uncommitted, and old timelines."""

import re
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats import timeline
from brain_git.formats.page import Page, trim
from brain_git.formats.sameness import essence, essences
from brain_git.formats.text import clean, count, one_line
from brain_git.formats.timeline import Entry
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


class Given(NamedTuple):
    """A text that was given as a truth, taken apart."""

    truth: str
    fields: dict[str, str | list[str]]
    entries: list[Entry]


def given(text: str, page: Page) -> Given:
    """A whole page gives its truth, and the header fields and entries that `page` lacks."""
    whole, known = Page(text), essences(page)
    start = whole.header.body_start
    lead = text[start : whole.truth_marker[0]] if whole.truth_marker else ""
    has_header = not whole.header.error and not _PAGE_FIELDS.isdisjoint(whole.header.fields)
    is_marked = whole.truth_marker and not lead.strip()
    has_our_timeline = not whole.truth_marker and not known.isdisjoint(essences(whole))
    if not (has_header or is_marked or has_our_timeline):
        return Given(text, {}, [])
    fields = {
        key: value
        for key, value in whole.header.fields.items()
        if key not in _NOT_TAKEN and value != page.header.fields.get(key) and is_flat(value)
    }
    is_another = page.get("id") and whole.get("id") not in ("", page.get("id"))
    around = [part for part in (lead, *_beside_entries(whole)) if not _holds(page.text, part)]
    return Given(
        "\n\n".join([whole.truth, *(part.strip() for part in around)]),
        {} if is_another else fields,
        [entry for entry in whole.entries if essence(entry) not in known],
    )


def _beside_entries(page: Page) -> list[str]:
    """The text under a page's timeline marker that is in no entry."""
    if not page.timeline_marker:
        return []
    edges = [page.timeline_marker[1], *(edge for span in page.entry_spans for edge in span), None]
    return [page.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _holds(text: str, part: str) -> bool:
    return " ".join(part.split()) in " ".join(text.split())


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
    pieces = (" ".join(piece.split()) for piece in _SENTENCE_END.split(clean(text)))
    return list(dict.fromkeys(filter(None, pieces)))


def old_timeline(page: Page, truth: str) -> str:
    """What stands under a timeline marker within a page's truth, and would go with that truth.

    Such a marker has no entries that we can read under it, or is not the page's last.
    """
    sections = _under_marker(page.truth)
    if not sections or _under_marker(truth):
        return ""
    rest = f"{truth}\n{page.text[page.truth_span[1] :]}"
    blocks = re.split(r"\n(?:[ \t]*\n)+(?=\S)", timeline.MARKER.sub("", sections))
    kept = (block.strip("\n") for block in blocks if not _holds(rest, block))
    return "\n\n".join(kept)


def _under_marker(truth: str) -> str:
    text = f"\n{clean(truth)}"
    for marker in timeline.MARKER.finditer(text):
        if len(re.findall(r"\n(?:```|~~~)", text[: marker.start()])) % 2 == 0:
            return text[marker.end() :]
    return ""


def refuse_to_drop_edits(view: View, path: str, page: Page, truth: str, way_on: str) -> None:
    """Refuse a new truth that lacks a line which someone typed and has not committed."""
    head, disk = committed(view), WorkTree(view.repo, view.snapshot.tree)
    found = disk.entry(path)
    if not found or found == head.snapshot.entry(path):
        return
    old, edited = head.page_or_blank(path), view.of(disk).page_or_blank(path)
    is_dated = edited.get("updated") != old.get("updated")
    is_dated = is_dated or edited.get("updated") == timeline.stamp(view.now)
    is_explained = len(edited.entries) > len(old.entries) or (not edited.entries and is_dated)
    if is_explained and found.oid in view.repo.objects:
        return  # A write with --stage or --no-commit left it so, and such writes stack up.
    before, current, typed = (replaceable(view, path, one) for one in (old, page, edited))
    was, now, new = (" ".join(text.split()) for text in (before, current, truth))
    for line in (" ".join(line.split()) for line in typed.split("\n")):
        if line not in was and line not in new and line in now and not view.repo.ignored([path]):
            if any(secrets.Scanner(view).in_text(line)):
                continue  # It could never be committed.
            raise BrainError(
                f"{path} has an uncommitted edit that the new text lacks: {one_line(line, 60)!r}",
                f"keep that line, or commit it first with `git brain commit -m WHY`{way_on}",
            )
