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


class PullRequest(NamedTuple):
    """A pull request, or a group of them in a merge queue."""

    base: str
    head: str


Event = Push | PullRequest | None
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
    """The push or the proposal that a payload describes, or None for any other event."""
    if not isinstance(payload, dict):
        raise FormatError("the event is not a JSON object", _HINT)
    if "pull_request" in payload:
        return PullRequest(
            _id(payload, "pull_request.base.sha"), _id(payload, "pull_request.head.sha")
        )
    if "merge_group" in payload:
        return PullRequest(
            _id(payload, "merge_group.base_sha"), _id(payload, "merge_group.head_sha")
        )
    if "after" not in payload:
        return None
    return Push(
        ref=_text(payload, "ref"),
        before=_unless_zeros(_id(payload, "before")),
        after=_unless_zeros(_id(payload, "after")),
        default_branch=_text(payload, "repository.default_branch") or None,
    )


def _unless_zeros(commit: str) -> str | None:
    """The id, or None if it is all zeros, as GitHub writes "no commit"."""
    return commit if commit.strip("0") else None


def _text(payload: Any, path: str) -> str:
    """The string at a dotted path in the payload; empty if there is none."""
    value = payload
    for key in path.split("."):
        if not isinstance(value, dict):
            return ""
        value = value.get(key)
    return value if isinstance(value, str) else ""


def _id(payload: Any, path: str) -> str:
    """The commit id at a dotted path in the payload. Anything else there is an error."""
    commit = _text(payload, path).lower()
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", commit):
        raise FormatError(f"the event's {path} is not a commit id", _HINT)
    return commit


class EventScope(NamedTuple):
    range: Range
    replaced: str | None = None
    """The old tip that a force-push has left behind. The checkout may lack it."""
    is_default_branch: bool = False


def scope_of(repo: Repository, event: Event, commits: str | None) -> EventScope:
    """The commits to verify. Raises if they cannot all be had, since a part must never pass."""
    problem = _deepen(repo)
    scope = _choose(repo, event, commits)
    edges = revisions.shallow_edges(repo)
    if edges and any(commit.id in edges for commit in scope.range.commits(repo)):
        reason = f" ({problem})" if problem else ""
        raise BrainError(f"the checkout is shallow and cannot be deepened{reason}", _CHECKOUT_HINT)
    return scope


def unseen_proposal(repo: Repository, event: Event) -> str | None:
    """The proposed commit, if the checkout lacks it. On `pull_request_target` that is the base."""
    if not isinstance(event, PullRequest):
        return None
    _deepen(repo)
    head = _obtain(repo, event.head)
    return head if head and not repo.is_ancestor(head, "HEAD") else None


def _choose(repo: Repository, event: Event, commits: str | None) -> EventScope:
    """The range that the user named, else the event's, else all since `init`."""
    if commits:
        return EventScope(ranges.parse(repo, commits))
    if isinstance(event, PullRequest):
        return EventScope(_proposed(repo, event))
    if isinstance(event, Push) and event.after:
        return _pushed(repo, event, _require(repo, event.after))
    return EventScope(ranges.since_init(repo))


def _proposed(repo: Repository, event: PullRequest) -> Range:
    """The commits of a pull request.

    If HEAD is GitHub's trial merge, its first parent is the base: the payload's can be older.
    """
    head = _require(repo, event.head)
    base = repo.resolve("HEAD^1") if repo.resolve("HEAD^2") == head else None
    return ranges.between(repo, base or _require(repo, event.base), head)


def _pushed(repo: Repository, event: Push, head: str) -> EventScope:
    """The commits of a push. A new or rewritten branch is compared with the default branch."""
    is_tag = event.ref.startswith("refs/tags/")
    branch = event.ref.split("/", 2)[-1]
    is_default = not is_tag and event.default_branch in (None, branch)
    replaced = None if is_tag else event.before
    old_tip = _obtain(repo, replaced) if replaced else None
    if old_tip and repo.is_ancestor(old_tip, head):
        return EventScope(ranges.between(repo, old_tip, head))
    if event.default_branch and not is_default:
        span = ranges.between(repo, _branch(repo, event.default_branch), head)
    elif old_tip:
        span = ranges.between(repo, old_tip, head)
    else:
        span = ranges.since_init(repo, head)
    return EventScope(span, replaced, is_default)


def _deepen(repo: Repository) -> str | None:
    """Fetch the history that a shallow checkout lacks. Returns why that failed, if it did."""
    problem = None
    if revisions.shallow_edges(repo):
        # A pull request's trial merge is on no branch, so it is asked for by its id.
        problem = ranges.fetch(repo, repo.head().commit or "HEAD", deepen=True)
    if revisions.shallow_edges(repo):
        problem = ranges.fetch(repo, deepen=True)
    return problem


def _branch(repo: Repository, name: str) -> str:
    """The name of origin's branch in this checkout, after fetching it if need be."""
    tracking = f"refs/remotes/origin/{name}"
    if not repo.resolve(tracking):
        problem = ranges.fetch(repo, f"refs/heads/{name}:{tracking}")
        if problem:
            raise BrainError(f"the branch {name} cannot be fetched ({problem})", _CHECKOUT_HINT)
    return f"origin/{name}"


def _obtain(repo: Repository, commit: str) -> str | None:
    """The commit's id, after fetching it if need be. None if it cannot be had."""
    if not repo.resolve(commit):
        ranges.fetch(repo, commit)
    return repo.resolve(commit)


def _require(repo: Repository, commit: str) -> str:
    """The commit's id, after fetching it if need be. Raises if it cannot be had."""
    obtained = _obtain(repo, commit)
    if not obtained:
        raise BrainError(
            f"the commit {commit[:7]} is not here and cannot be fetched", _CHECKOUT_HINT
        )
    return obtained
