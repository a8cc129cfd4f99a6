"""The doctor's check of the pages' rules: the older breaches, and rules that can do nothing."""

from collections.abc import Iterator

from brain_git.code.pattern_rules import PageRule
from brain_git.code.pattern_survey import RuleStanding, survey
from brain_git.findings import Finding
from brain_git.formats.page import RULE_FIELDS
from brain_git.formats.text import count, legible, some
from brain_git.formats.yaml_read import is_flat
from brain_git.formats.yaml_write import key_line
from brain_git.store.view import View

CHECK = "rule"
_NAMED = 5


def check(view: View) -> Iterator[Finding]:
    """A warning on each rule that the code breaks, or that cannot be checked."""
    rows = view.catalog.pages_that_may_have_rules()
    if not rows:
        return
    for row in rows:
        for kind in RULE_FIELDS:
            if not is_flat(row.fields.get(kind) or ""):
                message = f"`{kind}` has something that is not text, and is no rule"
                yield _warning(view, row.path, kind, message, "put each pattern in quotes")
    for page_rule, standing in survey(view):
        for message, hint in _problems(page_rule, standing):
            yield _warning(view, page_rule.path, page_rule.rule.kind, message, hint)


def _warning(view: View, path: str, field: str, message: str, hint: str) -> Finding:
    """A warning on the line of a page's header that has this field."""
    text = legible(view.snapshot.read(path) or b"")
    return Finding(CHECK, "warn", path, key_line(text, field), message, hint)


def _problems(page_rule: PageRule, standing: RuleStanding) -> Iterator[tuple[str, str]]:
    """A message and a hint for each thing that is wrong with a rule."""
    quoted = page_rule.rule.quoted
    command = f"git brain update-truth {page_rule.id} --drop-rule PATTERN --summary WHY"
    drop = f"`{command}` drops the rule"
    if standing.problem:
        yield f"{quoted} cannot match: {standing.problem.message}", drop
        return
    if standing.breaches:
        number = count(len(standing.breaches), "older breach", "older breaches")
        places = some([str(place) for place in standing.breaches], _NAMED)
        hint = "change them, or give each a comment `brain-allow: REASON`"
        yield f"{quoted} is forbidden, and has {number}: {places}", hint
    if standing.is_unmet:
        yield f"{quoted} is required, and the covered code lacks it", f"put it back; {drop}"
    if standing.unsearched:
        paths = some(sorted(standing.unsearched), _NAMED)
        yield f"{quoted} is not checked in files past the limits: {paths}", "leave them uncovered"
