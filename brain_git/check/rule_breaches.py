"""Where a change breaks one rule: the forbidden code that it adds, the required that it removes."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from brain_git.check.rule_edits import RuledFile
from brain_git.code import pattern_survey, patterns
from brain_git.code.pattern_files import ALLOW, TOO_LARGE, Span, UnsearchableError
from brain_git.code.patterns import Match
from brain_git.formats.page_rules import FORBID, Rule
from brain_git.store.view import View


class RuleBreach(NamedTuple):
    path: str
    line: int | None


class _Found(NamedTuple):
    """A match in either version of a changed file."""

    edit: RuledFile
    match: Match
    hunk: int | None


class Search:
    """The search of a change for one rule. Raises `UsageError` if its pattern cannot be used."""

    def __init__(
        self, view: View, rule: Rule, anchors: Sequence[str], edits: list[RuledFile]
    ) -> None:
        """`view` is the brain, with its code, as the change leaves it."""
        self._view = view
        self._rule = rule
        self._anchors = anchors
        self._pattern = patterns.parse(rule.pattern)
        self._edits = [edit for edit in edits if edit.is_within(anchors)]
        self.unsearched: dict[str, str] = {}
        """The files that are past a limit, each with the reason."""

    def breaches(self) -> list[RuleBreach]:
        """Find where the change breaks the rule. Files past a limit are added to `unsearched`."""
        for edit in self._edits:
            is_unread = edit.is_large_text and edit.new_anchors(self._anchors)
            if is_unread and self._pattern.reads(edit.new.language):
                self.unsearched[edit.path] = TOO_LARGE
        return self._brought_in() if self._rule.kind == FORBID else self._taken_out()

    @contextmanager
    def _noting_limits(self, edit: RuledFile) -> Iterator[None]:
        """Give up a file that is past a limit, and remember it."""
        try:
            yield
        except UnsearchableError as error:
            self.unsearched[edit.path] = str(error)

    def _found(self, *, is_new: bool) -> list[_Found]:
        """The matches around the hunks, in the new versions or in the old."""
        found = []
        for edit in self._edits:
            file = edit.new if is_new else edit.old
            anchors = edit.new_anchors(self._anchors) if is_new else edit.old_anchors(self._anchors)
            with self._noting_limits(edit):
                for match in self._pattern.find_within(file, anchors):
                    found.append(_Found(edit, match, edit.hunk_at(file, match.span)))
        return found

    def _brought_in(self) -> list[RuleBreach]:
        """The breaches of a `forbid`: new matches, as opposed to moved or edited old ones."""
        new = self._found(is_new=True)
        if not new:
            return []
        old = [one for one in self._found(is_new=False) if not one.match.is_allowed]
        # Of two matches that are alike, the one on an untouched line is the old one.
        new.sort(key=lambda one: one.edit.added_within(one.match.span) is not None)
        try:
            for likeness in (_as_it_stayed, _as_it_moved, _as_it_was_edited):
                if old and new:
                    new, old = _unpaired(new, old, likeness)
        except UnsearchableError as error:
            self.unsearched |= {one.edit.path: str(error) for one in new}
        breaches = []
        for edit, match, _ in new:
            if not match.is_allowed and edit.path not in self.unsearched:
                line = edit.added_within(match.span) or match.span.first
                breaches.append(RuleBreach(edit.path, line))
        return breaches

    def _taken_out(self) -> list[RuleBreach]:
        """The breaches of a `require`: files or symbols that lose their last match."""
        breaches = []
        for edit in self._edits:
            with self._noting_limits(edit):
                breaches += self._lost_in(edit)
        return breaches

    def _lost_in(self, edit: RuledFile) -> list[RuleBreach]:
        """A breach for each anchor that had the pattern in a file, and is left without it."""
        breaches = []
        for anchor in edit.old_anchors(self._anchors):
            had = self._pattern.find_within(edit.old, [anchor])
            if not had:
                continue
            still_has = self._pattern.find_within(edit.new.whole, edit.new_anchors([anchor]))
            if not still_has and not self._is_excused(edit, anchor, had):
                breaches.append(RuleBreach(edit.path, edit.line_for_removed(had[0].span)))
        return breaches

    def _is_excused(self, edit: RuledFile, anchor: str, had: list[Match]) -> bool:
        """Whether required code may go: a comment allows it, it moved, or its whole anchor is gone.

        In the last case, other code within the anchors must still have it.
        """
        for line in edit.added_near([match.span for match in had]):
            if ALLOW in line.text and edit.new.allows(Span(line.number, line.number)):
                return True
        if self._has_gained():
            return True
        is_anchor_left = edit.new_anchors([anchor]) and edit.new.has_any([anchor])
        return not is_anchor_left and self._matches_anywhere()

    def _matches_anywhere(self) -> bool:
        """Whether any code within the anchors has the pattern, be it changed or not."""
        standing = pattern_survey.RuleStanding(self._rule, self._anchors)
        pattern_survey.fill(self._view, [standing])
        return bool(standing.matches)

    def _has_gained(self) -> bool:
        """Whether any file or symbol within the anchors has more matches than it had."""
        for edit in self._edits:
            for anchor in edit.new_anchors(self._anchors):
                with self._noting_limits(edit):
                    new = self._pattern.find_within(edit.new, [anchor])
                    old = self._pattern.find_within(edit.old, edit.old_anchors([anchor]))
                    if len(new) > len(old):
                        return True
        return False


def _as_it_stayed(found: _Found) -> Hashable:
    """What a match shares with its old self if it is unchanged: its file, hunk and text."""
    return found.edit, found.hunk, found.match.text()


def _as_it_moved(found: _Found) -> Hashable:
    """What a match shares with its old self if it moved or was reformatted: its tokens."""
    return found.match.wording()


def _as_it_was_edited(found: _Found) -> Hashable:
    """What a match shares with its old self if it was edited in place: file, hunk and symbol."""
    return found.edit, found.hunk, found.match.file.symbol_at(found.match.span.first)


def _unpaired(
    new: list[_Found], old: list[_Found], likeness: Callable[[_Found], Hashable]
) -> tuple[list[_Found], list[_Found]]:
    """Pair new matches with old ones of the same `likeness`, and return the rest of each."""
    new_keys = list(patterns.timed(map(likeness, new)))
    old_keys = list(patterns.timed(map(likeness, old)))
    return _without(new, new_keys, Counter(old_keys)), _without(old, old_keys, Counter(new_keys))


def _without(found: list[_Found], keys: list[Hashable], others: Counter[Hashable]) -> list[_Found]:
    """Drop one match for each of the other side's keys that equals its own; return the rest."""
    left = []
    for one, key in zip(found, keys, strict=True):
        others[key] -= 1
        if others[key] < 0:
            left.append(one)
    return left
