"""Fetching from and pushing to the branch that this one follows. Nothing here ever forces."""

import math
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from brain_git.errors import BrainError, UsageError
from brain_git.formats.sources import without_credentials
from brain_git.git import process, transport
from brain_git.git.repository import Repository

TAGS = ("refs/tags/brain/", "refs/brain/")

_RACE = re.compile(
    r"fetch first|non-fast-forward|cannot lock ref|failed to (?:update ref|lock)"
    r"|incorrect old value|reference already exists|unable to update local ref"
)
_AGAIN = "your commits are safe here; sync again, and if it stays so, mend what git names"


class OvertakenError(BrainError):
    """Someone else moved the ref first. Another round may succeed."""


class RejectedError(BrainError):
    """The remote, or a hook, will not take the push."""


class Upstream(NamedTuple):
    remote: str
    branch: str

    def __str__(self) -> str:
        return f"{self.remote}/{self.branch}"

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self}"


def upstream(repo: Repository, ref: str) -> Upstream:
    """What a branch follows; failing that, its namesake on `origin` or on the only remote."""
    if ref == "HEAD":
        raise BrainError("HEAD is detached, so it follows no remote", "switch to a branch")
    branch = ref.removeprefix("refs/heads/")
    remotes = repo.line("remote").split()
    remote = repo.config.get(f"branch.{branch}.remote")
    followed = repo.config.get(f"branch.{branch}.merge")
    if remote and remote in remotes and followed:
        return Upstream(remote, followed.removeprefix("refs/heads/"))
    if not remotes:
        raise BrainError("this repository has no remote", "add one: `git remote add origin URL`")
    if "origin" in remotes:
        return Upstream("origin", branch)
    if len(remotes) > 1:
        raise BrainError(
            f"{branch} follows none of the remotes", f"choose: `git push -u REMOTE {branch}`"
        )
    return Upstream(remotes[0], branch)


def push_remote(repo: Repository, ref: str) -> str | None:
    """Where the user has told git to push this branch, such as a fork."""
    own = repo.config.get(f"branch.{ref.removeprefix('refs/heads/')}.pushremote")
    return own or repo.config.get("remote.pushdefault")


def check_branch(repo: Repository, name: str) -> None:
    """Refuse a name that no branch can have."""
    spelled = repo.line("check-ref-format", "--branch", name, ok=(0, 128, 129))
    if not name or spelled != name or name.startswith("refs/"):
        raise UsageError(f"{name!r} cannot be a branch's name", "use one like brain/notes")


def fetch(repo: Repository, source: Upstream, *, tags: bool) -> str | None:
    """Fetch a branch, and the brain's tags if `tags`. Returns its commit, if it exists."""
    refspecs = [f"+refs/heads/{source.branch}:{source.tracking}"]
    if tags:
        refspecs += [f"{prefix}*:{prefix}*" for prefix in TAGS]
    # With the user's fetch.prune, git would delete the tags that are not pushed yet.
    options = ["--no-prune", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"]
    args = ["fetch", *options, "--no-recurse-submodules", "--", source.remote, *refspecs]
    try:
        repo.git(*args, env=_environment(repo))
    except process.CommandError as error:
        if "couldn't find remote ref" in error.reason:
            return None
        clash = re.search(r"\[rejected\] +(\S+)", error.reason)
        if clash:
            raise BrainError(
                f"the tag {clash[1]} differs between this clone and {source.remote}",
                "delete it here, then sync again",
            ) from None
        if _RACE.search(error.reason):
            raise OvertakenError(error.message, _AGAIN) from None
        raise _unreachable(source.remote, error) from None
    return repo.resolve(source.tracking)


def fork_point(repo: Repository, source: Upstream) -> str | None:
    """The newest commit of this branch that the remote's branch has ever had, by the reflog."""
    return repo.line("merge-base", "--fork-point", source.tracking, "HEAD", ok=(0, 1, 128)) or None


def author_email(repo: Repository, commit: str) -> str:
    return repo.line("rev-list", "-1", "--no-commit-header", "--format=%ae", commit, "--")


def known_tips(repo: Repository, remote: str) -> list[str]:
    """Where this clone last saw the remote's branches, but for those that it no longer has."""
    try:
        listed = repo.line("ls-remote", "--heads", "--", remote, env=_environment(repo))
    except process.CommandError as error:
        raise _unreachable(remote, error) from None
    branches = re.findall(r"\trefs/heads/(.*)", listed)
    live = {Upstream(remote, branch).tracking for branch in branches}
    seen = repo.line("for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes")
    return [commit for commit, ref in re.findall(r"(\w+) (.*)", seen) if ref in live]


class _Pushed(NamedTuple):
    """One line of `git push --porcelain`."""

    flag: str
    """`=` if the ref was up to date, and `!` if it was rejected."""
    refspec: str
    summary: str


def push(repo: Repository, remote: str, refspecs: Sequence[str]) -> list[str]:
    """Push, and return the remote's refs that moved."""
    args = ["push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules"]
    with process.start([*args, "--", remote, *refspecs], repo.top, _environment(repo)) as child:
        output, errors = child.communicate()
    lines = os.fsdecode(output).splitlines()
    rows = [_Pushed(*line.split("\t")) for line in lines if line.count("\t") == 2]
    if not child.returncode:
        return [row.refspec.partition(":")[2] for row in rows if row.flag != "="]
    error = process.failure(args, errors)
    verdicts = [row.summary for row in rows if row.flag == "!"]
    if not verdicts and "failed to push some refs" not in error.reason:
        raise _unreachable(remote, error)
    why = "; ".join(verdicts + _reasons(errors)) or "the pre-push hook said no"
    if _RACE.search(why):
        raise OvertakenError(f"the push to {remote} failed: {why}", _AGAIN)
    raise RejectedError(why, "mend what it names and sync again")


def _reasons(errors: bytes) -> list[str]:
    """What the remote and the hooks have said about a push, without git's hints."""
    text = without_credentials(errors.decode(errors="replace"))
    lines = re.findall(r"^(?:remote: *)?(\S.*?) *$", text, re.M)
    return [line for line in lines if not line.startswith(("hint:", "error: failed to push"))]


def tags_on(repo: Repository, commit: str) -> list[str]:
    """The brain's tags on a commit and its ancestors. Pushing others would publish more commits."""
    return repo.line("for-each-ref", "--format=%(refname)", f"--merged={commit}", *TAGS).split()


def _environment(repo: Repository) -> process.Env:
    """The variables for talking to a remote. Any that the user has set stay as they are.

    Git may ask a person for a password, but must not wait for one who is not there.
    """
    seconds = math.ceil(transport.Network.of(repo).timeout)
    wanted = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": str(seconds)}
    if not os.isatty(0):
        wanted |= transport.NO_PROMPT
    env = {name: value for name, value in wanted.items() if name not in os.environ}
    # The user's pre-push hook expects git as the user has it: `*.py` must match.
    env["GIT_LITERAL_PATHSPECS"] = "0"
    return env


def _unreachable(remote: str, error: process.CommandError) -> BrainError:
    """The error for a remote that did not answer, or did not let us in."""
    said = without_credentials(error.reason)
    reason = re.sub(r"^From .*?; ", "", said).partition("; ")[0]
    if transport.LOCKED_OUT.search(said):
        return BrainError(
            f"{remote} does not let you in: {reason}",
            "your commits are safe here; check the login that git has for it, then sync again",
        )
    return BrainError(
        f"cannot reach {remote}: {reason}",
        "your commits are safe here; check the address and the network, then sync again",
    )
