"""Commits, with their trailers and the files that they changed."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import IO, Literal, NamedTuple

from brain_git.formats.text import BOM, digest, one_line
from brain_git.formats.trailers import Record, operation_pattern
from brain_git.git import process
from brain_git.git.entries import SUBMODULE, Entry
from brain_git.git.repository import Repository

_FIELDS = ("%H", "%T", "%P", "%an", "%at %aI", "%s", "%b", "%(trailers:only,unfold)")
# Each of these overrides a setting with which the user may have changed what `git log` prints.
_PLAIN = ("--no-show-signature", "--no-follow", "--root", "--encoding=UTF-8", "--no-color")

_NO_TIME = datetime.fromtimestamp(0, UTC)
_LAST_SECOND = 32_503_680_000
"""The year 3000, from which on Windows converts no time."""
_LAST_MILLISECOND = 1000 * _LAST_SECOND

Merges = Literal["keep", "skip", "as one change"]


class FileChange(NamedTuple):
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
    changes: dict[str, FileChange]
    """By path; a rename is two paths. Empty for a merge, unless it is read as one change."""

    @property
    def paths(self) -> list[str]:
        return list(self.changes)

    @property
    def label(self) -> str:
        """Its short id and subject, by which a message names it."""
        return f"{self.id[:7]} ({one_line(self.subject, 60)})"

    @property
    def mark(self) -> str:
        """A digest of its author, time and subject, which a rebase does not change."""
        return digest(f"{self.author} {self.time} {self.subject}".encode())[:8]

    @property
    def message(self) -> str:
        return f"{self.subject}\n{self.body}"

    @property
    def first_parent(self) -> str | None:
        return self.parents[0] if self.parents else None

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    @property
    def record(self) -> Record:
        """What its trailers say that git brain did."""
        return Record.parse(self.trailers)

    @property
    def operation(self) -> str | None:
        """The git brain command that made the commit; None for one made by hand."""
        return self.record.operation


def commits(
    repo: Repository,
    *revisions: str,
    paths: Sequence[str] = (),
    order: Literal["topo", "date"] | None = None,
    oldest_first: bool = False,
    merges: Merges = "keep",
    full_history: bool = False,
    operation: str | None = None,
    since: datetime | None = None,
    limit: int | None = None,
    changes: bool | Literal["everywhere", "modified"] = True,
    options: Sequence[str] = (),
) -> Iterator[Commit]:
    """The commits of `git log REVISIONS` (by default HEAD), newest first, read as they are needed.

    A revision that does not exist, such as an unborn HEAD, gives no commits.

    - `paths` keeps the commits that touch them, and only those changes. `changes="everywhere"`
      lists their other changes too, and `"modified"` leaves out added and deleted files.
    - `merges="as one change"` follows first parents, and lists all that a merge brought in.
    - `full_history` keeps the commits whose change to `paths` a merge discarded.
    - `operation` keeps the commits that this git brain command made.
    - `options` are more of git's own flags, for callers within `git/`.
    """
    flags = _walk_flags(order, merges, oldest_first=oldest_first, full_history=full_history)
    if limit:
        flags.append(f"--max-count={limit}")
    if operation:
        flags.append(f"--grep={operation_pattern(operation)}")
    if since:
        flags.append(f"--since=@{int(since.timestamp())} +0000")
    if changes:
        flags += ["--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"]
    if changes == "everywhere":
        flags.append("--full-diff")
    if changes == "modified":
        flags.append("--diff-filter=M")
    args = ["log", "-z", f"--format={'%x00'.join(_FIELDS)}", *_PLAIN, *flags, *options]
    args += ["--ignore-missing", "--end-of-options", *(revisions or ["HEAD"]), "--", *paths]
    with repo.start(args) as child:
        assert child.stdout and child.stderr
        yield from _parse(_items(child.stdout))
        errors = child.stderr.read()
    if child.returncode:
        raise process.failure(args, errors)


def adding(repo: Repository, path: str) -> Commit | None:
    """The latest commit of HEAD's history that added a file."""
    for commit in commits(repo, paths=[path]):
        step = commit.changes.get(path)
        if step and not step.old:
            return commit
    return None


def _walk_flags(
    order: str | None, merges: Merges, *, oldest_first: bool, full_history: bool
) -> list[str]:
    """The flags that say which way `git log` goes through the history."""
    flags = []
    if order:
        flags.append(f"--{order}-order")
    if oldest_first:
        flags.append("--reverse")
    if merges == "skip":
        flags.append("--no-merges")
    if merges == "as one change":
        flags += ["--first-parent", "--diff-merges=first-parent"]
    if full_history:
        flags.append("--full-history")
    return flags


def read(repo: Repository, commit: str) -> Commit:
    """One commit, by its id."""
    [found] = commits(repo, commit, limit=1)
    return found


def blobs_of(changes: list[FileChange]) -> set[str]:
    """The ids of the files before and after these changes."""
    blobs = set()
    for change in changes:
        for entry in change:
            if entry and entry.mode != SUBMODULE:
                blobs.add(entry.oid)
    return blobs


def _items(stream: IO[bytes]) -> Iterator[bytes]:
    """The NUL-terminated items of a stream, as they arrive."""
    waiting: list[bytes] = []
    for chunk in iter(lambda: os.read(stream.fileno(), 1 << 16), b""):
        waiting.append(chunk)
        if b"\0" in chunk:
            *whole, rest = b"".join(waiting).split(b"\0")
            waiting = [rest]
            yield from whole


def _parse(items: Iterator[bytes]) -> Iterator[Commit]:
    """Read the output of `git log -z --raw`: each commit's fields, then two items for each file."""
    commit = None
    for raw in items:
        item = raw.lstrip(b"\n")
        if commit and item.startswith(b":"):
            old_mode, new_mode, old, new, _ = item[1:].decode().split()
            path = os.fsdecode(next(items))
            commit.changes[path] = FileChange(_entry(old_mode, old), _entry(new_mode, new))
        elif item:
            if commit:
                yield commit
            fields = [item, *islice(items, len(_FIELDS) - 1)]
            commit = _commit([field.decode(errors="replace") for field in fields])
    if commit:
        yield commit


def _commit(fields: list[str]) -> Commit:
    """Make a commit, as yet without changes, from the values of `_FIELDS`."""
    id, tree, parents, author, time, subject, body, trailers = fields
    pairs = (line.partition(":") for line in trailers.split("\n") if line)
    return Commit(
        id,
        tree,
        parents.split(),
        author,
        _time(time),
        subject.removeprefix(BOM),  # Git keeps that of a file given to `commit -F`.
        body.strip(),
        [(key.strip(), value.strip()) for key, _, value in pairs],
        {},
    )


def _time(field: str) -> datetime:
    """A commit's time. Imported histories hold impossible zones, milliseconds, or none."""
    seconds, _, spelled = field.partition(" ")
    if not seconds.isdecimal():
        return _NO_TIME
    stamp = int(seconds)
    if stamp >= _LAST_MILLISECOND:
        return _NO_TIME
    if stamp >= _LAST_SECOND:
        return datetime.fromtimestamp(stamp // 1000, UTC)
    try:
        return datetime.fromisoformat(spelled)
    except ValueError:
        return datetime.fromtimestamp(stamp, UTC)


def _entry(mode: str, oid: str) -> Entry | None:
    """One side of a changed file. None for mode 0, which means that it was not there."""
    return Entry(int(mode, 8), oid) if int(mode, 8) else None
