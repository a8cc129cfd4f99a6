"""Giving a page rules and taking them away. Each new rule is first tried on the code."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from brain_git.errors import BrainError, UsageError
from brain_git.formats import page_rules
from brain_git.formats.page import RULE_FIELDS
from brain_git.formats.page_rules import FORBID, REQUIRE, Rule
from brain_git.formats.text import count, one_line, some
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.code.pattern_survey import RuleStanding
    from brain_git.formats.mask import Mask

MAX_RULES = 100
_SHOWN = 10
_FILES_NAMED = 3
_LINE_WIDTH = 100

Patterns = str | Sequence[str]


def wanted(
    old: Sequence[Rule],
    header: dict[str, Any],
    forbid: Patterns,
    require: Patterns,
    drop: Patterns = (),
) -> list[Rule]:
    """A page's rules after a write: the old ones, less those dropped, and the new.

    `header` has the fields of a whole page that was given as the truth. Its `forbid` and `require`
    replace the page's own, and are removed from it.
    """
    fields: dict[str, Any] = page_rules.as_fields(old)
    for kind in RULE_FIELDS:
        fields[kind] = header.pop(kind, fields[kind])
    rules = page_rules.in_header(fields)
    for pattern in page_rules.typed(drop):
        _require_rule(old, pattern)
        rules = [rule for rule in rules if rule.pattern != pattern]
    rules += [Rule(FORBID, pattern) for pattern in page_rules.typed(forbid)]
    rules += [Rule(REQUIRE, pattern) for pattern in page_rules.typed(require)]
    rules = list(dict.fromkeys(rules))
    _refuse_too_many_or_contrary(rules)
    return rules


def _refuse_too_many_or_contrary(rules: list[Rule]) -> None:
    if len(rules) > MAX_RULES:
        raise UsageError(f"a page may have at most {MAX_RULES} rules", "split the page")
    for rule in rules:
        if rule.kind == FORBID and Rule(REQUIRE, rule.pattern) in rules:
            hint = "keep one; `update-truth --drop-rule PATTERN` removes a rule"
            raise UsageError(f"the page would both forbid and require {rule.quoted}", hint)


def _require_rule(rules: Sequence[Rule], pattern: str) -> None:
    """Raise unless one of the rules has this pattern."""
    if all(rule.pattern != pattern for rule in rules):
        hint = "it has no rules"
        if rules:
            hint = f"it {some([str(rule) for rule in rules], _SHOWN)}"
        raise UsageError(f"the page has no rule {Rule(FORBID, pattern).quoted}", hint)


def header_edits(old: Sequence[Rule], new: Sequence[Rule]) -> Mapping[str, list[str] | None]:
    """The header fields that turn some rules into others. One that is None is removed."""
    before = page_rules.as_fields(old)
    edits = {}
    for kind, patterns in page_rules.as_fields(new).items():
        if patterns != before[kind]:
            edits[kind] = patterns or None
    return edits


def difference(old: Sequence[Rule], new: Sequence[Rule]) -> str:
    """Words for the timeline on which rules came and which went. Empty if none did."""
    parts = [f"now {rule}" for rule in new if rule not in old]
    parts += [f"no longer {rule}" for rule in old if rule not in new]
    return "; ".join(parts)


def tried(view: View, rules: Sequence[Rule], anchors: list[str]) -> list[str]:
    """Try rules on the code, and return notes on what they match.

    Raises for a rule that cannot match, and for a `require` that does not hold.
    """
    if not rules:
        return []
    from brain_git.code import covers, pattern_rules, pattern_survey
    from brain_git.rules import secrets

    at_hand = covers.here(view, anchors)
    if anchors and not at_hand:
        return ["the rules were not tried, since the page covers nothing in this repository"]
    standings = [pattern_survey.RuleStanding(rule, pattern_rules.scope(at_hand)) for rule in rules]
    pattern_survey.fill(view, standings)
    mask = secrets.mask(view)
    notes = []
    for standing in standings:
        _refuse_if_useless(standing)
        notes += _notes(standing, mask)
    return notes


def _refuse_if_useless(standing: "RuleStanding") -> None:
    """Raise for a rule that is too slow, cannot match, or requires code that is not there."""
    from brain_git.code.patterns import TOO_SLOW

    rule = standing.rule
    problem = standing.problem
    for path, reason in standing.unsearched.items():
        if reason == TOO_SLOW:
            hint = "give the pattern more fixed text, or cover fewer files"
            raise UsageError(f"{rule.quoted} cannot be a rule: in {path}, {reason}", hint)
    if problem:
        raise UsageError(f"{rule.quoted} cannot be a rule: {problem.message}", problem.hint)
    if standing.is_unmet:
        raise BrainError(
            f"{rule.quoted} cannot be required: it is in none of the"
            f" {count(standing.searched, 'file')} that the page covers",
            "write the code first, or mend the pattern",
        )


def _notes(standing: "RuleStanding", mask: "Mask") -> list[str]:
    """What a rule matches today, and where it cannot look."""
    rule = standing.rule
    places = standing.matches
    files = count(standing.searched, "file")
    if not places:
        notes = [f"{rule}: no match today, in {files}"]
    else:
        matches = count(len(places), "match", "matches")
        verdict = "; only new ones will fail" if rule.kind == FORBID else ""
        notes = [f"{rule}: {matches} today, in {files} searched{verdict}"]
    for place in places[:_SHOWN]:
        notes.append(f"  {place}: {one_line(mask.text(place.text), _LINE_WIDTH)}")
    if len(places) > _SHOWN:
        notes.append(f"  and {len(places) - _SHOWN:,} more")
    if standing.invalid_in:
        languages = " or ".join(sorted(standing.invalid_in))
        notes.append(f"{rule.quoted} is not {languages} code, so it does not hold in those files")
    if standing.unsearched:
        unsearched = some(sorted(standing.unsearched), _FILES_NAMED)
        notes.append(f"past the limits, and not searched: {unsearched}")
    return notes
