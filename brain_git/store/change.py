"""A change: what an operation wants written, before anything touches a disk.

What every writer returns.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from brain_git.findings import Finding
from brain_git.git.entries import FILE, Entry, blob_id, check_path


class Owner(Enum):
    """Whose a file is, which decides what happens to its uncommitted edits."""

    BRAIN = auto()
    """If the operation read the file they join the commit; if not, they are in the way."""
    OFFERED = auto()
    """The user asked for them to be committed, and the edit keeps them all."""
    GENERATED = auto()
    """They are overwritten."""
    USER = auto()
    """They stay uncommitted, and so does our edit."""
    LOCAL = auto()
    """An untracked file that the operation only carries along. It stays untracked."""


class Edit(NamedTuple):
    entry: Entry | None
    """None deletes the file."""
    data: bytes | None
    """The bytes for the work tree. None if the entry names a blob that is already stored."""
    owner: Owner


class Tag(NamedTuple):
    """Becomes `brain/NAME/VERSION-SHORTCOMMIT`."""

    name: str
    version: str | None
    message: str


@dataclass
class Change:
    subject: str = ""
    body: str = ""
    trailers: list[tuple[str, str]] = field(default_factory=list)
    edits: dict[str, Edit] = field(default_factory=dict)
    tags: list[Tag] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Things to tell the user."""
    commit: str | None = None
    """A finished commit to move HEAD to, in place of a new one. The edits must lead to its tree."""

    def write(
        self, path: str, content: str | bytes, owner: Owner = Owner.BRAIN, mode: int = FILE
    ) -> None:
        """Write a file as a person would: git's line-end rules apply to it."""
        data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        self.edits[check_path(path)] = Edit(Entry(mode, blob_id(data)), data, owner)

    def graft(self, path: str, entry: Entry, owner: Owner = Owner.BRAIN) -> None:
        """Put a stored blob at a path, exactly as it is."""
        self.edits[check_path(path)] = Edit(entry, None, owner)

    def delete(self, path: str, owner: Owner = Owner.BRAIN) -> None:
        self.edits[check_path(path)] = Edit(None, None, owner)

    def include(self, other: "Change") -> None:
        """Make another change part of this one, under this one's message."""
        for path, edit in other.edits.items():
            ours = edit.owner is Owner.LOCAL and path in self.edits
            self.edits[path] = edit._replace(owner=self.edits[path].owner) if ours else edit
        self.trailers += other.trailers
        self.tags += other.tags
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
