"""Commits, with their trailers and the files that they changed."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import IO, NamedTuple

from brain_git.formats.text import one_line
from brain_git.git import process
from brain_git.git.entries import Entry
from brain_git.git.repository import Repository

_FIELDS = ("%H", "%T", "%P", "%an", "%at %aI", "%s", "%b", "%(trailers:only,unfold)")
# Each of these overrides a setting with which the user may have changed what `git log` prints.
_PLAIN = ("--no-show-signature", "--no-follow", "--root", "--encoding=UTF-8", "--no-color")


class Step(NamedTuple):
    """One file before and after a commit. None where it did not exist."""

    old: Entry | None
    new: Entry | None


class Commit(NamedTuple):
    id: str
    tree: str
    parents: list[str]
    author: str
    time: datetime
    """The author's."""
    subject: str
    body: str
    """The message after its subject, trailers included."""
    trailers: list[tuple[str, str]]
    changes: dict[str, Step]
    """By path; a rename is two paths. Empty for a merge, unless an option asks for its diff."""

    @property
    def paths(self) -> list[str]:
        return list(self.changes)

    @property
    def label(self) -> str:
        """How a message names it."""
        return f"{self.id[:7]} ({one_line(self.subject, 60)})"

    def values(self, trailer: str) -> list[str]:
        """The values of every trailer with this key."""
        return [value for key, value in self.trailers if key.lower() == trailer.lower()]

    @property
    def operation(self) -> str | None:
        """The git brain command that made the commit; None for one made by hand."""
        return next(iter(self.values("Brain-Op")), None)


def commits(
    repo: Repository,
    *revisions: str,
    paths: Sequence[str] = (),
    options: Sequence[str] = (),
    changes: bool = True,
) -> Iterator[Commit]:
    """The commits of `git log REVISIONS` (by default HEAD), newest first, read as they are needed.

    With `paths`, only commits that touch them, and only those changes (`--full-diff` gives all).
    `options` are git's own, such as `--reverse`, `--first-parent` or `--max-count=5`; never put a
    user's text there. A revision that does not exist, such as an unborn HEAD, gives no commits.
    """
    diff = ["--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"] if changes else []
    args = ["log", "-z", f"--format={'%x00'.join(_FIELDS)}", *_PLAIN, *diff, *options]
    args += ["--ignore-missing", "--end-of-options", *(revisions or ["HEAD"]), "--", *paths]
    with process.start(args, repo.top) as child:
        assert child.stdout and child.stderr
        yield from _parse(_items(child.stdout))
        errors = child.stderr.read()
    if child.returncode:
        raise process.failure(args, errors)


def read(repo: Repository, commit: str) -> Commit:
    """One commit, by its id."""
    [found] = commits(repo, commit, options=["--max-count=1"])
    return found


def _items(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := os.read(stream.fileno(), 1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole


def _parse(items: Iterator[bytes]) -> Iterator[Commit]:
    commit = None
    for item in (item.lstrip(b"\n") for item in items):
        if commit and item.startswith(b":"):
            old_mode, new_mode, old, new, _ = item[1:].decode().split()
            step = Step(_entry(old_mode, old), _entry(new_mode, new))
            commit.changes[os.fsdecode(next(items))] = step
        elif item:
            if commit:
                yield commit
            fields = [item, *(next(items) for _ in _FIELDS[1:])]
            commit = _commit([field.decode(errors="replace") for field in fields])
    if commit:
        yield commit


def _commit(fields: list[str]) -> Commit:
    id, tree, parents, author, time, subject, body, trailers = fields
    pairs = (line.partition(":") for line in trailers.split("\n") if line)
    return Commit(
        id,
        tree,
        parents.split(),
        author,
        _time(time),
        subject,
        body.strip(),
        [(key.strip(), value.strip()) for key, _, value in pairs],
        {},
    )


def _time(field: str) -> datetime:
    seconds, _, spelled = field.partition(" ")
    try:
        return datetime.fromisoformat(spelled)
    except ValueError:  # Old histories hold commits with impossible time zones.
        return datetime.fromtimestamp(int(seconds or 0), UTC)


def _entry(mode: str, oid: str) -> Entry | None:
    return Entry(int(mode, 8), oid) if int(mode, 8) else None
