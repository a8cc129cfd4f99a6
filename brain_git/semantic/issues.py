"""What the semantic doctor finds, and what can be done about each finding."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from brain_git.findings import Finding

CATEGORIES = {
    "duplicate": "one subject in several files",
    "misplaced": "content in the wrong place",
    "stale": "what is no longer current",
    "rogue": "files outside the brain's structure",
    "merge": "files that belong together",
    "stub": "pages with almost no content",
    "orphan": "pages that nothing leads to",
    "bloat": "pages that are too much to read at once",
    "naming": "names that break the conventions",
}
"""Worst first: what makes an agent believe the wrong thing, then what it will fail to find."""

MAX_ACTIONS = 4
OPERATION = "doctor semantic"
"""The `Brain-Op` of every action's commit."""


class Action(NamedTuple):
    """One way to settle a finding."""

    verb: str
    label: str
    to: str | None = None
    """The path, name or date that it leads to."""
    asks: str | None = None
    """A question that must be answered first. The answer takes the place of `to`."""


SKIP = Action("skip", "skip it until the file changes")


@dataclass(frozen=True)
class Issue(Finding):
    """A finding whose `check` is its category and whose `message` says why."""

    path: str
    related: tuple[str, ...]
    """The other files that it is about."""
    actions: tuple[Action, ...]
    """The recommended one comes first, and skip last."""


def issue(
    category: str, path: str, why: str, actions: Iterable[Action | None], *related: str
) -> Issue:
    offered = [action for action in dict.fromkeys(actions) if action][:MAX_ACTIONS]
    return Issue(category, "warn", path, None, why, offered[0].label, related, (*offered, SKIP))
