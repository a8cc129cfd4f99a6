"""A page: a header, a compiled truth and a timeline. Edits splice the text and keep the rest."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from brain_git.errors import FormatError
from brain_git.formats import frontmatter, timeline, yaml_read, yaml_write
from brain_git.formats.categories import RETIRED
from brain_git.formats.text import clean, decode, in_style_of
from brain_git.formats.timeline import TimelineEntry

MAX_BYTES = 10_000_000

UNDER_WAY = ("active", "open", "in-progress", "in progress", "ongoing", "wip", "todo", "pending")
OVER = (*RETIRED, "done", "completed", "closed", "finished", "cancelled", "dropped")
TOUCHED = ("updated", "updated_at", "modified", "date", "created", "created_at")
"""The fields that say when a page was last worked on, the most telling first."""
RULE_FIELDS = ("forbid", "require")
LISTS = ("tags", "covers", "aliases", *RULE_FIELDS)
"""The fields whose items are joined when two versions of a page become one."""
TRUTH_MARKER = "<!-- compiled_truth -->"
TIMELINE_MARKER = "## Timeline"

_TRUTH_MARKER = re.compile(
    r"^(?:<!--[ \t]*compiled_truth[ \t]*-->|##[ \t]+compiled_truth)[ \t]*(?=\r?$)", re.I | re.M
)
_FENCE = re.compile(r"^(?:```|~~~)", re.M)
_TOUCHING = re.compile(r"\Z|\r?\n[ \t]*\S")
_HEADING = re.compile(r"\s*# +(.+)")

Span = tuple[int, int]


class Page:
    """Any Markdown file of a brain. One with no markers is all truth and no timeline."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.header = frontmatter.parse(text)
        marker = _find_truth(text, self.header.body_start)
        self.truth_marker: Span | None = marker.span() if marker else None
        start = marker.end() if marker else self.header.body_start
        self.timeline_marker: Span | None = self._find_timeline(start)
        end = self.timeline_marker[0] if self.timeline_marker else len(text)
        self.truth_span: Span = (start, end)

    @classmethod
    def from_bytes(cls, data: bytes, path: str | None = None) -> "Page":
        check_size(len(data), path)
        lines = data.strip()
        if b"\r" in lines and b"\n" not in lines:
            raise FormatError("lines end with CR alone", "save it with LF or CRLF", 1, path)
        return cls(decode(data, path))

    @classmethod
    def new(
        cls, fields: Mapping[str, yaml_write.Value], truth: str, entry: TimelineEntry
    ) -> "Page":
        sections = [TRUTH_MARKER, trim(truth), TIMELINE_MARKER, entry.text]
        return cls(frontmatter.render(fields) + "\n" + "\n\n".join(sections) + "\n")

    def _find_timeline(self, start: int) -> Span | None:
        """Where the timeline's marker is: the last with entries, since a truth may quote a page."""
        markers = list(timeline.MARKER.finditer(self.text, max(start - 1, 0)))
        limit = len(self.text)
        for marker in reversed(markers):
            if self._opens_timeline(marker, limit):
                return marker.start() + 1, marker.end()
            limit = marker.start()
        if markers and self.truth_marker:
            return markers[-1].start() + 1, markers[-1].end()
        return None

    def _opens_timeline(self, marker: re.Match[str], limit: int) -> bool:
        """Whether entries follow a marker. In a plain page, "Timeline" may be just a heading."""
        text = self.text
        start = marker.end()
        if self.truth_marker or "<!--" in marker[0]:
            return bool(timeline.ENTRY_START.search(text, start, limit))
        forms = (timeline.TYPED_ENTRY, timeline.DATED_ITEM)
        if not any(form.search(text, start, limit) for form in forms):
            return False
        is_example = len(_FENCE.findall(text, self.header.body_start, start)) % 2 == 1
        return not (is_example and _FENCE.search(text, start, limit))

    def as_note(self) -> "Page":
        """The page as a note or a document, where dates under "Timeline" are only text."""
        if not self.timeline_marker or self.truth_marker:
            return self
        start = self.timeline_marker[0]
        if self.text.startswith("<!--", start) or timeline.TYPED_ENTRY.search(self.text, start):
            return self
        note = Page(self.text)
        note.timeline_marker = None
        note.truth_span = (self.truth_span[0], len(self.text))
        return note

    def get(self, name: str) -> str:
        return yaml_read.as_text(self.header.fields.get(name))

    def get_list(self, name: str) -> list[str]:
        return list_field(name, self.header.fields.get(name))

    @property
    def title(self) -> str:
        """The header's title, else a leading H1, else nothing."""
        title = self.get("title")
        if title:
            return title
        heading = _HEADING.match(self.text, self.header.body_start)
        return heading[1].strip() if heading else ""

    @property
    def status(self) -> str:
        return yaml_read.as_setting(self.get("status")).lower() or "active"

    @property
    def is_archived(self) -> bool:
        """Whether its status is one of `RETIRED`. A page that is only superseded is not."""
        return self.status in RETIRED

    @property
    def truth(self) -> str:
        return trim(self.text[slice(*self.truth_span)])

    @cached_property
    def entry_spans(self) -> list[Span]:
        if not self.timeline_marker:
            return []
        return list(timeline.spans(self.text, self.timeline_marker[1]))

    def _last_entry_span(self) -> Span | None:
        if not self.timeline_marker:
            return None
        return timeline.last_span(self.text, self.timeline_marker[1])

    @cached_property
    def entries(self) -> list[TimelineEntry]:
        return [TimelineEntry(self.text[start:end]) for start, end in self.entry_spans]

    @property
    def last_entry(self) -> TimelineEntry | None:
        span = self._last_entry_span()
        return TimelineEntry(self.text[span[0] : span[1]]) if span else None

    @property
    def afterword(self) -> str:
        """What someone has typed at the end of the page, after its last entry."""
        span = self._last_entry_span()
        return trim(self.text[span[1] :]) if span else ""

    @property
    def prose_spans(self) -> list[Span]:
        """Where all the text is that is neither header, marker nor entry, in order."""
        spans = [self.truth_span]
        if self.truth_marker:
            spans.insert(0, (self.header.body_start, self.truth_marker[0]))
        if self.timeline_marker:
            starts = [self.timeline_marker[1], *(end for _, end in self.entry_spans)]
            ends = [*(start for start, _ in self.entry_spans), len(self.text)]
            spans += zip(starts, ends, strict=True)
        return spans

    def with_fields(self, /, **fields: yaml_write.Value | None) -> "Page":
        """The page with these header fields set, or removed where they are None."""
        return Page(frontmatter.update(self.text, fields))

    def with_entries(self, entries: Iterable[TimelineEntry]) -> "Page":
        """Append entries. A plain page gains the two sections."""
        added = "".join(f"\n\n{clean(entry.text)}" for entry in entries)
        if not added:
            return self
        if self.timeline_marker:
            _, end = self._last_entry_span() or self.timeline_marker
            if _TOUCHING.match(self.text, end):
                added += "\n"
            return self._splice(end, end, added)
        end = len(self.text.rstrip("\r\n"))
        page = self._splice(end, len(self.text), f"\n\n{TIMELINE_MARKER}{added}\n")
        if page.truth_marker:
            return page
        start = page.header.body_start
        return page._splice(start, start, f"\n{TRUTH_MARKER}\n")

    def with_truth(self, truth: str) -> "Page":
        """Replace the truth, under today's markers.

        Call `with_entries` first. Otherwise a timeline quoted in the truth is taken for the page's.
        """
        start = self.truth_marker[0] if self.truth_marker else self.header.body_start
        gap = "" if self.truth_marker else "\n"
        section = f"{gap}{TRUTH_MARKER}\n\n{trim(truth)}\n"
        if not self.timeline_marker:
            return self._splice(start, len(self.text), section)
        return self._splice(start, self.timeline_marker[1], f"{section}\n{TIMELINE_MARKER}")

    def with_timeline_opening(self, text: str) -> "Page":
        """Put text first under the timeline's marker."""
        if not (text and self.timeline_marker):
            return self
        end = self.timeline_marker[1]
        return self._splice(end, end, f"\n\n{text}")

    def _splice(self, start: int, end: int, new: str) -> "Page":
        """The page with `new` in place of one stretch, given the page's own line ends."""
        return Page(self.text[:start] + in_style_of(self.text, new) + self.text[end:])


def list_field(name: str, value: object) -> list[str]:
    """The items of a header field. A text is split at its commas, unless it is a rule's pattern."""
    if name in RULE_FIELDS and isinstance(value, str):
        value = [yaml_read.as_setting(value)]
    return yaml_read.as_list(value)


def _find_truth(text: str, start: int) -> re.Match[str] | None:
    """The first truth marker that is not an example in a code block."""
    fences = 0
    counted_to = start
    for marker in _TRUTH_MARKER.finditer(text, start):
        fences += len(_FENCE.findall(text, counted_to, marker.start()))
        counted_to = marker.start()
        if fences % 2 == 0:
            return marker
    return None


def trim(truth: str) -> str:
    """A truth as it is stored: LF line ends, no blank lines around it, its indentation kept."""
    text = re.sub(r"(?<!\r)\r++\n", "\n", truth) if "\r" in truth else truth
    first = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, first) + 1 :].rstrip()


def check_size(size: int, path: str | None) -> None:
    """Refuse a page of this many bytes if that is over the limit."""
    if size > MAX_BYTES:
        raise FormatError(
            f"a page may hold at most {MAX_BYTES // 1_000_000} MB",
            "split it into several pages",
            path=path,
        )
