"""Redacted text that only a commit message holds.

No diff shows such a text, and to record it would leak it again. So `redact` logs where in the
message it stands, and each clone reads it from there.
"""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from brain_git.formats.redaction import Pattern
from brain_git.formats.sameness import REDACTED
from brain_git.git import log
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.store.view import View, around

LOG = "state/log/redacted-messages.ndjson"


class MessagePart(NamedTuple):
    """A part of a commit's message. It is one line of the log."""

    commit: str
    mark: str
    time: int
    """The commit's mark and its author's time, by which it is found again after a rebase."""
    start: int
    end: int


def find(view: View, unwanted: Pattern) -> MessagePart | None:
    """Where the newest commit message that holds a text has it, or None if none does."""
    for repo in _repositories(view):
        for commit in log.commits(repo, changes=False):
            for match in unwanted.finditer(commit.message):
                if match[0] != REDACTED:
                    seconds = int(commit.time.timestamp())
                    return MessagePart(commit.id, commit.mark, seconds, *match.span())
    return None


def _commit_of(repo: Repository, passage: MessagePart) -> Commit | None:
    """The commit that a passage names, or else the one that a rebase has made of it."""
    if repo.resolve(passage.commit):
        return log.read(repo, passage.commit)
    since = datetime.fromtimestamp(passage.time, UTC)
    for commit in log.commits(repo, since=since, changes=False):
        if commit.mark == passage.mark:
            return commit
    return None


def _repositories(view: View) -> list[Repository]:
    """The brain's repository, and the code's if that is another."""
    if view.home is view.repo:
        return [view.repo]
    return [view.repo, view.home]


def taken_out_by(view: View, redaction: Commit) -> set[str]:
    """The texts of the passages that a `redact` commit logged, if this clone has their commits."""
    path = view.layout.path(LOG)
    if path not in redaction.changes:
        return set()
    before, after = around(view, redaction)
    texts = set()
    for passage in logged(after) - logged(before):
        for repo in _repositories(view):
            commit = _commit_of(repo, passage)
            if commit:
                texts.add(commit.message[passage.start : passage.end])
    return texts


def logged(view: View) -> set[MessagePart]:
    """The passages in the log. A damaged line is passed over."""
    data = view.snapshot.read(view.layout.path(LOG)) or b""
    passages = set()
    for line in data.splitlines():
        with suppress(ValueError, KeyError, TypeError):
            row = json.loads(line)
            numbers = (int(row["time"]), int(row["start"]), int(row["end"]))
            passages.add(MessagePart(str(row["commit"]), str(row["mark"]), *numbers))
    return passages
