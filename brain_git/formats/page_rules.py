"""A page's rules as its header has them: the patterns under `forbid` and `require`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats.page import RULE_FIELDS, Page, list_field
from brain_git.formats.text import one_line
from brain_git.formats.yaml_read import is_flat

FORBID, REQUIRE = RULE_FIELDS
_SHOWN_WIDTH = 200
_CURLY_QUOTES = ("\u201c", "\u2018")
_CUT_CALL = r"[\w.$]+\([^)]*"
"""What YAML leaves of the start of `f(a, b)`, if that stands in brackets without quotes."""


class Rule(NamedTuple):
    kind: str
    """`forbid` or `require`."""
    pattern: str

    @property
    def quoted(self) -> str:
        """The pattern on one line, in backticks."""
        return f"`{one_line(self.pattern, _SHOWN_WIDTH)}`"

    def __str__(self) -> str:
        return f"{self.kind}s {self.quoted}"


def in_header(fields: Mapping[str, Any]) -> list[Rule]:
    """The rules in a header's fields, each once."""
    rules = []
    for kind in RULE_FIELDS:
        value = fields.get(kind)
        if not isinstance(value, dict):
            rules += [Rule(kind, pattern) for pattern in list_field(kind, value)]
    return list(dict.fromkeys(rules))


def misreading(page: Page) -> FormatError | None:
    """Why a page's rules may not have been read as they were meant, if there is a reason."""
    fields = page.header.fields
    for kind in RULE_FIELDS:
        value = fields.get(kind)
        if not value:
            continue
        if page.header.error:
            return page.header.error
        problem = _problem(kind, value)
        if problem:
            return problem
    return None


def _problem(kind: str, value: object) -> FormatError | None:
    """The error for a field whose patterns YAML or the page's encoding has spoilt, if it has."""
    hint = "put each pattern in single quotes"
    if not is_flat(value):
        return FormatError(f"`{kind}` has something that is not text", hint)
    for pattern in list_field(kind, value):
        shown = one_line(pattern, _SHOWN_WIDTH)
        if "\ufffd" in pattern:
            return FormatError("the text is not UTF-8", "save it as UTF-8")
        if pattern.startswith(_CURLY_QUOTES):
            return FormatError(f"`{shown}` is in curly quotes", hint)
        if re.fullmatch(_CUT_CALL, pattern):
            return FormatError(f"`{shown}` was cut at a comma", hint)
    return None


def as_fields(rules: Iterable[Rule]) -> dict[str, list[str]]:
    """The header fields that hold these rules. A field with no rule is an empty list."""
    fields: dict[str, list[str]] = {kind: [] for kind in RULE_FIELDS}
    for rule in rules:
        fields[rule.kind].append(rule.pattern)
    return fields


def typed(patterns: str | Sequence[str]) -> list[str]:
    """The patterns that were typed. None is ever split, since code has commas of its own."""
    if isinstance(patterns, str):
        patterns = [patterns]
    return [pattern.replace("\r\n", "\n").strip() for pattern in patterns]


def same_rules(old: Page, new: Page) -> bool:
    """Whether two versions of a page have the same rules, anchors and status.

    Without rules, the rest does not matter. A draft's rules hold as an active page's do.
    """
    rules = set(in_header(old.header.fields))
    if rules != set(in_header(new.header.fields)):
        return False
    if not rules:
        return True
    if set(old.get_list("covers")) != set(new.get_list("covers")):
        return False
    return old.status == new.status or {old.status, new.status} == {"active", "draft"}
