"""A changed file as rules see it: its two versions, searched only around the lines that differ."""

from collections.abc import Sequence
from functools import cached_property

from brain_git.check.diff import ChangedFile, Line
from brain_git.code import covers
from brain_git.code.pattern_files import SearchedFile, Span, first_touched, may_be_text

_PAIRED_MARKS = (("/*", "*/"), ("=begin", "=end"), ("<?php", "?>"))
_NEAR_LINES = 2
_QUOTES = ('"""', "'''", "`")


class RuledFile:
    """A changed file's two versions. Matches that touch no hunk are in both, and are left out."""

    def __init__(self, changed: ChangedFile) -> None:
        self.changed = changed
        self.path = changed.path
        self.old_path = changed.old_path or changed.path
        self._old_spans, self._new_spans = _spans(changed)
        self.old = SearchedFile(self.old_path, changed.old, self._old_spans)
        self.new = SearchedFile(self.path, changed.new, self._new_spans)
        if changed.is_renamed or _affects_other_lines(changed):
            self.old = self.old.whole
            self.new = self.new.whole

    def old_anchors(self, anchors: Sequence[str]) -> list[str]:
        """Those of the anchors that covered the file before the change."""
        if self.changed.is_new:
            return []
        return [anchor for anchor in anchors if covers.matches([anchor], self.old_path)]

    def new_anchors(self, anchors: Sequence[str]) -> list[str]:
        """Those of the anchors that cover the file now, or that spell its old path."""
        if self.changed.is_deleted:
            return []
        return [
            anchor
            for anchor in anchors
            if covers.matches([anchor], self.path) or covers.glob_of(anchor) == self.old_path
        ]

    @cached_property
    def is_large_text(self) -> bool:
        """Whether the file is too large to be read, and not named as a picture or the like."""
        return self.changed.unread == "large" and may_be_text(self.path)

    def is_within(self, anchors: Sequence[str]) -> bool:
        """Whether any of the anchors covers the file, before the change or after it."""
        return bool(self.old_anchors(anchors) or self.new_anchors(anchors))

    def hunk_at(self, file: SearchedFile, span: Span) -> int | None:
        """The number of the first hunk that is at or beside these lines of either version."""
        return first_touched(self._old_spans if file is self.old else self._new_spans, span)

    @cached_property
    def _added(self) -> set[int]:
        return {line.number for line in self.changed.added}

    def added_within(self, span: Span) -> int | None:
        """The first of these lines of the new version that the change wrote, if any."""
        for number in range(span.first, span.last + 1):
            if number in self._added:
                return number
        return None

    def added_near(self, spans: list[Span]) -> list[Line]:
        """The lines that the change wrote at these lines of the old version, or close by."""
        around = [Span(span.first - _NEAR_LINES, span.last + _NEAR_LINES) for span in spans]
        lines = []
        for hunk, old in zip(self.changed.hunks, self._old_spans, strict=True):
            if any(map(old.overlaps, around)):
                lines += hunk.added
        return lines

    def line_for_removed(self, span: Span) -> int | None:
        """The line of the new version that stands where these lines of the old one were changed."""
        hunk = first_touched(self._old_spans, span)
        if self.changed.is_deleted or hunk is None:
            return None
        return self.changed.hunks[hunk].line


def _spans(changed: ChangedFile) -> tuple[list[Span], list[Span]]:
    """The lines of each hunk and the one on either side, in the old version and in the new."""
    old_spans = []
    new_spans = []
    growth = 0
    for hunk in changed.hunks:
        if hunk.removed:
            old_start = hunk.removed[0].number
        else:
            old_start = hunk.added[0].number - growth
        new_start = old_start + growth
        old_spans.append(Span(old_start - 1, old_start + len(hunk.removed)))
        new_spans.append(Span(new_start - 1, new_start + len(hunk.added)))
        growth += len(hunk.added) - len(hunk.removed)
    return old_spans, new_spans


def _affects_other_lines(changed: ChangedFile) -> bool:
    """Whether a hunk opens or closes a comment or a string, which changes what other lines are."""
    return any(_left_open(hunk.removed) != _left_open(hunk.added) for hunk in changed.hunks)


def _left_open(lines: list[Line]) -> list[int]:
    """For each kind of long comment or string, how many of them these lines leave open."""
    text = "\n".join(line.text for line in lines)
    paired = [text.count(opening) - text.count(closing) for opening, closing in _PAIRED_MARKS]
    return paired + [text.count(quote) % 2 for quote in _QUOTES]
