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
from brain_git.formats.trailers import Record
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
    """Make a finding that offers the first few distinct actions, and then to skip it."""
    offered = [action for action in dict.fromkeys(actions) if action][:MAX_ACTIONS]
    return Issue(category, "warn", path, None, why, offered[0].label, related, (*offered, SKIP))


class _Skip(NamedTuple):
    """One line of the log of skipped findings."""

    category: str
    path: str
    state: str
    """A digest of the finding's files as they were when it was skipped."""


_LOG = "state/log/semantic-skips.ndjson"


def unskipped(view: View, issues: list[Issue]) -> list[Issue]:
    """The findings that were never skipped, or whose files have changed since."""
    skips = _read_skips(view)
    skipped_places = {(skip.category, skip.path) for skip in skips}
    remaining = []
    for finding in issues:
        was_skipped = (finding.check, finding.path) in skipped_places
        if not was_skipped or _skip_of(view, finding) not in skips:
            remaining.append(finding)
    return remaining


def record_skips(view: View, issues: Iterable[Issue]) -> Change:
    """Append these findings to the log of skips. It only grows, so two clones' skips merge."""
    known = _read_skips(view)
    new = sorted({_skip_of(view, finding) for finding in issues} - known)
    if not new:
        return Change()
    change = Change(f"skip {count(len(new), 'semantic finding')}", record=Record(OPERATION))
    logs.append(view, change, _LOG, [json.dumps(skip._asdict()) for skip in new])
    return change


def _skip_of(view: View, finding: Issue) -> _Skip:
    """What the log would say of a finding now. A folder's state is its list of files."""
    state: list[str] = []
    for path in (finding.path, *finding.related):
        entry = view.snapshot.entry(path)
        if entry:
            state.append(entry.oid)
        else:
            state += visible_files(view.repo, path)
    return _Skip(finding.check, finding.path, digest(json.dumps(state).encode())[:12])


def _read_skips(view: View) -> set[_Skip]:
    path = view.layout.path(_LOG)
    skips = set()
    for number, line in enumerate(clean(view.text(path) or "").split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            skips.add(_Skip(str(fields["category"]), str(fields["path"]), str(fields["state"])))
        except (ValueError, KeyError, TypeError):
            raise FormatError("not a record of a skip", "delete that line", number, path) from None
    return skips
