"""From a GitHub event to the commits that `ci` must verify, fetching what the checkout lacks."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from brain_git.errors import BrainError, FormatError, NotFoundError
from brain_git.formats.text import clean, decode
from brain_git.git import ranges, revisions
from brain_git.git.ranges import Range
from brain_git.git.repository import Repository

_HINT = "GITHUB_EVENT_PATH should name the JSON payload of the event"
_CHECKOUT_HINT = "give actions/checkout `fetch-depth: 0`, and leave `persist-credentials` on"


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
    """Read an event's payload. Its kind is told from its keys, not from the event's name."""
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
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", found := _text(payload, path).lower()):
        raise FormatError(f"the event's {path} is not a commit id", _HINT)
    return found


class Scope(NamedTuple):
    range: Range
    replaced: str | None = None
    """The old tip that a force-push has left behind. The checkout may lack it."""
    is_default_branch: bool = False


def scope_of(repo: Repository, event: Event, commits: str | None) -> Scope:
    """Raises if the history cannot be had: a range that was cut short must never pass."""
    problem = _deepen(repo)
    scope, edges = _choose(repo, event, commits), revisions.shallow_edges(repo)
    if edges and any(commit.id in edges for commit in scope.range.commits(repo)):
        reason = f" ({problem})" if problem else ""
        raise BrainError(f"the checkout is shallow and cannot be deepened{reason}", _CHECKOUT_HINT)
    return scope


def unseen_proposal(repo: Repository, event: Event) -> str | None:
    """The proposed commit, if the checkout lacks it. On `pull_request_target` that is the base."""
    if not isinstance(event, Proposal):
        return None
    _deepen(repo)
    head = _obtain(repo, event.head)
    return head if head and not repo.is_ancestor(head, "HEAD") else None


def _choose(repo: Repository, event: Event, commits: str | None) -> Scope:
    if commits:
        return Scope(ranges.parse(repo, commits))
    if isinstance(event, Proposal):
        return Scope(_proposed(repo, event))
    if isinstance(event, Push) and event.after:
        return _pushed(repo, event, _require(repo, event.after))
    return Scope(ranges.since_init(repo))


def _proposed(repo: Repository, event: Proposal) -> Range:
    """The payload's base can be older than the one that GitHub's trial merge was made on."""
    head = _require(repo, event.head)
    base = repo.resolve("HEAD^1") if repo.resolve("HEAD^2") == head else None
    return ranges.between(repo, base or _require(repo, event.base), head)


def _pushed(repo: Repository, event: Push, head: str) -> Scope:
    is_tag = event.ref.startswith("refs/tags/")
    is_default = not is_tag and event.default_branch in (None, event.ref.split("/", 2)[-1])
    old = None if is_tag else event.before
    found = old and _obtain(repo, old)
    if found and repo.is_ancestor(found, head):
        return Scope(ranges.between(repo, found, head))
    if is_default or not event.default_branch:
        span = ranges.between(repo, found, head) if found else ranges.since_init(repo, head)
    else:
        span = ranges.between(repo, _branch(repo, event.default_branch), head)
    return Scope(span, old, is_default)


def _deepen(repo: Repository) -> str | None:
    """A pull request's trial merge is on no branch, so the checkout is asked for by its id."""
    problem = None
    for wanted in ([repo.head().commit or "HEAD"], []):
        if revisions.shallow_edges(repo):
            problem = ranges.fetch(repo, *wanted, deepen=True)
    return problem


def _branch(repo: Repository, name: str) -> str:
    tracking = f"refs/remotes/origin/{name}"
    if not repo.resolve(tracking) and (
        problem := ranges.fetch(repo, f"refs/heads/{name}:{tracking}")
    ):
        raise BrainError(f"the branch {name} cannot be fetched ({problem})", _CHECKOUT_HINT)
    return f"origin/{name}"


def _obtain(repo: Repository, commit: str) -> str | None:
    if not repo.resolve(commit):
        ranges.fetch(repo, commit)
    return repo.resolve(commit)


def _require(repo: Repository, commit: str) -> str:
    if found := _obtain(repo, commit):
        return found
    raise BrainError(f"the commit {commit[:7]} is not here and cannot be fetched", _CHECKOUT_HINT)
