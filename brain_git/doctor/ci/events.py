"""What a GitHub event says has happened."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from brain_git.errors import FormatError, NotFoundError
from brain_git.formats.text import clean, decode

_HINT = "GITHUB_EVENT_PATH should name the JSON payload of the event"


class Push(NamedTuple):
    ref: str
    before: str | None
    """None if the ref is new."""
    after: str | None
    """None if the ref was deleted."""
    default_branch: str | None


class Proposal(NamedTuple):
    """A pull request, or a group of them in a merge queue."""

    base: str
    head: str


Event = Push | Proposal | None
"""None for an event that brings no commits, such as a schedule."""


def read(file: Path) -> Event:
    """The payload's shape tells its kind, so `pull_request_target` and its like need no name."""
    try:
        return _parse(json.loads(clean(decode(file.read_bytes()))))
    except FileNotFoundError:
        raise NotFoundError(f"there is no {file}", _HINT) from None
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", _HINT, error.lineno, str(file)) from None
    except FormatError as error:
        raise error.at(str(file)) from None


def _parse(payload: Any) -> Event:
    if not isinstance(payload, dict):
        raise FormatError("the event is not a JSON object", _HINT)
    if "pull_request" in payload:
        return Proposal(*(_id(payload, f"pull_request.{end}.sha") for end in ("base", "head")))
    if "merge_group" in payload:
        return Proposal(*(_id(payload, f"merge_group.{end}_sha") for end in ("base", "head")))
    if "after" not in payload:
        return None
    before, after = (_id(payload, end) for end in ("before", "after"))
    return Push(
        _text(payload, "ref"),
        before if before.strip("0") else None,
        after if after.strip("0") else None,
        _text(payload, "repository.default_branch") or None,
    )


def _text(payload: Any, path: str) -> str:
    for key in path.split("."):
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload if isinstance(payload, str) else ""


def _id(payload: Any, path: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{40}", found := _text(payload, path).lower()):
        raise FormatError(f"the event's {path} is not a commit id", _HINT)
    return found
