"""A change: what an operation wants written, before anything touches a disk. And its result."""

import json
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Literal, NamedTuple

from brain_git.findings import Finding
from brain_git.formats.text import digest
from brain_git.formats.trailers import Record
from brain_git.git.entries import FILE, Entry, check_path


class WriteMode(Enum):
    """How a write lands."""

    COMMIT = auto()
    STAGE = auto()
    """As files that are staged for the user's next commit."""
    FILES = auto()
    """As files alone."""

    @property
    def makes_commit(self) -> bool:
        return self is WriteMode.COMMIT


class Owner(Enum):
    """Whose a file is, which decides what happens to its uncommitted edits."""

    BRAIN = auto()
    """They join the commit if the edit was made from them. Otherwise they are in the way."""
    OFFERED = auto()
    """The user asked for them to be committed, and the edit keeps them all."""
    GENERATED = auto()
    """They are overwritten."""
    USER = auto()
    """They stay uncommitted, and so does our edit."""
    LOCAL = auto()
    """An untracked file that the operation only carries along. It stays untracked."""
    UNTRACKED = auto()
    """For a deletion: the commit drops the file, and it stays on disk as it is."""


class Edit(NamedTuple):
    entry: Entry | None
    """None deletes the file. For new bytes, the id is their `digest` until a draft takes them."""
    data: bytes | None
    """What the file says. None if the entry names a blob that is already stored."""
    owner: Owner
    exact: bool = False
    """The bytes are stored as they are, unless a filter applies."""


class Tag(NamedTuple):
    """Becomes `brain/NAME/VERSION-SHORTCOMMIT`."""

    name: str
    version: str | None
    message: str


class Move(NamedTuple):
    """A step that git has no part in. A relative path is one in the journal's folder."""

    kind: Literal["move", "copy", "link", "record", "set", "unset"]
    source: str
    """A path; for a link or a record, its text; for a member of a JSON file, its keys and value."""
    target: str


@dataclass
class Moves:
    """What a write does to files that must not pass through git, around the checkout."""

    before: list[Move] = field(default_factory=list)
    after: list[Move] = field(default_factory=list)

    def clear(self, item: Path) -> None:
        """Remove a file or a folder before the checkout."""
        self.before.append(Move("move", str(item), self._new_name()))

    def drop(self, item: Path) -> None:
        """Remove whatever is at a path after the checkout."""
        self.after.append(Move("move", str(item), self._new_name()))

    def save(self, item: Path) -> str:
        """Copy a file or a folder before the checkout. Returns the copy's path."""
        name = self._new_name()
        self.before.append(Move("copy", str(item), name))
        return name

    def bring(self, item: Path, target: Path, *, copy: bool = False) -> None:
        """Take a file or a folder before the checkout, and put it in its new place afterwards."""
        name = self._new_name()
        self.before.append(Move("copy" if copy else "move", str(item), name))
        self.after.append(Move("move", name, str(target)))

    def unset(self, file: Path, keys: list[str], value: object) -> None:
        """Take a member out of another program's JSON file, after the checkout."""
        member = json.dumps({"keys": keys, "value": value})
        self.after.append(Move("unset", member, str(file)))

    def cleared(self) -> set[Path]:
        """The paths that are gone by the time of the checkout."""
        return {Path(step.source) for step in self.before if step.kind == "move"}

    def drops(self, item: Path) -> bool:
        """Whether this path is removed after the checkout."""
        return any(step.kind == "move" and step.source == str(item) for step in self.after)

    def fills(self, item: Path) -> bool:
        """Whether something is put at this path after the checkout."""
        return any(step.target == str(item) for step in self.after)

    def brought_to(self, target: Path) -> Path | None:
        """The file or folder that `bring` takes to this path, if any."""
        names = {step.source for step in self.after if step.target == str(target)}
        for step in self.before:
            if step.target in names:
                return Path(step.source)
        return None

    def _new_name(self) -> str:
        """A name in the journal's folder that no step has used."""
        return str(len(self.before) + len(self.after))


@dataclass
class Change:
    subject: str = ""
    body: str = ""
    record: Record = field(default_factory=Record)
    """What the commit's trailers will say."""
    edits: dict[str, Edit] = field(default_factory=dict)
    tags: list[Tag] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Things to tell the user."""
    is_partial: bool = field(default=False, kw_only=True)
    """Some of what was asked for is left undone, and a note says what."""
    commit: str | None = None
    """A finished commit to move HEAD to, in place of a new one. Such a change needs no edits."""
    expected: dict[str, Entry | None] = field(default_factory=dict)
    """The files on disk that the operation has taken into account without reading them."""
    adopted: set[str] = field(default_factory=set)
    """Files that come in from outside the brain. Their broken links are old, and only warn."""
    moves: Moves = field(default_factory=Moves)
    former_places: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """Where each adopted skill was. This clone keeps that with the commit, for `undo`."""

    def write(
        self,
        path: str,
        content: str | bytes,
        owner: Owner = Owner.BRAIN,
        mode: int = FILE,
        *,
        exact: bool = False,
    ) -> None:
        """Write a file as a person would: git's line-end rules apply to it, unless `exact`."""
        data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        self.edits[check_path(path)] = Edit(Entry(mode, digest(data)), data, owner, exact)

    def graft(self, path: str, entry: Entry, owner: Owner = Owner.BRAIN) -> None:
        """Put back a blob that git has stored for this same path."""
        self.edits[check_path(path)] = Edit(entry, None, owner)

    def expect(self, path: str, found: Entry | None) -> None:
        """Allow an uncommitted file to be replaced or deleted, as long as it is still `found`."""
        self.expected[path] = found

    def delete(self, path: str, owner: Owner = Owner.BRAIN) -> None:
        """Delete a file."""
        self.edits[check_path(path)] = Edit(None, None, owner)

    def include(self, other: "Change") -> None:
        """Make another change part of this one, under this one's message."""
        for path, edit in other.edits.items():
            if edit.owner is Owner.LOCAL and path in self.edits:
                # It only looks untracked to the other change because this one has just made it.
                self.edits[path] = edit._replace(owner=self.edits[path].owner)
            else:
                self.edits[path] = edit
        self.expected = other.expected | self.expected
        self.record.extend(other.record)
        self.tags += other.tags
        self.is_partial |= other.is_partial
        self.notes += other.notes


@dataclass(frozen=True)
class Result:
    """What a write did."""

    commit: str | None = None
    tags: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    """Every file that changed, committed or not. Empty if there was nothing to do."""
    subject: str = ""
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The checks' warnings."""
    diff: str | None = None
    """The patch of a dry run."""
    is_partial: bool = field(default=False, kw_only=True)
    """Some of what was asked for is left undone, and a note says what."""
    staged: bool = field(default=False, kw_only=True)
    """Files were staged for the user's next commit."""
