"""Commit messages that take earlier commits back, as git, the forges and people word them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_ID = r"([0-9a-f]{7,64})\b"
_ANNOUNCEMENT = re.compile(r"^[ \t*-]*(?:[\w()]+!?: )?(?:this )?(?:revert|reapply)", re.I | re.M)
_STATED_ID = re.compile(rf"(?:^reverts?:? (?:commit )?|\bthis reverts commit ){_ID}", re.I | re.M)
_STATED_SUBJECT = re.compile(r'revert(?: "(.+)"|: (.+?))(?: \(#\d+\))?$', re.I)
_MENTIONED_ID = re.compile(rf"\b(?:reverts?|refs:)\s+(?:commit\s+)?{_ID}", re.I)
_MENTIONED_SUBJECT = re.compile(r'(?:revert|reapply):? "(.*)"', re.I)
_MENTIONED_PULL = re.compile(r"\breverts? +(?:[\w.-]+/[\w.-]+)?#(\d+)", re.I)
_MERGED_PULL = re.compile(r"^Merge pull request #(\d+)")
_SQUASHED_PULL = re.compile(r" \(#(\d+)\)$")


class RevertMessage(NamedTuple):
    """What a message says that its commit takes back.

    What is stated can be believed as it stands. What is mentioned, as in the list of a squash,
    is only a lead, for a reader who goes on to compare the content.
    """

    announced: bool
    """Some line begins by speaking of a revert."""
    stated_ids: list[str]
    """In lower case, and maybe abbreviated."""
    stated_subject: str | None
    mentioned_ids: list[str]
    mentioned_subjects: list[str]
    mentioned_pulls: list[str]
    """The numbers of pull requests."""


def parse(message: str) -> RevertMessage:
    """Read a whole message, with its subject on the first line."""
    subject = message.partition("\n")[0]
    stated = _STATED_SUBJECT.match(subject)
    return RevertMessage(
        announced=bool(_ANNOUNCEMENT.search(message)),
        stated_ids=[id.lower() for id in _STATED_ID.findall(message)],
        stated_subject=(stated[1] or stated[2]) if stated else None,
        mentioned_ids=_MENTIONED_ID.findall(message),
        mentioned_subjects=_MENTIONED_SUBJECT.findall(message),
        mentioned_pulls=_MENTIONED_PULL.findall(message),
    )


def with_commits(message: bytes, ids: Iterable[str]) -> bytes:
    """The message with git's "This reverts commit" line for each commit that it does not name."""
    subject, _, body = message.partition(b"\n\n")
    unnamed = [id for id in ids if id[:7].encode() not in body]
    if not unnamed:
        return message
    lines = "".join(f"This reverts commit {id}.\n" for id in unnamed)
    return subject + b"\n\n" + lines.encode() + body


def pull_number(subject: str) -> str | None:
    """The number of the pull request that a commit with this subject merged or squashed."""
    match = _MERGED_PULL.search(subject) or _SQUASHED_PULL.search(subject)
    return match[1] if match else None


def without_pull_number(subject: str) -> str:
    """A subject without the ` (#12)` that a squash gave it."""
    return _SQUASHED_PULL.sub("", subject)
