"""What the semantic doctor finds, the actions that it offers, and the log of skipped findings.

The log is committed, so that no other clone asks again.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from brain_git.capabilities import logs
from brain_git.errors import FormatError
from brain_git.findings import Finding
from brain_git.formats.text import clean, count, digest
from brain_git.git.folders import visible_files
from brain_git.store.change import Change
from brain_git.store.view import View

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


Record = tuple[str, str, str]
"""A category, a path, and the state of the files when the finding was skipped."""

_LOG = "state/log/semantic-skips.ndjson"
_KEYS = ("category", "path", "state")


def unskipped(view: View, issues: list[Issue]) -> list[Issue]:
    records = _read(view)
    places = {record[:2] for record in records}
    return [
        issue
        for issue in issues
        if (issue.check, issue.path) not in places or _record(view, issue) not in records
    ]


def record_skips(view: View, issues: Iterable[Issue]) -> Change:
    """The log only grows, which lets two clones' skips merge."""
    known = _read(view)
    new = sorted({_record(view, issue) for issue in issues} - known)
    if not new:
        return Change()
    subject = f"skip {count(len(new), 'semantic finding')}"
    change = Change(subject, trailers=[("Brain-Op", OPERATION)])
    lines = (json.dumps(dict(zip(_KEYS, record, strict=True))) for record in new)
    logs.append(view, change, _LOG, lines)
    return change


def _record(view: View, issue: Issue) -> Record:
    """A folder has changed when its list of files has; a file, when its content has."""
    state: list[str] = []
    for path in (issue.path, *issue.related):
        entry = view.snapshot.entry(path)
        state += [entry.oid] if entry else visible_files(view.repo, path)
    return issue.check, issue.path, digest(json.dumps(state).encode())[:12]


def _read(view: View) -> set[Record]:
    records, path = set(), view.layout.path(_LOG)
    for number, line in enumerate(clean(view.text(path) or "").split("\n"), 1):
        try:
            if line.strip():
                category, place, state = (str(json.loads(line)[key]) for key in _KEYS)
                records.add((category, place, state))
        except (ValueError, KeyError, TypeError):
            raise FormatError("not a record of a skip", "delete that line", number, path) from None
    return records
