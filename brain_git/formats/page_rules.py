"""A page's rules as its header has them: the patterns under `forbid` and `require`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from brain_git.formats.page import RULE_FIELDS, Page, list_field
from brain_git.formats.text import one_line

FORBID, REQUIRE = RULE_FIELDS
_SHOWN_WIDTH = 200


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
    """Whether two versions of a page have the same rules, over the same code, and as firmly."""
    rules = set(in_header(old.header.fields))
    if rules != set(in_header(new.header.fields)):
        return False
    if not rules:
        return True
    if set(old.get_list("covers")) != set(new.get_list("covers")):
        return False
    return old.status == new.status or {old.status, new.status} == {"active", "draft"}
