"""How rules stand in the code as it is now: what they match, and what they cannot read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from brain_git import progress
from brain_git.code import covers, moves, pattern_rules, patterns
from brain_git.code.pattern_files import (
    MAX_BYTES,
    TOO_LARGE,
    SearchedFile,
    UnsearchableError,
    may_be_text,
)
from brain_git.code.pattern_rules import PageRule
from brain_git.errors import UsageError
from brain_git.formats.page_rules import FORBID, Rule
from brain_git.formats.text import is_binary, legible, some
from brain_git.git.entries import EXECUTABLE, FILE
from brain_git.store.view import View

_MAX_SLOW_FILES = 5


class MatchedLine(NamedTuple):
    """A line that a pattern matches."""

    path: str
    line: int
    text: str
    """The whole line. It is not masked."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass
class RuleStanding:
    """How one rule stands."""

    rule: Rule
    anchors: Sequence[str]
    matches: list[MatchedLine] = field(default_factory=list)
    """Without those that a comment allows, if the rule forbids them."""
    searched: int = 0
    """How many files within its anchors the pattern can be read in."""
    unsearched: dict[str, str] = field(default_factory=dict)
    """The files that are past a limit, each with the reason."""
    invalid_in: set[str] = field(default_factory=set)
    """The languages within its anchors in which the pattern is not valid code."""
    has_files: bool = False
    problem: UsageError | None = None
    """Why the rule cannot match, if it cannot."""

    @property
    def breaches(self) -> list[MatchedLine]:
        """The places that a `forbid` matches."""
        return self.matches if self.rule.kind == FORBID else []

    @property
    def is_unmet(self) -> bool:
        """Whether it is a `require` that nothing matches."""
        return self.rule.kind != FORBID and not self.matches


def survey(view: View) -> list[tuple[PageRule, RuleStanding]]:
    """The rules in force, each with how it stands. This reads all the code that they cover."""
    rules = pattern_rules.in_force(view)
    standings = [RuleStanding(one.rule, one.anchors) for one in rules]
    fill(view, standings)
    return list(zip(rules, standings, strict=True))


def fill(view: View, standings: Sequence[RuleStanding]) -> None:
    """Search the code for some rules, reading each file once, and note what is found in them."""
    usable = [standing for standing in standings if _is_usable(standing)]
    if not usable:
        return
    anchors = _follow_moves(view, usable)
    for path, text in _covered_texts(view, anchors):
        _search(path, text, usable)
    for standing in usable:
        standing.problem = _why_no_match(standing)


def _follow_moves(view: View, standings: list[RuleStanding]) -> list[str]:
    """Respell the standings' anchors as their code is called now, and return them all."""
    written = sorted({anchor for standing in standings for anchor in standing.anchors})
    anchors = moves.followed(view, written)
    current = dict(zip(written, anchors, strict=True))
    for standing in standings:
        standing.anchors = [current[anchor] for anchor in standing.anchors]
    return anchors


def _covered_texts(view: View, anchors: list[str]) -> Iterator[tuple[str, str | None]]:
    """The path and text of each text file within the anchors. One that is too large has None."""
    files = []
    for path, entry in covers.covered(view, anchors).items():
        if entry.mode in (FILE, EXECUTABLE) and view.code.repo.filters.driver(path) != "lfs":
            files.append((path, entry.oid))
    small = []
    for (path, oid), size in zip(files, view.code.sizes(files), strict=True):
        if size <= MAX_BYTES:
            small.append((path, oid))
        elif may_be_text(path):
            yield path, None
    contents = progress.track(view.code.contents(small), "Trying rules", len(small))
    for (path, _), data in zip(small, contents, strict=True):
        text = legible(data)
        if not is_binary(text.encode()):
            yield path, text


def _is_usable(standing: RuleStanding) -> bool:
    """Whether a rule's pattern can be read. If not, the standing gets the problem."""
    try:
        patterns.parse(standing.rule.pattern)
    except UsageError as error:
        standing.problem = error
    return standing.problem is None


def _search(path: str, text: str | None, standings: Sequence[RuleStanding]) -> None:
    """Search one file for each rule that holds in it. One that is too large comes with no text."""
    file = SearchedFile(path, text or "")
    language = file.language
    for standing in standings:
        anchors = [anchor for anchor in standing.anchors if covers.matches([anchor], path)]
        if not anchors:
            continue
        standing.has_files = True
        pattern = patterns.parse(standing.rule.pattern)
        if not pattern.reads(language):
            if language:
                standing.invalid_in.add(language)
        elif text is None:
            standing.unsearched[path] = TOO_LARGE
        elif not _is_given_up(standing):
            try:
                _note_matches(standing, file, anchors)
            except UnsearchableError as error:
                standing.unsearched[path] = str(error)


def _is_given_up(standing: RuleStanding) -> bool:
    """Whether a rule has been too slow in so many files that no more are searched for it."""
    reasons = list(standing.unsearched.values())
    return reasons.count(patterns.TOO_SLOW) >= _MAX_SLOW_FILES


def _note_matches(standing: RuleStanding, file: SearchedFile, anchors: list[str]) -> None:
    """Add a file's matches to a standing. A file that lacks the anchors' symbols is not counted."""
    if not file.has_any(anchors):
        return
    for match in patterns.parse(standing.rule.pattern).find_within(file, anchors):
        if standing.rule.kind != FORBID or not match.is_allowed:
            line = match.span.first
            standing.matches.append(MatchedLine(file.path, line, file.line(line)))
    standing.searched += 1


def _why_no_match(standing: RuleStanding) -> UsageError | None:
    """The reason that a rule can match nothing, however the files within its anchors change."""
    if standing.searched:
        return None
    where = some(list(standing.anchors), 3)
    if standing.unsearched:
        path, reason = min(standing.unsearched.items())
        return UsageError(f"{path} cannot be searched: {reason}", "cover other files")
    if standing.invalid_in:
        languages = " or ".join(sorted(standing.invalid_in))
        hint = (
            "give one whole expression or statement in single quotes, with `$NAME` for a whole "
            f"name or value and `$$$` for several; {patterns.AS_TEXT}"
        )
        return UsageError(f"it is not one piece of {languages} code", hint)
    if not standing.has_files or any(map(covers.symbol_of, standing.anchors)):
        hint = "give --covers that names code which is there; paths start at the repository's top"
        return UsageError(f"there is no code at {where}", hint)
    return UsageError(f"no file at {where} is in a language that is parsed", patterns.AS_TEXT)
